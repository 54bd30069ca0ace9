#include "metrics/formula.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/alloc.h"

struct parser {
	const char *text, *at;
	int depth;
	struct formula *out;
	struct error *err;
};

/* Binary operators, from the loosest binding to the tightest. */
static const struct {
	const char *signs;
	enum formula_op ops[2];
} precedences[] = {
	{ "<>", { FORMULA_LESS, FORMULA_GREATER } },
	{ "+-", { FORMULA_ADD, FORMULA_SUBTRACT } },
	{ "*/", { FORMULA_MULTIPLY, FORMULA_DIVIDE } },
};

static const struct {
	const char *name;
	enum formula_op op;
} functions[] = { { "min", FORMULA_MIN }, { "max", FORMULA_MAX }, { "if", FORMULA_IF } };

static int operand_count(enum formula_op op)
{
	return op == FORMULA_IF ? 3 : op >= FORMULA_ADD ? 2 : 0;
}

void formula_push(struct formula *out, struct formula_step step)
{
	*ARRAY_PUSH(out->steps, out->count) = step;
}

void formula_free(struct formula *formula)
{
	for (size_t i = 0; i < formula->count; i++)
		free(formula->steps[i].name);
	free(formula->steps);
	*formula = (struct formula){ 0 };
}

static char peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

static bool expected(struct parser *parser, const char *what)
{
	return FAIL(parser->err, "expected %s at character %td of the formula", what,
		    parser->at - parser->text + 1);
}

static bool take(struct parser *parser, const char *sign)
{
	if (peek(parser) != sign[1])
		return expected(parser, sign);
	parser->at++;
	return true;
}

static bool parse_level(struct parser *parser, size_t level);

static bool parse_name(struct parser *parser)
{
	const char *name = parser->at;

	while (isalnum((unsigned char)*parser->at) || *parser->at == '_' || *parser->at == '.')
		parser->at++;
	size_t length = (size_t)(parser->at - name);

	if (peek(parser) != '(') {
		formula_push(parser->out,
			     (struct formula_step){ FORMULA_NAME, .name = xstrndup(name, length) });
		return true;
	}
	for (size_t i = 0; i < ARRAY_LEN(functions); i++) {
		if (strlen(functions[i].name) != length ||
		    strncmp(name, functions[i].name, length) != 0)
			continue;
		for (int operand = 0; operand < operand_count(functions[i].op); operand++)
			if (!take(parser, operand ? "','" : "'('") || !parse_level(parser, 0))
				return false;
		formula_push(parser->out, (struct formula_step){ .op = functions[i].op });
		return take(parser, "')'");
	}
	return FAIL(parser->err, "unknown function \"%.*s\"; there are min, max and if",
		    (int)length, name);
}

static bool parse_operand(struct parser *parser)
{
	unsigned char first = (unsigned char)peek(parser);

	if (first == '(')
		return take(parser, "'('") && parse_level(parser, 0) && take(parser, "')'");
	if (isalpha(first) || first == '_')
		return parse_name(parser);
	if (first == '-') {
		parser->at++;
		formula_push(parser->out, (struct formula_step){ FORMULA_NUMBER, .number = -1 });
		bool ok = parse_level(parser, ARRAY_LEN(precedences));

		formula_push(parser->out, (struct formula_step){ .op = FORMULA_MULTIPLY });
		return ok;
	}
	char *end;
	double number = strtod(parser->at, &end);

	if (end == parser->at || !isfinite(number))
		return expected(parser, "a number, a name or '('");
	parser->at = end;
	formula_push(parser->out, (struct formula_step){ FORMULA_NUMBER, .number = number });
	return true;
}

static bool parse_level(struct parser *parser, size_t level)
{
	if (level == ARRAY_LEN(precedences)) {
		if (++parser->depth > FORMULA_MAX_DEPTH)
			return FAIL(parser->err,
				    "the formula is nested more than %d deep; flatten it",
				    FORMULA_MAX_DEPTH);
		bool ok = parse_operand(parser);

		parser->depth--;
		return ok;
	}
	if (!parse_level(parser, level + 1))
		return false;
	for (const char *signs = precedences[level].signs;
	     peek(parser) && strchr(signs, *parser->at);) {
		enum formula_op op = precedences[level].ops[*parser->at++ == signs[1]];

		if (!parse_level(parser, level + 1))
			return false;
		formula_push(parser->out, (struct formula_step){ .op = op });
	}
	return true;
}

bool formula_parse(struct formula *out, const char *text, struct error *err)
{
	struct parser parser = { .text = text, .at = text, .out = out, .err = err };

	*out = (struct formula){ 0 };
	if (strnlen(text, FORMULA_MAX_LENGTH + 1) > FORMULA_MAX_LENGTH)
		return FAIL(err, "the formula is longer than %d characters; shorten it",
			    FORMULA_MAX_LENGTH);
	if (parse_level(&parser, 0) && (!peek(&parser) || expected(&parser, "an operator")))
		return true;
	formula_free(out);
	return false;
}

static double apply(enum formula_op op, double a, double b)
{
	switch (op) {
	case FORMULA_ADD:
		return a + b;
	case FORMULA_SUBTRACT:
		return a - b;
	case FORMULA_MULTIPLY:
		return a * b;
	case FORMULA_DIVIDE:
		return b == 0 ? NAN : a / b;
	default:
		break;
	}
	if (isunordered(a, b))
		return NAN;
	if (op == FORMULA_LESS || op == FORMULA_GREATER)
		return op == FORMULA_LESS ? a < b : a > b;
	return (a < b) == (op == FORMULA_MIN) ? a : b;
}

/* Where the operand that ends just before `end` starts. */
static size_t operand_start(const struct formula *formula, size_t end)
{
	for (int missing = 1; missing > 0 && end > 0;)
		missing += operand_count(formula->steps[--end].op) - 1;
	return end;
}

struct linking {
	struct formula *out;
	const struct formula *parsed;
	formula_resolver *resolve;
	void *context;
};

static bool is_number(const struct formula *formula, size_t from_end)
{
	return formula->steps[formula->count - from_end].op == FORMULA_NUMBER;
}

/* Links the operand that ends just before `end`. */
static bool link_operand(const struct linking *linking, size_t end)
{
	struct formula_step step = linking->parsed->steps[end - 1];
	struct formula *out = linking->out;

	if (step.op == FORMULA_NAME)
		return linking->resolve(linking->context, step.name, out);
	if (step.op == FORMULA_IF) {
		size_t otherwise = operand_start(linking->parsed, end - 1);
		size_t then = operand_start(linking->parsed, otherwise);

		if (!link_operand(linking, then))
			return false;
		if (is_number(out, 1) && !isnan(out->steps[out->count - 1].number))
			return link_operand(linking, out->steps[--out->count].number != 0
							     ? otherwise
							     : end - 1);
		if (!link_operand(linking, otherwise) || !link_operand(linking, end - 1))
			return false;
	} else if (operand_count(step.op) == 2) {
		if (!link_operand(linking, operand_start(linking->parsed, end - 1)) ||
		    !link_operand(linking, end - 1))
			return false;
		if (is_number(out, 1) && is_number(out, 2)) {
			struct formula_step *left = &out->steps[--out->count - 1];

			left->number = apply(step.op, left->number, left[1].number);
			return true;
		}
	}
	formula_push(out, step);
	return out->count <= FORMULA_MAX_STEPS;
}

bool formula_link(struct formula *out, const struct formula *parsed, formula_resolver *resolve,
		  void *context)
{
	struct linking linking = { out, parsed, resolve, context };
	size_t before = out->count;

	if (link_operand(&linking, parsed->count))
		return true;
	out->count = before;
	return false;
}

/* The analyser cannot know that parsing put every operator after its operands. */
/* NOLINTBEGIN(clang-analyzer-core.*) */
double formula_evaluate(const struct formula *linked, const double *inputs, const double *nodes)
{
	double stack[FORMULA_MAX_STEPS + 1], *top = stack;

	*top = NAN;
	for (size_t i = 0; i < linked->count; i++) {
		const struct formula_step *step = &linked->steps[i];

		switch (step->op) {
		case FORMULA_NUMBER:
			*++top = step->number;
			break;
		case FORMULA_INPUT:
			*++top = inputs[step->index];
			break;
		case FORMULA_NODE:
			*++top = nodes[step->index];
			break;
		case FORMULA_IF:
			top -= 2;
			*top = isnan(*top) ? NAN : *top != 0 ? top[1] : top[2];
			break;
		default:
			top--;
			*top = apply(step->op, *top, top[1]);
		}
	}
	return isfinite(*top) ? *top : NAN;
}
/* NOLINTEND(clang-analyzer-core.*) */

/* A constant has no degree of its own: it may be added to a count as well as to a ratio. */
#define ANY_DEGREE INFINITY

static double operand_degree(const struct formula *formula, size_t end)
{
	enum formula_op op = formula->steps[end - 1].op;

	if (!operand_count(op))
		return op == FORMULA_NUMBER ? ANY_DEGREE : op == FORMULA_INPUT;
	double right = operand_degree(formula, end - 1);
	double left = operand_degree(formula, operand_start(formula, end - 1));

	if (op == FORMULA_LESS || op == FORMULA_GREATER)
		return 0;
	if (op == FORMULA_MULTIPLY || op == FORMULA_DIVIDE)
		return (isinf(left) ? 0 : left) +
		       (isinf(right) ? 0 : right) * (op == FORMULA_DIVIDE ? -1 : 1);
	return isinf(left) ? right : isinf(right) || left == right ? left : NAN;
}

double formula_degree(const struct formula *linked)
{
	double degree = operand_degree(linked, linked->count);

	return isinf(degree) ? 0 : degree;
}

struct formula formula_divisor(const struct formula *linked)
{
	for (size_t end = linked->count; end-- > 0;) {
		if (linked->steps[end].op != FORMULA_DIVIDE || operand_degree(linked, end) != 1)
			continue;
		size_t start = operand_start(linked, end);

		return (struct formula){ linked->steps + start, end - start };
	}
	return (struct formula){ 0 };
}
