#include "exporter/cgroups/hierarchy.h"

#include <fcntl.h>
#include <libcgroup.h>
#include <math.h>
#include <mntent.h>
#include <stdlib.h>
#include <unistd.h>

#include "exporter/kernel/kernel.h"
#include "support/alloc.h"

static int open_folder(int at, const char *path)
{
	return path ? openat(at, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
}

static bool has_file(int folder, const char *name)
{
	return faccessat(folder, name, F_OK, 0) == 0;
}

struct mounts {
	int perf_event, cpuacct, unified;
};

static int open_v1_mount(const char *controller)
{
	char *path = NULL;
	int fd =
		cgroup_get_subsys_mount_point(controller, &path) ? -1 : open_folder(AT_FDCWD, path);

	free(path);
	/* libcgroup also names the v2 mount for a controller that is there. */
	if (fd >= 0 && has_file(fd, "cgroup.controllers")) {
		close(fd);
		return -1;
	}
	return fd;
}

/* libcgroup knows the v1 mounts, but not a v2 mount without controllers, as hybrid hosts have. */
static struct mounts find_mounts(void)
{
	struct mounts mounts = { -1, -1, -1 };
	FILE *table = setmntent("/proc/self/mounts", "re");

	if (cgroup_init() == 0) {
		mounts.perf_event = open_v1_mount("perf_event");
		mounts.cpuacct = open_v1_mount("cpuacct");
	}
	for (struct mntent *mount; table && mounts.unified < 0 && (mount = getmntent(table));)
		if (strcmp(mount->mnt_type, "cgroup2") == 0)
			mounts.unified = open_folder(AT_FDCWD, mount->mnt_dir);
	if (table)
		endmntent(table);
	return mounts;
}

/* `path` is a v2 tree, a v1 tree, or the folder that holds a host's mounts. */
static struct mounts mounts_under(const char *path)
{
	int top = open_folder(AT_FDCWD, path);

	if (has_file(top, "cgroup.controllers"))
		return (struct mounts){ -1, -1, top };
	if (has_file(top, "tasks"))
		return (struct mounts){ top, open_folder(top, "../cpuacct"), -1 };
	struct mounts mounts = { open_folder(top, "perf_event"), open_folder(top, "cpuacct"),
				 open_folder(top, "unified") };

	if (top >= 0)
		close(top);
	return mounts;
}

void hierarchy_open(struct hierarchy *hierarchy, const struct host *host, struct strings *advice)
{
	struct mounts mounts =
		host->paths.cgroupfs ? mounts_under(host->paths.cgroupfs) : find_mounts();
	int unused;

	if (mounts.perf_event >= 0) {
		*hierarchy = (struct hierarchy){ mounts.perf_event, true, mounts.cpuacct,
						 "cpuacct.usage", 1e-9 };
		unused = mounts.unified;
	} else {
		*hierarchy =
			(struct hierarchy){ mounts.unified, false, open_folder(mounts.unified, "."),
					    "cpu.stat", 1e-6 };
		unused = mounts.cpuacct;
	}
	if (unused >= 0)
		close(unused);
	if (hierarchy->root_fd < 0)
		strings_addf(
			advice,
			"no cgroup tree was found in %s, so there are no cgroup metrics; mount "
			"cgroup2 or "
			"v1's perf_event, or point --path.cgroupfs at the host's /sys/fs/cgroup",
			host->paths.cgroupfs ? host->paths.cgroupfs : "the mounts");
	/* Only the real root lacks the first of these files, and has the second. */
	else if (hierarchy->v1 ? !has_file(hierarchy->root_fd, "release_agent")
			       : has_file(hierarchy->root_fd, "cgroup.type"))
		strings_add(advice, "only part of the cgroup tree is visible, as in a private "
				    "cgroup namespace, so all "
				    "else is charged to /; mount the host's /sys/fs/cgroup "
				    "(read-only will do) and "
				    "point --path.cgroupfs at it");
}

void hierarchy_close(struct hierarchy *hierarchy)
{
	if (hierarchy->root_fd >= 0)
		close(hierarchy->root_fd);
	if (hierarchy->usage_fd >= 0)
		close(hierarchy->usage_fd);
}

int hierarchy_open_cgroup(const struct hierarchy *hierarchy, const char *path)
{
	return open_folder(hierarchy->root_fd, path[1] ? path + 1 : ".");
}

int hierarchy_open_usage(const struct hierarchy *hierarchy, const char *path)
{
	char *file = xasprintf(".%s/%s", path, hierarchy->usage_file);
	int fd = openat(hierarchy->usage_fd, file, O_RDONLY | O_CLOEXEC);

	free(file);
	return fd;
}

double hierarchy_read_usage(const struct hierarchy *hierarchy, int usage_fd)
{
	char text[64]; /* both files start with it: "usage_usec 123", or the bare number */
	ssize_t length =
		usage_fd < 0 ? -1 : kernel_read_statistics(usage_fd, text, sizeof(text) - 1);

	if (length <= 0)
		return NAN;
	text[length] = '\0';
	return (double)strtoull(text + strcspn(text, "0123456789"), NULL, 10) *
	       hierarchy->usage_unit_seconds;
}
