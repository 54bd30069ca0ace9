/* rotation.h - runs each CPU's counters: the software group all the time, one core group in each
 * slice, and as much of a window for cgroups as the budget allows. */
#pragma once

#include "exporter/counting/observer.h"
#include "exporter/host/cpu_times.h"
#include "metrics/budget.h"

/* One CPU. It outlives its counters, so that its series go on after a restart or a hotplug. */
struct lane {
	struct lane_counters counters;
	struct meter meter;
	struct budget budget;
	bool running;
	int domain;	  /* its core domain, or NO_INDEX */
	unsigned turns;	  /* its place in the rotation */
	unsigned *misses; /* for each group, its turns in a row without time on the PMU */
	double slice_started, slice_ends,
		window_ends;	       /* the last is infinite unless it is shorter */
	struct displacement displaced; /* in this slice */
	double switches;	       /* in this slice, where the observer counts them */
	bool asleep;
	double unread_busy_seconds;
	double standing_seconds; /* of overhead between windows, not yet set against the budget */
	double hook_seconds;	 /* of overhead, in this interval */
	double hook_share;	 /* the same lately, as a share of its time */
};

struct rotation {
	struct lane *lanes; /* by CPU number */
	int lane_count;
	const struct survey *survey;
	struct observer *observer; /* or NULL */
	double shortest_slice_seconds, budget_share;
	double slice_seconds;
	double work_seconds, turn_count; /* what rotating has lately cost, and for how many turns */
	struct number_set starved;
	uint64_t dropped_readings;
	unsigned short random[3];
};

void rotation_init(struct rotation *rotation, int cpu_count);
void rotation_free(struct rotation *rotation);

/* Starts the survey's CPUs that are not running, and stops the others. Borrows both; replacing
 * either with one that does not count alike takes rotation_stop first. */
void rotation_start(struct rotation *rotation, const struct survey *survey,
		    struct observer *observer);
void rotation_stop(struct rotation *rotation);

/* Takes the CPU's core group off the PMU until the next rotation_start. */
void rotation_vacate(struct rotation *rotation, int cpu);

/* Does what is due, and returns when there is more to do. */
double rotation_advance(struct rotation *rotation);
/* Ends every CPU's slice now. */
void rotation_cut(struct rotation *rotation);

/* Completes the lanes' readings, lets idle CPUs sleep, and fits the slices to their cost. */
void rotation_end_interval(struct rotation *rotation, const struct cpu_times *times, double seconds,
			   double window_seconds);
void rotation_start_interval(struct rotation *rotation);

double rotation_turn_seconds(const struct rotation *rotation);
