/* kernel.h - the system calls that counting makes. This is the seam: the tests link a simulated
 * PMU in place of this folder. Failures are -errno. Only the collecting thread calls these, but
 * for kernel_now. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "support/error.h"

double kernel_now(void);	    /* monotonic seconds */
double kernel_calendar_time(void);  /* seconds since 1970 */
double kernel_thread_seconds(void); /* CPU time of the calling thread */
uint64_t kernel_random_seed(void);

/* Sleeps until kernel_now() reaches `deadline`. Returns true at once when `wake_fd` is readable.
 * The main loop passes a descriptor; short waits elsewhere pass -1. A readable `alarm_fd`, which
 * may be -1 too, only cuts the sleep short. */
bool kernel_wait(double deadline, int wake_fd, int alarm_fd);

/* `cgroup_fd` is an open cgroup directory, or -1 to count all that runs on the CPU. */
int kernel_perf_open(const struct perf_event_attr *attr, int cgroup_fd, int cpu, int leader_fd);
int kernel_perf_enable(int fd, bool on); /* that event alone: a leader takes its group along */
ssize_t kernel_perf_read(int fd, void *into, size_t size);
void kernel_perf_close(int fd);

/* pread at offset 0, for the files that change as work is done: /proc/stat, cpu.stat and
 * cpuacct.usage. `fd` comes from an ordinary open. */
ssize_t kernel_read_statistics(int fd, char *into, size_t size);

/* The program of exporter/counting/hook.bpf.c, loaded. */
struct kernel_hook;
struct hook_memory;

/* `memory` has its sizes set, and gets its pointers and alarm. */
struct kernel_hook *kernel_hook_load(struct hook_memory *memory, struct error *err);
void kernel_hook_unload(struct kernel_hook *hook); /* accepts NULL */
/* Puts a perf event at that index of the hook's table; -1 empties the place. */
int kernel_hook_set_event(struct kernel_hook *hook, uint32_t index, int perf_fd);
/* Runs the hook whenever that event, a cgroup-switches event of period 1, fires. */
int kernel_hook_attach(struct kernel_hook *hook, int trigger_fd);
void kernel_hook_clear_alarm(struct kernel_hook *hook);
/* Runs hook_flush on that CPU, and waits for it. */
int kernel_hook_flush(struct kernel_hook *hook, int cpu);
