/* Runs the workloads' threads. Each stays on its CPU, where those that are awake take turns. */
#include <math.h>
#include <sys/param.h>

#include "tests/sim/machine.h"

static const double idle_rates[MAX_SIGNALS] = { [SIGNAL_CLOCK] = 1 };

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t random_next(uint64_t *state)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static int64_t draw_length(struct thread *thread, int64_t mean)
{
	double spread = thread->workload->spread;
	double uniform = ((random_next(&thread->random) >> 11) + 1) * 0x1p-53;

	return 1 + (int64_t)(mean * (1 - spread - spread * log(uniform)));
}

/* A throttled thread gets its quota back at the start of the next period. */
static void go_to_sleep(struct thread *thread, int64_t now)
{
	const struct workload *workload = thread->workload;

	if (workload->period)
		thread->wakes_at =
			now + workload->period - (now - workload->started) % workload->period;
	else
		thread->wakes_at =
			now + (workload->sleep ? draw_length(thread, workload->sleep) : 0);
	thread->work_left = workload->period || workload->sleep ? draw_length(thread, workload->run)
								: NEVER / 2;
}

struct cgroup *cpu_cgroup(const struct cpu *cpu)
{
	return cpu->current ? cpu->current->workload->cgroup : machine.root;
}

static void switch_to(struct cpu *cpu, struct thread *next)
{
	if (next == cpu->current)
		return;
	bool cgroup_changes = cpu_cgroup(cpu) != (next ? next->workload->cgroup : machine.root);

	if (cpu->current)
		cpu->current->switches++;
	else
		cpu->idle_switches++;
	counters_switch(cpu, cgroup_changes);
	cpu->current = next;
	for (size_t i = 0; cgroup_changes && i < cpu->group_count; i++)
		if (cpu->groups[i]->cgroup) {
			counters_schedule(cpu);
			break;
		}
}

static void start_turn(struct cpu *cpu)
{
	struct thread *next = NULL;
	int64_t contested_at = NEVER;
	size_t first = cpu->turn + 1;

	for (size_t i = 0; i < cpu->thread_count; i++) {
		size_t turn = (first + i) % cpu->thread_count;
		struct thread *thread = cpu->threads[turn];

		if (!next && thread->wakes_at <= cpu->time) {
			next = thread;
			cpu->turn = turn;
		} else {
			contested_at = MIN(contested_at, thread->wakes_at);
		}
	}
	switch_to(cpu, next);
	cpu->turn_end = next ? MAX(contested_at, cpu->time + machine.quantum) : contested_at;
}

static void account(struct cpu *cpu, const double *rates, int64_t length)
{
	counters_run(cpu, rates, length);
	cpu->time += length;
	if (!cpu->current) {
		cpu->idle += length;
		return;
	}
	int64_t system = (int64_t)(rates[SIGNAL_KERNEL_MODE] * SECOND * length);

	cpu->system += system;
	cpu->user += length - system;
	for (struct cgroup *cgroup = cpu_cgroup(cpu); cgroup; cgroup = cgroup->parent)
		cgroup->usage += length;
	machine.socket_totals[cpu->socket][SIGNAL_DRAM_READ] += rates[SIGNAL_DRAM_READ] * length;
	machine.socket_totals[cpu->socket][SIGNAL_DRAM_WRITE] += rates[SIGNAL_DRAM_WRITE] * length;
}

static void work(struct cpu *cpu, struct thread *thread, int64_t limit)
{
	const struct workload *workload = thread->workload;

	while (thread->phase_end <= cpu->time) {
		thread->phase = (thread->phase + 1) % workload->phase_count;
		thread->phase_end += workload->phases[thread->phase].length;
	}
	int64_t length = MIN(MIN(limit, thread->phase_end - cpu->time), thread->work_left);

	account(cpu, workload->phases[thread->phase].rates, length);
	thread->worked[thread->phase] += length;
	thread->work_left -= length;
	if (!thread->work_left) {
		go_to_sleep(thread, cpu->time);
		cpu->turn_end = cpu->time;
	}
}

/* The hook holds up the thread that arrives, and Linux bills that thread for the time. */
static void stall(struct cpu *cpu, int64_t limit)
{
	int64_t length = MIN(limit, cpu->stall);

	account(cpu, idle_rates, length);
	cpu->stall -= length;
	if (cpu->current)
		cpu->current->stalled += length;
}

void cpu_advance(struct cpu *cpu)
{
	int64_t now = machine.now;

	if (!cpu->online)
		cpu->time = now;
	while (cpu->time < now) {
		if (cpu->rotates_at <= cpu->time)
			counters_rotate(cpu);
		int64_t end = MIN(now, cpu->rotates_at);

		if (cpu->stall)
			stall(cpu, end - cpu->time);
		else if (cpu->turn_end <= cpu->time)
			start_turn(cpu);
		else if (cpu->current)
			work(cpu, cpu->current, MIN(end, cpu->turn_end) - cpu->time);
		else
			account(cpu, idle_rates, MIN(end, cpu->turn_end) - cpu->time);
	}
}

void machine_advance(void)
{
	for (int i = 0; i < machine.cpu_count; i++)
		cpu_advance(&machine.cpus[i]);
}

void workload_start(struct workload *workload)
{
	workload->started = machine.now;
	for (size_t i = 0; i < workload->thread_count; i++) {
		struct thread *thread = &workload->threads[i];
		struct cpu *cpu = thread->cpu;

		thread->workload = workload;
		thread->random = random_next(&machine.seed);
		thread->worked = xcalloc(workload->phase_count, sizeof(*thread->worked));
		thread->phase_end = workload->started + workload->phases[0].length;
		go_to_sleep(thread, workload->started);
		*ARRAY_PUSH(cpu->threads, cpu->thread_count) = thread;
		cpu->turn_end = cpu->time;
	}
}

void workload_stop(struct workload *workload)
{
	for (size_t i = 0; i < workload->thread_count; i++) {
		struct thread *thread = &workload->threads[i];
		struct cpu *cpu = thread->cpu;

		ARRAY_REMOVE(cpu->threads, cpu->thread_count, thread);
		if (cpu->current == thread)
			start_turn(cpu);
	}
}
