#include "exporter/counting/trial.h"

#include "exporter/counting/counters.h"
#include "exporter/kernel/kernel.h"

/* When others are multiplexing, a new group waits for the kernel's rotation, every 1 to 10 ms. */
static const double patience_seconds = 0.03, pause_seconds = 0.005;

static bool runs(struct counters *counters)
{
	double deadline = kernel_now() + patience_seconds;
	struct counted counted;

	counters_turn(counters, true);
	while (counters_read(counters, &counted) && counted.charge.running_seconds <= 0 &&
	       kernel_now() < deadline)
		kernel_wait(kernel_now() + pause_seconds, -1, -1);
	return counted.charge.running_seconds > 0;
}

bool trials_run(struct trials *trials, const int *events, size_t count, long spare)
{
	const struct catalog *catalog = trials->catalog;
	const struct domain *domain = &catalog->domains[catalog->events[events[0]].domain];
	struct counters counters = { 0 };
	bool led = false;

	/* Events with a leader of their own use no counter, so size says nothing about them. */
	for (size_t i = 0; i < count; i++)
		led |= catalog->events[events[i]].leader != NO_INDEX;
	/* Each group that fails to run costs a wait, so one failure speaks for all of its size. */
	if (!led && trials->crowded_size && count >= trials->crowded_size)
		return false;
	int result = counters_open(&counters, trials->attrs, events, count, trials->cpu, -1);

	/* The group has cycles already, so more of them take general counters. */
	for (long i = 0; !result && i < spare; i++)
		result = counters_add(&counters, &trials->attrs[domain->cycles], trials->cpu, -1);
	bool running = !result && runs(&counters);

	counters_close(&counters);
	if (!result && !running && !led)
		trials->crowded_size = count;
	return running;
}
