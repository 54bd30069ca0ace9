/* hierarchy.h - finds the cgroup tree that perf events follow, on v2, hybrid and v1 hosts. */
#pragma once

#include "exporter/host/host.h"

struct hierarchy {
	int root_fd; /* -1 when there is none */
	bool v1; /* the perf_event controller is on v1, where the hook cannot tell cgroups apart */
	int usage_fd; /* the root of the tree that has the cgroups' CPU time, or -1 */
	const char *usage_file;
	double usage_unit_seconds;
};

/* Adds to `advice` what is missing or hidden. */
void hierarchy_open(struct hierarchy *hierarchy, const struct host *host, struct strings *advice);
void hierarchy_close(struct hierarchy *hierarchy);

/* A cgroup's directory, or its file of CPU time; -1 on failure. `path` starts with "/". */
int hierarchy_open_cgroup(const struct hierarchy *hierarchy, const char *path);
int hierarchy_open_usage(const struct hierarchy *hierarchy, const char *path);

/* The CPU time of the cgroup and its descendants; NaN once it has been removed. */
double hierarchy_read_usage(const struct hierarchy *hierarchy, int usage_fd);
