/* host.h - what procfs and sysfs say about the machine. */
#pragma once

#include "metrics/identity.h"
#include "support/text.h"

struct host_paths {
	const char *sysfs, *procfs;
	const char *cgroupfs; /* NULL finds it among the mounts */
};

#define HOST_PATHS_DEFAULT ((struct host_paths){ .sysfs = "/sys", .procfs = "/proc" })

struct host {
	struct host_paths paths;
	struct cpu_identity identity;
	char cpu_name[96];   /* for people */
	char hypervisor[64]; /* the cloud's or the hypervisor's name; "" on bare metal */
	int possible_cpus;   /* one more than the highest number that a CPU could have */
};

void host_inspect(struct host *host, const struct host_paths *paths);
void host_online_cpus(const struct host *host, struct number_set *out);
int host_socket_of(const struct host *host, int cpu);

/* In a procfs file of "key: value" lines, the text from the first such value on; or "". */
const char *host_field(const char *text, const char *key);
