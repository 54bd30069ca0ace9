/* machine.h - the state of the simulated kernel. It knows no processor: tests/harness/sim.py
 * describes the PMUs, and says how fast each quantity ("signal") grows under each workload.
 *
 * Time is in nanoseconds and passes only in kernel_wait and as the cost of calls. A CPU is brought
 * up to date when something looks at it. */
#pragma once

#include <jansson.h>

#include "exporter/kernel/kernel.h"
#include "support/alloc.h"
#include "support/idmap.h"
#include "support/text.h"

#define SECOND INT64_C(1000000000)
#define BOOT_TIME (1000 * SECOND)
#define NEVER INT64_MAX

/* The first signals; the harness numbers the rest. */
enum {
	SIGNAL_CLOCK,
	SIGNAL_DRAM_READ,
	SIGNAL_DRAM_WRITE,
	SOCKET_SIGNALS, /* those above are summed by socket, for uncore events */
	SIGNAL_KERNEL_MODE = SOCKET_SIGNALS,
	SIGNAL_CONTEXT_SWITCHES,
	SIGNAL_CGROUP_SWITCHES,
	MAX_SIGNALS = 512,
};

enum {
	MAX_SOCKETS = 8,
	MAX_TERMS = 8,
	MAX_MEMBERS = 64,
	CONFIG_WORDS = 3,
	FIRST_METRIC_COUNTER = 48, /* Intel's PERF_METRICS fields, numbered as in Linux */
	SLOTS_CONFIG = 0x400,
};

/* Applies to the events whose config words match. All rules that do so add their signal; the first
 * that has counters decides where the event may be placed. */
struct rule {
	uint64_t value[CONFIG_WORDS], mask[CONFIG_WORDS];
	int signal; /* or -1 */
	double weight;
	uint64_t counters;
	int error; /* that opening gives */
};

enum pmu_kind {
	PMU_SOFTWARE,
	PMU_CORE,
	PMU_UNCORE,
};

struct pmu {
	uint32_t type;
	enum pmu_kind kind;
	struct number_set cpus; /* of a core PMU */
	int socket;		/* of an uncore PMU; -1 when each socket has one of this name */
	uint64_t counters;	/* a bit for each general counter */
	bool ignores_disabled;	/* Arm leaves disabled events out when it checks a group's size */
	int other_signal;	/* what the codes without a rule count */
	struct rule *rules;
	size_t rule_count;
	struct idmap portable; /* from type << 32 | config to a uint64_t raw config */
};

struct cgroup {
	uint64_t id;
	struct cgroup *parent;
	int level;
	bool removed;
	int64_t usage; /* with descendants */
};

struct event {
	uint64_t count; /* as last updated, which is what the hook finds in memory */
	double exact;	/* what has been counted so far */
	double exact_at_update;
	struct perf_event_attr attr;
	struct pmu *pmu;
	struct cpu *cpu;
	struct cgroup *cgroup; /* NULL unless in cgroup mode */
	struct {
		int signal;
		double weight;
	} terms[MAX_TERMS];
	size_t term_count;
	uint64_t counters;
	int references; /* its descriptor, and places in the hook's table */
	bool on, dead, runs_hook;
	struct event *leader; /* itself, for a leader */
	/* A leader's: */
	struct event **members; /* itself first */
	size_t member_count;
	bool eligible, active; /* its cgroup is on the CPU; it has the counters too */
	int64_t enabled, running;
	double settled_totals[SOCKET_SIGNALS]; /* uncore only */
};

struct phase {
	double *rates; /* of each signal, per nanosecond */
	int64_t length;
};

struct workload {
	struct cgroup *cgroup;
	struct phase *phases; /* repeated for ever */
	size_t phase_count;
	int64_t started, run, sleep, period;
	double spread; /* 0 for fixed lengths of `run` and `sleep`, 1 for exponential ones */
	struct thread *threads;
	size_t thread_count;
};

struct thread {
	struct workload *workload;
	struct cpu *cpu;
	uint64_t random;
	int64_t wakes_at, work_left;
	size_t phase;
	int64_t phase_end;
	/* The truth: */
	int64_t *worked; /* in each phase */
	int64_t stalled; /* by the hook */
	int64_t switches;
};

struct cpu {
	int number, socket;
	bool online;
	int64_t time;			   /* up to which it has been simulated */
	struct thread **threads, *current; /* NULL while idle */
	size_t thread_count, turn;
	int64_t turn_end;
	int64_t stall;	       /* the hook's time that has yet to pass */
	struct event **groups; /* the enabled leaders, in the order of the kernel's rotation */
	size_t group_count;
	int64_t rotates_at;
	int64_t user, system, idle;
	/* For tests: */
	int64_t idle_switches, interrupts, opened, hook_runs, hook_time, rotations;
};

struct costs {
	int64_t local_call, busy_call, idle_call;
	int64_t statistics_line;			/* a cpu.stat, or a CPU of /proc/stat */
	int64_t hook_entry, hook_helper, hardware_read; /* on the hook's CPU */
};

struct machine {
	_Atomic int64_t now;
	double epoch;
	uint64_t seed;
	int64_t quantum;
	struct costs costs;
	struct cpu *cpus;
	int cpu_count;
	double socket_totals[MAX_SOCKETS][SOCKET_SIGNALS];
	double gains[MAX_SIGNALS]; /* 1, unless the PMU is faulty */
	struct pmu **pmus;
	size_t pmu_count;
	struct cgroup *root;
	struct idmap cgroups; /* by the inode of the directory, and by that of its cpu.stat */
	uint64_t proc_stat_inode;
	struct workload **workloads;
	size_t workload_count;
	struct event **events; /* all that exist */
	size_t event_count;
	struct event **descriptors; /* by number; NULL for those of other files */
	size_t descriptor_room, descriptor_count;
	int perf_error, bpf_error; /* with which the kernel refuses */
	int64_t calls, charged, pinned_opens;
	bool profiling;
	int64_t own_time; /* real CPU time spent simulating, while profiling */
};

extern struct machine machine;

/* Removes the first item equal to `item` from an array of pointers, keeping the order. */
#define ARRAY_REMOVE(items, count, item)                                                           \
	for (size_t at_ = 0; at_ < (count); at_++)                                                 \
		if ((items)[at_] == (item)) {                                                      \
			(count)--;                                                                 \
			memmove((items) + at_, (items) + at_ + 1, ((count)-at_) * sizeof(void *)); \
			break;                                                                     \
		}

/* clock.c */
void charge_call(int64_t cost);
void charge_interrupt(struct cpu *cpu); /* a call that must reach the CPU; brings it up to date */
int64_t profile_start(void);
void profile_stop(const int64_t *started);
/* Keeps the rest of the block out of the exporter's real CPU time. */
#define SIMULATING __attribute__((cleanup(profile_stop), unused)) int64_t started_ = profile_start()

/* control.c */
/* Obeys the test while it holds time still. False once `wake_fd` is readable. */
bool control_allows(int64_t until, int wake_fd);

/* scenario.c */
void scenario_apply(json_t *command);
json_t *scenario_truth(void);

/* scheduler.c */
void cpu_advance(struct cpu *cpu);
void machine_advance(void);
void workload_start(struct workload *workload);
void workload_stop(struct workload *workload);
struct cgroup *cpu_cgroup(const struct cpu *cpu);
uint64_t random_next(uint64_t *state);

/* counters.c */
bool counters_fit(struct event *const *events, size_t count);
void counters_schedule(struct cpu *cpu);
void counters_rotate(struct cpu *cpu);
void counters_run(struct cpu *cpu, const double *rates, int64_t length);
void counters_switch(struct cpu *cpu, bool cgroup_changes); /* before the task leaves */
void counters_enable(struct event *event, bool on);
void counters_update(struct event *event); /* as a read through the driver does */

/* perf.c */
int event_open(const struct perf_event_attr *attr, struct cgroup *cgroup, int cpu,
	       struct event *leader, struct event **out);
void event_release(struct event *event); /* accepts NULL */
void events_kill(struct cpu *cpu);
struct event *event_of_descriptor(int fd); /* or NULL */

/* hook.c */
void hook_run_at_switch(struct cpu *cpu);

/* statistics.c */
struct cgroup *cgroup_of_descriptor(int fd); /* NULL for any other file */
