#include "exporter/host/process.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/alloc.h"
#include "support/clock.h"
#include "support/file.h"

double process_cpu_seconds(void)
{
	return clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
}

/* Linux 6.2 and later give the count as the folder's size. Listing thousands of descriptors costs
 * more than all the counting, so on older kernels it is done every 64th time. */
static double count_descriptors(void)
{
	static double listed = NAN;
	static unsigned calls;
	struct stat status;

	if (stat("/proc/self/fd", &status) == 0 && status.st_size > 0)
		return (double)status.st_size;
	DIR *folder = calls++ % 64 == 0 || listed < 256 ? opendir("/proc/self/fd") : NULL;

	if (folder) {
		for (listed = -3; readdir(folder);) /* less ".", ".." and the folder's own */
			listed++;
		closedir(folder);
	}
	return listed;
}

void process_describe(struct snapshot *snapshot, double start_time)
{
	static const struct vital_family families[] = {
		{ "process_cpu_seconds", VITAL_COUNTER,
		  "User and system CPU time of the exporter." },
		{ "process_virtual_memory_bytes", VITAL_GAUGE,
		  "Size of the exporter's address space." },
		{ "process_resident_memory_bytes", VITAL_GAUGE,
		  "Resident memory of the exporter." },
		{ "process_open_fds", VITAL_GAUGE, "Open file descriptors." },
		{ "process_max_fds", VITAL_GAUGE, "Limit on open file descriptors." },
		{ "process_start_time_seconds", VITAL_GAUGE,
		  "When the exporter started, since 1970." },
	};
	char *pages = file_read_text("/proc/self/statm"), *rest = NULL;
	double page = (double)sysconf(_SC_PAGESIZE);
	double size = pages ? strtod(pages, &rest) * page : NAN;
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	double values[ARRAY_LEN(families)] = {
		process_cpu_seconds(),
		size,
		rest ? strtod(rest, NULL) * page : NAN,
		count_descriptors(),
		(double)limit.rlim_cur,
		start_time,
	};

	for (size_t i = 0; i < ARRAY_LEN(families); i++)
		snapshot_add_vital(snapshot, &families[i], values[i]);
	free(pages);
}
