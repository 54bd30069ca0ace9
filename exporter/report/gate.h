/* gate.h - a condition of --fail-if.
 *
 *   METRIC > LIMIT     its value, in the later file
 *   METRIC > +LIMIT    its change, with a sign; also "<", and "%" for a relative change
 *
 * Shares are in points. */
#pragma once

#include "exporter/report/comparison.h"

struct gate {
	char *text;
	char *metric;
	bool above; /* it fails above the limit, not below */
	bool on_change, percent;
	double limit;
	/* Set by gate_check: */
	bool failed;
	char *outcome; /* a sentence */
};

/* The caller frees the gate in either case. */
bool gate_parse(struct gate *gate, const char *text, struct error *err);
/* Fails when the metric is unknown or was not measured, so that no gate passes by default. */
bool gate_check(struct gate *gate, const struct comparison *comparison, struct error *err);
void gate_free(struct gate *gate);
