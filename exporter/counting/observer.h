/* observer.h - charges cgroups with what a CPU counts during windows. There are two: the BPF hook,
 * and the kernel's cgroup events. The rotation opens and closes the windows. */
#pragma once

#include "exporter/cgroups/roster.h"
#include "exporter/counting/counters.h"
#include "exporter/counting/survey.h"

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

/* What a CPU's core group missed while others had its counters. Events of a cgroup or a guest take
 * them only while the CPU is busy, so scaling by time alone would fall short. */
struct displacement {
	double seconds, counts[MAX_GROUP_EVENTS];
	bool hopeless; /* the group saw next to none of the work */
};

static inline void displacement_make_up(const struct displacement *displaced,
					struct counted *counted)
{
	double stopped = counted->charge.seconds - counted->charge.running_seconds;
	double part = displaced->seconds > stopped ? stopped / displaced->seconds : 1;

	for (size_t i = 0; stopped > 0 && i < MAX_GROUP_EVENTS; i++)
		counted->counts[i] += part * displaced->counts[i];
	counted->charge.running_seconds += stopped > 0 ? part * displaced->seconds : 0;
	if (displaced->hopeless)
		counted->charge.running_seconds = 0;
}

/* What the window that was open turned out to be. */
struct window_report {
	double seconds; /* 0 when there was none */
	double cost_seconds;
	double cost_rate;	 /* the share of the CPU that a window takes while it is open */
	double standing_seconds; /* the cost since the last report, when no window was open */
	double switches;	 /* the CPU's since the last report; see `counts_switches` */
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
	/* May be NULL. Adds the CPUs whose windows have ended by themselves, and clears the alarm.
	 */
	void (*find_ended)(struct observer *observer, struct number_set *cpus);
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
	int alarm_fd; /* readable once a window has ended by itself, or -1 */
	/* It reports the scheduler's own count of context switches. That is free, whereas the
	 * kernel's event for them slows every switch, in windows or not. */
	bool counts_switches;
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
