/* reader.h - what input.c needs of the reader of one format. */
#pragma once

#include "exporter/files/input.h"
#include "exporter/files/stream.h"

/* Outlives the reader, which fills in `info`. */
struct reader_context {
	struct stream stream;
	struct input_options options;
	struct input_info info;
	struct strings texts; /* that `info` points into */
};

struct reader {
	void *(*open)(struct reader_context *context, struct error *err);
	bool (*next)(void *state, const struct frame **frame, struct error *err);
	void (*close)(void *state);
};

extern const struct reader perf_stat_reader, recording_reader;
