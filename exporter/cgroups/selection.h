/* selection.h - which cgroups get series, and under what labels. */
#pragma once

#include "config/config.h"
#include "exporter/kubernetes/pods.h"

bool selection_wants(const struct config *config, const char *path);

/* The cgroup's subject, for the caller to release: `former` again (it may be NULL) if that still
 * fits. NULL for a pod's cgroup that the API has not named. `pods` may be NULL. */
struct subject *selection_name(const struct config *config, struct pods *pods, const char *path,
			       struct subject *former);
