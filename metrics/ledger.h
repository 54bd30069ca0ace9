/* ledger.h - turns frames into counters that never fall and gauges over a window. Counters
 * outlive a change of plan or catalog. A cgroup's are forgotten when a frame lacks it; a CPU's
 * are kept for its return. Not thread-safe. */
#pragma once

#include "metrics/snapshot.h"

/* /proc/stat counts in hundredths of a second, so less busy time than this is no divisor. */
#define LEAST_BUSY_DIVISOR 0.5

struct ledger;

struct ledger *ledger_new(double window_seconds);
void ledger_free(struct ledger *ledger); /* accepts NULL */
void ledger_set_window(struct ledger *ledger, double window_seconds);

/* For reports: snapshots keep the totals of metrics that were counted once but are not now. */
void ledger_keep_interrupted(struct ledger *ledger);

void ledger_advance(struct ledger *ledger, const struct frame *frame);

/* Books the work that still waits for a sample, as at the end of a file. */
void ledger_settle(struct ledger *ledger);

/* Needs a frame first. The caller owns the result, and may add to it before publishing it. It has
 * the vitals that follow from frames: coverage and corrections. */
struct snapshot *ledger_snapshot(struct ledger *ledger);

/* Makes proper trees of one subject's gauges. `scratch` has a number for each metric. */
void ledger_refit_gauges(const struct catalog *catalog, struct value *values, double *scratch);
