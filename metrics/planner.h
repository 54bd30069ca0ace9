/* planner.h - packs the events that the metrics need into groups that the PMU can run. */
#pragma once

#include "metrics/plan.h"

enum {
	MAX_GROUP_EVENTS = 16,
	MAX_SOFTWARE_EVENTS = 10,
};

/* Whether these events of a core domain, the leader first, can count at the same time. */
typedef bool planner_fits(void *context, int domain, const int *events, size_t count);

/* `event_reasons` has REASON_NONE for each event that may be used. The software and the uncore
 * events get one group each. Every core group carries cycles. With `reference_group`, each core
 * domain also gets a last group of only cycles and instructions. */
struct plan *planner_make(struct catalog *catalog, const enum reason *event_reasons,
			  planner_fits *fits, void *context, bool reference_group);
