/* Loads with one known bottleneck each, for x86-64 and arm64.
 *
 *   loads KIND SECONDS CPU [SECOND_CPU]
 *
 * Prints how many bytes a second it read from memory, which is 0 but for `stream`. */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#ifdef __aarch64__
#define JUMP "b"
#else
#define JUMP "jmp"
#endif

enum {
	LINE = 128,		/* a cache line, with the neighbour that may be fetched along */
	MEMORY_BYTES = 1 << 30, /* several times the cache that any one core reaches */
	LINES = MEMORY_BYTES / LINE,
	WORDS_PER_LINE = LINE / sizeof(uint64_t),
	STEPS = 1 << 18, /* between looks at the clock */
};

static uint64_t *memory;
static _Alignas(LINE) atomic_ulong counters[2 * WORDS_PER_LINE];

/* Each round returns the bytes that it is sure to have read from DRAM. */

/* 4 MB of code in which every line holds one jump: it fits no instruction cache, TLB or branch
 * target buffer. */
static size_t frontend(int thread __attribute__((unused)))
{
	__asm__ volatile(".rept 32768\n" JUMP " 1f\n.p2align 7\n1:\n.endr");
	return 0;
}

static size_t mispredicts(int thread __attribute__((unused)))
{
	static uint64_t state = 1;
	uint64_t random = state;

	for (int i = 0; i < STEPS; i++) {
		random = random * 6364136223846793005U + 1442695040888963407U;
		if (random >> 63)
			__asm__ volatile("nop"); /* which no conditional move can replace */
	}
	state = random;
	return 0;
}

static size_t chase(int thread __attribute__((unused)))
{
	static uint64_t position;
	uint64_t line = position;

	for (int i = 0; i < STEPS; i++)
		line = memory[line * WORDS_PER_LINE];
	position = line;
	__asm__ volatile("" : : "r"(line));
	return 0;
}

static size_t stream(int thread __attribute__((unused)))
{
	for (size_t i = 0; i < MEMORY_BYTES / sizeof(*memory); i += 64 / sizeof(*memory))
		__asm__ volatile("" : : "r"(memory[i]));
	return MEMORY_BYTES;
}

/* One chain of operations, each of which waits for the last. */
static size_t floating_point(int thread __attribute__((unused)))
{
	static volatile double result = 1;
	double value = result;

	for (int i = 0; i < STEPS; i++)
		value = value / 1.0000001 + 0.5;
	result = value;
	return 0;
}

static size_t count_at(size_t word)
{
	for (int i = 0; i < STEPS; i++) {
		if (atomic_load_explicit(&counters[word], memory_order_relaxed) != UINT64_MAX)
			atomic_fetch_add_explicit(&counters[word], 1, memory_order_relaxed);
	}
	return 0;
}

static size_t false_sharing(int thread)
{
	return count_at(thread);
}

static size_t padded(int thread)
{
	return count_at(thread * WORDS_PER_LINE);
}

static const struct load {
	const char *name;
	size_t (*round)(int thread);
	int threads;
	int needs_memory;
} loads[] = {
	{ "frontend", frontend, 1, 0 },
	{ "mispredicts", mispredicts, 1, 0 },
	{ "dram_latency", chase, 1, 1 },
	{ "stream", stream, 1, 1 },
	{ "floating_point", floating_point, 1, 0 },
	{ "false_sharing", false_sharing, 2, 0 },
	{ "padded", padded, 2, 0 },
	{ 0 },
};

struct worker {
	const struct load *load;
	int thread, cpu;
	double seconds, bytes_per_second;
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* Each line names the next, in an order that visits them all and that no prefetcher follows. */
static void fill_memory(void)
{
	memory = mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		      0);
	if (memory == MAP_FAILED)
		err(1, "cannot map 1 GiB");
	madvise(memory, MEMORY_BYTES, MADV_HUGEPAGE); /* so that the TLB is not the bottleneck */
	for (uint64_t line = 0; line < LINES; line++)
		memory[line * WORDS_PER_LINE] = (line * 1664525 + 1013904223) % LINES;
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	double end = now() + worker->seconds, bytes = 0;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(worker->cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) != 0)
		err(1, "cannot run on CPU %d", worker->cpu);
	if (worker->load->needs_memory)
		fill_memory();
	double start = now();

	do
		bytes += worker->load->round(worker->thread);
	while (now() < end);
	worker->bytes_per_second = bytes / (now() - start);
	return NULL;
}

int main(int argc, char **argv)
{
	const struct load *load = loads;
	struct worker workers[2];
	pthread_t second = 0;

	while (argc > 1 && load->name && strcmp(load->name, argv[1]) != 0)
		load++;
	if (!load->name || argc != 3 + load->threads)
		errx(2, "usage: loads KIND SECONDS CPU [SECOND_CPU]");
	workers[0] = (struct worker){ load, 0, atoi(argv[3]), atof(argv[2]), 0 };
	workers[1] = (struct worker){ load, 1, atoi(argv[argc - 1]), atof(argv[2]), 0 };
	if (load->threads == 2 && pthread_create(&second, NULL, work, &workers[1]) != 0)
		errx(1, "cannot start a thread");
	work(&workers[0]);
	if (load->threads == 2)
		pthread_join(second, NULL);
	printf("%.0f\n", workers[0].bytes_per_second);
	return 0;
}
