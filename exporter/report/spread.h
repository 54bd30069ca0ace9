/* spread.h - how far a run's value might lie from that of the next run, going by its intervals. */
#pragma once

#include "exporter/report/view.h"

struct spread {
	double error; /* the standard error of the run's gauge; NaN with too few intervals */
	size_t batches;
};

/* Of a metric of the view's focus. */
struct spread spread_of(const struct view *view, size_t metric);

/* The difference between two gauges that chance exceeds once in a hundred times; or NaN. */
double spread_margin(struct spread a, struct spread b);
