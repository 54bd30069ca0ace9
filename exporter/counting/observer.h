/* observer.h - charges cgroups with what a CPU counts during windows. There are two: the BPF hook,
 * and the kernel's cgroup events. The rotation opens and closes the windows. */
#pragma once

#include "exporter/cgroups/roster.h"
#include "exporter/counting/counters.h"
#include "exporter/counting/survey.h"
#include "support/alloc.h"

/* One CPU's counters. */
struct lane_counters {
	int cpu;
	struct counters *groups; /* for each of the plan's groups; closed where not this CPU's */
	int software, rotated;	 /* the groups that are on, or NO_INDEX */
};

struct window_request {
	bool open;
	int group;		  /* the core group to charge, or NO_INDEX */
	double allowance_seconds; /* of overhead, after which the observer may end it */
};

/* What a CPU's own group, of cycles and instructions, missed while cgroups' events had its
 * counters. That happens only while the CPU is busy, so scaling by time would fall short. */
struct displacement {
	double seconds, counts[2];
};

static inline void displacement_make_up(const struct displacement *displaced,
					struct counted *counted)
{
	counted->charge.running_seconds += displaced->seconds;
	for (size_t i = 0; i < ARRAY_LEN(displaced->counts); i++)
		counted->counts[i] += displaced->counts[i];
}

/* What the window that was open turned out to be. */
struct window_report {
	double seconds; /* 0 when there was none */
	double cost_seconds;
	double cost_rate; /* the share of the CPU that a window takes while it is open */
	struct displacement displaced;
};

struct observer;

struct observer_methods {
	enum cgroup_method method;
	/* After the CPU's counters were opened, and before they are closed. */
	void (*add_cpu)(struct observer *observer, const struct lane_counters *lane);
	void (*remove_cpu)(struct observer *observer, const struct lane_counters *lane);
	/* Closes the CPU's window and opens the next. The closed one stands for all the time since
	 * the last, and up to `stands_until`. */
	struct window_report (*turn)(struct observer *observer, const struct lane_counters *lane,
				     struct window_request next, double stands_until);
	/* Either may be NULL. The first comes after roster_discover, the second after
	 * roster_start_interval. */
	void (*end_interval)(struct observer *observer);
	void (*start_interval)(struct observer *observer);
	void (*free)(struct observer *observer);
};

struct observer {
	const struct observer_methods *methods;
	const struct survey *survey; /* its owner replaces it with one that counts alike */
	struct roster *roster;
	double shortest_window_seconds;
};

/* How many times its own length a window stands for. Moves `stood_until` on. */
static inline double window_stretch(double *stood_until, double stands_until, double seconds)
{
	double stretch = (stands_until - *stood_until) / seconds;

	*stood_until = stands_until;
	return stretch > 1 ? stretch : 1;
}

struct observer *hook_observer_new(const struct host *host, const struct survey *survey,
				   struct roster *roster, struct error *err);
struct observer *perf_observer_new(const struct host *host, const struct survey *survey,
				   struct roster *roster);

/* The descriptors that the perf observer needs for each cgroup. */
long perf_observer_descriptors(const struct survey *survey);
