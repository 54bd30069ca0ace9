/* names.h - what a cgroup's path says about it. */
#pragma once

#include <stdbool.h>

enum cgroup_kind {
	CGROUP_OTHER,
	CGROUP_SERVICE, /* a systemd service */
	CGROUP_CONTAINER,
};

struct cgroup_name {
	enum cgroup_kind kind;
	const char *runtime;   /* docker, podman, containerd, cri-o; NULL when the path hides it */
	char container_id[65]; /* or "" */
	char pod_uid[37];      /* as in the path, but with dashes for underscores; or "" */
};

/* `path` starts with "/", at the hierarchy's root. A cgroup inside a container is CGROUP_OTHER,
 * whatever its name, and has that container's runtime, ID and pod. */
void cgroup_name_parse(const char *path, struct cgroup_name *out);

/* Containers, systemd services and top-level cgroups. */
bool cgroup_selected_by_default(const char *path, const struct cgroup_name *name);
