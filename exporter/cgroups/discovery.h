/* discovery.h - the cgroups that exist, as of the last scan. */
#pragma once

#include <stdbool.h>

#include "support/idmap.h"

enum {
	/* Cgroups past these limits are not seen, and their work goes to an ancestor. */
	CGROUP_TREE_MAX_CGROUPS = 200000,
	CGROUP_TREE_MAX_DEPTH = 32,
};

struct member;

struct cgroup {
	uint32_t id; /* the low half, as the hook reports it */
	char *path;
	struct cgroup *parent; /* NULL for the root */
	bool found;	       /* during a scan */
	/* The roster's: */
	bool judged, selected;
	struct member *member; /* its own, or NULL */
	struct member *payee;  /* its nearest ancestor's that is served, or its own */
};

/* A zeroed struct is an empty tree. */
struct cgroup_tree {
	struct cgroup **cgroups; /* each after its parent */
	size_t count;
	struct idmap by_id;
};

/* Calls `removed` for each cgroup that has gone, just before freeing it. Returns whether anything
 * changed. */
bool cgroup_tree_scan(struct cgroup_tree *tree, int root_fd,
		      void (*removed)(void *context, struct cgroup *), void *context);
void cgroup_tree_free(struct cgroup_tree *tree);
