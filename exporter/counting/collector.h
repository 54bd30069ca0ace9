/* collector.h - counts on this machine, and gives a frame each interval. It stays up without a
 * PMU or without permission; the plan then says why metrics are absent. One thread uses it. */
#pragma once

#include "config/config.h"
#include "exporter/host/host.h"
#include "exporter/kubernetes/pods.h"
#include "metrics/frame.h"

struct collector;
struct rig;

/* Borrows all three until it is freed or reconfigured; `pods` may be NULL. */
struct collector *collector_new(const struct host *host, const struct config *config,
				struct pods *pods, struct error *err);
void collector_free(struct collector *collector); /* accepts NULL */

/* Counts until the interval ends. Returns NULL early when `wake_fd` is readable; call it again to
 * go on. The frame is valid until the next call on the collector. */
const struct frame *collector_next(struct collector *collector, int wake_fd);

/* Ends the interval now, with every CPU read. */
const struct frame *collector_cut(struct collector *collector);
/* Makes collector_next do that when kernel_now() reaches `deadline`. */
void collector_cut_at(struct collector *collector, double deadline);

/* Call these straight after collector_cut, so that no count is lost. On failure the old
 * settings stay. */
bool collector_reconfigure(struct collector *collector, const struct config *config,
			   struct error *err);
void collector_pause(struct collector *collector, bool paused);

/* Adds the source, the advice and the collector's vitals. */
void collector_describe(struct collector *collector, struct snapshot *snapshot);

/* What it has set up, for the probe. */
struct rig *collector_rig(struct collector *collector);
