/* json.h - views and reports as JSON, for users and for the page's script. docs/reports.md has
 * the fields, and types.d.ts has them for the type checker. The caller owns each result. */
#pragma once

#include "exporter/report/report.h"
#include "support/json.h"

/* The busiest cgroups in brief, and the one whose id is `wanted` (may be NULL) in full. */
json_t *json_of_snapshot(const struct snapshot *snapshot, const char *wanted);

/* `for_drawing` bounds the size, by leaving out what a page could not show anyway. */
json_t *json_of_report(const struct report *report, bool for_drawing);

/* Shared by the files that implement the above. */
struct json_extent {
	size_t cgroups;		 /* how many of the busiest are listed */
	size_t cgroup_timelines; /* and how many of those get their timeline */
	bool brief;		 /* only the node and `wanted` have more than the headlines */
	const char *wanted;
};

json_t *json_of_view(const struct view *view, const struct json_extent *extent);
json_t *json_of_strings(const struct strings *list);
json_t *json_of_number(double value); /* null unless it is finite */
