/* roster.h - the cgroups that have series, as cgroups come and go. Every other cgroup's work is
 * charged to its nearest ancestor that has one, and in the end to "/". */
#pragma once

#include "config/config.h"
#include "exporter/cgroups/discovery.h"
#include "exporter/cgroups/hierarchy.h"
#include "exporter/kubernetes/pods.h"
#include "metrics/meter.h"

/* A selected cgroup. It outlives the cgroup for a while, so that a scrape sees its last counts,
 * and takes up a new cgroup of the same path, as when a service restarts. */
struct member {
	struct meter meter;
	char *path;
	struct cgroup *cgroup; /* NULL once that is removed */
	uint32_t id;
	double removed_at;
	bool served; /* false while it waits for room under the capacity */
	/* For usage.c: */
	int usage_fd;
	double usage_seconds; /* at the last reading; NaN before the first */
	bool newborn;	      /* all of its usage is from this interval */
	double own_seconds, debt_seconds, recent_seconds;
	struct member *timed_ancestor; /* the nearest, or itself, whose usage was read */
};

struct roster {
	struct hierarchy hierarchy;
	struct pods *pods;
	const struct config *config;
	struct cgroup_tree tree;
	struct member **members; /* "/" first */
	size_t count;
	size_t capacity;	/* of living members that are served, besides "/" */
	long spare_descriptors; /* for holding usage files open */
	uint64_t generation;	/* rises when the served members or their cgroups change */
	size_t served_count, over_limit_count, unnamed_count;
	/* Private: */
	struct idmap removed_by_id, removed_by_path, strangers;
	uint64_t pods_generation;
	double now, scanned_at, scan_seconds, balanced_at;
	bool scan_wanted, changed;
};

/* Borrows `pods`, which may be NULL. Without a cgroup tree the roster stays empty. */
void roster_open(struct roster *roster, const struct host *host, struct pods *pods,
		 struct strings *advice);
void roster_close(struct roster *roster);

/* Borrows `config`. Call it between frames. */
void roster_configure(struct roster *roster, const struct config *config, size_t capacity,
		      long descriptors);

/* Who is charged for the cgroup with that id; NULL, and a wish for a scan, when it is unknown. */
struct member *roster_find(struct roster *roster, uint32_t id);
/* After the scan: the same for a cgroup that may have gone by now, from its ancestors' ids. */
struct member *roster_place(struct roster *roster, uint32_t id, const uint32_t *ancestors,
			    size_t count);

/* At an interval's end. Only adds members, so no count is lost. Without `told_of_new_cgroups`, by
 * way of roster_find, it has to scan every time. */
void roster_discover(struct roster *roster, bool told_of_new_cgroups);

/* Between frames: drops the members that are due, gives the room to the busiest, and resets the
 * meters. */
void roster_start_interval(struct roster *roster);

void roster_describe(const struct roster *roster, struct snapshot *snapshot);
