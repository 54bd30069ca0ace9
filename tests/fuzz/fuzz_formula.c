#include "metrics/formula.h"
#include "tests/fuzz/fuzz.h"

static const double inputs[] = { 0, 1, 7, 1e18 };

/* Names that start with "n" are unknown, and those with "c" are constants, which get folded. */
static bool resolve(void *context, const char *name, struct formula *out)
{
	unsigned index = strlen(name) % ARRAY_LEN(inputs);

	(void)context;
	if (*name == 'n')
		return false;
	formula_push(out,
		     (struct formula_step){ .op = *name == 'c' ? FORMULA_NUMBER : FORMULA_INPUT,
					    .index = index,
					    .number = inputs[index] });
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct formula parsed = { 0 }, linked = { 0 };
	struct error err;

	if (formula_parse(&parsed, text, &err) && formula_link(&linked, &parsed, resolve, NULL)) {
		struct formula divisor = formula_divisor(&linked);

		assert(strlen(text) <= FORMULA_MAX_LENGTH && linked.count <= FORMULA_MAX_STEPS);
		formula_evaluate(&linked, inputs, NULL);
		formula_degree(&linked);
		if (divisor.count)
			formula_evaluate(&divisor, inputs, NULL);
	}
	formula_free(&linked);
	formula_free(&parsed);
	free(text);
	return 0;
}
