/* /proc/stat and each cgroup's cpu.stat. The harness makes empty files, known here by inode. */
#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "tests/sim/machine.h"

#define USER_TICK (SECOND / 100)
/* A running task's usage is booked at the scheduler's tick. */
#define SCHEDULER_TICK (SECOND / 1000)

static uint64_t inode_of(int fd)
{
	struct stat status;

	return fstat(fd, &status) ? 0 : status.st_ino;
}

struct cgroup *cgroup_of_descriptor(int fd)
{
	return idmap_get(&machine.cgroups, inode_of(fd));
}

static void write_times(struct buffer *out, const struct cpu *cpu)
{
	buffer_printf(out, " %" PRId64 " 0 %" PRId64 " %" PRId64 " 0 0 0 0 0 0\n",
		      cpu->user / USER_TICK, cpu->system / USER_TICK, cpu->idle / USER_TICK);
}

static void write_proc_stat(struct buffer *out)
{
	struct cpu all = { 0 };

	charge_call(machine.costs.statistics_line * machine.cpu_count);
	machine_advance();
	for (int i = 0; i < machine.cpu_count; i++) {
		all.user += machine.cpus[i].user;
		all.system += machine.cpus[i].system;
		all.idle += machine.cpus[i].idle;
	}
	buffer_add_text(out, "cpu ");
	write_times(out, &all);
	for (int i = 0; i < machine.cpu_count; i++)
		if (machine.cpus[i].online) {
			buffer_printf(out, "cpu%d", i);
			write_times(out, &machine.cpus[i]);
		}
	buffer_add_text(out, "intr 0\nctxt 0\n");
}

static void write_cpu_stat(struct buffer *out, const struct cgroup *cgroup)
{
	static int64_t next_tick;

	charge_call(machine.costs.statistics_line);
	if (machine.now >= next_tick) {
		machine_advance();
		next_tick = machine.now + SCHEDULER_TICK;
	}
	buffer_printf(out, "usage_usec %" PRId64 "\nuser_usec %" PRId64 "\nsystem_usec 0\n",
		      cgroup->usage / 1000, cgroup->usage / 1000);
}

ssize_t kernel_read_statistics(int fd, char *into, size_t size)
{
	SIMULATING;
	static struct buffer text;
	uint64_t inode = inode_of(fd);
	const struct cgroup *cgroup = idmap_get(&machine.cgroups, inode);

	text.length = 0;
	if (inode == machine.proc_stat_inode)
		write_proc_stat(&text);
	else if (cgroup && !cgroup->removed)
		write_cpu_stat(&text, cgroup);
	else
		return cgroup ? -ENODEV : -EBADF;
	size = MIN(size, text.length);
	memcpy(into, text.data, size);
	return size;
}
