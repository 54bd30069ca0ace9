/* clock.h - seconds, by a clock of the kernel's. Not kernel_now: clients live in real time, also
 * when counting is simulated. */
#pragma once

#include <time.h>

static inline double clock_seconds(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static inline double clock_now(void)
{
	return clock_seconds(CLOCK_MONOTONIC);
}
