/* folding.h - turns the samples that perf script prints into a recording's stacks. */
#pragma once

#include "exporter/files/recorder.h"
#include "exporter/files/stream.h"

struct frame_times {
	double began;	    /* by the samples' clock */
	const double *ends; /* in seconds from then */
	size_t count;
};

/* `script` has the fields comm, time, ip, sym and dso. Samples outside the frames, and those of
 * idle CPUs, are left out. */
bool fold_samples(struct stream *script, const struct frame_times *times, struct recorder *recorder,
		  struct error *err);
