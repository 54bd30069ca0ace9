#include "metrics/planner.h"

#include <stdlib.h>

#include "metrics/linker.h"
#include "support/alloc.h"

/* Events that are, or should be, counted together. */
struct bundle {
	int events[MAX_GROUP_EVENTS * MAX_GROUPS_PER_METRIC];
	size_t count;
	bool first_class;
	int order;
	bool fits; /* in the list of trials */
};

struct planner {
	const struct catalog *catalog;
	enum reason *reasons;
	planner_fits *fits;
	void *context;
	bool reference_group;
	struct bundle *trials; /* each costs system calls, so none is made twice */
	size_t trial_count;
	/* The core domain in hand: */
	int domain;
	struct bundle *groups;
	size_t group_count;
};

static bool has(const struct bundle *bundle, int event)
{
	for (size_t i = 0; i < bundle->count; i++)
		if (bundle->events[i] == event)
			return true;
	return false;
}

static void add(struct bundle *bundle, int event)
{
	if (!has(bundle, event) && bundle->count < ARRAY_LEN(bundle->events))
		bundle->events[bundle->count++] = event;
}

/* Intel's metrics are refused unless they follow `slots`, at the head of the group. */
static void add_with_leader(const struct planner *planner, struct bundle *group, int event)
{
	int leader = planner->catalog->events[event].leader;

	if (leader != NO_INDEX) {
		struct bundle rest = *group;

		group->count = 0;
		add(group, leader);
		for (size_t i = 0; i < rest.count; i++)
			add(group, rest.events[i]);
	}
	add(group, event);
}

static bool fits(struct planner *planner, const struct bundle *group)
{
	long limit = planner->catalog->domains[planner->domain].max_group_size;

	if (group->count > MAX_GROUP_EVENTS || (limit && (long)group->count > limit))
		return false;
	for (size_t i = 0; i < planner->trial_count; i++) {
		const struct bundle *trial = &planner->trials[i];

		if (trial->count == group->count &&
		    memcmp(trial->events, group->events, group->count * sizeof(int)) == 0)
			return trial->fits;
	}
	struct bundle *trial = ARRAY_PUSH(planner->trials, planner->trial_count);

	*trial = *group;
	trial->fits = planner->fits(planner->context, planner->domain, group->events, group->count);
	return trial->fits;
}

static bool try_adding(struct planner *planner, struct bundle *group, const int *events,
		       size_t count)
{
	struct bundle grown = *group;

	for (size_t i = 0; i < count; i++)
		add_with_leader(planner, &grown, events[i]);
	if (!fits(planner, &grown))
		return false;
	*group = grown;
	return true;
}

static bool try_adding_instructions(struct planner *planner, struct bundle *group)
{
	int instructions = planner->catalog->domains[planner->domain].instructions;

	return planner->reasons[instructions] == REASON_NONE &&
	       try_adding(planner, group, &instructions, 1);
}

static struct bundle empty_group(const struct planner *planner, bool first_class)
{
	return (struct bundle){ .events = { planner->catalog->domains[planner->domain].cycles },
				.count = 1,
				.first_class = first_class };
}

static size_t missing_from(const struct bundle *group, const struct bundle *unit)
{
	size_t missing = 0;

	for (size_t i = 0; i < unit->count; i++)
		missing += !has(group, unit->events[i]);
	return missing;
}

/* Into the group that lacks the fewest of its events, among those with room. */
static bool join_a_group(struct planner *planner, const struct bundle *unit)
{
	for (size_t missing = 0; missing <= unit->count; missing++) {
		for (size_t g = 0; g < planner->group_count; g++) {
			struct bundle *group = &planner->groups[g];
			/* The kernel's cgroup events repeat level 1 for each cgroup: keep it small.
			 */
			bool closed = planner->reference_group && group->first_class &&
				      !unit->first_class && missing;

			if (!closed && missing_from(group, unit) == missing &&
			    try_adding(planner, group, unit->events, unit->count))
				return true;
		}
	}
	return false;
}

/* Returns an event that does not fit even alone, or NO_INDEX. */
static int place(struct planner *planner, const struct bundle *unit)
{
	struct bundle pieces[MAX_GROUPS_PER_METRIC] = { empty_group(planner, unit->first_class) };
	size_t count = 1;

	if (join_a_group(planner, unit))
		return NO_INDEX;
	bool whole = try_adding(planner, &pieces[0], unit->events, unit->count);

	for (size_t i = 0; !whole && i < unit->count; i++) {
		size_t piece = 0;

		while (piece < count && !try_adding(planner, &pieces[piece], &unit->events[i], 1))
			piece++;
		if (piece < count)
			continue;
		struct bundle fresh = empty_group(planner, unit->first_class);

		if (!try_adding(planner, &fresh, &unit->events[i], 1))
			return unit->events[i];
		if (count == MAX_GROUPS_PER_METRIC)
			return NO_INDEX;
		pieces[count++] = fresh;
	}
	for (size_t piece = 0; piece < count; piece++) {
		try_adding_instructions(planner, &pieces[piece]);
		if (count == 1 || !join_a_group(planner, &pieces[piece]))
			*ARRAY_PUSH(planner->groups, planner->group_count) = pieces[piece];
	}
	return NO_INDEX;
}

/* Level 1 first; then the large before the small, which fill the gaps. */
static int compare_units(const void *a, const void *b)
{
	const struct bundle *left = a, *right = b;

	if (left->first_class != right->first_class)
		return right->first_class - left->first_class;
	if (left->count != right->count)
		return left->count < right->count ? 1 : -1;
	return left->order - right->order;
}

/* For each metric of the domain that could be served, the events to count together. */
static struct bundle *list_units(const struct planner *planner, size_t *count)
{
	const struct catalog *catalog = planner->catalog;
	const struct domain *domain = &catalog->domains[planner->domain];
	struct binding *bindings = linker_bind(catalog, planner->reasons);
	struct bundle *units = xcalloc(catalog->metric_count, sizeof(*units));

	*count = 0;
	for (int m = 0; m < (int)catalog->metric_count; m++) {
		if (catalog->metrics[m].domain != planner->domain ||
		    bindings[m].reason != REASON_NONE)
			continue;
		struct bundle *unit = &units[(*count)++];
		bool *needed = bindings_events(catalog, bindings, m);

		*unit = (struct bundle){ .first_class = bindings_first_class(catalog, bindings, m),
					 .order = m };
		for (int event = 0; event < (int)catalog->event_count; event++)
			if (needed[event] && event != domain->cycles &&
			    event != domain->instructions)
				add(unit, event);
		/* Other metrics get instructions where there is room, or from other groups. */
		if (!unit->count && needed[domain->instructions])
			add(unit, domain->instructions);
		free(needed);
	}
	qsort(units, *count, sizeof(*units), compare_units);
	bindings_free(bindings, catalog->metric_count);
	return units;
}

static void give_up_domain(struct planner *planner, enum reason reason)
{
	for (size_t event = 0; event < planner->catalog->event_count; event++)
		if (planner->catalog->events[event].domain == planner->domain &&
		    planner->reasons[event] == REASON_NONE)
			planner->reasons[event] = reason;
}

/* False when an event had to be given up, so that formulas may now take other alternatives. */
static bool pack_core_domain(struct planner *planner)
{
	struct bundle reference = empty_group(planner, false);
	int cycles = reference.events[0], misfit = NO_INDEX;
	size_t count;

	planner->group_count = 0;
	if (planner->reasons[cycles] != REASON_NONE)
		give_up_domain(planner, planner->reasons[cycles]);
	struct bundle *units = list_units(planner, &count);

	if (count && !fits(planner, &reference)) {
		give_up_domain(planner, REASON_NOT_RUNNING);
		count = 0;
	}
	for (size_t i = 0; i < count && misfit == NO_INDEX; i++)
		misfit = place(planner, &units[i]);
	free(units);
	if (misfit != NO_INDEX) {
		planner->reasons[misfit] = REASON_TOO_FEW_COUNTERS;
		return false;
	}
	if (count && planner->reference_group) {
		try_adding_instructions(planner, &reference);
		*ARRAY_PUSH(planner->groups, planner->group_count) = reference;
	}
	return true;
}

/* All that the metrics of a domain that is always on need. */
static struct group gather(const struct planner *planner, int domain, size_t limit)
{
	const struct catalog *catalog = planner->catalog;
	struct binding *bindings = linker_bind(catalog, planner->reasons);
	struct group group = { .domain = domain };

	for (int m = 0; m < (int)catalog->metric_count; m++) {
		bool *needed = bindings_events(catalog, bindings, m);

		for (int event = 0; event < (int)catalog->event_count; event++)
			if (needed[event] && catalog->events[event].domain == domain &&
			    group_position(&group, event) == NO_INDEX && group.count < limit)
				*ARRAY_PUSH(group.events, group.count) = event;
		free(needed);
	}
	bindings_free(bindings, catalog->metric_count);
	return group;
}

struct plan *planner_make(struct catalog *catalog, const enum reason *event_reasons,
			  planner_fits *fits_pmu, void *context, bool reference_group)
{
	struct planner planner = {
		.catalog = catalog,
		.reasons = xmemdup(event_reasons, catalog->event_count * sizeof(*event_reasons)),
		.fits = fits_pmu,
		.context = context,
		.reference_group = reference_group,
	};
	struct group *groups = NULL;
	size_t count = 0;

	for (size_t event = 0; event < catalog->event_count; event++)
		if (planner.reasons[event] == REASON_NONE &&
		    catalog->events[event].leader != NO_INDEX)
			planner.reasons[event] = event_reasons[catalog->events[event].leader];
	for (int domain = 0; domain < FIRST_CORE_DOMAIN; domain++) {
		struct group group =
			gather(&planner, domain,
			       domain == SOFTWARE_DOMAIN ? MAX_SOFTWARE_EVENTS : SIZE_MAX);

		if (group.count)
			*ARRAY_PUSH(groups, count) = group;
	}
	for (planner.domain = FIRST_CORE_DOMAIN; planner.domain < (int)catalog->domain_count;
	     planner.domain++) {
		while (!pack_core_domain(&planner))
			continue;
		for (size_t g = 0; g < planner.group_count; g++)
			*ARRAY_PUSH(groups, count) = (struct group){
				.domain = planner.domain,
				.events = xmemdup(planner.groups[g].events,
						  planner.groups[g].count * sizeof(int)),
				.count = planner.groups[g].count,
			};
	}
	/* plan_new clears this for the events that found a place. */
	for (size_t event = 0; event < catalog->event_count; event++)
		if (planner.reasons[event] == REASON_NONE)
			planner.reasons[event] = REASON_TOO_FEW_COUNTERS;
	struct plan *plan = plan_new(catalog, groups, count, planner.reasons, false);

	for (size_t g = 0; g < count; g++)
		free(groups[g].events);
	free(groups);
	free(planner.groups);
	free(planner.trials);
	free(planner.reasons);
	return plan;
}
