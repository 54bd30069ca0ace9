/* perf_event_open(2) and the calls on its descriptors: what is refused, and what is read. */
#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tests/sim/machine.h"

#define TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* Also turns a portable event's config into the raw one. */
static struct pmu *find_pmu(struct perf_event_attr *attr, int cpu)
{
	bool portable = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	uint32_t type = portable ? attr->config >> 32 : attr->type;

	/* On x86 the portable and raw types lead to the PMU of type 4; on Arm, to any core PMU. */
	for (size_t i = 0; i < machine.pmu_count; i++) {
		struct pmu *pmu = machine.pmus[i];
		bool any = (portable && !type) || type == PERF_TYPE_RAW;

		if (pmu->type != type &&
		    !(any && (pmu->type == PERF_TYPE_RAW || pmu->ignores_disabled)))
			continue;
		if (pmu->kind == PMU_CORE && !number_set_has(&pmu->cpus, cpu))
			continue;
		if (!portable)
			return pmu;
		const uint64_t *raw = idmap_get(&pmu->portable, (uint64_t)attr->type << 32 |
									(uint32_t)attr->config);

		attr->config = raw ? *raw : 0;
		return raw ? pmu : NULL;
	}
	return NULL;
}

static void add_term(struct event *event, int signal, double weight)
{
	event->terms[event->term_count].signal = signal;
	event->terms[event->term_count++].weight = weight;
}

static int apply_rules(struct event *event)
{
	const struct pmu *pmu = event->pmu;
	uint64_t words[] = { event->attr.config, event->attr.config1, event->attr.config2 };
	bool constrained = false;

	event->counters = pmu->counters;
	for (const struct rule *rule = pmu->rules; rule < pmu->rules + pmu->rule_count; rule++) {
		bool matches = true;

		for (size_t i = 0; i < CONFIG_WORDS; i++)
			matches &= (words[i] & rule->mask[i]) == rule->value[i];
		if (!matches)
			continue;
		if (rule->error)
			return -rule->error;
		if (rule->signal >= 0 && event->term_count < MAX_TERMS)
			add_term(event, rule->signal, rule->weight);
		if (rule->counters && !constrained)
			event->counters = rule->counters;
		constrained |= rule->counters != 0;
	}
	if (event->term_count)
		return 0;
	if (pmu->kind == PMU_SOFTWARE)
		return -ENOENT;
	/* Unknown codes differ from each other, lest their differences all be zero. */
	uint64_t hash = words[0] ^ words[1] ^ words[2];

	add_term(event, pmu->other_signal, 0.5 + (random_next(&hash) >> 11) * 0x1p-53);
	return 0;
}

/* Drivers check a group against an empty PMU, so one that opens may still never run. */
static int check_group(struct event *event, struct event *leader)
{
	struct event *hardware[MAX_MEMBERS + 1];
	size_t count = 0;

	if (event->counters >> FIRST_METRIC_COUNTER &&
	    (!leader || leader->attr.config != SLOTS_CONFIG))
		return -EINVAL;
	if (!leader)
		return 0;
	if (leader->leader != leader || leader->cpu != event->cpu || event->attr.pinned ||
	    leader->cgroup != event->cgroup || leader->member_count == MAX_MEMBERS)
		return -EINVAL;
	if (event->pmu->kind == PMU_SOFTWARE)
		return 0;
	for (size_t i = 0; i < leader->member_count; i++) {
		struct event *member = leader->members[i];

		if (member->pmu->kind == PMU_SOFTWARE)
			continue;
		if (member->pmu != event->pmu)
			return -EINVAL;
		if (member->on || !member->pmu->ignores_disabled)
			hardware[count++] = member;
	}
	hardware[count++] = event;
	return counters_fit(hardware, count) ? 0 : -EINVAL;
}

/* The driver moves an uncore event to the one CPU that reads its socket. */
static int place_uncore(struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	int socket = event->pmu->socket < 0 ? event->cpu->socket : event->pmu->socket;

	if (event->cgroup || attr->sample_period || attr->exclude_user || attr->exclude_kernel ||
	    attr->exclude_hv || attr->exclude_idle || attr->exclude_host || attr->exclude_guest)
		return -EINVAL;
	for (event->cpu = machine.cpus; event->cpu->socket != socket;)
		event->cpu++;
	return 0;
}

int event_open(const struct perf_event_attr *attr, struct cgroup *cgroup, int cpu,
	       struct event *leader, struct event **out)
{
	if (cpu < 0 || cpu >= machine.cpu_count)
		return -EINVAL;
	struct event made = { .attr = *attr, .cpu = &machine.cpus[cpu], .cgroup = cgroup };

	made.pmu = find_pmu(&made.attr, cpu);
	int error = made.pmu ? apply_rules(&made) : -ENOENT;

	if (!error && !made.cpu->online)
		error = -ENODEV;
	if (!error && made.pmu->kind == PMU_UNCORE)
		error = place_uncore(&made);
	if (!error)
		error = check_group(&made, leader);
	if (error)
		return error;
	struct event *event = *out = xmemdup(&made, sizeof(made));

	event->references = 1;
	event->leader = leader ? leader : event;
	*ARRAY_PUSH(event->leader->members, event->leader->member_count) = event;
	*ARRAY_PUSH(machine.events, machine.event_count) = event;
	cpu_advance(event->cpu);
	counters_enable(event, !attr->disabled);
	return 0;
}

/* Takes the event off its CPU and out of its group. A leader's siblings are left on their own. */
static void detach(struct event *event)
{
	struct event *leader = event->leader;

	cpu_advance(event->cpu);
	counters_enable(event, false);
	event->dead = true;
	while (leader == event && event->member_count > 1) {
		struct event *sibling = event->members[--event->member_count];

		sibling->on = false;
		sibling->leader = sibling;
		*ARRAY_PUSH(sibling->members, sibling->member_count) = sibling;
	}
	if (leader != event) {
		ARRAY_REMOVE(leader->members, leader->member_count, event);
		event->leader = event;
		*ARRAY_PUSH(event->members, event->member_count) = event;
	}
}

void event_release(struct event *event)
{
	if (!event || --event->references)
		return;
	detach(event);
	ARRAY_REMOVE(machine.events, machine.event_count, event);
	free(event->members);
	free(event);
}

/* They stay dead when the CPU returns, and say nothing of it: reads give frozen values, and a
 * group has shrunk to its leader. Uncore events move to another CPU, and live on. */
void events_kill(struct cpu *cpu)
{
	for (size_t i = 0; i < machine.event_count; i++)
		if (machine.events[i]->cpu == cpu && machine.events[i]->pmu->kind != PMU_UNCORE)
			detach(machine.events[i]);
}

struct event *event_of_descriptor(int fd)
{
	return fd >= 0 && (size_t)fd < machine.descriptor_room ? machine.descriptors[fd] : NULL;
}

static void charge_for(struct event *event, bool reaches_cpu)
{
	if (reaches_cpu && !event->dead)
		charge_interrupt(event->cpu);
	else
		charge_call(machine.costs.local_call);
	cpu_advance(event->cpu);
}

int kernel_perf_open(const struct perf_event_attr *attr, int cgroup_fd, int cpu, int leader_fd)
{
	SIMULATING;
	struct cgroup *cgroup = cgroup_fd < 0 ? NULL : cgroup_of_descriptor(cgroup_fd);
	struct event *leader = event_of_descriptor(leader_fd), *event = NULL;
	/* A real descriptor, so that the real limit on them applies. */
	int fd = eventfd(0, EFD_CLOEXEC), error = fd < 0 ? -errno : -machine.perf_error;

	if (!error && ((leader_fd >= 0 && !leader) || (cgroup_fd >= 0 && !cgroup)))
		error = -EBADF;
	if (!error && cgroup && cgroup->removed)
		error = -ENOENT;
	if (!error)
		error = event_open(attr, cgroup, cpu, leader, &event);
	if (error) {
		charge_call(machine.costs.local_call);
		if (fd >= 0)
			close(fd);
		return error;
	}
	charge_for(event, cgroup || (event->on && event->leader->on));
	while (machine.descriptor_room <= (size_t)fd)
		*ARRAY_PUSH(machine.descriptors, machine.descriptor_room) = NULL;
	machine.descriptors[fd] = event;
	machine.descriptor_count++;
	machine.pinned_opens += attr->pinned;
	machine.cpus[cpu].opened++;
	return fd;
}

int kernel_perf_enable(int fd, bool on)
{
	SIMULATING;
	struct event *event = event_of_descriptor(fd);

	if (!event)
		return -EBADF;
	charge_for(event, event->on != on);
	counters_enable(event, on);
	return 0;
}

ssize_t kernel_perf_read(int fd, void *into, size_t size)
{
	SIMULATING;
	struct event *event = event_of_descriptor(fd);
	uint64_t words[3 + MAX_MEMBERS];
	size_t count = 0;

	if (!event)
		return -EBADF;
	struct event *leader = event->leader;
	uint64_t format = event->attr.read_format;

	if (format & ~(uint64_t)(PERF_FORMAT_GROUP | TIMES))
		return -EOPNOTSUPP; /* not simulated */
	cpu_advance(event->cpu);
	charge_for(event, leader->active);
	for (size_t i = 0; i < leader->member_count; i++)
		counters_update(leader->members[i]);
	words[count++] = format & PERF_FORMAT_GROUP ? leader->member_count : event->count;
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		words[count++] = leader->enabled;
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		words[count++] = leader->running;
	for (size_t i = 0; i < leader->member_count && format & PERF_FORMAT_GROUP; i++)
		words[count++] = leader->members[i]->count;
	if (size < count * sizeof(*words))
		return -ENOSPC;
	memcpy(into, words, count * sizeof(*words));
	return count * sizeof(*words);
}

void kernel_perf_close(int fd)
{
	SIMULATING;
	struct event *event = event_of_descriptor(fd);

	if (!event)
		return;
	charge_for(event, true);
	machine.descriptors[fd] = NULL;
	machine.descriptor_count--;
	event_release(event);
	close(fd);
}
