/* calibration.h - each subject's whole count, for one interval, of the events that every group of
 * their domain carries: the software events, cycles, and instructions where there is room. These
 * "anchors" are counted on each CPU throughout, so what the cgroups' windows missed is known in
 * total, and is shared out until the cgroups add up to the node. */
#pragma once

#include "metrics/frame.h"
#include "metrics/planner.h"

enum {
	MAX_ANCHORS = MAX_SOFTWARE_EVENTS + 2 * (MAX_DOMAINS - FIRST_CORE_DOMAIN)
};

/* Busy time is rounded, so this much of it may come without any counts. */
#define SLIGHT_WORK_SECONDS 0.05

struct anchor {
	int event, domain;
	size_t *slots; /* in a reading's values, one for each of the domain's groups */
	size_t slot_count;
	double unshared;  /* counted on the CPUs, and not yet given to a cgroup */
	double left_over; /* what that was after the last frame */
};

/* For one plan. */
struct calibration {
	const struct plan *plan;
	struct anchor anchors[MAX_ANCHORS];
	size_t anchor_count;
};

/* One subject's part in one anchor. */
struct stake {
	double whole;	     /* the result, for the last frame */
	double recent_count; /* with recent_seconds, its rate in the time that went unseen */
	double rate_spread;  /* how far that rate has been off from one frame to the next */
	double claim;	     /* on the unshared count */
	double arrears;	     /* earlier claims that were not met */
	double doubt;	     /* how far the claim may be off */
	double variance;     /* the same squared, with what all claims share */
	double debt;	     /* a cgroup found by subtraction can come out below zero */
};

/* One subject's state. A zeroed struct is a new subject. */
struct standing {
	struct stake stakes[MAX_ANCHORS];
	double recent_seconds[MAX_DOMAINS];
	double unseen_seconds[MAX_DOMAINS];
	/* A cgroup's work since a window last saw it, while it has no rate to claim by; and for how
	 * long that has been more than slight. */
	double unknown_work_seconds[MAX_DOMAINS], unknown_for_seconds[MAX_DOMAINS];
	bool ever_seen[MAX_DOMAINS];
};

void calibration_start(struct calibration *calibration, const struct plan *plan);
void calibration_free(struct calibration *calibration);

int calibration_anchor_of(const struct calibration *calibration, int event); /* or NO_INDEX */

/* `standings` has one for each of the frame's readings. */
void calibration_apply(struct calibration *calibration, const struct frame *frame,
		       struct standing *const *standings);
