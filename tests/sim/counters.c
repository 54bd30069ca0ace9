/* The PMUs: which groups have the counters, and what they count. Follows kernel/events/core.c. */
#include <math.h>

#include "tests/sim/machine.h"

#define ROTATION_PERIOD (SECOND / 250)

static bool is_metric(const struct event *event)
{
	return event->counters >> FIRST_METRIC_COUNTER;
}

static enum pmu_kind group_kind(const struct event *leader)
{
	for (size_t i = 0; i < leader->member_count; i++)
		if (leader->members[i]->pmu->kind != PMU_SOFTWARE)
			return leader->members[i]->pmu->kind;
	return PMU_SOFTWARE;
}

/* As on x86: the events with the fewest choices go first, and take a fixed counter if they can. */
bool counters_fit(struct event *const *events, size_t count)
{
	uint64_t used = 0;
	size_t placed = 0;

	for (int choices = 0; placed < count; choices++)
		for (size_t i = 0; i < count; i++) {
			if (__builtin_popcountll(events[i]->counters) != choices)
				continue;
			uint64_t free = events[i]->counters & ~used;
			uint64_t fixed = free & ~events[i]->pmu->counters;

			if (!free)
				return false;
			free = fixed ? fixed : free;
			used |= free & -free;
			placed++;
		}
	return true;
}

/* Each of Intel's metrics is an 8-bit share of the slots since the hardware was last cleared. */
static void update_metrics(struct event *slots)
{
	double passed = slots->exact - slots->exact_at_update;

	for (size_t i = 1; i < slots->member_count && passed > 0; i++) {
		struct event *metric = slots->members[i];

		if (!is_metric(metric))
			continue;
		double field = round(255 * (metric->exact - metric->exact_at_update) / passed);

		metric->count += (uint64_t)(passed * field / 255);
		metric->exact_at_update = metric->exact;
	}
	slots->exact_at_update = slots->exact;
	slots->count = (uint64_t)slots->exact;
}

/* Uncore groups share their counters evenly, rather than by turns. */
static void settle_uncore(const struct event *of)
{
	struct cpu *cpu = of->cpu;
	double *totals = machine.socket_totals[cpu->socket], wanted = 0;

	for (int i = 0; i < machine.cpu_count; i++)
		if (machine.cpus[i].socket == cpu->socket)
			cpu_advance(&machine.cpus[i]);
	totals[SIGNAL_CLOCK] = machine.now;
	for (size_t i = 0; i < cpu->group_count; i++)
		if (cpu->groups[i]->pmu == of->pmu)
			wanted += cpu->groups[i]->member_count;
	double share = fmin(1, __builtin_popcountll(of->pmu->counters) / fmax(wanted, 1));

	for (size_t i = 0; i < cpu->group_count; i++) {
		struct event *leader = cpu->groups[i];
		double grown[SOCKET_SIGNALS];

		if (leader->pmu != of->pmu)
			continue;
		for (int signal = 0; signal < SOCKET_SIGNALS; signal++)
			grown[signal] = totals[signal] - leader->settled_totals[signal];
		leader->enabled += (int64_t)grown[SIGNAL_CLOCK];
		leader->running += (int64_t)(grown[SIGNAL_CLOCK] * share);
		for (size_t m = 0; m < leader->member_count; m++) {
			struct event *event = leader->members[m];

			for (size_t t = 0; t < event->term_count && event->on; t++)
				event->exact += share * event->terms[t].weight *
						grown[event->terms[t].signal] *
						machine.gains[event->terms[t].signal];
		}
		memcpy(leader->settled_totals, totals, sizeof(leader->settled_totals));
	}
}

void counters_update(struct event *event)
{
	if (event->pmu->kind == PMU_UNCORE && event == event->leader)
		settle_uncore(event);
	if (is_metric(event) || (event == event->leader && event->attr.config == SLOTS_CONFIG))
		update_metrics(event->leader);
	else
		event->count = (uint64_t)event->exact;
}

static bool is_within(const struct cgroup *cgroup, const struct cgroup *ancestor)
{
	while (cgroup && cgroup != ancestor)
		cgroup = cgroup->parent;
	return cgroup;
}

/* Pinned groups first. After a flexible group fails, no later one is tried. */
void counters_schedule(struct cpu *cpu)
{
	struct event *placed[2 * MAX_MEMBERS];
	size_t count = 0;
	bool full = false;

	for (int pinned = 1; pinned >= 0; pinned--)
		for (size_t i = 0; i < cpu->group_count; i++) {
			struct event *leader = cpu->groups[i];
			bool was_active = leader->active;
			size_t grown = count;

			if (leader->attr.pinned != pinned)
				continue;
			leader->eligible =
				!leader->cgroup || is_within(cpu_cgroup(cpu), leader->cgroup);
			leader->active = leader->eligible;
			if (group_kind(leader) != PMU_CORE)
				continue;
			for (size_t m = 0; m < leader->member_count && leader->eligible; m++)
				if (leader->members[m]->on && leader->members[m]->counters)
					placed[grown++] = leader->members[m];
			if (leader->eligible && (full || !counters_fit(placed, grown))) {
				leader->active = false;
				full |= !pinned;
			} else {
				count = grown;
			}
			if (was_active && !leader->active)
				counters_update(leader);
		}
	if (full && cpu->rotates_at == NEVER)
		cpu->rotates_at = cpu->time + ROTATION_PERIOD - cpu->time % ROTATION_PERIOD;
}

/* The first flexible group that has counters goes to the back; if none has, the first does. */
void counters_rotate(struct cpu *cpu)
{
	struct event *first = NULL;
	bool waiting = false;

	for (size_t i = 0; i < cpu->group_count; i++) {
		struct event *leader = cpu->groups[i];

		if (leader->attr.pinned || !leader->eligible || group_kind(leader) != PMU_CORE)
			continue;
		waiting |= !leader->active;
		if (!first || (leader->active && !first->active))
			first = leader;
	}
	cpu->rotates_at = NEVER;
	if (!waiting)
		return;
	ARRAY_REMOVE(cpu->groups, cpu->group_count, first);
	cpu->groups[cpu->group_count++] = first;
	cpu->rotations++;
	counters_schedule(cpu);
}

static void count(struct event *event, const double *rates, int64_t length)
{
	double rate = 0;

	for (size_t i = 0; i < event->term_count; i++) {
		int signal = event->terms[i].signal;

		rate += event->terms[i].weight * rates[signal] * machine.gains[signal];
	}
	if (event->attr.exclude_user || event->attr.exclude_kernel) {
		double kernel = rates[SIGNAL_KERNEL_MODE] * SECOND;

		rate *= !event->attr.exclude_kernel * kernel +
			!event->attr.exclude_user * (1 - kernel);
	}
	event->exact += rate * length;
	if (event->pmu->kind == PMU_SOFTWARE)
		event->count = (uint64_t)event->exact;
}

void counters_run(struct cpu *cpu, const double *rates, int64_t length)
{
	for (size_t i = 0; i < cpu->group_count; i++) {
		struct event *leader = cpu->groups[i];

		if (!leader->eligible || leader->pmu->kind == PMU_UNCORE)
			continue;
		leader->enabled += length;
		if (!leader->active)
			continue;
		leader->running += length;
		for (size_t m = 0; m < leader->member_count; m++)
			if (leader->members[m]->on)
				count(leader->members[m], rates, length);
	}
}

void counters_switch(struct cpu *cpu, bool cgroup_changes)
{
	bool triggered = false;

	for (size_t i = 0; i < cpu->group_count; i++) {
		const struct event *leader = cpu->groups[i];

		for (size_t m = 0; m < leader->member_count && leader->active; m++) {
			struct event *event = leader->members[m];
			int signal = event->terms[0].signal;

			if (event->on && (signal == SIGNAL_CONTEXT_SWITCHES ||
					  (signal == SIGNAL_CGROUP_SWITCHES && cgroup_changes))) {
				event->count = (uint64_t)++event->exact;
				triggered |= event->runs_hook;
			}
		}
	}
	if (triggered)
		hook_run_at_switch(cpu);
}

void counters_enable(struct event *event, bool on)
{
	struct cpu *cpu = event->cpu;

	if (event->dead || event->on == on)
		return;
	counters_update(event->leader);
	event->on = on;
	if (event == event->leader && on) {
		*ARRAY_PUSH(cpu->groups, cpu->group_count) = event;
		memcpy(event->settled_totals, machine.socket_totals[cpu->socket],
		       sizeof(event->settled_totals));
	} else if (event == event->leader) {
		ARRAY_REMOVE(cpu->groups, cpu->group_count, event);
		event->eligible = event->active = false;
	}
	counters_schedule(cpu);
}
