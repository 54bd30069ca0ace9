/* The kernel's cgroup events, where the hook cannot run. They count a cgroup with its descendants,
 * so each member's own part is found by subtraction, and that of "/" from the CPU's counters. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "exporter/counting/observer.h"
#include "exporter/kernel/kernel.h"
#include "support/alloc.h"

/* The kernel's work at a cgroup switch cannot be timed from here. `make bench` measures the first;
 * the second is a published figure for a hardware counter on Graviton2, once to stop it and once
 * to start it. */
static const double switch_seconds = 2e-6, switch_seconds_per_counter = 1e-6;
/* What is left of the first between windows, while the events are off. */
static const double standing_seconds_per_switch = 200e-9;
/* What is left after subtracting is noise, when it is less than this part of the whole. */
static const double least_remainder = 0.005, least_multiplexed_remainder = 0.05;
/* With this share of its time to itself, a parent is hardly skewed by its children. */
static const double least_own_time = 0.95;

enum {
	SOFTWARE,
	CORE,
	KIND_COUNT
};

/* One living member's events. */
struct watch {
	struct member *member;
	uint32_t id;
	struct watch *parent;
	struct counters *groups; /* for each CPU, for each of the plan's groups */
	struct counted whole, own;
	bool multiplexed;
};

struct perf_lane {
	const struct lane_counters *counters; /* NULL while the CPU is not counted */
	struct counters switches;
	struct counters mirrors[KIND_COUNT]; /* the CPU's own groups, read at the windows' edges */
	int groups[KIND_COUNT];		     /* that the open window counts, or NO_INDEX */
	bool open;
	bool parked;	     /* between windows */
	double cost_seconds; /* of the window that is being closed */
	double opened_at, stood_until[KIND_COUNT];
};

struct perf_observer {
	struct observer base;
	struct perf_lane *lanes;
	int cpu_count;
	struct watch **watches; /* "/" first, and each after its parent */
	size_t count;
	uint64_t generation;
};

static struct perf_observer *from_base(struct observer *observer)
{
	return (struct perf_observer *)observer;
}

static struct counters *events_of(const struct perf_observer *own, const struct watch *watch,
				  int cpu, int g)
{
	return &watch->groups[(size_t)cpu * own->base.survey->plan->group_count + (size_t)g];
}

static bool is_watched(const struct survey *survey, int g)
{
	return survey->plan->groups[g].domain != UNCORE_DOMAIN &&
	       plan_counts_per_cgroup(survey->plan, g, CGROUP_METHOD_PERF);
}

long perf_observer_descriptors(const struct survey *survey)
{
	long count = 0;

	for (int g = 0; g < (int)survey->plan->group_count; g++)
		if (is_watched(survey, g))
			count += (long)survey->plan->groups[g].count *
				 number_set_count(&survey->cpus[survey->plan->groups[g].domain]);
	return count;
}

static void open_events(struct perf_observer *own, struct watch *watch, int cpu)
{
	const struct survey *survey = own->base.survey;
	const struct perf_lane *lane = &own->lanes[cpu];
	int fd = watch->parent && lane->counters
			 ? hierarchy_open_cgroup(&own->base.roster->hierarchy, watch->member->path)
			 : -1;

	for (int g = 0; fd >= 0 && g < (int)survey->plan->group_count; g++) {
		const struct group *group = &survey->plan->groups[g];

		if (!is_watched(survey, g) || !lane->counters->groups[g].count)
			continue;
		counters_open(events_of(own, watch, cpu, g), survey->attrs, group->events,
			      group->count, cpu, fd);
		counters_park(events_of(own, watch, cpu, g), lane->parked);
		counters_turn(events_of(own, watch, cpu, g),
			      g == lane->groups[SOFTWARE] || g == lane->groups[CORE]);
	}
	if (fd >= 0)
		close(fd);
}

static void close_events(struct perf_observer *own, struct watch *watch, int cpu)
{
	for (int g = 0; g < (int)own->base.survey->plan->group_count; g++)
		counters_close(events_of(own, watch, cpu, g));
}

static void watch_free(struct perf_observer *own, struct watch *watch)
{
	for (int cpu = 0; cpu < own->cpu_count; cpu++)
		close_events(own, watch, cpu);
	free(watch->groups);
	free(watch);
}

/* Members may have been freed since the last time, so watches are matched by the cgroups' ids. */
static void start_interval(struct observer *observer)
{
	struct perf_observer *own = from_base(observer);
	const struct roster *roster = observer->roster;
	struct idmap by_id = { 0 };

	if (own->generation == roster->generation)
		return;
	own->generation = roster->generation;
	for (size_t i = 0; i < own->count; i++) {
		const struct cgroup *cgroup = idmap_get(&roster->tree.by_id, own->watches[i]->id);

		if (cgroup && cgroup->payee == cgroup->member)
			idmap_put(&by_id, cgroup->id, own->watches[i]);
		else
			watch_free(own, own->watches[i]);
	}
	own->watches = xreallocarray(own->watches, roster->count, sizeof(*own->watches));
	own->count = 0;
	for (size_t i = 0; i < roster->tree.count; i++) {
		const struct cgroup *cgroup = roster->tree.cgroups[i];
		struct watch *watch = idmap_get(&by_id, cgroup->id);
		bool known = watch;

		if (cgroup->payee != cgroup->member)
			continue;
		if (!known) {
			watch = xcalloc(1, sizeof(*watch));
			watch->groups = xcalloc((size_t)own->cpu_count *
							observer->survey->plan->group_count,
						sizeof(struct counters));
			idmap_put(&by_id, watch->id = cgroup->id, watch);
		}
		watch->member = cgroup->member;
		watch->parent =
			cgroup->parent ? idmap_get(&by_id, cgroup->parent->payee->id) : NULL;
		for (int cpu = 0; !known && cpu < own->cpu_count; cpu++)
			open_events(own, watch, cpu);
		own->watches[own->count++] = watch;
	}
	idmap_clear(&by_id);
}

static void add_cpu(struct observer *observer, const struct lane_counters *counters)
{
	struct perf_observer *own = from_base(observer);
	struct perf_lane *lane = &own->lanes[counters->cpu];
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_CGROUP_SWITCHES };
	double now = kernel_now();

	*lane = (struct perf_lane){ counters, .groups = { NO_INDEX, NO_INDEX },
				    .stood_until = { now, now } };
	/* Before Linux 5.13, every switch has to be taken for one between cgroups. */
	if (counters_add(&lane->switches, &attr, counters->cpu, -1)) {
		attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
		counters_add(&lane->switches, &attr, counters->cpu, -1);
	}
	counters_turn(&lane->switches, true);
	for (size_t i = 0; i < own->count; i++)
		open_events(own, own->watches[i], counters->cpu);
}

static void remove_cpu(struct observer *observer, const struct lane_counters *counters)
{
	struct perf_observer *own = from_base(observer);
	struct perf_lane *lane = &own->lanes[counters->cpu];

	for (size_t i = 0; i < own->count; i++)
		close_events(own, own->watches[i], counters->cpu);
	counters_close(&lane->switches);
	for (size_t kind = 0; kind < KIND_COUNT; kind++)
		free(lane->mirrors[kind].last);
	*lane = (struct perf_lane){ 0 };
}

/* The group of cycles and instructions, which the CPU counts while its cgroups have the PMU. */
static int reference_of(const struct plan *plan, int g)
{
	while (g + 1 < (int)plan->group_count &&
	       plan->groups[g + 1].domain == plan->groups[g].domain)
		g++;
	return g;
}

static void read_watches(struct perf_observer *own, struct perf_lane *lane, int kind, int g)
{
	for (size_t i = 0; i < own->count; i++)
		counters_read(i ? events_of(own, own->watches[i], lane->counters->cpu, g)
				: &lane->mirrors[kind],
			      &own->watches[i]->whole);
}

/* Cgroups that are nested, or whose group fills the PMU, take turns on it. */
static void scale_watch(struct watch *watch, const struct displacement *displaced)
{
	struct charge *whole = &watch->whole.charge;

	watch->multiplexed = whole->running_seconds < 0.99 * whole->seconds;
	displacement_make_up(displaced, &watch->whole);
	for (size_t e = 0; e < MAX_GROUP_EVENTS && watch->multiplexed; e++)
		watch->whole.counts[e] *=
			whole->running_seconds > 0 ? whole->seconds / whole->running_seconds : NAN;
	watch->own = watch->whole;
	watch->own.charge.counts = watch->own.counts;
}

/* The CPU's group missed a part of what the topmost cgroups did, which their own events know. */
static struct displacement find_displacement(const struct perf_observer *own,
					     const struct group *cpus, const struct group *cgroups)
{
	const struct counted *cpu = &own->watches[0]->whole;
	struct displacement found = { 0 };
	double seconds = 0;

	for (size_t i = 1; i < own->count; i++) {
		const struct counted *counted = &own->watches[i]->whole;

		if (own->watches[i]->parent->parent || counted->charge.running_seconds <= 0)
			continue;
		double cycles = counted->counts[group_position(cgroups, cpus->events[0])];

		seconds += counted->charge.seconds;
		for (size_t e = 0; e < cpus->count; e++) {
			int at = group_position(cgroups, cpus->events[e]);

			found.counts[e] +=
				at != NO_INDEX ? counted->counts[at]
					       : cycles * cpu->counts[e] / fmax(cpu->counts[0], 1);
		}
	}
	found.seconds = fmin(cpu->charge.seconds - cpu->charge.running_seconds, seconds);
	for (size_t e = 0; e < cpus->count && seconds > 0; e++)
		found.counts[e] *= found.seconds / seconds;
	return found;
}

static void subtract(struct watch *parent, const struct watch *child)
{
	if (child->whole.charge.seconds <= 0)
		return;
	parent->own.charge.seconds -= child->whole.charge.seconds;
	parent->multiplexed |= child->multiplexed;
	for (size_t e = 0; e < MAX_GROUP_EVENTS; e++)
		parent->own.counts[e] -= child->whole.counts[e];
}

/* A parent that takes turns on the PMU gets fewer of them while its children run, so what is left
 * after subtracting has the wrong mix. Its cycles are still right, and so the reference group,
 * which is small and seldom takes turns, is always used. "/" has no other. */
static bool is_usable(const struct watch *watch, const struct group *group, bool reference)
{
	for (size_t e = 0; e < group->count; e++)
		if (isnan(watch->own.counts[e]))
			return false;
	return reference ||
	       (watch->parent &&
		(!watch->multiplexed ||
		 watch->own.charge.seconds >= least_own_time * watch->whole.charge.seconds));
}

static bool is_noise(const struct plan *plan, const struct watch *watch, const struct group *group)
{
	int cycles = group_position(group, plan->catalog->domains[group->domain].cycles);
	double least = watch->multiplexed ? least_multiplexed_remainder : least_remainder;

	return cycles != NO_INDEX &&
	       watch->own.counts[cycles] < least * watch->whole.counts[cycles];
}

/* The window's cost falls on the cgroups as their context switches do. */
static double lost_seconds(const struct perf_observer *own, const struct perf_lane *lane,
			   const struct watch *watch)
{
	const struct plan *plan = own->base.survey->plan;
	int at = group_position(&plan->groups[lane->groups[SOFTWARE]],
				plan->catalog->context_switches);

	if (at == NO_INDEX)
		return 0;
	return lane->cost_seconds * watch->own.counts[at] /
	       fmax(own->watches[0]->whole.counts[at], 1);
}

static void charge_watches(struct perf_observer *own, struct perf_lane *lane, int kind,
			   double stretch, struct displacement *displaced)
{
	const struct plan *plan = own->base.survey->plan;
	int g = lane->groups[kind], roots = reference_of(plan, g);

	read_watches(own, lane, kind, g);
	for (size_t i = 1; i < own->count; i++)
		scale_watch(own->watches[i], &(struct displacement){ 0 });
	*displaced = kind == CORE ? find_displacement(own, &plan->groups[roots], &plan->groups[g])
				  : (struct displacement){ 0 };
	scale_watch(own->watches[0], displaced);
	for (size_t i = 1; i < own->count; i++)
		subtract(own->watches[i]->parent, own->watches[i]);
	for (size_t i = 0; i < own->count; i++) {
		struct watch *watch = own->watches[i];

		watch->own.charge.running_seconds = watch->own.charge.seconds;
		if (watch->whole.charge.seconds <= 0)
			continue;
		if (!is_usable(watch, &plan->groups[g], g == roots)) {
			watch->member->meter.reading.seconds[plan->groups[g].domain] +=
				watch->own.charge.seconds * stretch;
			continue;
		}
		/* Left out, an idle CPU's time would be taken for work at the usual rate. */
		if (is_noise(plan, watch, &plan->groups[g]))
			memset(watch->own.counts, 0, sizeof(watch->own.counts));
		meter_add_window(&watch->member->meter, plan, g, watch->own.charge, stretch,
				 kind == SOFTWARE ? lost_seconds(own, lane, watch) : 0);
	}
}

static void turn_watches(struct perf_observer *own, int cpu, int g, bool on)
{
	for (size_t i = 1; g != NO_INDEX && i < own->count; i++)
		counters_turn(events_of(own, own->watches[i], cpu, g), on);
}

static void park_watches(struct perf_observer *own, struct perf_lane *lane, bool parked)
{
	for (size_t i = 1; i < own->count && lane->parked != parked; i++)
		for (int g = 0; g < (int)own->base.survey->plan->group_count; g++)
			counters_park(events_of(own, own->watches[i], lane->counters->cpu, g),
				      parked);
	lane->parked = parked;
}

/* Turning on takes a call for each cgroup, so the window starts with a quick read of them all,
 * in the order in which they will be read at its end. */
static void start_window(struct perf_observer *own, struct perf_lane *lane, int kind, int g)
{
	const struct counters *cpus_own =
		&lane->counters->groups[reference_of(own->base.survey->plan, g)];

	free(lane->mirrors[kind].last);
	lane->mirrors[kind] = counters_second_reader(cpus_own);
	turn_watches(own, lane->counters->cpu, g, true);
	read_watches(own, lane, kind, g);
}

static struct window_report turn(struct observer *observer, const struct lane_counters *counters,
				 struct window_request next, double stands_until)
{
	struct perf_observer *own = from_base(observer);
	struct perf_lane *lane = &own->lanes[counters->cpu];
	const int wanted[KIND_COUNT] = { next.open ? counters->software : NO_INDEX,
					 next.open ? next.group : NO_INDEX };
	struct window_report report = { 0 };
	struct counted switches;
	double started = kernel_now();
	bool known = counters_read(&lane->switches, &switches);

	if (!lane->open)
		report.standing_seconds = switches.counts[0] * standing_seconds_per_switch;
	if (lane->open && known && started > lane->opened_at) {
		size_t hardware =
			lane->groups[CORE] == NO_INDEX
				? 0
				: observer->survey->plan->groups[lane->groups[CORE]].count;

		report.seconds = started - lane->opened_at;
		report.cost_seconds =
			switches.counts[0] *
			(switch_seconds + switch_seconds_per_counter * (double)hardware);
		lane->cost_seconds = report.cost_seconds;
		report.cost_rate = report.cost_seconds / report.seconds;
	}
	for (int kind = 0; kind < KIND_COUNT; kind++)
		if (lane->groups[kind] != NO_INDEX && report.seconds > 0)
			charge_watches(own, lane, kind,
				       window_stretch(&lane->stood_until[kind], stands_until,
						      report.seconds),
				       &report.displaced);
	if (next.open)
		park_watches(own, lane, false);
	for (int kind = 0; kind < KIND_COUNT; kind++) {
		if (lane->groups[kind] == wanted[kind])
			continue;
		turn_watches(own, counters->cpu, lane->groups[kind], false);
		if (wanted[kind] != NO_INDEX)
			start_window(own, lane, kind, wanted[kind]);
		lane->groups[kind] = wanted[kind];
	}
	park_watches(own, lane, !next.open);
	lane->opened_at = lane->open && next.open ? started : kernel_now();
	lane->open = next.open;
	/* Subtraction needs windows that are long beside the time between the first read and the
	 * last. */
	observer->shortest_window_seconds = 0.02 + 1e-4 * (double)own->count;
	return report;
}

static void perf_observer_free(struct observer *observer)
{
	struct perf_observer *own = from_base(observer);

	for (size_t i = 0; i < own->count; i++)
		watch_free(own, own->watches[i]);
	free(own->watches);
	free(own->lanes);
	free(own);
}

struct observer *perf_observer_new(const struct host *host, const struct survey *survey,
				   struct roster *roster)
{
	static const struct observer_methods methods = {
		.method = CGROUP_METHOD_PERF,
		.add_cpu = add_cpu,
		.remove_cpu = remove_cpu,
		.turn = turn,
		.start_interval = start_interval,
		.free = perf_observer_free,
	};
	struct perf_observer *own = xcalloc(1, sizeof(*own));

	own->base = (struct observer){
		.methods = &methods, .survey = survey, .roster = roster, .alarm_fd = -1
	};
	own->cpu_count = host->possible_cpus;
	own->lanes = xcalloc((size_t)own->cpu_count, sizeof(*own->lanes));
	return &own->base;
}
