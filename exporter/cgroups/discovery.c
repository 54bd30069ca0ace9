/* libcgroup's own walk stats each of a cgroup's thirty files, and fails on a v2 tree without
 * controllers. This one opens only the cgroups that have children. */
#include "exporter/cgroups/discovery.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/alloc.h"

struct scan {
	const struct cgroup_tree *old;
	struct cgroup_tree new;
	bool changed;
	bool failed; /* a folder could not be listed, which says nothing about what is in it */
};

static bool is_at(const struct cgroup *cgroup, const struct cgroup *parent, const char *name)
{
	return cgroup->parent == parent && strcmp(strrchr(cgroup->path, '/') + 1, name) == 0;
}

static struct cgroup *take(struct scan *scan, struct cgroup *parent, const char *name, ino_t inode)
{
	struct cgroup *cgroup = idmap_get(&scan->old->by_id, (uint32_t)inode);

	/* v1 lets a cgroup be renamed, which makes it another. */
	if (!cgroup || cgroup->found || !is_at(cgroup, parent, name)) {
		cgroup = xcalloc(1, sizeof(*cgroup));
		cgroup->id = (uint32_t)inode;
		cgroup->parent = parent;
		cgroup->path =
			xasprintf("%s/%s", parent && parent->parent ? parent->path : "", name);
		scan->changed = true;
	}
	cgroup->found = true;
	*ARRAY_PUSH(scan->new.cgroups, scan->new.count) = cgroup;
	return cgroup;
}

static void walk(struct scan *scan, struct cgroup *cgroup, int at, const char *name, int depth)
{
	int fd = openat(at, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	size_t length = strlen(cgroup->path);

	if (!folder) {
		scan->failed |= errno == EMFILE || errno == ENFILE || errno == ENOMEM;
		if (fd >= 0)
			close(fd);
		return;
	}
	for (const struct dirent *entry;
	     scan->new.count < CGROUP_TREE_MAX_CGROUPS && (entry = readdir(folder));) {
		struct stat status;

		if (entry->d_type != DT_DIR || strcmp(entry->d_name, ".") == 0 ||
		    strcmp(entry->d_name, "..") == 0 ||
		    length + strlen(entry->d_name) > PATH_MAX - NAME_MAX ||
		    fstatat(fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW))
			continue;
		struct cgroup *child = take(scan, cgroup, entry->d_name, status.st_ino);

		/* A folder has two links, and one more for each folder in it. */
		if (status.st_nlink != 2 && depth < CGROUP_TREE_MAX_DEPTH)
			walk(scan, child, fd, entry->d_name, depth + 1);
	}
	closedir(folder);
}

static void cgroup_free(struct cgroup *cgroup)
{
	free(cgroup->path);
	free(cgroup);
}

bool cgroup_tree_scan(struct cgroup_tree *tree, int root_fd,
		      void (*removed)(void *context, struct cgroup *), void *context)
{
	struct scan scan = { .old = tree };
	struct stat status;

	if (fstat(root_fd, &status))
		return false;
	for (size_t i = 0; i < tree->count; i++)
		tree->cgroups[i]->found = false;
	walk(&scan, take(&scan, NULL, "", status.st_ino), root_fd, ".", 1);
	for (size_t i = 0; i < tree->count; i++) {
		struct cgroup *cgroup = tree->cgroups[i];

		if (cgroup->found)
			continue;
		if (scan.failed) {
			*ARRAY_PUSH(scan.new.cgroups, scan.new.count) = cgroup;
			continue;
		}
		removed(context, cgroup);
		cgroup_free(cgroup);
		scan.changed = true;
	}
	free(tree->cgroups);
	tree->cgroups = scan.new.cgroups;
	tree->count = scan.new.count;
	if (scan.changed)
		idmap_clear(&tree->by_id);
	for (size_t i = 0; scan.changed && i < tree->count; i++)
		idmap_put(&tree->by_id, tree->cgroups[i]->id, tree->cgroups[i]);
	return scan.changed;
}

void cgroup_tree_free(struct cgroup_tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		cgroup_free(tree->cgroups[i]);
	free(tree->cgroups);
	idmap_clear(&tree->by_id);
}
