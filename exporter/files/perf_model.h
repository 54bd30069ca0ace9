/* perf_model.h - which CPU a perf stat file is from, which perf does not say. */
#pragma once

#include "exporter/files/perf_layout.h"

/* The value of a "# key: value" comment, or of an event that `probe --perf-command` named
 * "pmu_exporter.key.value"; or NULL. */
const char *perf_file_says(const struct perf_blocks *blocks, const char *key);

/* Fills in `out` for the file's first block. Without `model`, and unless the file names one, that
 * is the only model that its events can be from, or else `generic`. */
bool perf_model_choose(const char *model, const struct perf_blocks *blocks,
		       const struct perf_block *block, struct perf_layout *out, struct error *err);
