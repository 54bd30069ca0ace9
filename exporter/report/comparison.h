/* comparison.h - what changed between two runs' focus, and whether it is more than noise. */
#pragma once

#include "exporter/report/run.h"

enum judgement {
	JUDGED_SAME,  /* within what the estimates can resolve */
	JUDGED_NOISE, /* within the spread over the intervals */
	JUDGED_BETTER,
	JUDGED_WORSE,
	JUDGED_HIGHER, /* where neither is better */
	JUDGED_LOWER,
};

const char *judgement_name(enum judgement judgement);

struct change {
	char *key;	   /* a metric's; a total's ends in "_total" */
	const char *title; /* lives as long as the later run */
	enum unit unit;
	int level; /* in the top-down tree, or 0 */
	bool is_total;
	double before, after; /* one may be NaN; then there is no judgement */
	double margin;	      /* the largest change that noise explains; NaN when unknown */
	enum judgement judgement;
};

struct comparison {
	struct change *changes; /* the totals first */
	size_t count;
	struct strings warnings;
	char *summary; /* a sentence or two */
};

/* With `before` NULL it only lists the values of `after`, for gates on a level. */
struct comparison *comparison_new(const struct run *before, const struct run *after);
void comparison_free(struct comparison *comparison); /* accepts NULL */
