/* Virtual time, and what the exporter's calls cost in it. */
#include <math.h>
#include <time.h>

#include "tests/sim/machine.h"

struct machine machine = { .now = BOOT_TIME };

double kernel_now(void)
{
	return (double)machine.now / SECOND;
}

double kernel_calendar_time(void)
{
	return machine.epoch + (double)(machine.now - BOOT_TIME) / SECOND;
}

double kernel_thread_seconds(void)
{
	return (double)machine.charged / SECOND;
}

uint64_t kernel_random_seed(void)
{
	return random_next(&machine.seed);
}

/* CPUs are simulated only when something asks about them, so no alarm rings during a sleep. */
bool kernel_wait(double deadline, int wake_fd, int alarm_fd __attribute__((unused)))
{
	SIMULATING;
	int64_t until = deadline < 1e9 ? (int64_t)ceil(deadline * SECOND) + 1 : NEVER;

	charge_call(machine.costs.local_call);
	if (wake_fd >= 0 && !control_allows(until, wake_fd))
		return true;
	if (until > machine.now)
		machine.now = until;
	return false;
}

void charge_call(int64_t cost)
{
	machine.calls++;
	machine.charged += cost;
	machine.now += cost;
}

void charge_interrupt(struct cpu *cpu)
{
	cpu_advance(cpu);
	charge_call(cpu->current ? machine.costs.busy_call : machine.costs.idle_call);
	cpu->interrupts++;
	cpu_advance(cpu);
}

int64_t profile_start(void)
{
	struct timespec used = { 0 };

	if (machine.profiling)
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * SECOND + used.tv_nsec;
}

/* The two readings of the clock lie half outside the span between them. A third measures what
 * one costs, so that none of them is taken for the exporter's work. */
void profile_stop(const int64_t *started)
{
	int64_t stopped = profile_start(), reading = profile_start() - stopped;

	machine.own_time += stopped - *started + 2 * reading;
}
