/* perf_blocks.h - cuts the output of perf stat into blocks: the counts of one interval of -I, or
 * of one whole run. It knows nothing of what the events mean. */
#pragma once

#include <stdint.h>

#include "exporter/files/dictionary.h"
#include "exporter/files/perf_line.h"
#include "exporter/files/stream.h"

enum {
	PERF_MAX_COLUMNS = 4096,
	PERF_MAX_PLACES = 1 << 18,
	PERF_MAX_ROWS = 1 << 21,
	PERF_MAX_NAME_BYTES = 4096,
	PERF_MAX_GAP_BYTES = 64 << 20, /* of other text, before or between counts */
};

/* Whose count a line holds. */
struct perf_place {
	enum place_kind kind;
	int number;
	const char *cgroup; /* without a leading slash; "" for none and for the root */
};

/* An event as printed. One that is listed again for the same place gets another column. */
struct perf_column {
	const char *name;
	char unit[16];
	bool repeated;
};

struct perf_row {
	uint32_t place, column;
	enum count_state state;
	float running_percent;
	double value;
};

/* What a table's heading says was counted. */
enum perf_target {
	TARGET_UNKNOWN,
	TARGET_TASKS,
	TARGET_CPUS,
};

struct perf_block {
	struct perf_row *rows;
	size_t count;
	size_t run;	      /* from 0; a file may hold several */
	double time;	      /* of an interval's end within its run; NaN for a whole run */
	double elapsed;	      /* from a table's footer, or NaN */
	double cpus_utilized; /* or NaN */
	enum perf_target target;
};

/* Start with `stream` set. */
struct perf_blocks {
	struct stream *stream;
	struct perf_place *places;
	size_t place_count;
	struct perf_column *columns;
	size_t column_count;
	struct buffer command;	  /* of the first heading */
	struct strings comments;  /* the first few, without their "#" */
	double started;		  /* seconds since 1970, or 0 */
	bool ended, cut_mid_line; /* no block follows the last one read */
	/* The rest is private. */
	struct dictionary spellings, names, place_keys;
	size_t *names_of_spellings, spelling_count;
	struct idmap column_numbers; /* by name and repetition */
	struct idmap repetitions;    /* by place and name, within the block */
	struct buffer key;
	struct perf_dialect dialect;
	struct perf_line held; /* the next block's first line */
	bool holding, timed, after_footer;
	enum perf_target target;
	size_t run, run_rows, serial, last_count_offset;
};

/* Refills `block`, which starts zeroed and whose rows are the caller's to free. It is empty at
 * the end. */
bool perf_blocks_read(struct perf_blocks *blocks, struct perf_block *block, struct error *err);
void perf_blocks_free(struct perf_blocks *blocks);
