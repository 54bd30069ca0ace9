/* survey.h - finds out by trying which events this machine opens, and which run together, and
 * makes the plan from that. */
#pragma once

#include <linux/perf_event.h>

#include "exporter/host/host.h"
#include "metrics/judge.h"

struct survey_request {
	const struct host *host;
	struct catalog *catalog;
	const struct judge *judge;
	struct number_set cpus;	   /* online, and allowed */
	struct number_set starved; /* where a group has stopped running */
	long reserved_counters;
	long descriptors; /* that the CPUs' counters may use */
	bool paused;
	bool reference_group;
	/* Asks for the CPU's counters to be left free for trials. */
	void (*vacate)(void *context, int cpu);
	void *context;
};

struct survey {
	struct plan *plan;
	struct perf_event_attr *attrs;	     /* for each event of a CPU's domains */
	struct number_set cpus[MAX_DOMAINS]; /* that count the domain */
	char *pmus[MAX_DOMAINS];	     /* a core domain's name in sysfs, or NULL */
	struct strings failures; /* for each event: the error behind its reason, or "" */
	struct strings advice;
	bool permitted;
	bool contended; /* a trial lost to another user of the PMU, so a later survey may do better
			 */
};

struct survey *survey_make(const struct survey_request *request);
void survey_free(struct survey *survey); /* accepts NULL */

/* Whether counters opened for one serve the other too. */
bool surveys_count_alike(const struct survey *a, const struct survey *b);

/* Perf descriptors for the CPUs' groups. */
long survey_descriptors(const struct survey *survey);

/* Whether a plain software event can be opened on the CPU: 0 or -errno. */
int survey_try_software(int config, int cpu, int cgroup_fd);
