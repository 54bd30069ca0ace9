/* plan.h - which events are counted together, and how each metric is computed from those groups.
 * Immutable and reference-counted. The planner chooses the groups for live counting; a file
 * brings its own. */
#pragma once

#include <stdatomic.h>

#include "metrics/catalog.h"
#include "metrics/reason.h"

/* A formula whose inputs were counted at more different times than this is too unsure to serve. */
enum {
	MAX_GROUPS_PER_METRIC = 3
};

enum cgroup_method {
	CGROUP_METHOD_NONE,
	CGROUP_METHOD_BPF,
	CGROUP_METHOD_PERF,
};

const char *cgroup_method_name(enum cgroup_method method);

struct group {
	int domain;
	int *events; /* the leader first */
	size_t count;
	/* Filled in by plan_new: */
	size_t offset;	  /* in a reading's values: the seconds observed, then the counts */
	bool first_class; /* it feeds level 1 or the stall shares */
};

/* Where a formula's input comes from. */
struct input {
	int event;   /* NO_INDEX for `seconds` */
	int group;   /* NO_INDEX when it is pooled from all the groups that carry it */
	size_t slot; /* in a reading's values, when it has a group */
};

struct binding {
	enum reason reason; /* the rest is empty unless this is REASON_NONE */
	int blamed;	    /* the event behind the reason, or NO_INDEX */
	struct formula value, per;
	struct input *inputs;
	size_t input_count;
};

struct plan {
	atomic_int references;
	struct catalog *catalog;
	struct group *groups;
	size_t group_count;
	struct binding *bindings;   /* for each of the catalog's metrics */
	enum reason *event_reasons; /* why no group has the event; REASON_NONE when one does */
	size_t width;		    /* of a reading's values */
	/* Every count is a whole total already, as perf stat prints it, and needs no estimate. */
	bool prescaled;
};

/* Binds the catalog's enabled metrics to `groups`, which it copies. A metric takes its first
 * alternative whose events are all there, from one group if one has them all. `event_reasons`
 * says, for each of the catalog's events, why no group has it; NULL means REASON_NOT_IN_FILE. */
struct plan *plan_new(struct catalog *catalog, const struct group *groups, size_t group_count,
		      const enum reason *event_reasons, bool prescaled);
struct plan *plan_hold(struct plan *plan);
void plan_release(struct plan *plan); /* accepts NULL */

int group_position(const struct group *group, int event); /* or NO_INDEX */

/* The kernel's cgroup events are dear, so that method counts only the software events, level 1,
 * and the group of cycles and instructions. */
bool plan_counts_per_cgroup(const struct plan *plan, int group, enum cgroup_method method);

/* How many slices pass from one turn of the group to its next. First-class groups share every
 * other slice. */
double plan_slices_between(const struct plan *plan, int group);

bool binding_is_per_second(const struct binding *binding); /* its divisor is `seconds` alone */
