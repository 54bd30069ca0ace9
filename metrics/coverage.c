#include "metrics/coverage.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/alloc.h"

void coverage_add(struct coverage *coverage, const struct frame *frame, double window_seconds)
{
	const struct plan *plan = frame->plan;
	/* A third, so that little is left of what happened before the window. */
	double kept = exp(-3 * frame->seconds / window_seconds);

	if (!coverage->observed)
		coverage->observed = xcalloc(plan->group_count, sizeof(*coverage->observed));
	for (size_t d = 0; d < MAX_DOMAINS; d++)
		coverage->elapsed[d] *= kept;
	for (size_t g = 0; g < plan->group_count; g++)
		for (size_t scope = 0; scope < SCOPE_COUNT; scope++)
			coverage->observed[g][scope] *= kept;
	for (size_t i = 0; i < frame->count; i++) {
		const struct reading *reading = &frame->readings[i];
		enum scope scope =
			reading->subject->scope == SCOPE_CGROUP ? SCOPE_CGROUP : SCOPE_NODE;

		for (size_t d = 0; scope == SCOPE_NODE && d < MAX_DOMAINS; d++)
			coverage->elapsed[d] += reading->seconds[d];
		for (size_t g = 0; reading->values && g < plan->group_count; g++)
			coverage->observed[g][scope] += reading->values[plan->groups[g].offset];
	}
}

void coverage_describe(const struct coverage *coverage, const struct plan *plan,
		       struct snapshot *snapshot)
{
	static const struct vital_family family = {
		"pmu_exporter_coverage_ratio", VITAL_GAUGE,
		"Share of the CPUs' time that a group of events observed."
	};
	int numbers[MAX_DOMAINS] = { 0 };

	for (size_t g = 0; !plan->prescaled && g < plan->group_count; g++) {
		int domain = plan->groups[g].domain;
		const char *core_type = plan->catalog->domains[domain].core_type;
		bool per_cgroup = domain != UNCORE_DOMAIN &&
				  plan_counts_per_cgroup(plan, (int)g, snapshot->cgroup_method);
		char number[16];

		snprintf(number, sizeof(number), "%d", numbers[domain]++);
		for (int i = 0; i <= per_cgroup && coverage->elapsed[domain] > 0; i++) {
			enum scope scope = i ? SCOPE_CGROUP : SCOPE_NODE;
			double share = coverage->observed[g][scope] / coverage->elapsed[domain];
			struct labels *labels =
				snapshot_add_vital(snapshot, &family, fmin(fmax(share, 0), 1));

			labels_add(labels, "group",
				   domain == SOFTWARE_DOMAIN ? "software"
				   : domain == UNCORE_DOMAIN ? "uncore"
							     : number);
			labels_add(labels, "scope", scope_name(scope));
			labels_add(labels, "core_type", core_type ? core_type : "");
		}
	}
}

void coverage_clear(struct coverage *coverage)
{
	free(coverage->observed);
	*coverage = (struct coverage){ 0 };
}
