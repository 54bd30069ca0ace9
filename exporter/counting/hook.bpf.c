// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
/* The hook: charges counts to the cgroup that leaves a CPU. hook_shared.h describes the rows.
 * No program can be preempted, and all but the flush have interrupts off, so none overlap. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "exporter/counting/hook_shared.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

/* Set before loading. */
const volatile __u32 rows_per_cpu = 1;
/* From the kernel's BTF: bpf_array.ptrs, bpf_event_entry.event and perf_event.count. With
 * table_offset at 0, every count is read through its driver. */
const volatile __u32 table_offset = 0, entry_offset = 0, count_offset = 0;
/* Likewise task_struct.se.cfs_rq, cfs_rq.rq, rq.clock_task and rq.nr_switches. All are 0 for a
 * kernel that lacks one. */
const volatile __u32 queue_offset = 0, cpu_queue_offset = 0, clock_offset = 0, switches_offset = 0;

/* Sized before loading. */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, __u32);
	__type(value, __u32);
} perf_events SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct hook_cpu);
} cpus SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct hook_row);
} rows SEC(".maps");

/* Each CPU's hash table from a cgroup to its row: the cgroup in the high half, the row's number
 * in the low. Entries of earlier windows count as free, so it is never cleared. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__type(key, __u32);
	__type(value, __u64);
} tags SEC(".maps");

/* Only its wake-ups matter. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} alarms SEC(".maps");

enum {
	TAG_PROBES = 4,
	UNKNOWN_CGROUP = 0, /* no cgroup has this id, so its counts go to "/" */
};

static __always_inline struct hook_row *row_at(__u32 cpu, __u32 number)
{
	__u32 index = cpu * rows_per_cpu + (number & (rows_per_cpu - 1));

	return bpf_map_lookup_elem(&rows, &index);
}

/* For the current cgroup or UNKNOWN_CGROUP. NULL when the ring is full. */
static __always_inline struct hook_row *row_of(struct hook_cpu *state, __u32 cpu, __u32 cgroup)
{
	__u32 tag_count = rows_per_cpu * HOOK_TAGS_PER_ROW, hash = (cgroup * 0x9e3779b1U) >> 16;
	__u64 *tag = NULL;

	/* After the last probe a live tag is overwritten, which only gives its cgroup two rows. */
	for (__u32 probe = 0; probe < TAG_PROBES; probe++) {
		__u32 index = cpu * tag_count + ((hash + probe) & (tag_count - 1));

		tag = bpf_map_lookup_elem(&tags, &index);
		if (!tag)
			return NULL;
		if (!*tag || (__u32)*tag - state->first_row >= state->end_row - state->first_row)
			break;
		if (*tag >> 32 == cgroup)
			return row_at(cpu, (__u32)*tag);
	}
	struct hook_row *row = row_at(cpu, state->end_row);

	if (!row || state->end_row - state->taken >= rows_per_cpu)
		return NULL;
	*tag = (__u64)cgroup << 32 | state->end_row++;
	row->cgroup = cgroup;
	for (int level = 0; cgroup != UNKNOWN_CGROUP && level < HOOK_ANCESTORS; level++)
		row->ancestors[level] = (__u32)bpf_get_current_ancestor_cgroup_id(level + 1);
	return row;
}

/* Adds to `row` what the event has counted since it was last read. It is a global function so
 * that the verifier checks it once, and not once for each path through the loop. */
__noinline int hook_read_event(struct hook_cpu *state, struct hook_row *row, __u64 place);
__noinline int hook_read_event(struct hook_cpu *state, struct hook_row *row, __u64 place)
{
	struct bpf_perf_event_value value = { 0 };

	if (!state || place >= HOOK_MAX_EVENTS)
		return -1;
	if (state->addresses[place]) {
		if (bpf_probe_read_kernel(&value.counter, sizeof(value.counter),
					  (void *)state->addresses[place]))
			return -1;
	} else if (bpf_perf_event_read_value(&perf_events, state->events.indexes[place], &value,
					     sizeof(value))) {
		return -1;
	}
	if (place == state->events.core_leader) {
		__u64 stopped = value.enabled - value.running;

		if (row && stopped > state->stopped_nanoseconds)
			row->stopped_nanoseconds += stopped - state->stopped_nanoseconds;
		state->stopped_nanoseconds = stopped;
	}
	if (row && value.counter > state->last_counts[place])
		row->counts[place] += value.counter - state->last_counts[place];
	state->last_counts[place] = value.counter;
	return 0;
}

/* For a window that cannot go on, and so covers less of the slice. The kernel still calls the hook
 * at each switch until the exporter turns the trigger off, so the exporter is woken. */
static __always_inline void end_window(struct hook_cpu *state)
{
	__u64 nothing = 0;

	if (!state->open)
		return;
	/* First, since the exporter looks here once it has cleared the alarm. */
	state->open = 0;
	bpf_ringbuf_output(&alarms, &nothing, sizeof(nothing), BPF_RB_FORCE_WAKEUP);
}

static __always_inline void read_events(struct hook_cpu *state, struct hook_row *row)
{
	int failed = 0;

	for (__u32 place = 0; place < HOOK_MAX_EVENTS && place < state->events.count; place++)
		failed |= hook_read_event(state, row, place);
	if (failed)
		end_window(state);
}

static __always_inline __u64 read_word(__u64 base, __u64 offset)
{
	__u64 word = 0;

	if (base)
		bpf_probe_read_kernel(&word, sizeof(word), (void *)(base + offset));
	return word;
}

/* A row's time is set against the cgroup's busy time, so it is taken by the scheduler's clock where
 * that is at hand, as `switched_at`. The scheduler starts a run as early as its wake-up, which for
 * very short runs makes a tenth or more of a difference. */
static __always_inline void charge(struct hook_cpu *state, __u32 cpu, __u32 cgroup,
				   __u64 switched_at)
{
	__u64 entered = bpf_ktime_get_ns();
	struct hook_row *row = row_of(state, cpu, cgroup);

	if (!row) {
		end_window(state);
		return;
	}
	read_events(state, row);
	__u64 now = bpf_ktime_get_ns();

	row->runs++;
	row->nanoseconds += switched_at && state->switched_at ? switched_at - state->switched_at
							      : now - state->charged_until;
	state->switched_at = switched_at;
	state->charged_until = now;
	state->cost_nanoseconds += now - entered;
	if (state->cost_nanoseconds + (__u64)state->runs * HOOK_DISPATCH_NANOSECONDS >
	    state->cost_limit)
		end_window(state);
}

/* Where the kernel keeps the count of the event at that place, if it may be read there; else 0. */
__noinline int hook_locate_count(struct hook_cpu *state, __u64 place);
__noinline int hook_locate_count(struct hook_cpu *state, __u64 place)
{
	__u64 event = 0;

	if (!state || place >= HOOK_MAX_EVENTS)
		return -1;
	volatile __u64 *address = &state->addresses[place];

	if (table_offset && (state->events.current >> place & 1)) {
		/* Going through memory makes the map's address a number that may be added to. */
		*address = (__u64)&perf_events;
		event = read_word(
			read_word(*address,
				  table_offset + sizeof(__u64) * state->events.indexes[place]),
			entry_offset);
	}
	*address = event ? event + count_offset : 0;
	if (place == state->events.switches)
		*address = state->queue_address + switches_offset;
	return 0;
}

static __always_inline __u64 locate_queue(void)
{
	__u64 task = clock_offset ? bpf_get_current_task() : 0;

	return read_word(read_word(task, queue_offset), cpu_queue_offset);
}

SEC("perf_event")
int hook_switch(void *context __attribute__((unused)))
{
	__u32 cpu = bpf_get_smp_processor_id();
	struct hook_cpu *state = bpf_map_lookup_elem(&cpus, &cpu);

	if (state) {
		state->runs++;
		if (state->open)
			charge(state, cpu, (__u32)bpf_get_current_cgroup_id(),
			       read_word(state->queue_address, clock_offset));
	}
	return 0;
}

/* A task that moves itself changes its CPU's cgroup without a switch. The first to enter a cgroup,
 * as when a service starts, passes here while it is still in its old one. */
SEC("raw_tp/cgroup_notify_populated")
int hook_populate(void *context __attribute__((unused)))
{
	__u32 cpu = bpf_get_smp_processor_id();
	struct hook_cpu *state = bpf_map_lookup_elem(&cpus, &cpu);

	if (state && state->open)
		charge(state, cpu, (__u32)bpf_get_current_cgroup_id(), 0);
	return 0;
}

/* Later ones are seen only after the move. What was counted until then is not their new cgroup's,
 * and the kernel no longer says whose it is. */
SEC("raw_tp/cgroup_attach_task")
int hook_move(struct bpf_raw_tracepoint_args *context)
{
	__u32 cpu = bpf_get_smp_processor_id();
	struct hook_cpu *state = bpf_map_lookup_elem(&cpus, &cpu);

	if (state && state->open && context->args[2] == bpf_get_current_task())
		charge(state, cpu, UNKNOWN_CGROUP, 0);
	return 0;
}

/* Never attached: the exporter runs it on a CPU with BPF_PROG_TEST_RUN. */
SEC("raw_tp")
int hook_flush(void *context __attribute__((unused)))
{
	__u32 cpu = bpf_get_smp_processor_id();
	struct hook_cpu *state = bpf_map_lookup_elem(&cpus, &cpu);

	if (!state)
		return 0;
	if (state->open)
		charge(state, cpu, (__u32)bpf_get_current_cgroup_id(), 0);
	state->closed_end = state->first_row = state->end_row;
	state->closed_runs = state->runs;
	state->closed_nanoseconds = state->charged_until - state->opened_at;
	state->closed_cost_nanoseconds = state->cost_nanoseconds;
	if (!state->queue_address)
		state->queue_address = locate_queue();
	state->switches = read_word(state->queue_address, switches_offset);

	state->events = state->next;
	state->runs = 0;
	state->switched_at = 0;
	state->cost_nanoseconds = 0;
	state->cost_limit = state->allowance_nanoseconds;
	state->open = state->events.count != 0;
	for (__u32 place = 0; place < HOOK_MAX_EVENTS && place < state->events.count; place++)
		hook_locate_count(state, place);
	read_events(state, NULL);
	state->opened_at = state->charged_until = bpf_ktime_get_ns();
	return 0;
}
