/* cpu_times.h - each CPU's busy time from /proc/stat, which touches no CPU. */
#pragma once

#include "exporter/host/host.h"
#include "support/error.h"

struct cpu_time {
	double busy_seconds, user_seconds, system_seconds; /* between the last two reads */
	double unavailable_ticks, user_ticks, system_ticks;
	double debt_seconds;
};

struct cpu_times {
	int fd;
	struct buffer text;
	double read_at;
	struct number_set online;
	struct cpu_time *cpus; /* by number */
	int count;
};

bool cpu_times_open(struct cpu_times *times, const struct host *host, struct error *err);
void cpu_times_close(struct cpu_times *times);
void cpu_times_read(struct cpu_times *times);
