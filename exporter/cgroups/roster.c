#include "exporter/cgroups/roster.h"

#include <math.h>
#include <stdlib.h>

#include "exporter/cgroups/selection.h"
#include "exporter/cgroups/usage.h"
#include "exporter/kernel/kernel.h"
#include "support/alloc.h"

/* New cgroups that do not run, and so are not reported by the hook, are found this late. */
static const double routine_scan_seconds = 5;
/* However fast cgroups come and go, scanning takes no more of one CPU than this. */
static const double most_scanning_share = 0.04;
static const double balancing_seconds = 5;
static const double windows_to_linger = 2;

static uint64_t hash_path(const char *path)
{
	return idmap_key(path, strlen(path));
}

static void index_removed(struct roster *roster, struct member *member)
{
	idmap_put(&roster->removed_by_id, member->id, member);
	idmap_put(&roster->removed_by_path, hash_path(member->path), member);
}

static void detach(void *context, struct cgroup *cgroup)
{
	struct roster *roster = context;
	struct member *member = cgroup->member;

	if (!member)
		return;
	usage_detach(roster, member);
	cgroup->member = NULL;
	member->cgroup = NULL;
	member->removed_at = roster->now;
	roster->served_count -= member->served;
	index_removed(roster, member);
}

static void set_subject(struct member *member, struct subject *subject)
{
	subject_release(member->meter.reading.subject);
	member->meter.reading.subject = subject;
}

static void attach(struct roster *roster, struct cgroup *cgroup, bool newborn)
{
	struct member *member = idmap_get(&roster->removed_by_path, hash_path(cgroup->path));

	if (member && (member->cgroup || strcmp(member->path, cgroup->path) != 0))
		member = NULL;
	if (!member && roster->count > (size_t)roster->config->cgroup_limit) {
		roster->over_limit_count++;
		return;
	}
	struct subject *subject = selection_name(roster->config, roster->pods, cgroup->path,
						 member ? member->meter.reading.subject : NULL);

	if (!subject) {
		roster->unnamed_count++;
		return;
	}
	if (!member) {
		member = *ARRAY_PUSH(roster->members, roster->count) = xcalloc(1, sizeof(*member));
		member->path = xstrdup(cgroup->path);
		meter_reset(&member->meter);
	}
	set_subject(member, subject);
	cgroup->member = member;
	member->cgroup = cgroup;
	member->id = cgroup->id;
	member->served = roster->served_count <= roster->capacity;
	roster->served_count += member->served;
	usage_attach(roster, member, newborn);
}

/* Gives members to the selected cgroups that lack one, and a payee to all. */
static void enrol(struct roster *roster, bool rename)
{
	bool first = !roster->count;

	roster->over_limit_count = roster->unnamed_count = 0;
	for (size_t i = 0; i < roster->tree.count; i++) {
		struct cgroup *cgroup = roster->tree.cgroups[i];
		bool newborn = !cgroup->judged && !first;

		if (!cgroup->judged)
			cgroup->selected = selection_wants(roster->config, cgroup->path);
		cgroup->judged = true;
		if (cgroup->member && rename) {
			struct subject *subject =
				selection_name(roster->config, roster->pods, cgroup->path,
					       cgroup->member->meter.reading.subject);

			if (subject)
				set_subject(cgroup->member, subject);
		} else if (!cgroup->member && cgroup->selected) {
			attach(roster, cgroup, newborn);
		}
		roster->over_limit_count += cgroup->member && !cgroup->member->served;
		cgroup->payee = !cgroup->parent || (cgroup->member && cgroup->member->served)
					? cgroup->member
					: cgroup->parent->payee;
	}
	roster->generation++;
	roster->changed = false;
}

void roster_discover(struct roster *roster, bool told_of_new_cgroups)
{
	uint64_t pods_now = roster->pods ? pods_generation(roster->pods) : 0;
	bool renamed = pods_now != roster->pods_generation;

	roster->now = kernel_now();
	roster->pods_generation = pods_now;
	double waited = roster->now - roster->scanned_at;
	bool routine = !roster->tree.count || waited >= routine_scan_seconds;

	if (routine || ((roster->scan_wanted || !told_of_new_cgroups) &&
			waited * most_scanning_share > roster->scan_seconds)) {
		double started = kernel_thread_seconds();

		roster->changed |=
			cgroup_tree_scan(&roster->tree, roster->hierarchy.root_fd, detach, roster);
		roster->scan_seconds = kernel_thread_seconds() - started;
		roster->scanned_at = roster->now;
		roster->scan_wanted = false;
		if (routine || roster->changed)
			idmap_clear(&roster->strangers);
	}
	if (roster->changed || renamed)
		enrol(roster, renamed);
}

static struct member *payee_of(const struct roster *roster, uint32_t id)
{
	const struct cgroup *cgroup = idmap_get(&roster->tree.by_id, id);
	struct member *removed = cgroup ? NULL : idmap_get(&roster->removed_by_id, id);

	return cgroup ? cgroup->payee : removed && removed->served ? removed : NULL;
}

struct member *roster_find(struct roster *roster, uint32_t id)
{
	struct member *member = payee_of(roster, id);

	/* One that a scan has just failed to find, as outside a namespace, is worth no other. */
	roster->scan_wanted |= !member && !idmap_get(&roster->strangers, id);
	return member;
}

struct member *roster_place(struct roster *roster, uint32_t id, const uint32_t *ancestors,
			    size_t count)
{
	struct member *member = payee_of(roster, id);

	if (!member && !roster->scan_wanted)
		idmap_put(&roster->strangers, id, roster);
	while (!member && count--)
		member = ancestors[count] ? payee_of(roster, ancestors[count]) : NULL;
	return member ? member : roster->members[0];
}

static void member_free(struct member *member)
{
	meter_free(&member->meter);
	free(member->path);
	free(member);
}

static void drop_expired(struct roster *roster)
{
	double oldest = roster->now - windows_to_linger * roster->config->window_seconds;
	size_t kept = 0;

	for (size_t i = 0; i < roster->count; i++) {
		struct member *member = roster->members[i];
		/* The living come first, when there is no room for both. */
		bool crowding = roster->over_limit_count &&
				roster->count > (size_t)roster->config->cgroup_limit;

		if (member->cgroup || (member->served && member->removed_at >= oldest && !crowding))
			roster->members[kept++] = member;
		else
			member_free(member);
	}
	if (kept == roster->count)
		return;
	roster->count = kept;
	roster->changed = true;
	idmap_clear(&roster->removed_by_id);
	idmap_clear(&roster->removed_by_path);
	for (size_t i = 0; i < kept; i++)
		if (!roster->members[i]->cgroup)
			index_removed(roster, roster->members[i]);
}

/* A served member keeps its place against one that is only a little busier. */
static double merit(const struct member *member)
{
	return member->served ? 2 * member->recent_seconds + 0.01 : member->recent_seconds;
}

static int compare_merits(const void *a, const void *b)
{
	double left = merit(*(struct member *const *)a), right = merit(*(struct member *const *)b);

	return (left < right) - (left > right);
}

static void serve_the_busiest(struct roster *roster)
{
	struct member **living = xcalloc(roster->count, sizeof(*living));
	size_t count = 0;

	for (size_t i = 1; i < roster->count; i++)
		if (roster->members[i]->cgroup)
			living[count++] = roster->members[i];
	qsort(living, count, sizeof(*living), compare_merits);
	roster->served_count = roster->count > 0;
	for (size_t i = 0; i < count; i++) {
		bool served = i < roster->capacity;

		roster->changed |= living[i]->served != served;
		roster->served_count += living[i]->served = served;
	}
	roster->balanced_at = roster->now;
	free(living);
}

void roster_start_interval(struct roster *roster)
{
	drop_expired(roster);
	if (roster->over_limit_count && roster->now - roster->balanced_at >= balancing_seconds)
		serve_the_busiest(roster);
	if (roster->changed)
		enrol(roster, false);
	for (size_t i = 0; i < roster->count; i++)
		meter_reset(&roster->members[i]->meter);
}

void roster_configure(struct roster *roster, const struct config *config, size_t capacity,
		      long descriptors)
{
	size_t kept = 0;

	roster->config = config;
	roster->capacity = capacity;
	roster->now = kernel_now();
	for (size_t i = 0; i < roster->tree.count; i++) {
		struct cgroup *cgroup = roster->tree.cgroups[i];
		struct member *member = cgroup->member;

		cgroup->selected = selection_wants(config, cgroup->path);
		if (member && (!cgroup->selected || kept++ > (size_t)config->cgroup_limit)) {
			detach(roster, cgroup);
			member->served =
				false; /* it goes on working, so its series must not linger */
		}
	}
	usage_limit_descriptors(roster, descriptors);
	drop_expired(roster);
	serve_the_busiest(roster);
	enrol(roster, true);
	roster_discover(roster, false);
}

void roster_open(struct roster *roster, const struct host *host, struct pods *pods,
		 struct strings *advice)
{
	*roster = (struct roster){ .pods = pods };
	hierarchy_open(&roster->hierarchy, host, advice);
}

void roster_close(struct roster *roster)
{
	for (size_t i = 0; i < roster->count; i++) {
		usage_detach(roster, roster->members[i]);
		member_free(roster->members[i]);
	}
	free(roster->members);
	idmap_clear(&roster->removed_by_id);
	idmap_clear(&roster->removed_by_path);
	idmap_clear(&roster->strangers);
	cgroup_tree_free(&roster->tree);
	hierarchy_close(&roster->hierarchy);
}

void roster_describe(const struct roster *roster, struct snapshot *snapshot)
{
	static const struct vital_family family = {
		"pmu_exporter_cgroups", VITAL_GAUGE,
		"Selected cgroups. Those over a limit, or not named by Kubernetes, are charged to "
		"an ancestor."
	};
	static const char *const states[] = { "served", "over_limit", "unnamed" };
	const size_t counts[] = { roster->served_count, roster->over_limit_count,
				  roster->unnamed_count };

	for (size_t i = 0; i < ARRAY_LEN(states); i++)
		labels_add(snapshot_add_vital(snapshot, &family, (double)counts[i]), "state",
			   states[i]);
}
