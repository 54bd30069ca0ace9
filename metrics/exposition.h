/* exposition.h - a snapshot in Prometheus's text formats. */
#pragma once

#include "metrics/snapshot.h"

enum exposition_format {
	EXPOSITION_TEXT, /* 0.0.4 */
	EXPOSITION_OPENMETRICS,
};

/* Appends the whole body, with pmu_exporter_info, pmu_exporter_metric_status, pmu_cgroup_info and
 * the vitals. */
void exposition_write(struct buffer *out, const struct snapshot *snapshot,
		      enum exposition_format format);
