#include "exporter/host/cpu_times.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "exporter/kernel/kernel.h"
#include "support/alloc.h"

enum column {
	USER,
	NICE,
	SYSTEM,
	IDLE,
	IOWAIT,
	IRQ,
	SOFTIRQ,
	STEAL,
	COLUMN_COUNT
};

enum {
	LONGEST_LINE = 11 * 21
};

/* The kernel rounds each column down, so an interval can come out this far below zero. */
static const double most_debt_seconds = 0.05;

bool cpu_times_open(struct cpu_times *times, const struct host *host, struct error *err)
{
	char *path = xasprintf("%s/stat", host->paths.procfs);

	*times = (struct cpu_times){ .fd = open(path, O_RDONLY | O_CLOEXEC),
				     .count = host->possible_cpus };
	if (times->fd < 0)
		error_set(err, "cannot open %s: %s; point --path.procfs at procfs", path,
			  strerror(errno));
	else if (!times->count)
		error_set(err, "%s lists no CPUs; point --path.sysfs at sysfs", host->paths.sysfs);
	free(path);
	times->cpus = xcalloc((size_t)times->count, sizeof(*times->cpus));
	return times->fd >= 0 && times->count;
}

void cpu_times_close(struct cpu_times *times)
{
	if (times->fd >= 0)
		close(times->fd);
	buffer_free(&times->text);
	free(times->cpus);
}

/* The user and system columns are sampled at each tick, and miss work that keeps in step with it.
 * Idle time is measured, so busy time is what is left. */
static void take_line(struct cpu_time *cpu, char *line, double elapsed)
{
	double tick = 1.0 / (double)sysconf(_SC_CLK_TCK), columns[COLUMN_COUNT];

	for (size_t i = 0; i < COLUMN_COUNT; i++)
		columns[i] = (double)strtoull(line, &line, 10);
	struct cpu_time now = {
		.unavailable_ticks = columns[IDLE] + columns[IOWAIT] + columns[STEAL],
		.user_ticks = columns[USER] + columns[NICE],
		.system_ticks = columns[SYSTEM] + columns[IRQ] + columns[SOFTIRQ],
	};
	double busy = elapsed - (now.unavailable_ticks - cpu->unavailable_ticks) * tick -
		      cpu->debt_seconds;

	if (elapsed > 0) {
		now.busy_seconds = fmin(fmax(busy, 0), elapsed + most_debt_seconds);
		now.debt_seconds = fmin(fmax(-busy, 0), most_debt_seconds);
		now.user_seconds = fmax(now.user_ticks - cpu->user_ticks, 0) * tick;
		now.system_seconds = fmax(now.system_ticks - cpu->system_ticks, 0) * tick;
	}
	*cpu = now;
}

void cpu_times_read(struct cpu_times *times)
{
	size_t size = ((size_t)times->count + 1) * LONGEST_LINE;
	char *text = buffer_reserve(&times->text, size);
	struct number_set online = { 0 };
	double now = 0;
	ssize_t length = 0;

	/* Time spent stopped between the clock and the file would pass for busy time. */
	for (int tries = 0; tries < 3 && (!tries || kernel_now() - now > 0.02); tries++) {
		now = kernel_now();
		length = kernel_read_statistics(times->fd, text, size);
	}
	text[length > 0 ? length : 0] = '\0';
	for (char *line = strchr(text, '\n'); line && strncmp(line, "\ncpu", 4) == 0;
	     line = strchr(line, '\n')) {
		long cpu = strtol(line + 4, &line, 10);

		if (cpu < 0 || cpu >= times->count)
			continue;
		take_line(&times->cpus[cpu], line,
			  number_set_has(&times->online, (int)cpu) ? now - times->read_at : 0);
		number_set_add(&online, (int)cpu);
	}
	times->online = online;
	times->read_at = now;
}
