/* workload.h - what a pod was deployed as. It is worked out from the pod alone, so that the
 * exporter needs no right to read ReplicaSets or Jobs, and no node asks for them. */
#pragma once

#include <jansson.h>

#include "metrics/subject.h"

/* Appends workload, workload_kind and revision. */
void workload_add_labels(const json_t *pod, struct labels *labels);
