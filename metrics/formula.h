/* formula.h - arithmetic on event counts.
 *
 *   + - * /  ( )  < >  min(a, b)  max(a, b)  if(condition, then, else)
 *
 * Names have letters, digits, '_' and '.'. A quotient by zero is NaN, which spreads through every
 * operation and means "not measured". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/error.h"

enum {
	FORMULA_MAX_LENGTH = 4096,
	FORMULA_MAX_DEPTH = 32,	  /* of parentheses, and of terms that use terms */
	FORMULA_MAX_STEPS = 2048, /* once terms are written out */
};

enum formula_op {
	FORMULA_NUMBER,
	FORMULA_NAME,  /* as parsed; linking turns it into numbers, inputs and nodes */
	FORMULA_INPUT, /* inputs[index] */
	FORMULA_NODE,  /* nodes[index]: the share of an earlier top-down node */
	FORMULA_ADD,
	FORMULA_SUBTRACT,
	FORMULA_MULTIPLY,
	FORMULA_DIVIDE,
	FORMULA_LESS,
	FORMULA_GREATER,
	FORMULA_MIN,
	FORMULA_MAX,
	FORMULA_IF,
};

struct formula_step {
	enum formula_op op;
	unsigned index;
	double number;
	char *name;
};

/* Steps in postfix order. A zeroed struct is an empty formula. */
struct formula {
	struct formula_step *steps;
	size_t count;
};

bool formula_parse(struct formula *out, const char *text, struct error *err);
void formula_free(struct formula *formula);

/* Appends what `name` stands for to `out`, or returns false. */
typedef bool formula_resolver(void *context, const char *name, struct formula *out);

/* Appends `parsed` to `out` with its names resolved. Constants are folded, and only the branch
 * that a constant condition picks is resolved. On failure `out` is as it was. */
bool formula_link(struct formula *out, const struct formula *parsed, formula_resolver *resolve,
		  void *context);
void formula_push(struct formula *out, struct formula_step step);

double formula_evaluate(const struct formula *linked, const double *inputs, const double *nodes);

/* How the value scales with the counts: 1 for a count, 0 for a ratio, NaN for a mixture. */
double formula_degree(const struct formula *linked);

/* The steps of the divisor of the outermost quotient, as a view; empty when there is none. */
struct formula formula_divisor(const struct formula *linked);
