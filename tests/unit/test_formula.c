#include "tests/unit/unit.h"

#include <stdlib.h>

#include "metrics/formula.h"
#include "support/buffer.h"

/* a = 6, b = 4, zero = 0; `on` is the constant 1, and no other name exists. */
static const double inputs[] = { 6, 4, 0 };

static bool resolve(void *context __attribute__((unused)), const char *name, struct formula *out)
{
	static const char *const names[] = { "a", "b", "zero" };

	for (unsigned i = 0; i < ARRAY_LEN(names); i++) {
		if (strcmp(name, names[i]) == 0) {
			formula_push(out, (struct formula_step){ FORMULA_INPUT, .index = i });
			return true;
		}
	}
	if (strcmp(name, "on") == 0)
		formula_push(out, (struct formula_step){ FORMULA_NUMBER, .number = 1 });
	return strcmp(name, "on") == 0;
}

static bool compile(const char *text, struct formula *linked)
{
	struct formula parsed;
	struct error err;

	if (!formula_parse(&parsed, text, &err))
		fail_msg("%s: %s", text, err.text);
	*linked = (struct formula){ 0 };
	bool ok = formula_link(linked, &parsed, resolve, NULL);

	formula_free(&parsed);
	return ok;
}

UNIT_TEST(arithmetic_follows_the_usual_rules)
{
	static const struct {
		const char *text;
		double value, degree;
	} cases[] = {
		{ "a + b * 2", 14, 1 },
		{ "(a + b) * 2", 20, 1 },
		{ "a - b - 1", 1, 1 },
		{ "a / b / 3", 0.5, 0 },
		{ "1 - b / a / 2", 2.0 / 3, 0 },
		{ "-a + 1e1", 4, 1 },
		{ "a * b", 24, 2 },
		{ "a + a / b", 7.5, NAN },
		{ "min(a, b) + max(a, 0x10)", 20, 1 },
		{ "if(a > b, a, b)", 6, 1 },
		{ "if(a < b, a, b)", 4, 1 },
		{ "a / zero", NAN, 0 },
		{ "max(a / zero, 1)", NAN, 0 },
		{ "if(a / zero > 1, a, b)", NAN, 1 },
		{ "if(zero > 0, a / zero, 7)", 7, 0 },
		{ "a / max(zero, 1)", 6, 0 },
		{ "a * 1e308 * 10", NAN, 1 },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct formula linked;

		assert_true(compile(cases[i].text, &linked));
		assert_near(cases[i].text, formula_evaluate(&linked, inputs, NULL), cases[i].value,
			    1e-12);
		assert_near(cases[i].text, formula_degree(&linked), cases[i].degree, 0);
		formula_free(&linked);
	}
}

UNIT_TEST(a_branch_that_a_constant_rules_out_needs_no_events)
{
	struct formula linked;

	assert_true(compile("if(on > 0, a, missing) + if(1 - on, missing, b)", &linked));
	assert_near("both", formula_evaluate(&linked, inputs, NULL), 10, 0);
	formula_free(&linked);
	assert_false(compile("if(zero, missing, b)", &linked));
	assert_int_equal(linked.count, 0);
	formula_free(&linked);
}

UNIT_TEST(the_divisor_is_the_count_that_is_divided_by)
{
	struct formula linked;

	assert_true(compile("(1 - a / (a + b)) / 2", &linked));
	struct formula divisor = formula_divisor(&linked);

	assert_near("a + b", formula_evaluate(&divisor, inputs, NULL), 10, 0);
	formula_free(&linked);
}

static void assert_refused(const char *text, const char *complaint)
{
	struct formula parsed;
	struct error err;

	assert_false(formula_parse(&parsed, text, &err));
	assert_contains(err.text, complaint);
}

UNIT_TEST(errors_say_where_and_what)
{
	struct buffer deep = { 0 }, lengthy = { 0 };

	assert_refused("", "character 1");
	assert_refused("a +", "character 4");
	assert_refused("a b", "an operator at character 3");
	assert_refused("(a", "')'");
	assert_refused("min(a)", "','");
	assert_refused("sqrt(a)", "unknown function \"sqrt\"");
	assert_refused("1e999", "a number");
	for (int i = 0; i < 1000; i++) {
		buffer_add_text(&deep, "(-");
		buffer_add_text(&lengthy, "a + b");
	}
	assert_refused(buffer_text(&deep), "nested more than 32");
	assert_refused(buffer_text(&lengthy), "longer than 4096");
	buffer_free(&deep);
	buffer_free(&lengthy);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic_follows_the_usual_rules),
		cmocka_unit_test(a_branch_that_a_constant_rules_out_needs_no_events),
		cmocka_unit_test(the_divisor_is_the_count_that_is_divided_by),
		cmocka_unit_test(errors_say_where_and_what),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
