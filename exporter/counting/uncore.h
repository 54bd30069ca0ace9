/* uncore.h - counts the plan's uncore events on every instance of their PMUs, all the time, and
 * sums them for each socket. */
#pragma once

#include "exporter/counting/survey.h"
#include "metrics/meter.h"

struct uncore_box;

struct uncore_socket {
	int number;
	struct meter meter;
	bool counted; /* under the present plan */
};

/* A zeroed struct counts nothing. Sockets outlive a restart, so that their counters go on. */
struct uncore {
	struct uncore_box *boxes;
	size_t box_count;
	struct uncore_socket *sockets;
	size_t socket_count;
	long descriptors;
	double read_at;
};

/* `allowed` has the CPUs that may be touched. */
void uncore_start(struct uncore *uncore, const struct host *host, const struct plan *plan,
		  const struct number_set *allowed, struct strings *advice);
void uncore_stop(struct uncore *uncore);
void uncore_free(struct uncore *uncore);

/* Replaces the readings of the sockets that are counted. */
void uncore_read(struct uncore *uncore, const struct plan *plan);
