/* counters.h - one group of perf events on one CPU. A zeroed struct is a closed group. */
#pragma once

#include <linux/perf_event.h>

#include "metrics/meter.h"
#include "metrics/planner.h"

struct counters {
	int *fds; /* the leader first */
	size_t count;
	bool on, parked;
	uint64_t *last; /* as the kernel gave them: count, enabled and running time, values */
};

/* What a group counted between two reads. */
struct counted {
	struct charge charge; /* its counts point into this struct */
	double counts[MAX_GROUP_EVENTS];
};

/* Adds an event, for all that runs on the CPU or, with a `cgroup_fd`, for that cgroup. The first
 * leads, and the group stays off. 0 or -errno. */
int counters_add(struct counters *counters, const struct perf_event_attr *attr, int cpu,
		 int cgroup_fd);

/* Adds the `events`, whose encodings are in `attrs` by event. Closes the group on failure. */
int counters_open(struct counters *counters, const struct perf_event_attr *attrs, const int *events,
		  size_t count, int cpu, int cgroup_fd);
void counters_close(struct counters *counters);

void counters_turn(struct counters *counters, bool on); /* does nothing to a closed group */

/* Turns a group's other events off or on too, while its leader is off. As long as any event of a
 * cgroup is on, the kernel does its work at every cgroup switch. */
void counters_park(struct counters *counters, bool parked);

/* False, with nothing counted, when the group is closed or broken, or a count has fallen. */
bool counters_read(struct counters *counters, struct counted *out);

/* The same events with a memory of their own last read. Only its `last` is to be freed. */
struct counters counters_second_reader(const struct counters *counters);
