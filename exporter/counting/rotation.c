#include "exporter/counting/rotation.h"

#include <math.h>
#include <stdlib.h>

#include "exporter/kernel/kernel.h"
#include "support/alloc.h"

/* The share of one CPU that rotating may take; slices lengthen to keep it so. */
static const double most_rotating_share = 0.008, longest_slice_seconds = 20;
/* Slices vary by this much either way: at 250 ms, by a whole CFS period. */
static const double jitter = 0.4;
/* CPUs whose slices end within this part of a slice share one wake-up of the exporter. */
static const double batching = 0.1;
/* A CPU that is less busy than this is not woken until it has done a little work, or for long. */
static const double idle_share = 0.025, work_to_wake_seconds = 0.05, longest_sleep_seconds = 10;
/* Time in which a group was off by our own doing is made up for, if it is this little. */
static const double most_gap = 1.5;

enum {
	MISSES_TO_STARVE = 2,
	TURNS_PER_REFERENCE = 4, /* among the cgroups' slices of the perf method */
};

static bool uses_cgroup_slices(const struct rotation *rotation)
{
	return rotation->observer && rotation->observer->methods->method == CGROUP_METHOD_PERF;
}

enum choice {
	FIRST_CLASS,
	OTHERS,
	PER_CGROUP
};

/* Group number `turn`, going round, among the domain's groups of that kind; or NO_INDEX. */
static int pick_group(const struct rotation *rotation, int domain, enum choice choice,
		      unsigned turn)
{
	const struct plan *plan = rotation->survey->plan;
	int chosen[64], reference = NO_INDEX;
	unsigned count = 0;

	for (int g = 0; g < (int)plan->group_count && count < ARRAY_LEN(chosen); g++) {
		const struct group *group = &plan->groups[g];

		if (group->domain != domain)
			continue;
		reference = g;
		if (group->first_class == (choice != OTHERS))
			chosen[count++] = g;
	}
	/* The last group, of cycles and instructions, has its turns in the cgroups' slices. */
	if (choice == OTHERS && uses_cgroup_slices(rotation) && count)
		count--;
	if (choice == PER_CGROUP && (!count || turn % TURNS_PER_REFERENCE == 0))
		return reference;
	if (choice == PER_CGROUP)
		turn -= turn / TURNS_PER_REFERENCE;
	return count ? chosen[turn % count] : NO_INDEX;
}

static int last_group(const struct plan *plan, int domain)
{
	int g = (int)plan->group_count - 1;

	while (g >= 0 && plan->groups[g].domain != domain)
		g--;
	return g;
}

/* The group for the CPU's next slice, and the one that its window charges cgroups with. The
 * kernel's cgroup events need counters of their own, so they get every other slice. */
static int next_group(const struct rotation *rotation, struct lane *lane, int *for_cgroups)
{
	unsigned turn = lane->turns++;
	int group = NO_INDEX;

	*for_cgroups = NO_INDEX;
	if (lane->domain == NO_INDEX)
		return NO_INDEX;
	if (uses_cgroup_slices(rotation)) {
		if (turn % 2)
			*for_cgroups = pick_group(rotation, lane->domain, PER_CGROUP, turn / 2);
		turn /= 2;
	}
	if (*for_cgroups == NO_INDEX) {
		bool both = pick_group(rotation, lane->domain, FIRST_CLASS, 0) != NO_INDEX &&
			    pick_group(rotation, lane->domain, OTHERS, 0) != NO_INDEX;

		if (!both || turn % 2 == 0)
			group = pick_group(rotation, lane->domain, FIRST_CLASS,
					   both ? turn / 2 : turn);
		if (group == NO_INDEX)
			group = pick_group(rotation, lane->domain, OTHERS, both ? turn / 2 : turn);
	}
	if (!uses_cgroup_slices(rotation))
		*for_cgroups = group;
	return group == NO_INDEX ? last_group(rotation->survey->plan, lane->domain) : group;
}

static void turn_window(struct rotation *rotation, struct lane *lane, struct window_request next,
			double stands_until)
{
	struct window_report closed = rotation->observer->methods->turn(
		rotation->observer, &lane->counters, next, stands_until);

	if (closed.seconds > 0)
		budget_pay(&lane->budget, closed.cost_seconds, closed.cost_rate);
	lane->hook_seconds += closed.cost_seconds + closed.standing_seconds;
	lane->standing_seconds += closed.standing_seconds;
	lane->switches += closed.switches;
	if (closed.seconds > 0)
		lane->displaced = closed.displaced;
}

/* Slices start at random times, so a window at the start of one is placed at random. */
static void start_window(struct rotation *rotation, struct lane *lane, int group, double now)
{
	lane->window_ends = INFINITY;
	if (!rotation->observer)
		return;
	double length = lane->slice_ends - now, share = rotation->budget_share;
	double shortest = rotation->observer->shortest_window_seconds;
	double seconds = budget_window_seconds(&lane->budget, share, length, shortest);
	/* A window that goes as planned is ended by the clock, so that its length is no fluke. */
	double allowance = fmax(budget_balance_seconds(&lane->budget, share) + share * length,
				2 * seconds * lane->budget.cost_rate);

	turn_window(rotation, lane, (struct window_request){ seconds > 0, group, allowance }, now);
	/* Paying for the window that was just closed may have left less for this one. */
	double affordable = fmax(budget_window_seconds(&lane->budget, share, length, 0), shortest);

	if (seconds > 0 && fmin(seconds, affordable) < length)
		lane->window_ends = kernel_now() + fmin(seconds, affordable);
}

static void start_slice(struct rotation *rotation, struct lane *lane, double now, double length)
{
	struct lane_counters *counters = &lane->counters;
	int for_cgroups, group = next_group(rotation, lane, &for_cgroups);

	if (counters->rotated != NO_INDEX && counters->rotated != group)
		counters_turn(&counters->groups[counters->rotated], false);
	if (group != NO_INDEX)
		counters_turn(&counters->groups[group], true);
	counters->rotated = group;
	lane->slice_started = now;
	lane->slice_ends = now + length;
	lane->unread_busy_seconds = 0;
	start_window(rotation, lane, for_cgroups, now);
}

static bool observer_counts_switches(const struct rotation *rotation)
{
	return rotation->observer && rotation->observer->counts_switches;
}

static void start_lane(struct rotation *rotation, struct lane *lane)
{
	const struct survey *survey = rotation->survey;
	const struct plan *plan = survey->plan;
	struct lane_counters *counters = &lane->counters;
	struct perf_event_attr *attrs =
		xmemdup(survey->attrs, plan->catalog->event_count * sizeof(*attrs));

	/* An event that never fires keeps their place in the group. */
	if (observer_counts_switches(rotation))
		attrs[plan->catalog->context_switches].config = PERF_COUNT_SW_DUMMY;
	counters->groups = xcalloc(plan->group_count, sizeof(*counters->groups));
	counters->software = counters->rotated = lane->domain = NO_INDEX;
	lane->misses = xcalloc(plan->group_count, sizeof(*lane->misses));
	for (int g = 0; g < (int)plan->group_count; g++) {
		const struct group *group = &plan->groups[g];

		if (!number_set_has(&survey->cpus[group->domain], counters->cpu))
			continue;
		counters_open(&counters->groups[g], attrs, group->events, group->count,
			      counters->cpu, -1);
		if (group->domain == SOFTWARE_DOMAIN)
			counters_turn(&counters->groups[counters->software = g], true);
		else
			lane->domain = group->domain;
	}
	free(attrs);
	if (!lane->meter.reading.subject) {
		lane->meter.reading.subject = subject_numbered(SCOPE_CPU, counters->cpu);
		meter_reset(&lane->meter);
		/* So that at any time the CPUs are at different groups. */
		lane->turns = (unsigned)counters->cpu;
	}
	lane->running = true;
	lane->asleep = false;
	lane->switches = 0;
	if (rotation->observer)
		rotation->observer->methods->add_cpu(rotation->observer, counters);
	start_slice(rotation, lane, kernel_now(),
		    rotation->slice_seconds * (0.3 + erand48(rotation->random)));
}

static void stop_lane(struct rotation *rotation, struct lane *lane)
{
	if (!lane->running)
		return;
	if (rotation->observer)
		rotation->observer->methods->remove_cpu(rotation->observer, &lane->counters);
	for (size_t g = 0; g < rotation->survey->plan->group_count; g++)
		counters_close(&lane->counters.groups[g]);
	free(lane->counters.groups);
	free(lane->misses);
	lane->running = false;
}

/* False when the group is dead. Events of a CPU that was offline stay open, but their times
 * stand still. */
static bool read_group(struct rotation *rotation, struct lane *lane, int g, double elapsed)
{
	const struct plan *plan = rotation->survey->plan;
	struct counted counted;

	if (g == NO_INDEX)
		return true;
	bool read = counters_read(&lane->counters.groups[g], &counted);
	bool core = plan->groups[g].domain != SOFTWARE_DOMAIN;
	int switches = group_position(&plan->groups[g], plan->catalog->context_switches);

	rotation->dropped_readings += !read;
	if (switches != NO_INDEX && observer_counts_switches(rotation)) {
		counted.counts[switches] = lane->switches;
		lane->switches = 0;
	}
	if (core) {
		displacement_make_up(&lane->displaced, &counted);
		lane->displaced = (struct displacement){ 0 };
	}
	struct charge charge = counted.charge;

	if (core && charge.seconds < elapsed && elapsed < most_gap * charge.seconds)
		charge.seconds = elapsed;
	lane->meter.reading.seconds[plan->groups[g].domain] +=
		charge.seconds > 0 ? charge.seconds : elapsed;
	meter_add_scaled(&lane->meter, plan, g, charge);
	lane->misses[g] =
		charge.running_seconds > 0 ? 0 : lane->misses[g] + (charge.seconds > 0.05);
	if (lane->misses[g] >= MISSES_TO_STARVE)
		number_set_add(&rotation->starved, lane->counters.cpu);
	return read && (counted.charge.seconds > 0 || elapsed < 0.01);
}

static void turn_lane(struct rotation *rotation, struct lane *lane)
{
	double now = kernel_now(), elapsed = now - lane->slice_started;
	int former = lane->counters.rotated;

	budget_earn(&lane->budget, rotation->budget_share, elapsed, lane->standing_seconds);
	lane->standing_seconds = 0;
	start_slice(rotation, lane, now,
		    rotation->slice_seconds * (1 + jitter * (2 * erand48(rotation->random) - 1)));
	/* A group that is off by now is read without a call to its CPU. */
	bool alive = read_group(rotation, lane, lane->counters.software, elapsed);

	if (!(read_group(rotation, lane, former, elapsed) && alive)) {
		stop_lane(rotation, lane);
		start_lane(rotation, lane);
	}
	rotation->turn_count++;
}

static double slice_due(const struct lane *lane)
{
	return lane->asleep ? fmax(lane->slice_ends, lane->slice_started + longest_sleep_seconds)
			    : lane->slice_ends;
}

static void close_short_windows(struct rotation *rotation, double now)
{
	struct number_set ended = { 0 };

	if (rotation->observer->methods->find_ended)
		rotation->observer->methods->find_ended(rotation->observer, &ended);
	for (int cpu = 0; cpu < rotation->lane_count; cpu++) {
		struct lane *lane = &rotation->lanes[cpu];

		if (!lane->running || (lane->window_ends > now && !number_set_has(&ended, cpu)))
			continue;
		turn_window(rotation, lane, (struct window_request){ .group = NO_INDEX },
			    fmax(lane->slice_ends, now));
		lane->window_ends = INFINITY;
		/* Only a busy CPU's window is cut short. */
		lane->asleep = false;
	}
}

double rotation_advance(struct rotation *rotation)
{
	double now = kernel_now(), soon = now + batching * rotation->slice_seconds;
	double started = kernel_thread_seconds(), next = INFINITY;

	/* These first: each moment that they overrun costs the workload. */
	if (rotation->observer)
		close_short_windows(rotation, now);
	for (struct lane *lane = rotation->lanes; lane < rotation->lanes + rotation->lane_count;
	     lane++) {
		if (!lane->running)
			continue;
		if (slice_due(lane) <= soon)
			turn_lane(rotation, lane);
		next = fmin(next, fmin(slice_due(lane), lane->window_ends));
	}
	rotation->work_seconds += kernel_thread_seconds() - started;
	return next;
}

void rotation_cut(struct rotation *rotation)
{
	double started = kernel_thread_seconds();

	for (int cpu = 0; cpu < rotation->lane_count; cpu++)
		if (rotation->lanes[cpu].running)
			turn_lane(rotation, &rotation->lanes[cpu]);
	rotation->work_seconds += kernel_thread_seconds() - started;
}

void rotation_end_interval(struct rotation *rotation, const struct cpu_times *times, double seconds,
			   double window_seconds)
{
	double kept = exp(-3 * seconds / window_seconds);
	int awake = 0;

	for (int cpu = 0; cpu < rotation->lane_count; cpu++) {
		struct lane *lane = &rotation->lanes[cpu];
		const struct cpu_time *time = &times->cpus[cpu];

		if (!lane->running)
			continue;
		lane->meter.reading.busy_seconds = time->busy_seconds;
		lane->meter.reading.user_seconds = time->user_seconds;
		lane->meter.reading.system_seconds = time->system_seconds;
		lane->unread_busy_seconds += time->busy_seconds;
		lane->asleep = time->busy_seconds < idle_share * seconds &&
			       lane->unread_busy_seconds < work_to_wake_seconds;
		lane->hook_share =
			lane->hook_share * kept + (1 - kept) * lane->hook_seconds / seconds;
		lane->hook_seconds = 0;
		awake += !lane->asleep;
	}
	if (rotation->turn_count > 0)
		rotation->slice_seconds = fmin(awake * rotation->work_seconds /
						       rotation->turn_count / most_rotating_share,
					       longest_slice_seconds);
	rotation->slice_seconds = fmax(rotation->slice_seconds, rotation->shortest_slice_seconds);
	rotation->work_seconds *= 0.8;
	rotation->turn_count *= 0.8;
}

void rotation_start_interval(struct rotation *rotation)
{
	for (int cpu = 0; cpu < rotation->lane_count; cpu++)
		meter_reset(&rotation->lanes[cpu].meter);
}

double rotation_turn_seconds(const struct rotation *rotation)
{
	const struct plan *plan = rotation->survey->plan;
	double slices = 1;

	for (int g = 0; g < (int)plan->group_count; g++)
		slices = fmax(slices, plan_slices_between(plan, g));
	return slices * rotation->slice_seconds *
	       (slices > 1 && uses_cgroup_slices(rotation) ? 2 : 1);
}

void rotation_start(struct rotation *rotation, const struct survey *survey,
		    struct observer *observer)
{
	rotation->survey = survey;
	rotation->observer = observer;
	rotation->starved = (struct number_set){ 0 };
	rotation->slice_seconds = fmax(rotation->slice_seconds, rotation->shortest_slice_seconds);
	for (int cpu = 0; cpu < rotation->lane_count; cpu++) {
		struct lane *lane = &rotation->lanes[cpu];

		if (!number_set_has(&survey->cpus[SOFTWARE_DOMAIN], cpu))
			stop_lane(rotation, lane);
		else if (!lane->running)
			start_lane(rotation, lane);
		else if (lane->counters.rotated != NO_INDEX)
			counters_turn(&lane->counters.groups[lane->counters.rotated], true);
	}
}

void rotation_stop(struct rotation *rotation)
{
	for (int cpu = 0; cpu < rotation->lane_count; cpu++)
		stop_lane(rotation, &rotation->lanes[cpu]);
}

void rotation_vacate(struct rotation *rotation, int cpu)
{
	struct lane *lane = &rotation->lanes[cpu];

	if (lane->running && lane->counters.rotated != NO_INDEX)
		counters_turn(&lane->counters.groups[lane->counters.rotated], false);
}

void rotation_init(struct rotation *rotation, int cpu_count)
{
	uint64_t seed = kernel_random_seed() * 0x9e3779b97f4a7c15U >> 16;

	*rotation = (struct rotation){ .lanes = xcalloc((size_t)cpu_count, sizeof(struct lane)),
				       .lane_count = cpu_count };
	memcpy(rotation->random, &seed, sizeof(rotation->random));
	for (int cpu = 0; cpu < cpu_count; cpu++)
		rotation->lanes[cpu].counters.cpu = cpu;
}

void rotation_free(struct rotation *rotation)
{
	rotation_stop(rotation);
	for (int cpu = 0; cpu < rotation->lane_count; cpu++)
		meter_free(&rotation->lanes[cpu].meter);
	free(rotation->lanes);
}
