/* perf_layout.h - what the columns of a perf stat file are to one catalog: which event each one
 * is, which were counted together, and so the plan. */
#pragma once

#include "exporter/files/event_match.h"
#include "exporter/files/perf_blocks.h"
#include "metrics/plan.h"

enum column_role {
	COLUMN_UNUSED,
	COLUMN_EVENT,
	COLUMN_TASK_CLOCK,
	COLUMN_CPU_CLOCK,
	COLUMN_DURATION,
};

struct column_use {
	enum column_role role;
	int domain;
	size_t slot;   /* in a reading's values */
	double factor; /* from the printed unit to a count, or to seconds */
	/* The rest is private. */
	struct event_match match;
	bool listed, counted, unsupported, on_cpus; /* in this run */
	double percent_sum, percent_rows;
};

/* Start with `catalog` set, of which it takes over the reference. */
struct perf_layout {
	struct catalog *catalog;
	struct plan *plan;
	struct column_use *uses; /* for each column */
	size_t count;
	size_t named_events; /* columns that the catalog knows by their name */
	struct strings notes, unknown_events;
	/* The rest is private. */
	struct event_matcher *matcher;
	uint32_t *order; /* the run's columns */
	size_t order_count, run;
	unsigned mode;
	bool mode_chosen;
};

/* Takes in the block's columns. The plan changes only if the block brings something new. */
void perf_layout_update(struct perf_layout *layout, const struct perf_blocks *blocks,
			const struct perf_block *block);
/* A column of the block that the earlier blocks of its run lack, or NULL. */
const struct perf_column *perf_layout_stranger(const struct perf_layout *layout,
					       const struct perf_blocks *blocks,
					       const struct perf_block *block);
void perf_layout_free(struct perf_layout *layout);
