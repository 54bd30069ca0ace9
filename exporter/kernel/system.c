#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "exporter/kernel/kernel.h"
#include "support/clock.h"

double kernel_now(void)
{
	return clock_seconds(CLOCK_MONOTONIC);
}

double kernel_calendar_time(void)
{
	return clock_seconds(CLOCK_REALTIME);
}

double kernel_thread_seconds(void)
{
	return clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t kernel_random_seed(void)
{
	return (uint64_t)(kernel_now() * 1e9) ^ (uint64_t)getpid() << 32;
}

bool kernel_wait(double deadline, int wake_fd, int alarm_fd)
{
	struct pollfd watched[] = { { wake_fd, POLLIN, 0 }, { alarm_fd, POLLIN, 0 } };
	int ready;

	do {
		double seconds = fmax(deadline - kernel_now(), 0);
		struct timespec timeout = { (time_t)seconds, (long)(fmod(seconds, 1) * 1e9) };

		ready = ppoll(watched, 2, &timeout, NULL);
	} while (ready < 0 && errno == EINTR);
	return ready > 0 && watched[0].revents;
}

static long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

int kernel_perf_open(const struct perf_event_attr *attr, int cgroup_fd, int cpu, int leader_fd)
{
	unsigned long flags = PERF_FLAG_FD_CLOEXEC | (cgroup_fd >= 0 ? PERF_FLAG_PID_CGROUP : 0);

	return (int)or_errno(syscall(SYS_perf_event_open, attr, cgroup_fd, cpu, leader_fd, flags));
}

int kernel_perf_enable(int fd, bool on)
{
	return (int)or_errno(ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0));
}

ssize_t kernel_perf_read(int fd, void *into, size_t size)
{
	return or_errno(read(fd, into, size));
}

void kernel_perf_close(int fd)
{
	close(fd);
}

ssize_t kernel_read_statistics(int fd, char *into, size_t size)
{
	return or_errno(pread(fd, into, size, 0));
}
