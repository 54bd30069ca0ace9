/* perf_line.h - one line of counts from perf stat: its table, -x or -j. */
#pragma once

#include "exporter/files/span.h"

enum perf_format {
	PERF_FORMAT_UNKNOWN,
	PERF_FORMAT_TABLE,
	PERF_FORMAT_CSV,
	PERF_FORMAT_JSON,
};

struct perf_dialect {
	enum perf_format format;
	char separator[9]; /* of -x */
};

enum place_kind {
	PLACE_ALL,
	PLACE_CPU,    /* -A */
	PLACE_SOCKET, /* --per-socket, or a die, cache or core of one */
	PLACE_NODE,   /* --per-node */
	PLACE_THREAD, /* --per-thread */
};

enum count_state {
	COUNT_MEASURED,
	COUNT_IDLE,    /* <not counted>: the task or cgroup did not run */
	COUNT_STARVED, /* <not counted>: the event had no turn on a counter */
	COUNT_UNSUPPORTED,
};

struct perf_line {
	double time; /* with -I; else NaN */
	enum place_kind place_kind;
	int place_number; /* of the CPU or socket */
	struct span place, count, unit, event, cgroup;
	enum count_state state;
	double value;
	double running_percent;
	double cpus_utilized; /* perf's comment on a clock event in -x and -j; else NaN */
	bool loose;	      /* it has so little form that it could be a program's own output */
};

/* From the worst fit to the best. */
enum perf_line_kind {
	PERF_LINE_OTHER,
	PERF_LINE_DAMAGED, /* perf's by its form, but one of its numbers is none */
	PERF_LINE_COUNT,
};

/* An unknown dialect is found out, and set if the line holds a count. */
enum perf_line_kind perf_line_parse(const char *text, struct perf_dialect *dialect,
				    struct perf_line *out);
