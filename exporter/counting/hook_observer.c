/* The exporter's side of the BPF hook. */
#include <math.h>
#include <stdlib.h>

#include "exporter/counting/hook_shared.h"
#include "exporter/counting/observer.h"
#include "exporter/kernel/kernel.h"
#include "support/alloc.h"

_Static_assert(HOOK_MAX_EVENTS == MAX_SOFTWARE_EVENTS + MAX_GROUP_EVENTS,
	       "a row holds both groups");

enum {
	ROWS_IN_ALL = 4096,
	LEAST_ROWS_PER_CPU = 128,
	MOST_ROWS_PER_CPU = 4096,
	MOST_UNPLACED_ROWS = 32768,
};

static const double dispatch_seconds = 1e-9 * HOOK_DISPATCH_NANOSECONDS;
/* The part of that which is paid between windows too, while the kernel looks for a trigger. */
static const double standing_seconds_per_switch = 100e-9;

/* A slice is dropped when the core group missed nearly all of its work, unless that was slight. */
static const double least_seen_share = 0.05, least_hopeless_seconds = 0.002;

struct hook_lane {
	struct counters trigger;
	int group; /* of the open window */
	bool open;
	double opened_at, stood_until;
	uint64_t switches;	/* at the last flush */
	double runs_per_switch; /* in the last window */
};

/* A row whose cgroup the roster does not know yet. */
struct unplaced {
	struct hook_row row;
	int software, group;
	double stretch, lost_seconds_per_run;
};

struct hook_observer {
	struct observer base;
	struct kernel_hook *hook;
	struct hook_memory memory;
	struct hook_lane *lanes; /* by CPU */
	struct unplaced *unplaced;
	size_t unplaced_count;
};

static struct hook_observer *from_base(struct observer *observer)
{
	return (struct hook_observer *)observer;
}

static uint32_t table_index(const struct plan *plan, int cpu, int group, size_t position)
{
	return (uint32_t)((size_t)cpu * plan->width + plan->groups[group].offset + position);
}

static void set_events(struct hook_observer *own, const struct lane_counters *lane, bool present)
{
	const struct plan *plan = own->base.survey->plan;

	for (int g = 0; g < (int)plan->group_count; g++)
		for (size_t i = 0; i < lane->groups[g].count; i++)
			kernel_hook_set_event(own->hook, table_index(plan, lane->cpu, g, i),
					      present ? lane->groups[g].fds[i] : -1);
}

static int open_trigger(struct hook_observer *own, struct counters *trigger, int cpu)
{
	static const struct perf_event_attr every_cgroup_switch = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CGROUP_SWITCHES,
		.sample_period = 1
	};
	int result = counters_add(trigger, &every_cgroup_switch, cpu, -1);

	if (!result && (result = kernel_hook_attach(own->hook, trigger->fds[0])))
		counters_close(trigger);
	return result;
}

static void add_cpu(struct observer *observer, const struct lane_counters *lane)
{
	struct hook_observer *own = from_base(observer);
	struct hook_lane *state = &own->lanes[lane->cpu];

	*state = (struct hook_lane){ .stood_until = kernel_now() };
	set_events(own, lane, true);
	open_trigger(own, &state->trigger, lane->cpu);
}

static void remove_cpu(struct observer *observer, const struct lane_counters *lane)
{
	counters_close(&from_base(observer)->lanes[lane->cpu].trigger);
	/* An open window remembers where the kernel kept the counts of the events that go now. */
	from_base(observer)->memory.cpus[lane->cpu].open = 0;
	set_events(from_base(observer), lane, false);
}

static void charge_row(const struct plan *plan, struct member *member, const struct unplaced *item)
{
	const struct hook_row *row = &item->row;
	double counts[HOOK_MAX_EVENTS], seconds = 1e-9 * (double)row->nanoseconds;
	double stopped = row->stopped_nanoseconds < row->nanoseconds
				 ? 1e-9 * (double)row->stopped_nanoseconds
				 : seconds;
	/* The hook makes work take longer, but not a wait, which is most of the root's time. */
	double lost = row->ancestors[0] ? item->lost_seconds_per_run * (double)row->runs : 0;
	size_t core_start = item->software == NO_INDEX ? 0 : plan->groups[item->software].count;

	for (size_t i = 0; i < HOOK_MAX_EVENTS; i++)
		counts[i] = (double)row->counts[i];
	if (item->software != NO_INDEX)
		meter_add_window(&member->meter, plan, item->software,
				 (struct charge){ seconds, seconds, counts }, item->stretch, lost);
	else
		member->meter.reading.seconds[SOFTWARE_DOMAIN] += seconds * item->stretch;
	/* Cycles tick on while the hook runs, but not while a hypervisor answers its reads. */
	if (item->group != NO_INDEX)
		meter_add_window(&member->meter, plan, item->group,
				 (struct charge){ seconds, seconds - stopped, counts + core_start },
				 item->stretch, plan->catalog->identity.guest ? lost : 0);
}

static void place_row(struct hook_observer *own, const struct unplaced *item)
{
	charge_row(own->base.survey->plan,
		   roster_place(own->base.roster, item->row.cgroup, item->row.ancestors,
				HOOK_ANCESTORS),
		   item);
}

/* The sum of a window's rows of one kind: the root's, which hold the idle time, or the others. */
struct stratum {
	double seconds, stopped, counts[MAX_GROUP_EVENTS];
};

static void add_to_stratum(struct stratum *stratum, const struct hook_row *row, size_t core_start)
{
	stratum->seconds += 1e-9 * (double)row->nanoseconds;
	stratum->stopped += 1e-9 * (double)row->stopped_nanoseconds;
	for (size_t i = 0; i < MAX_GROUP_EVENTS; i++)
		stratum->counts[i] += (double)row->counts[core_start + i];
}

/* False when the core group saw too little of the stratum to speak for the rest. */
static bool add_displacement(struct displacement *displaced, const struct stratum *stratum,
			     double stretch)
{
	double running = stratum->seconds - stratum->stopped;

	if (running <= least_seen_share * stratum->seconds)
		return false;
	displaced->seconds += stretch * stratum->stopped;
	for (size_t i = 0; i < MAX_GROUP_EVENTS; i++)
		displaced->counts[i] += stretch * stratum->counts[i] * stratum->stopped / running;
	return true;
}

/* With a stretch of 0, the rows are left over from counters that were closed. */
static struct displacement take_rows(struct hook_observer *own, const struct lane_counters *lane,
				     double stretch, double seconds_per_run)
{
	const struct plan *plan = own->base.survey->plan;
	size_t core_start = lane->software == NO_INDEX ? 0 : plan->groups[lane->software].count;
	struct stratum root = { 0 }, work = { 0 };
	struct displacement displaced = { 0 };
	struct hook_cpu *shared = &own->memory.cpus[lane->cpu];
	struct hook_row *ring = &own->memory.rows[(size_t)lane->cpu * own->memory.rows_per_cpu];

	for (uint32_t number = shared->taken; number != shared->closed_end; number++) {
		struct hook_row *row = &ring[number & (own->memory.rows_per_cpu - 1)];
		struct unplaced item = { *row, lane->software, own->lanes[lane->cpu].group, stretch,
					 seconds_per_run };

		*row = (struct hook_row){ 0 };
		if (stretch == 0)
			continue;
		add_to_stratum(item.row.ancestors[0] ? &work : &root, &item.row, core_start);
		struct member *member = roster_find(own->base.roster, item.row.cgroup);

		if (member)
			charge_row(plan, member, &item);
		else if (own->unplaced_count < MOST_UNPLACED_ROWS)
			*ARRAY_PUSH(own->unplaced, own->unplaced_count) = item;
		else
			place_row(own, &item);
	}
	/* The hook may use a row again only once it has been cleared. */
	__atomic_store_n(&shared->taken, shared->closed_end, __ATOMIC_RELEASE);
	add_displacement(&displaced, &root, stretch);
	displaced.hopeless = !add_displacement(&displaced, &work, stretch) &&
			     work.stopped > least_hopeless_seconds;
	return displaced;
}

/* The kernel's software counters are plain numbers. Reading Intel's `slots` brings all of its
 * metrics up to date, whereas reading each would stop, read and reset the hardware each time. */
static bool is_current_without_driver(const struct survey *survey, int event)
{
	const struct perf_event_attr *attr = &survey->attrs[event];

	return survey->plan->catalog->events[event].leader != NO_INDEX ||
	       (attr->type == PERF_TYPE_SOFTWARE && attr->config > PERF_COUNT_SW_TASK_CLOCK);
}

static void list_events(struct hook_events *events, const struct observer *observer, int cpu, int g)
{
	const struct survey *survey = observer->survey;

	for (size_t i = 0; g != NO_INDEX && i < survey->plan->groups[g].count;
	     i++, events->count++) {
		int event = survey->plan->groups[g].events[i];

		if (observer->counts_switches && event == survey->plan->catalog->context_switches)
			events->switches = events->count;
		/* The core group's leader is read in full, for its times. */
		if (events->count != events->core_leader &&
		    is_current_without_driver(survey, event))
			events->current |= 1U << events->count;
		events->indexes[events->count] = table_index(survey->plan, cpu, g, i);
	}
}

static void take_switches(struct hook_lane *state, const struct hook_cpu *shared,
			  struct window_report *report)
{
	report->switches = state->switches ? (double)(shared->switches - state->switches) : 0;
	state->switches = shared->switches;
	if (state->open)
		state->runs_per_switch = shared->closed_runs / fmax(report->switches, 1);
	else
		report->standing_seconds =
			report->switches * state->runs_per_switch * standing_seconds_per_switch;
}

static struct window_report turn(struct observer *observer, const struct lane_counters *lane,
				 struct window_request next, double stands_until)
{
	struct hook_observer *own = from_base(observer);
	struct hook_lane *state = &own->lanes[lane->cpu];
	struct hook_cpu *shared = &own->memory.cpus[lane->cpu];
	struct hook_events events = { .core_leader = HOOK_MAX_EVENTS, .switches = HOOK_MAX_EVENTS };
	struct window_report report = { 0 };

	next.open = next.open && state->trigger.count;
	if (!state->open && !next.open && !observer->counts_switches)
		return report;
	if (next.open) {
		list_events(&events, observer, lane->cpu, lane->software);
		events.core_leader = events.count;
		list_events(&events, observer, lane->cpu, next.group);
		counters_turn(&state->trigger, true);
	}
	shared->next = events;
	shared->allowance_nanoseconds = (uint64_t)(1e9 * next.allowance_seconds);
	bool flushed = kernel_hook_flush(own->hook, lane->cpu) == 0;
	double now = kernel_now(), stretch = 0, seconds_per_run = 0;

	counters_turn(&state->trigger, next.open && flushed);
	if (flushed && state->open && shared->closed_nanoseconds) {
		double inside = 1e-9 * (double)shared->closed_cost_nanoseconds,
		       around = dispatch_seconds * shared->closed_runs;

		report.seconds = 1e-9 * (double)shared->closed_nanoseconds;
		report.cost_seconds = inside + around;
		report.cost_rate = inside / report.seconds + around / (now - state->opened_at);
		seconds_per_run = dispatch_seconds + inside / (shared->closed_runs + 1);
		stretch = window_stretch(&state->stood_until, stands_until, report.seconds);
	}
	if (flushed) {
		report.displaced = take_rows(own, lane, stretch, seconds_per_run);
		take_switches(state, shared, &report);
	}
	state->open = next.open && flushed;
	state->group = next.group;
	state->opened_at = now;
	return report;
}

static void find_ended(struct observer *observer, struct number_set *cpus)
{
	struct hook_observer *own = from_base(observer);

	kernel_hook_clear_alarm(own->hook);
	for (int cpu = 0; cpu < (int)own->memory.cpu_count; cpu++)
		if (own->lanes[cpu].open && !own->memory.cpus[cpu].open)
			number_set_add(cpus, cpu);
}

static void end_interval(struct observer *observer)
{
	struct hook_observer *own = from_base(observer);

	for (size_t i = 0; i < own->unplaced_count; i++)
		place_row(own, &own->unplaced[i]);
	free(own->unplaced);
	own->unplaced = NULL;
	own->unplaced_count = 0;
}

static void hook_observer_free(struct observer *observer)
{
	struct hook_observer *own = from_base(observer);

	kernel_hook_unload(own->hook);
	free(own->unplaced);
	free(own->lanes);
	free(own);
}

struct observer *hook_observer_new(const struct host *host, const struct survey *survey,
				   struct roster *roster, struct error *err)
{
	static const struct observer_methods methods = {
		.method = CGROUP_METHOD_BPF,
		.add_cpu = add_cpu,
		.remove_cpu = remove_cpu,
		.turn = turn,
		.find_ended = find_ended,
		.end_interval = end_interval,
		.free = hook_observer_free,
	};
	struct hook_observer *own = xcalloc(1, sizeof(*own));
	int cpu = number_set_next(&survey->cpus[SOFTWARE_DOMAIN], 0), result = 0;
	struct counters trigger = { 0 };

	own->base = (struct observer){ &methods, survey, roster, .shortest_window_seconds = 0.002 };
	own->lanes = xcalloc((size_t)host->possible_cpus, sizeof(*own->lanes));
	own->memory.cpu_count = (uint32_t)host->possible_cpus;
	own->memory.event_count = own->memory.cpu_count * (uint32_t)survey->plan->width + 1;
	own->memory.rows_per_cpu = MOST_ROWS_PER_CPU;
	while (own->memory.rows_per_cpu > LEAST_ROWS_PER_CPU &&
	       own->memory.rows_per_cpu * own->memory.cpu_count > ROWS_IN_ALL)
		own->memory.rows_per_cpu /= 2;
	own->hook = kernel_hook_load(&own->memory, err);
	if (own->hook && (result = open_trigger(own, &trigger, cpu)))
		error_set(err, "no cgroup-switches event: %s", strerror(-result));
	else if (own->hook && (result = kernel_hook_flush(own->hook, cpu)))
		error_set(err, "it cannot be run on a chosen CPU: %s", strerror(-result));
	counters_close(&trigger);
	if (!own->hook || result) {
		hook_observer_free(&own->base);
		return NULL;
	}
	own->base.alarm_fd = own->memory.alarm_fd;
	own->base.counts_switches = own->memory.cpus[cpu].switches > 0;
	return &own->base;
}
