/* Loads that count their own work. Each process prints its counts as a line of JSON.
 *
 *   workload [-c CPU] [-g CGROUP] [-p PEER_CGROUP] KIND AMOUNT
 *
 * The cgroups are folders. A load that runs for seconds also ends, with its counts, on SIGTERM. */
#include <err.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	BATCH_PAGES = 64,
	WAKES_PER_SECOND = 20000,
};

static const char *peer_cgroup;
static int to_peer[2], from_peer[2];
static volatile sig_atomic_t stopped;
static struct rusage usage_before;
static double cpu_before, started;

static double seconds_of(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void stop(int number __attribute__((unused)))
{
	stopped = true;
}

static void stop_after(double seconds)
{
	signal(SIGTERM, stop);
	signal(SIGALRM, stop);
	alarm((unsigned)seconds);
}

static void begin_in(const char *cgroup)
{
	if (cgroup) {
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
		FILE *file = fopen(path, "w");

		if (!file || fputs("0", file) < 0 || fclose(file))
			err(1, "cannot join %s", cgroup);
	}
	getrusage(RUSAGE_SELF, &usage_before);
	cpu_before = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
	started = seconds_of(CLOCK_MONOTONIC);
}

static void print_counts(const char *role, double operations)
{
	struct rusage now;

	getrusage(RUSAGE_SELF, &now);
	printf("{\"role\": \"%s\", \"operations\": %.0f, \"seconds\": %.9f, \"busy_seconds\": "
	       "%.9f, "
	       "\"page_faults\": %ld, \"context_switches\": %ld}\n",
	       role, operations, seconds_of(CLOCK_MONOTONIC) - started,
	       seconds_of(CLOCK_PROCESS_CPUTIME_ID) - cpu_before,
	       now.ru_minflt + now.ru_majflt - usage_before.ru_minflt - usage_before.ru_majflt,
	       now.ru_nvcsw + now.ru_nivcsw - usage_before.ru_nvcsw - usage_before.ru_nivcsw);
}

/* At most BATCH_PAGES, which is too few for a huge page. */
static void fault(long pages)
{
	static volatile char *memory;
	static long page_size;

	if (!memory) {
		page_size = sysconf(_SC_PAGESIZE);
		memory = mmap(NULL, BATCH_PAGES * page_size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (memory == MAP_FAILED)
			err(1, "cannot map pages");
	}
	for (long page = 0; page < pages; page++)
		memory[page * page_size] = 1;
	madvise((void *)memory, pages * page_size, MADV_DONTNEED);
}

static double run_faults(double count)
{
	for (long left = (long)count; left > 0; left -= BATCH_PAGES)
		fault(left < BATCH_PAGES ? left : BATCH_PAGES);
	return count;
}

/* Uses that many seconds of CPU time, without ever sleeping. */
static double run_spin(double seconds)
{
	double rounds = 0;

	signal(SIGTERM, stop);
	for (; !stopped && seconds_of(CLOCK_PROCESS_CPUTIME_ID) - cpu_before < seconds; rounds++)
		for (volatile int turn = 0; turn < 100000; turn++)
			;
	return rounds;
}

/* The same faults and one sleep for each millisecond of CPU time, whatever a fault costs. */
static double run_steady(double seconds)
{
	double rounds = 0;

	for (stop_after(seconds); !stopped; rounds++) {
		run_faults(4 * BATCH_PAGES);
		while (seconds_of(CLOCK_PROCESS_CPUTIME_ID) - cpu_before < (rounds + 1) / 1000)
			;
		usleep(1000);
	}
	return rounds;
}

/* Retires that many instructions, 100 a turn. An emulator runs no-ops in next to no time. */
static double run_loop(double instructions)
{
#if defined(__aarch64__)
	unsigned long turns = (unsigned long)instructions / 100;

	__asm__ volatile("1: .rept 98; nop; .endr; subs %0, %0, 1; b.ne 1b" : "+r"(turns) : : "cc");
	return instructions;
#else
	errx(1, "a loop of %.0f instructions is written for arm64 only", instructions);
#endif
}

/* Starts a peer that returns each byte, and faults once in 64 rounds. */
static void start_echo(void)
{
	long rounds = 0;
	char byte;

	if (pipe(to_peer) || pipe(from_peer))
		err(1, "cannot make pipes");
	pid_t child = fork();

	if (child < 0)
		err(1, "cannot fork");
	if (child) {
		close(from_peer[1]);
		return;
	}
	close(to_peer[1]);
	begin_in(peer_cgroup);
	while (read(to_peer[0], &byte, 1) == 1 && write(from_peer[1], &byte, 1) == 1)
		if (++rounds % 64 == 0)
			fault(1);
	print_counts("peer", rounds);
	exit(0);
}

/* On one CPU, this makes two switches. */
static bool call_peer(void)
{
	char byte = 0;

	return write(to_peer[1], &byte, 1) == 1 && read(from_peer[0], &byte, 1) == 1;
}

/* Calls the peer without a pause. It faults more often, so that their ratios differ. */
static double run_pingpong(double seconds)
{
	long calls = 0;

	start_echo();
	for (stop_after(seconds); !stopped && call_peer();)
		if (++calls % 16 == 0)
			fault(1);
	close(to_peer[1]);
	return calls;
}

/* Takes the idle task's place, to time what that task cannot: it wakes the peer at a service's
 * pace, and spins in between. Its "operations" are the mean nanoseconds of a call. */
static double run_caller(double seconds)
{
	double calls = 0, in_calls = 0, due = 0;

	start_echo();
	for (stop_after(seconds); !stopped;) {
		double now = seconds_of(CLOCK_MONOTONIC);

		if (now >= due && call_peer()) {
			in_calls += seconds_of(CLOCK_MONOTONIC) - now;
			calls++;
			due = now + 1.0 / WAKES_PER_SECOND;
		}
	}
	close(to_peer[1]);
	return in_calls / calls * 1e9;
}

/* Sleeps and wakes, and faults once in 16 wakes. An operation is a wake. */
static double run_service(double seconds)
{
	struct timespec period = { .tv_nsec = 1000000000 / WAKES_PER_SECOND };
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	unsigned long long expiries;
	long wakes = 0;

	if (timerfd_settime(timer, 0, &(struct itimerspec){ period, period }, NULL))
		err(1, "cannot set a timer");
	stop_after(seconds);
	while (!stopped && read(timer, &expiries, sizeof(expiries)) > 0)
		if (++wakes % 16 == 0)
			fault(1);
	return wakes;
}

static const struct {
	const char *name;
	double (*run)(double amount);
} kinds[] = {
	{ "faults", run_faults }, { "spin", run_spin },		{ "steady", run_steady },
	{ "loop", run_loop },	  { "pingpong", run_pingpong }, { "service", run_service },
	{ "caller", run_caller },
};

static void pin(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cannot move to CPU %d", cpu);
}

int main(int argc, char **argv)
{
	const char *cgroup = NULL;

	for (int option; (option = getopt(argc, argv, "c:g:p:")) != -1;) {
		if (option == 'c')
			pin(atoi(optarg));
		else if (option == 'g')
			cgroup = optarg;
		else if (option == 'p')
			peer_cgroup = optarg;
		else
			return 2;
	}
	for (size_t i = 0; argc - optind == 2 && i < sizeof(kinds) / sizeof(*kinds); i++) {
		if (strcmp(argv[optind], kinds[i].name) == 0) {
			begin_in(cgroup);
			print_counts("main", kinds[i].run(atof(argv[optind + 1])));
			wait(NULL);
			return 0;
		}
	}
	errx(2, "usage: workload [-c CPU] [-g CGROUP] [-p PEER_CGROUP] KIND AMOUNT");
}
