/* coverage.h - the share of the CPUs' time that each group has lately observed. */
#pragma once

#include "metrics/snapshot.h"

/* For one plan. A zeroed struct has seen nothing. */
struct coverage {
	double (*observed)[SCOPE_COUNT]; /* for each group */
	double elapsed[MAX_DOMAINS];
};

void coverage_add(struct coverage *coverage, const struct frame *frame, double window_seconds);
void coverage_describe(const struct coverage *coverage, const struct plan *plan,
		       struct snapshot *snapshot);
void coverage_clear(struct coverage *coverage);
