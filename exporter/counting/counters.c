#include "exporter/counting/counters.h"

#include <errno.h>
#include <stdlib.h>

#include "exporter/kernel/kernel.h"
#include "support/alloc.h"

enum {
	ENABLED = 1,
	RUNNING,
	FIRST_VALUE
};

int counters_add(struct counters *counters, const struct perf_event_attr *attr, int cpu,
		 int cgroup_fd)
{
	struct perf_event_attr own = *attr;

	if (counters->count == MAX_GROUP_EVENTS)
		return -E2BIG;
	own.size = sizeof(own);
	own.read_format =
		PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	/* A sibling that joins a running leader may never be started. */
	own.disabled = !counters->count;
	int fd = kernel_perf_open(&own, cgroup_fd, cpu, counters->count ? counters->fds[0] : -1);

	if (fd < 0)
		return fd;
	*ARRAY_PUSH(counters->fds, counters->count) = fd;
	free(counters->last);
	counters->last = xcalloc(FIRST_VALUE + counters->count, sizeof(uint64_t));
	return 0;
}

int counters_open(struct counters *counters, const struct perf_event_attr *attrs, const int *events,
		  size_t count, int cpu, int cgroup_fd)
{
	int result = 0;

	for (size_t i = 0; !result && i < count; i++)
		result = counters_add(counters, &attrs[events[i]], cpu, cgroup_fd);
	if (result)
		counters_close(counters);
	return result;
}

void counters_close(struct counters *counters)
{
	/* The leader goes last, or its siblings would carry on as groups of their own. */
	while (counters->count)
		kernel_perf_close(counters->fds[--counters->count]);
	free(counters->fds);
	free(counters->last);
	*counters = (struct counters){ 0 };
}

void counters_turn(struct counters *counters, bool on)
{
	if (counters->count && counters->on != on)
		kernel_perf_enable(counters->fds[0], on);
	counters->on = on;
}

void counters_park(struct counters *counters, bool parked)
{
	for (size_t i = 1; i < counters->count && counters->parked != parked; i++)
		kernel_perf_enable(counters->fds[i], !parked);
	counters->parked = parked;
}

bool counters_read(struct counters *counters, struct counted *out)
{
	uint64_t now[FIRST_VALUE + MAX_GROUP_EVENTS], *last = counters->last;
	size_t words = FIRST_VALUE + counters->count;
	bool risen = true; /* else the interval is dropped, and counting goes on from here */

	*out = (struct counted){ .charge.counts = out->counts };
	if (!counters->count || kernel_perf_read(counters->fds[0], now, words * sizeof(*now)) !=
					(ssize_t)(words * sizeof(*now)))
		return false;
	for (size_t i = ENABLED; i < words; i++)
		risen = risen && now[i] >= last[i] && now[i] - last[i] < UINT64_C(1) << 56;
	if (risen) {
		out->charge.seconds = 1e-9 * (double)(now[ENABLED] - last[ENABLED]);
		out->charge.running_seconds = 1e-9 * (double)(now[RUNNING] - last[RUNNING]);
		for (size_t i = FIRST_VALUE; i < words; i++)
			out->counts[i - FIRST_VALUE] = (double)(now[i] - last[i]);
	}
	memcpy(last, now, words * sizeof(*now));
	return risen;
}

struct counters counters_second_reader(const struct counters *counters)
{
	struct counters second = *counters;

	second.last = xcalloc(FIRST_VALUE + counters->count, sizeof(uint64_t));
	return second;
}
