/* perf_command.h - the perf stat command whose output gives a plan's metrics. */
#pragma once

#include "metrics/plan.h"

/* Starts the names of the dummy events that tell the reader which CPU the output is from. */
#define PERF_COMMAND_MARK "pmu_exporter."

/* Appends one line for a POSIX shell, without its line feed. */
void perf_stat_command(const struct plan *plan, struct buffer *out);

/* The same for a CPU that is not at hand, with every set and each metric's first formula. */
bool perf_stat_command_for_model(const char *model, struct buffer *out, struct error *err);
