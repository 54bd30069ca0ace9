#include "exporter/probe/load.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "support/alloc.h"

enum {
	AREA_BYTES = 32 << 20,
	STEPS_PER_ROUND = 20000,
	THREAD_COUNT = 2,
};

struct worker {
	pthread_t thread;
	struct load *load;
	int cpu;
	bool started;
};

struct load {
	atomic_bool stop;
	atomic_ulong contested;
	struct worker workers[THREAD_COUNT];
};

static void work_one_round(struct load *load, volatile unsigned char *area, uint64_t *random)
{
	struct stat status;

	for (int step = 0; step < STEPS_PER_ROUND; step++) {
		*random = *random * 6364136223846793005U + 1442695040888963407U;
		size_t at = (*random >> 24) % AREA_BYTES;

		if (*random >> 63)
			area[at] += (unsigned char)(*random / (area[at ^ 4096] + 1U));
		else if (step % 8 == 0)
			load->contested++;
	}
	/* The kernel's code is large enough to miss the instruction cache and its TLB. */
	stat("/proc/self/stat", &status);
	madvise((void *)area, 64 << 10, MADV_DONTNEED);
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	void *area =
		mmap(NULL, AREA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t random = (uint64_t)worker->cpu;
	cpu_set_t own;

	if (area == MAP_FAILED)
		return NULL;
	CPU_ZERO(&own);
	CPU_SET(worker->cpu, &own);
	sched_setaffinity(0, sizeof(own), &own);
	while (!worker->load->stop)
		work_one_round(worker->load, area, &random);
	munmap(area, AREA_BYTES);
	return NULL;
}

struct load *load_start(const struct number_set *cpus)
{
	struct load *load = xcalloc(1, sizeof(*load));
	int chosen[THREAD_COUNT] = { -1, -1 };
	cpu_set_t allowed;

	CPU_ZERO(&allowed);
	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (number_set_has(cpus, cpu) && CPU_ISSET(cpu, &allowed))
			chosen[chosen[0] >= 0] = cpu;
	for (size_t i = 0; i < THREAD_COUNT; i++) {
		struct worker *worker = &load->workers[i];

		*worker = (struct worker){ .load = load, .cpu = chosen[i] };
		worker->started =
			chosen[i] >= 0 && pthread_create(&worker->thread, NULL, work, worker) == 0;
	}
	return load;
}

void load_stop(struct load *load)
{
	load->stop = true;
	for (size_t i = 0; i < THREAD_COUNT; i++)
		if (load->workers[i].started)
			pthread_join(load->workers[i].thread, NULL);
	free(load);
}
