/* snapshot.h - every value at one moment. Its maker fills it in and publishes it; from then on it
 * is immutable, and reference-counted across threads. */
#pragma once

#include "metrics/frame.h"

/* NaN means absent. Between two snapshots, a gauge is
 * metric_gauge(metric, change of total, change of basis). */
struct value {
	double total; /* the counter. For a metric that is only a gauge, its weighted sum */
	double basis; /* the gauge's divisor, for the work that `total` covers; a node's is slots */
	double gauge; /* over the window; for a family without one, the rate per second */
};

double metric_gauge(const struct metric *metric, double total, double basis);

struct series {
	struct subject *subject;
	struct value *values; /* for each of the catalog's metrics */
};

enum gauge_detail {
	GAUGES_NONE,
	GAUGES_MAIN, /* level 1, and the families marked `main` */
	GAUGES_ALL,
};

/* How much of a scope the exposition writes. */
struct detail {
	bool enabled;
	int topdown_level; /* the deepest */
	enum gauge_detail gauges;
};

enum vital_type {
	VITAL_GAUGE,
	VITAL_COUNTER, /* the name lacks "_total" */
	VITAL_INFO,    /* the name lacks "_info" */
};

/* A metric about the exporter itself. */
struct vital_family {
	const char *name;
	enum vital_type type;
	const char *help;
};

struct vital {
	const struct vital_family *family;
	struct labels labels;
	double value;
};

struct snapshot {
	atomic_int references;
	struct catalog *catalog;
	double time;	       /* seconds since 1970 */
	double window_seconds; /* what the gauges cover */
	const char *source;    /* "hardware", "software" or "replay" */
	enum cgroup_method cgroup_method;
	struct series *series; /* the node first, then in the order of the frame's readings */
	size_t series_count;
	struct absence *absences[SCOPE_COUNT]; /* for each of the catalog's metrics */
	struct detail detail[SCOPE_COUNT];     /* everything, unless its maker lowers it */
	struct vital *vitals;		       /* those of one family stand together */
	size_t vital_count;
	struct strings advice; /* what cannot be measured here, each with its remedy */
	struct value *storage;
};

/* With every value absent and no subjects set. */
struct snapshot *snapshot_new(struct catalog *catalog, size_t series_count);
struct snapshot *snapshot_hold(struct snapshot *snapshot);
void snapshot_release(struct snapshot *snapshot); /* accepts NULL */

/* `family` must outlive the snapshot. Returns the list for the caller to add labels to, valid
 * until the next call. A NaN is left out of the exposition. */
struct labels *snapshot_add_vital(struct snapshot *snapshot, const struct vital_family *family,
				  double value);

void snapshot_add_dram_peak(struct snapshot *snapshot, const struct subject *socket,
			    double bytes_per_second);

/* Whether the scope could have the metric at all: sockets have the uncore's, and only those. */
bool scope_has_metric(enum scope scope, const struct metric *metric);

/* Whether a person would look for it: not when it is switched off, nor when the CPU lacks it and it
 * is optional or under a node that the CPU lacks too. */
bool metric_is_expected(const struct catalog *catalog, int metric, enum reason reason);
