/* profiler.h - samples call stacks with Linux perf while a recording is made, and folds them into
 * it afterwards, so that looking up symbols is not among what was counted. */
#pragma once

#include "exporter/files/recorder.h"

struct profiler_options {
	const char *cpu_list;
	int cpu_count;
	bool has_pmu;
	const char *beside; /* a path, on whose file system the samples wait */
};

struct profiler;

/* Returns once perf is sampling. */
struct profiler *profiler_start(const struct profiler_options *options, struct error *err);
void profiler_free(struct profiler *profiler); /* accepts NULL */

void profiler_begin(struct profiler *profiler); /* the first frame starts now */
void profiler_add_frame(struct profiler *profiler, const struct recorder *recorder);

bool profiler_finish(struct profiler *profiler, struct recorder *recorder, struct error *err);
