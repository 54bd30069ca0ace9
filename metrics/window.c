#include "metrics/window.h"

#include <stdlib.h>
#include <string.h>

#include "support/alloc.h"

/* Intervals are never exactly as long as planned. */
static const double nearly = 0.97;

void window_clock_advance(struct window_clock *clock, double seconds, double window_seconds)
{
	if (clock->seconds[clock->newest % WINDOW_BUCKETS] >=
	    nearly * window_seconds / (WINDOW_BUCKETS - 1))
		clock->seconds[++clock->newest % WINDOW_BUCKETS] = 0;
	clock->seconds[clock->newest % WINDOW_BUCKETS] += seconds;
	clock->covered_seconds = 0;
	for (clock->used = 0; clock->used < WINDOW_BUCKETS && clock->used <= clock->newest &&
			      clock->covered_seconds < nearly * window_seconds;
	     clock->used++)
		clock->covered_seconds +=
			clock->seconds[(clock->newest - clock->used) % WINDOW_BUCKETS];
}

float *window_bucket(struct window *window, const struct window_clock *clock, size_t width)
{
	if (window->buckets && clock->newest - window->newest >= WINDOW_BUCKETS)
		window_clear(window);
	if (!window->buckets)
		*window = (struct window){ xcalloc(WINDOW_BUCKETS * width, sizeof(float)),
					   clock->newest };
	while (window->newest < clock->newest)
		memset(window->buckets + ++window->newest % WINDOW_BUCKETS * width, 0,
		       width * sizeof(float));
	return window->buckets + window->newest % WINDOW_BUCKETS * width;
}

bool window_sum(const struct window *window, const struct window_clock *clock, size_t width,
		double *sums)
{
	if (!window->buckets || clock->newest - window->newest >= clock->used)
		return false;
	memset(sums, 0, width * sizeof(*sums));
	for (uint64_t age = clock->newest - window->newest; age < clock->used; age++) {
		const float *bucket =
			window->buckets + (clock->newest - age) % WINDOW_BUCKETS * width;

		for (size_t i = 0; i < width; i++)
			sums[i] += bucket[i];
	}
	return true;
}

void window_clear(struct window *window)
{
	free(window->buckets);
	*window = (struct window){ 0 };
}
