#include "exporter/host/privileges.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "support/alloc.h"
#include "support/file.h"

/* Reload and hotplug open events, load the hook and read files again. The wider capability stays
 * only where the exact one was not granted, or the kernel is too old to have it. */
static const struct {
	cap_value_t exact, wider;
} needs[] = {
	{ CAP_PERFMON, CAP_SYS_ADMIN },
	{ CAP_BPF, CAP_SYS_ADMIN },
	{ CAP_DAC_READ_SEARCH, CAP_DAC_OVERRIDE },
};

/* Debian's and Ubuntu's kernels have levels above 2, at which CAP_PERFMON is not enough. */
static bool perf_demands_admin(const struct host *host)
{
	char *level = file_read_text("%s/sys/kernel/perf_event_paranoid", host->paths.procfs);
	bool demands = !level || strtol(level, NULL, 10) > 2;

	free(level);
	return demands;
}

static bool has_reserved_port(const char *address)
{
	const char *colon = strrchr(address, ':');
	long port = colon ? strtol(colon + 1, NULL, 10) : 0;

	return port > 0 && port < IPPORT_RESERVED;
}

static bool keep(cap_t kept, cap_t held, cap_value_t capability)
{
	cap_flag_value_t permitted = CAP_CLEAR;

	cap_get_flag(held, capability, CAP_PERMITTED, &permitted);
	cap_set_flag(kept, CAP_PERMITTED, 1, &capability, permitted);
	cap_set_flag(kept, CAP_EFFECTIVE, 1, &capability, permitted);
	return permitted == CAP_SET;
}

bool privileges_drop(const struct host *host, const char *listen_address, struct error *err)
{
	cap_t held = cap_get_proc(), kept = cap_init();

	/* Before Linux 5.11 BPF maps count against this limit, which cannot be raised later. If it
	 * cannot be now either, loading the hook says so. */
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY });

	for (size_t i = 0; i < ARRAY_LEN(needs); i++)
		if (!keep(kept, held, needs[i].exact))
			keep(kept, held, needs[i].wider);
	if (perf_demands_admin(host))
		keep(kept, held, CAP_SYS_ADMIN);
	if (has_reserved_port(listen_address))
		keep(kept, held, CAP_NET_BIND_SERVICE);

	/* Without no_new_privs, root would get everything back by running a program. */
	bool dropped =
		held && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && cap_set_proc(kept) == 0;

	if (!dropped)
		error_set(err,
			  "cannot drop capabilities: %s; allow the capset and prctl system calls",
			  strerror(errno));
	cap_free(held);
	cap_free(kept);
	return dropped;
}
