/* recorder.h - writes a recording. Each call hands all that it adds to the kernel before it
 * returns, and nothing is ever rewritten, so the file is valid wherever it stops. */
#pragma once

#include "config/config.h"
#include "metrics/frame.h"

/* Borrowed until the first frame is added. Any text may be NULL, and need not be UTF-8. */
struct recording_origin {
	const struct config *config;
	const char *host, *cpu_name, *kernel, *command;
};

struct recorder;

/* Creates the file. With `replace`, an existing one keeps its contents until the first frame.
 * "-" is standard output. */
struct recorder *recorder_open(const char *path, bool replace,
			       const struct recording_origin *origin, struct error *err);

/* `advice` is the machine's at this time, or NULL. After a failure, add nothing more. */
bool recorder_add_frame(struct recorder *recorder, const struct frame *frame,
			const struct strings *advice, struct error *err);

double recorder_seconds(const struct recorder *recorder); /* of all frames so far */
size_t recorder_bytes(const struct recorder *recorder);

struct frame_samples {
	double seconds; /* recorder_seconds just after that frame */
	uint64_t count;
};

/* After the last frame. `stack` is folded, as in input.h. */
bool recorder_add_stack(struct recorder *recorder, const char *stack,
			const struct frame_samples *samples, size_t count, struct error *err);

/* Marks the recording as whole, and waits for the disk. */
bool recorder_finish(struct recorder *recorder, struct error *err);

/* Accepts NULL. Removes a file that it created and that got no frame. */
void recorder_free(struct recorder *recorder);
