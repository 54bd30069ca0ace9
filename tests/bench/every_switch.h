/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* every_switch.h - what the baseline's BPF program and its loader agree on. */
#pragma once

#include <linux/types.h>

enum {
	EVENTS = 2,
	MAX_CPUS = 1024,
	CGROUP_ROWS = 4096,
};

struct counts {
	__u64 of[EVENTS];
};
