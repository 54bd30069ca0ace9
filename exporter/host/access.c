#include "exporter/host/access.h"

#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "support/alloc.h"
#include "support/file.h"

struct rights {
	long paranoid;
	bool perfmon, bpf, sys_admin, seccomp, user_namespace;
};

static struct rights read_rights(const struct host *host)
{
	char *paranoid = file_read_text("%s/sys/kernel/perf_event_paranoid", host->paths.procfs);
	char *status = file_read_text("%s/self/status", host->paths.procfs);
	char *uid_map = file_read_text("%s/self/uid_map", host->paths.procfs);
	unsigned long long held = strtoull(host_field(status, "CapEff"), NULL, 16);
	struct rights rights = {
		.paranoid = paranoid ? strtol(paranoid, NULL, 10) : 2,
		.perfmon = held >> CAP_PERFMON & 1,
		.bpf = held >> CAP_BPF & 1,
		.sys_admin = held >> CAP_SYS_ADMIN & 1,
		.seccomp = *host_field(status, "Seccomp") == '2',
		.user_namespace = uid_map && !strstr(uid_map, "4294967295"),
	};

	free(paranoid);
	free(status);
	free(uid_map);
	return rights;
}

bool access_is_refusal(int error_number)
{
	return error_number == EACCES || error_number == EPERM || error_number == ENOSYS;
}

void access_explain_perf(const struct host *host, int error_number, struct strings *advice)
{
	struct rights own = read_rights(host);
	bool capable = own.sys_admin || (own.perfmon && own.paranoid <= 2) || own.paranoid <= 0;

	/* The kernel's own checks say EACCES; filters say EPERM or ENOSYS. */
	if (own.seccomp && error_number != EACCES)
		strings_addf(advice,
			     "a seccomp filter blocks perf_event_open (%s); allow that call in the "
			     "profile, as container runtimes do once CAP_PERFMON or CAP_SYS_ADMIN "
			     "is added",
			     strerror(error_number));
	else if (error_number == ENOSYS)
		strings_add(
			advice,
			"the kernel has no perf_event_open; use one built with CONFIG_PERF_EVENTS");
	else if (own.user_namespace)
		strings_add(advice,
			    "capabilities within a user namespace do not allow counting; run in "
			    "the host's user namespace, as root");
	else if (capable)
		strings_addf(advice,
			     "a security module refuses perf_event_open (%s); allow it in the "
			     "SELinux or AppArmor policy",
			     strerror(error_number));
	else if (own.paranoid > 2)
		strings_addf(
			advice,
			"kernel.perf_event_paranoid is %ld, which demands CAP_SYS_ADMIN, and the "
			"process has %s; run it as root or grant CAP_SYS_ADMIN, or set the sysctl "
			"to 2 and grant CAP_PERFMON and CAP_BPF",
			own.paranoid,
			own.perfmon ? "only CAP_PERFMON" : "neither that nor CAP_PERFMON");
	else
		strings_addf(
			advice,
			"the process lacks CAP_PERFMON, which counting on every CPU needs while "
			"kernel.perf_event_paranoid is %ld; run it as root (sudo), or grant "
			"CAP_PERFMON and CAP_BPF",
			own.paranoid);
}

void access_explain_bpf(const struct host *host, const char *failure, struct strings *advice)
{
	struct rights own = read_rights(host);

	if (own.sys_admin || (own.bpf && own.perfmon))
		strings_addf(
			advice,
			"the kernel refused the BPF hook (%s), so cgroups get few metrics or none; "
			"it needs Linux 5.14 or later, with bpf() allowed by seccomp and lockdown, "
			"and --log.level=debug shows the kernel's reasons",
			failure);
	else
		strings_addf(
			advice,
			"the process lacks %s, so the BPF hook is refused (%s) and cgroups get few "
			"metrics or none; grant it, or run as root",
			own.bpf ? "CAP_PERFMON" : "CAP_BPF", failure);
}

void access_explain_no_pmu(const struct host *host, struct strings *advice)
{
	const char *remedy = "have the hypervisor pass the PMU through (QEMU: -cpu host; VMware: "
			     "virtualized CPU performance counters), or run on bare metal";

	if (!host->identity.guest)
		remedy = "check that the firmware enables the PMU, and that the kernel is new "
			 "enough for "
			 "this CPU (dmesg | grep -i 'performance events\\|perfevents')";
	else if (strstr(host->hypervisor, "Google"))
		remedy = "enable the vPMU: create the VM with "
			 "--performance-monitoring-unit=standard or enhanced";
	else if (strstr(host->hypervisor, "Amazon"))
		remedy = "use an instance type with a vPMU: a recent generation, a whole socket, "
			 "or metal";
	strings_addf(advice, "no hardware PMU, so only the software metrics are served; %s",
		     remedy);
}

void access_explain_no_uncore(const struct host *host, const char *pmu, struct strings *advice)
{
	static const char *const modules[][2] = {
		{ "amd_", "amd-uncore" },      { "uncore_", "intel-uncore" },
		{ "arm_cmn", "arm-cmn" },      { "arm_dmc620", "arm_dmc620_pmu" },
		{ "ampere_", "ampere_cspmu" },
	};
	const char *module = "<its driver>";

	for (size_t i = 0; i < ARRAY_LEN(modules); i++)
		if (strncmp(pmu, modules[i][0], strlen(modules[i][0])) == 0)
			module = modules[i][1];
	if (host->identity.guest)
		strings_addf(advice,
			     "no uncore PMU %s, so its per-socket metrics are absent; guests are "
			     "given none, so use bare metal for those",
			     pmu);
	else
		strings_addf(
			advice,
			"no uncore PMU %s, so its per-socket metrics are absent; run modprobe %s",
			pmu, module);
}

long access_raise_descriptor_limit(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	getrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_cur > INT_MAX ? INT_MAX : (long)limit.rlim_cur;
}
