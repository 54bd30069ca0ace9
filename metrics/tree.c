#include "metrics/tree.h"

#include <math.h>

/* Less than this is rounding, and is put right without being counted. */
static const double rounding = 1e-6;

int tree_end(const struct catalog *catalog, int root)
{
	int end = root + 1;

	while (end < (int)catalog->metric_count && catalog->metrics[end].level)
		end++;
	return end;
}

/* A node that the CPU lacks, such as smt_contention, is no gap in level 1. */
static bool required_for_level_one(const struct metric *metric)
{
	return metric->level == 1 && metric->value.count;
}

static double sum_children(const struct metric *metrics, int parent, int end, double *shares,
			   uint64_t *corrections)
{
	double sum = 0;

	for (int node = parent + 1; node < end && metrics[node].level > metrics[parent].level;
	     node++) {
		if (metrics[node].parent != parent)
			continue;
		if (isnan(shares[node]) && !required_for_level_one(&metrics[node]))
			continue;
		if (shares[node] < 0) {
			corrections[CORRECTION_NEGATIVE] += shares[node] < -rounding;
			shares[node] = 0;
		}
		sum += shares[node];
	}
	return sum;
}

static void scale_children(const struct metric *metrics, int parent, int end, double *shares,
			   double factor)
{
	for (int node = parent + 1; node < end && metrics[node].level > metrics[parent].level;
	     node++)
		if (metrics[node].parent == parent)
			shares[node] *= factor;
}

bool tree_fit(const struct catalog *catalog, int root, double *shares, uint64_t *corrections)
{
	const struct metric *metrics = catalog->metrics;
	int end = tree_end(catalog, root);
	double whole = sum_children(metrics, root, end, shares, corrections);
	bool complete = whole > 0 && isfinite(1 / whole) && isfinite(whole);

	corrections[CORRECTION_LEVEL_SUM] += complete && fabs(whole - 1) > rounding;
	/* Every level moves with level 1, so that a child keeps its share of its parent. */
	for (int node = root + 1; node < end; node++)
		shares[node] =
			complete && isfinite(shares[node] / whole) ? shares[node] / whole : NAN;

	for (int parent = root + 1; parent < end; parent++) {
		double sum = sum_children(metrics, parent, end, shares, corrections);

		if (sum <= shares[parent])
			continue;
		corrections[CORRECTION_OVERFLOW] += sum > shares[parent] + rounding;
		scale_children(metrics, parent, end, shares, shares[parent] / sum);
	}
	return complete;
}

/* The planner gives no counters to a node that another cause rules out, so that cause wins. */
static void inherit(struct absence *absence, struct absence cause)
{
	if (reason_outranks(cause.reason, absence->reason) ||
	    (absence->reason == REASON_TOO_FEW_COUNTERS && cause.reason != REASON_NONE &&
	     cause.reason != REASON_TOO_FEW_COUNTERS))
		*absence = cause;
}

static void spread(const struct catalog *catalog, int root, const struct binding *bindings,
		   struct absence *absences)
{
	int end = tree_end(catalog, root);

	for (int node = root + 1; node < end; node++)
		if (required_for_level_one(&catalog->metrics[node]))
			inherit(&absences[root], absences[node]);
	for (int node = root + 1; node < end; node++) {
		const struct formula *value = &bindings[node].value;

		inherit(&absences[node], absences[catalog->metrics[node].parent]);
		for (size_t i = 0; i < value->count; i++)
			if (value->steps[i].op == FORMULA_NODE)
				inherit(&absences[node], absences[value->steps[i].index]);
	}
}

void tree_spread_absences(const struct catalog *catalog, const struct binding *bindings,
			  struct absence *absences)
{
	for (size_t domain = FIRST_CORE_DOMAIN; domain < catalog->domain_count; domain++)
		if (catalog->domains[domain].topdown != NO_INDEX)
			spread(catalog, catalog->domains[domain].topdown, bindings, absences);
}
