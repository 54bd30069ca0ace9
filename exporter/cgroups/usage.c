#include "exporter/cgroups/usage.h"

#include <math.h>
#include <unistd.h>

/* Files are read one after another, and lag by a tick, so a parent can come out below zero. That
 * is made up in the next intervals, up to this much. */
static const double most_debt_seconds = 0.5;
static const double lag_seconds = 0.03;

static double read_usage(struct roster *roster, struct member *member)
{
	int fd = member->usage_fd >= 0 ? member->usage_fd
				       : hierarchy_open_usage(&roster->hierarchy, member->path);
	double seconds = hierarchy_read_usage(&roster->hierarchy, fd);

	if (fd >= 0 && member->usage_fd < 0 && roster->spare_descriptors > 0) {
		member->usage_fd = fd;
		roster->spare_descriptors--;
	} else if (fd >= 0 && member->usage_fd < 0) {
		close(fd);
	}
	return seconds;
}

void usage_attach(struct roster *roster, struct member *member, bool newborn)
{
	member->usage_fd = -1;
	member->newborn = newborn;
	member->usage_seconds = !member->cgroup->parent ? NAN
				: newborn		? 0
							: read_usage(roster, member);
}

void usage_detach(struct roster *roster, struct member *member)
{
	if (member->usage_fd >= 0) {
		close(member->usage_fd);
		roster->spare_descriptors++;
	}
	member->usage_fd = -1;
}

void usage_limit_descriptors(struct roster *roster, long descriptors)
{
	for (size_t i = 0; i < roster->count; i++)
		usage_detach(roster, roster->members[i]);
	roster->spare_descriptors = descriptors;
}

/* Its usage in this interval, descendants included; NaN when unknown. */
static double take_interval(struct roster *roster, struct member *member)
{
	double usage = read_usage(roster, member), used = usage - member->usage_seconds;

	roster->scan_wanted |= isnan(usage) && member->usage_fd >= 0;
	member->usage_seconds = usage;
	member->recent_seconds = 0.8 * member->recent_seconds + fmax(used, 0);
	return used < 0 ? 0 : used;
}

static struct member *above(const struct member *member)
{
	return member->cgroup->parent->payee->timed_ancestor;
}

void usage_read(struct roster *roster, double node_busy_seconds, bool all_cpus)
{
	if (!roster->count)
		return;
	struct member *root = roster->members[0];

	root->timed_ancestor = root;
	root->own_seconds = node_busy_seconds;
	for (size_t i = 1; i < roster->tree.count; i++) {
		struct member *member = roster->tree.cgroups[i]->member;

		if (!member)
			continue;
		double used = take_interval(roster, member);
		bool timed = all_cpus && !isnan(used);

		member->newborn &= timed && member->served;
		if (!member->served)
			continue;
		member->timed_ancestor = timed ? member : above(member);
		member->own_seconds = timed ? used : member->meter.reading.seconds[SOFTWARE_DOMAIN];
		above(member)->own_seconds -= member->own_seconds;
	}
	/* A cgroup that was found late has usage that its ancestor was charged for already. */
	for (size_t i = 1; i < roster->tree.count; i++) {
		struct member *member = roster->tree.cgroups[i]->member;

		if (!member || !member->newborn)
			continue;
		double excess = fmin(fmax(-above(member)->own_seconds - lag_seconds, 0),
				     member->usage_seconds);

		member->own_seconds -= excess;
		above(member)->own_seconds += excess;
		member->newborn = false;
	}
	for (size_t i = 0; i < roster->count; i++) {
		struct member *member = roster->members[i];
		double own = member->cgroup && member->served
				     ? member->own_seconds - member->debt_seconds
				     : 0;

		member->meter.reading.busy_seconds = fmax(own, 0);
		member->debt_seconds = fmin(fmax(-own, 0), most_debt_seconds);
	}
}
