// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
/* The least that reading counters at every context switch can cost: two reads, charged to the
 * cgroup that leaves the CPU. It is the benchmark's baseline for Rezolus's method. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "tests/bench/every_switch.h"

char LICENSE[] SEC("license") = "Dual BSD/GPL";

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(max_entries, MAX_CPUS *EVENTS);
	__type(key, __u32);
	__type(value, __u32);
} events SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct counts);
} last SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, CGROUP_ROWS);
	__type(key, __u32);
	__type(value, struct counts);
} totals SEC(".maps");

SEC("raw_tp/sched_switch")
int charge(void *context __attribute__((unused)))
{
	__u32 zero = 0, row = bpf_get_current_cgroup_id() % CGROUP_ROWS;
	__u32 first = bpf_get_smp_processor_id() * EVENTS;
	struct counts *before = bpf_map_lookup_elem(&last, &zero);
	struct counts *total = bpf_map_lookup_elem(&totals, &row);

	for (__u32 event = 0; before && total && event < EVENTS; event++) {
		__u64 count = bpf_perf_event_read(&events, first + event);

		__sync_fetch_and_add(&total->of[event], count - before->of[event]);
		before->of[event] = count;
	}
	return 0;
}
