/* trial.h - whether a group of events really runs. Opening it proves too little: the kernel's check
 * leaves out the watchdog, other users and, on Arm, a leader that is off. */
#pragma once

#include <linux/perf_event.h>

#include "metrics/catalog.h"

/* On one CPU, whose counters the exporter is not using meanwhile. */
struct trials {
	const struct catalog *catalog;
	const struct perf_event_attr *attrs; /* by event */
	int cpu;
	size_t crowded_size; /* the smallest group that opened but did not run; 0 for none */
};

/* With room for `spare` more general counters. */
bool trials_run(struct trials *trials, const int *events, size_t count, long spare);
