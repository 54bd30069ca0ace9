/* window.h - sums of increments over the last `window` seconds, kept in a ring of buckets. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	WINDOW_BUCKETS = 16
};

/* The buckets' times, shared by all subjects. A zeroed struct is at the start. */
struct window_clock {
	uint64_t newest; /* the number of the bucket being filled */
	double seconds[WINDOW_BUCKETS];
	size_t used;		/* buckets that the window reaches over */
	double covered_seconds; /* their time */
};

void window_clock_advance(struct window_clock *clock, double seconds, double window_seconds);

/* One subject's buckets. A zeroed struct is empty, and stays small until something is added. */
struct window {
	float *buckets;
	uint64_t newest; /* the last bucket that was added to */
};

/* The bucket to add this frame's increments to, of `width` numbers. */
float *window_bucket(struct window *window, const struct window_clock *clock, size_t width);

/* False, leaving `sums` alone, when nothing was added within the window. */
bool window_sum(const struct window *window, const struct window_clock *clock, size_t width,
		double *sums);

void window_clear(struct window *window);
