#include "exporter/report/spread.h"

#include <math.h>

#include "support/alloc.h"

/* Neighbouring intervals are alike, which would make the error look small. A few long batches
 * are nearly independent. */
enum {
	LEAST_BATCHES = 3,
	MOST_BATCHES = 10,
};

struct spread spread_of(const struct view *view, size_t metric)
{
	const struct track *track = &view_focus(view)->track;
	bool is_rate = !view->catalog->metrics[metric].family->gauge;
	double totals[MOST_BATCHES] = { 0 }, bases[MOST_BATCHES] = { 0 };
	double total = 0, basis = 0, squares = 0;
	size_t batches = 0;

	for (size_t point = 0; point < view->timeline.count; point++) {
		struct cell cell = track_cell(track, point, metric);
		size_t batch = point * MOST_BATCHES / view->timeline.count;

		totals[batch] += isnan(cell.total) ? 0 : cell.total;
		bases[batch] += is_rate ? view->timeline.seconds[point] : cell.basis;
	}
	for (size_t batch = 0; batch < MOST_BATCHES; batch++) {
		total += totals[batch];
		basis += bases[batch];
		batches += bases[batch] > 0;
	}
	if (batches < LEAST_BATCHES)
		return (struct spread){ NAN, batches };
	/* The variance of a ratio of sums, in which a batch weighs as much as its work. */
	for (size_t batch = 0; batch < MOST_BATCHES; batch++)
		squares += pow(totals[batch] - bases[batch] * total / basis, 2);
	double error = sqrt(squares * batches / (batches - 1));

	return (struct spread){ view_gauge(view, metric, error, basis, basis), batches };
}

/* Welch's test. */
double spread_margin(struct spread a, struct spread b)
{
	/* Student's t at 99%, two-sided, from 2 degrees of freedom on. */
	static const double t[] = { 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169,
				    3.106, 3.055, 3.012, 2.977, 2.947, 2.921, 2.898, 2.878 };
	double variance = a.error * a.error + b.error * b.error;

	if (!(variance > 0))
		return variance;
	double freedom = variance * variance /
			 (pow(a.error, 4) / (a.batches - 1) + pow(b.error, 4) / (b.batches - 1));
	size_t last = ARRAY_LEN(t) - 1;

	return t[(size_t)fmin(fmax(freedom - 2, 0), last)] * sqrt(variance);
}
