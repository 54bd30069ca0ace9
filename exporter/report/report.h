/* report.h - one run, or two and their comparison, in each of the formats. */
#pragma once

#include "exporter/report/gate.h"

struct report {
	const struct run *before; /* NULL unless two files are compared */
	const struct run *after;
	const struct comparison *comparison;
	const struct gate *gates; /* checked */
	size_t gate_count;
};

/* Each appends to `out`. */
void report_write_text(struct buffer *out, const struct report *report);
void report_write_json(struct buffer *out, const struct report *report);
void report_write_html(struct buffer *out, const struct report *report);
