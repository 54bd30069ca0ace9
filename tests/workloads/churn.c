/* Makes short-lived cgroups, each with one short process, and prints what they used as JSON.
 *
 *   churn PARENT COUNT PER_SECOND LINGER
 *
 * PARENT is a folder of cgroup v2. Odd cgroups go as soon as their process ends, before a rescan
 * can see them; even ones stay until LINGER more were made. SIGTERM ends it early. */
#include <err.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t stopped;

static void stop(int number __attribute__((unused)))
{
	stopped = 1;
}

static const char *name_of(long number)
{
	static char name[32];

	snprintf(name, sizeof(name), "job%ld", number);
	return name;
}

static void run_in_new_cgroup(const char *name)
{
	static volatile char pages[200][4096];
	int cgroup = mkdir(name, 0755) ? -1 : open(name, O_RDONLY | O_DIRECTORY);

	if (cgroup < 0)
		err(1, "cannot make %s", name);
	/* Moving a process would wait for an RCU grace period; starting it in place does not. */
	struct clone_args arguments = { .flags = CLONE_INTO_CGROUP,
					.exit_signal = SIGCHLD,
					.cgroup = cgroup };
	long child = syscall(SYS_clone3, &arguments, sizeof(arguments));

	if (child == 0) {
		for (size_t page = 0; page < sizeof(pages) / sizeof(*pages); page++)
			pages[page][0] = 1;
		_exit(0);
	}
	if (child < 0 || wait(NULL) < 0)
		err(1, "cannot run a process in %s", name);
	close(cgroup);
}

static void remove_cgroup(long number)
{
	if (rmdir(name_of(number)))
		err(1, "cannot remove %s", name_of(number));
}

int main(int argc, char **argv)
{
	if (argc != 5)
		errx(2, "usage: churn PARENT COUNT PER_SECOND LINGER");
	if (chdir(argv[1]))
		err(1, "%s", argv[1]);
	long count = atol(argv[2]), period = 1000000000 / atol(argv[3]), linger = atol(argv[4]);
	long made = 0, oldest = 0;
	struct timespec due;
	struct rusage used;

	signal(SIGTERM, stop);
	clock_gettime(CLOCK_MONOTONIC, &due);
	for (; made < count && !stopped; made++) {
		run_in_new_cgroup(name_of(made));
		if (made % 2)
			remove_cgroup(made);
		for (; oldest + linger <= made; oldest += 2)
			remove_cgroup(oldest);
		due.tv_sec += (due.tv_nsec + period) / 1000000000;
		due.tv_nsec = (due.tv_nsec + period) % 1000000000;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
	}
	for (; oldest < made; oldest += 2)
		remove_cgroup(oldest);
	getrusage(RUSAGE_CHILDREN, &used);
	printf("{\"role\": \"main\", \"operations\": %ld, \"page_faults\": %ld}\n", made,
	       used.ru_minflt + used.ru_majflt);
	return 0;
}
