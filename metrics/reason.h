/* reason.h - why an event or a metric is not served. The names are public: they are the `reason`
 * label of pmu_exporter_metric_status. */
#pragma once

#include <stdbool.h>

enum reason {
	REASON_NONE,		 /* it is served */
	REASON_OFF,		 /* its set is switched off; the only reason that is not exported */
	REASON_NOT_DEFINED,	 /* this CPU has no such thing */
	REASON_NO_PMU,		 /* the kernel offers no core PMU */
	REASON_NO_UNCORE_PMU,	 /* nor the uncore PMU that the event belongs to */
	REASON_NO_PERMISSION,	 /* the kernel refuses the exporter */
	REASON_NO_DESCRIPTORS,	 /* the limit on open files is too low */
	REASON_NOT_SUPPORTED,	 /* the PMU refuses the event */
	REASON_ERROR,		 /* opening failed in another way */
	REASON_TOO_FEW_COUNTERS, /* its events cannot be counted together, or nearly so */
	REASON_NOT_RUNNING,	 /* other users hold the counters */
	REASON_READS_ZERO,	 /* it cannot be zero on a busy CPU, but is */
	REASON_STUCK,		 /* it barely moves on a busy CPU */
	REASON_UNPROVEN,	 /* it has not counted yet, so a zero might mean nothing */
	REASON_NOT_SAMPLED,	 /* its group has not had a turn with work in it yet */
	REASON_PAUSED,
	REASON_CGROUP_METHOD, /* the cgroup method in use does not count it */
	REASON_NOT_IN_FILE,   /* a replayed or reported file lacks its events */
	REASON_COUNT,
};

struct absence {
	enum reason reason;
	int blamed; /* an event, or NO_INDEX */
};

/* Whether `cause` explains an absence better than `first`. An event that failed to count is why a
 * formula's last alternative fell, and why its other events got no counters. */
bool reason_outranks(enum reason cause, enum reason first);

const char *reason_name(enum reason reason);
const char *reason_meaning(enum reason reason); /* a phrase for a person */
