/* meter.h - gathers one subject's reading during an interval. A zeroed struct is empty. */
#pragma once

#include "metrics/frame.h"

struct meter {
	struct reading reading; /* its `subject` and times are the owner's to set */
	double *storage;
	size_t width;
};

/* What one group counted over some time. */
struct charge {
	double seconds;		/* for which the group was on */
	double running_seconds; /* of those, on the PMU */
	const double *counts;
};

/* For a CPU or a socket, whose counts are scaled up for the kernel's multiplexing. */
void meter_add_scaled(struct meter *meter, const struct plan *plan, int group,
		      struct charge charge);

/* For a cgroup's part of a window that stands for `stretch` times its own length. Observing took
 * `lost_seconds` of that part, and takes none of the rest of the cgroup's time. */
void meter_add_window(struct meter *meter, const struct plan *plan, int group, struct charge charge,
		      double stretch, double lost_seconds);

void meter_reset(struct meter *meter); /* keeps the subject */
void meter_free(struct meter *meter);  /* releases the subject too */
