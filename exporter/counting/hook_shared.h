/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* hook_shared.h - the memory that the BPF hook and the exporter share.
 *
 * Each CPU has a small ring of rows. While a window is open, the hook adds what was counted since
 * the last cgroup switch to the row of the cgroup that ran. A flush closes the window and may open
 * the next; the exporter then takes the closed window's rows. No row is written by two CPUs, and
 * the memory does not depend on the number of cgroups. */
#pragma once

#include <linux/types.h>

enum {
	HOOK_MAX_EVENTS = 26, /* in one window: the software events, then a core group's */
	HOOK_ANCESTORS = 7,
	HOOK_TAGS_PER_ROW = 4,
	/* The hook times itself, but not the kernel's way to it and back. `make bench` checks this.
	 */
	HOOK_DISPATCH_NANOSECONDS = 450,
};

struct hook_row {
	/* The low halves of cgroup ids, which are unique among living cgroups. The ancestors, from
	 * level 1 down and 0 past the cgroup's own level, place one that has since been removed. */
	__u32 cgroup;
	__u32 ancestors[HOOK_ANCESTORS];
	__u64 runs;
	__u64 nanoseconds;	   /* that the cgroup ran */
	__u64 stopped_nanoseconds; /* of those, while the kernel had the core group off the PMU */
	__u64 counts[HOOK_MAX_EVENTS];
};

/* What a window reads. */
struct hook_events {
	__u32 count;
	__u32 core_leader; /* the place of the core group's first event; `count` without one */
	__u32 switches;	   /* the place that the scheduler's count stands in for, if any */
	/* A bit for each event whose count is current without a call to its driver: the kernel's
	 * software counters, and Intel's metrics once their leader was read. */
	__u32 current;
	__u32 indexes[HOOK_MAX_EVENTS]; /* in the hook's table of perf events */
};

struct hook_cpu {
	/* Written by the exporter: */
	struct hook_events next; /* for the window that the next flush opens; count 0 opens none */
	__u32 taken;		 /* rows before this one may be used again */
	__u64 allowance_nanoseconds; /* the next window ends once it has cost this much */
	/* Written by a flush, about the window that it closed: */
	__u32 closed_end; /* its rows are `taken` up to this one */
	__u32 closed_runs;
	__u64 closed_nanoseconds;      /* its length */
	__u64 closed_cost_nanoseconds; /* spent inside the hook */
	__u64 switches;		       /* the scheduler's count of them on this CPU, or 0 */
	/* The hook's own: */
	struct hook_events events;
	__u32 open, first_row, end_row, runs;
	__u64 opened_at, charged_until, cost_nanoseconds, cost_limit, stopped_nanoseconds;
	__u64 queue_address; /* of the scheduler's run queue on this CPU, or 0 */
	__u64 switched_at;   /* by its clock; 0 unless the last charge was at a switch */
	__u64 last_counts[HOOK_MAX_EVENTS];
	__u64 addresses[HOOK_MAX_EVENTS]; /* of the counts that are `current`, or 0 */
} __attribute__((aligned(64)));

struct hook_memory {
	__u32 cpu_count;
	__u32 rows_per_cpu; /* a power of two */
	__u32 event_count;  /* places in the table of perf events */
	int alarm_fd;	    /* readable once a window has ended by itself */
	struct hook_cpu *cpus;
	struct hook_row *rows; /* row n of CPU c is at c * rows_per_cpu + n % rows_per_cpu */
};
