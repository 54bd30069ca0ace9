/* pods.h - the names of this node's containers, kept current from the Kubernetes API by a thread
 * of its own. No call here waits for the network. */
#pragma once

#include <stdint.h>

#include "exporter/cgroups/names.h"
#include "metrics/snapshot.h"
#include "support/error.h"
#include "support/text.h"

struct pods;

/* Unless PMU_EXPORTER_NODE_NAME is set it succeeds, sets *out to NULL, and contacts nothing. */
bool pods_start(struct pods **out, struct error *err);
void pods_stop(struct pods *pods); /* accepts NULL */

/* Rises whenever pods_name might give another answer. */
uint64_t pods_generation(struct pods *pods);

/* For a container in a pod. Appends the labels of its series (namespace, pod, container, workload,
 * workload_kind, revision) and those of pmu_cgroup_info (image, qos_class, pod_uid, and
 * `pod_labels` as label_*). False while the API has not named it, as for a pause container.
 * A pod's own cgroup gets the same, less container and image. Only label_* ever change. */
bool pods_name(struct pods *pods, const struct cgroup_name *name, const struct strings *pod_labels,
	       struct labels *series, struct labels *info);

void pods_describe(struct pods *pods, struct snapshot *snapshot); /* adds its vitals */
