/* recording_catalog.h - makes a catalog of a recording's header, and plans of its plan records. */
#pragma once

#include <jansson.h>

#include "exporter/files/event_match.h"
#include "exporter/files/input.h"

enum {
	RECORDING_MAX_EVENTS = 4096,
	RECORDING_MAX_GROUPS = 512,
	RECORDING_MAX_WIDTH = 4096,
};

/* "software", "uncore", "core", or a hybrid's core type. */
const char *domain_name(const struct domain *domain);

/* From the tables that the header holds. With `model`, or if this release cannot load those, from
 * this release's own. */
struct catalog *recorded_catalog(const json_t *header, const char *model, struct strings *notes,
				 struct error *err);

/* A plan, and where the file's numbers go in it. NO_INDEX for what the catalog lacks. */
struct recorded_plan {
	struct plan *plan;
	int domains[MAX_DOMAINS];
	size_t domain_count;
	int *events;
	size_t event_count;
	int *slots;
	size_t width;
};

/* Replaces `out`, which starts zeroed. False for a record that is no plan. */
bool recorded_plan_read(struct recorded_plan *out, const json_t *record,
			const struct event_matcher *matcher, struct input_info *info);
void recorded_plan_free(struct recorded_plan *plan);
