/* input.h - a recording or the output of perf stat, as a stream of frames. Memory does not grow
 * with the file's length. docs/recordings.md has the formats and their limits. */
#pragma once

#include "metrics/frame.h"
#include "support/error.h"
#include "support/text.h"

enum input_kind {
	INPUT_RECORDING,
	INPUT_PERF_STAT,
};

/* All text is valid UTF-8 and never NULL; "" means unknown. It is others' text, and may hold
 * markup and control characters. */
struct input_info {
	enum input_kind kind;
	/* Every frame's plan has this one. It has the model, its title and the CPU's identity. */
	struct catalog *catalog;
	const char *host, *cpu_name, *kernel, *command;
	const char *credit; /* whose readings these are, from a "# credit:" comment */
	/* Of the first frame, in seconds since 1970; 0 when the file has no date. So a frame ends
	 * `frame->time - start` seconds into the run. */
	double start;
	double dram_peak_bytes_per_second; /* a socket's; 0 when unknown */
	struct strings advice; /* what the recorded machine could not measure, with remedies */
	/* The rest is complete only once input_next has reached the end: */
	struct strings unknown_events; /* in the file, but of no use to any metric */
	struct strings notes;	       /* sentences that whoever reads the values should see */
	bool cut_short;		       /* the file ends early; a note says so too */
};

/* The samples of one stack during one frame. A profile follows the last frame of its file, so
 * select samples by their `time`. The same stack may come many times. */
struct stack_samples {
	/* Folded, valid UTF-8: the command, then the functions from the outermost in, joined by
	 * ';', which no name holds. Valid during the call. */
	const char *stack;
	double time; /* that frame's `time` */
	double count;
};

struct input_options {
	const char *model; /* --cpu. NULL takes a recording's own, or infers it from the events */
	/* Called from within input_next, for a recording with a profile. NULL skips the profile. */
	void (*on_stack)(void *context, const struct stack_samples *samples);
	void *context;
};

struct input_file;

/* "-" is standard input. The file is read once, from start to end, so a pipe will do. */
struct input_file *input_open(const char *path, const struct input_options *options,
			      struct error *err);
/* Borrows `data` until it is closed. `name` is for errors. */
struct input_file *input_open_memory(const char *name, const void *data, size_t size,
				     const struct input_options *options, struct error *err);
void input_close(struct input_file *input); /* accepts NULL */

const struct input_info *input_info(const struct input_file *input);

/* Sets *frame, which is valid until the next call, or sets it to NULL at the end. The first call
 * gives a frame or fails. Subjects keep their addresses from frame to frame; the plan may change.
 * A perf stat file without -I is one frame, whose `seconds` is 0 when the file does not say. */
bool input_next(struct input_file *input, const struct frame **frame, struct error *err);
