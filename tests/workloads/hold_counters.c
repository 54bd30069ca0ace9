/* Another user of an Arm PMU: holds a group of counters on each CPU while a command runs, and then
 * prints the least share of that time for which a group was counting.
 *
 *   hold_counters shared|pinned COUNTERS COMMAND... */
#include <err.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	INST_RETIRED = 0x08,
	MAX_CPUS = 8,
};

static int open_group(int cpu, int counters, int pinned)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = INST_RETIRED,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	int leader = -1;

	for (int i = 0; i < counters; i++) {
		attr.pinned = pinned && i == 0;
		int fd = syscall(SYS_perf_event_open, &attr, -1, cpu, leader, PERF_FLAG_FD_CLOEXEC);

		if (fd < 0)
			err(1, "cannot open counter %d on CPU %d", i, cpu);
		if (i == 0)
			leader = fd;
	}
	return leader;
}

int main(int argc, char **argv)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	int leaders[MAX_CPUS], status;
	double least = 1;

	if (argc < 4 || cpus > MAX_CPUS)
		errx(2, "usage: hold_counters shared|pinned COUNTERS COMMAND...");
	for (int cpu = 0; cpu < cpus; cpu++)
		leaders[cpu] = open_group(cpu, atoi(argv[2]), strcmp(argv[1], "pinned") == 0);
	if (fork() == 0) {
		execvp(argv[3], argv + 3);
		err(1, "%s", argv[3]);
	}
	if (wait(&status) < 0 || status)
		errx(1, "%s failed", argv[3]);
	for (int cpu = 0; cpu < cpus; cpu++) {
		struct {
			uint64_t count, enabled, running;
		} reading;

		if (read(leaders[cpu], &reading, sizeof(reading)) != sizeof(reading))
			errx(1, "the group on CPU %d found no room", cpu);
		if ((double)reading.running / reading.enabled < least)
			least = (double)reading.running / reading.enabled;
	}
	printf("{\"role\": \"holder\", \"running_share\": %f}\n", least);
	return 0;
}
