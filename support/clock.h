/* clock.h - seconds, by a real clock. Counting goes by kernel_now instead, which tests simulate;
 * HTTP clients and perf live in real time even then. */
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
