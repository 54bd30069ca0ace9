/* run.h - all that a report knows of one file. */
#pragma once

#include "exporter/files/input.h"
#include "exporter/report/profile.h"
#include "exporter/report/view.h"

struct run_options {
	const char *model;	/* or NULL */
	double from, to;	/* seconds into the file; a frame counts where its middle is */
	struct strings cgroups; /* globs for the view's selection */
	double dram_peak;	/* 0 takes the file's */
	bool with_profile;
};

struct run {
	char *name;		       /* the path, as valid UTF-8 */
	const struct input_info *info; /* the file's */
	double from, to;	       /* what the frames that were taken cover */
	bool whole;		       /* no frame was left out */
	struct view *view;
	struct profile profile;
	/* Private: */
	double first_time, last_time; /* of the frames taken */
	struct snapshot *last;	      /* the ledger's */
	const struct run_options *options;
	struct input_file *input;
	struct tally *tally;
};

/* Reads the file to its end. Borrows `options`. */
struct run *run_read(const char *path, const struct run_options *options, struct error *err);
void run_free(struct run *run); /* accepts NULL */

/* Appends the node's and the sockets' families, with gauges over the whole run. */
void run_write_openmetrics(struct buffer *out, const struct run *run);
