/* process.h - the usual process_* metrics. */
#pragma once

#include "metrics/snapshot.h"

double process_cpu_seconds(void);
void process_describe(struct snapshot *snapshot, double start_time);
