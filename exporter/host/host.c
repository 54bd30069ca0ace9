#include "exporter/host/host.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/alloc.h"
#include "support/file.h"

const char *host_field(const char *text, const char *key)
{
	size_t length = strlen(key);

	for (const char *line = text; line; line = strchr(line, '\n'), line += !!line) {
		if (strncmp(line, key, length) != 0)
			continue;
		const char *colon = line + length + strspn(line + length, " \t");

		if (*colon == ':')
			return colon + 1 + strspn(colon + 1, " \t");
	}
	return "";
}

static void copy_line(char *to, size_t size, const char *line)
{
	snprintf(to, size, "%.*s", (int)strcspn(line, "\n"), line);
}

static int field_number(const char *cpuinfo, const char *key)
{
	return (int)strtol(host_field(cpuinfo, key), NULL, 0);
}

static bool has_flag(const char *cpuinfo, const char *flag)
{
	const char *flags = host_field(cpuinfo, "flags");

	return memmem(flags, strcspn(flags, "\n"), flag, strlen(flag));
}

/* Arm has no flag for a hypervisor, so there a machine passes for bare metal only on its
 * firmware's word. Taking it for a guest costs little: rare events wait for their first count. */
static void find_hypervisor(struct host *host, bool arm, bool flagged)
{
	static const char *const clouds[] = { "Amazon",	 "Google",    "Microsoft", "Oracle",
					      "Alibaba", "Tencent",   "QEMU",	   "KVM",
					      "VMware",	 "Xen",	      "OpenStack", "Hetzner",
					      "Red Hat", "Parallels", "Apple",	   "Cloud",
					      "Virtual" };
	char *vendor = file_read_text("%s/class/dmi/id/sys_vendor", host->paths.sysfs);
	char *product = file_read_text("%s/class/dmi/id/product_name", host->paths.sysfs);
	bool named = !vendor;

	for (size_t i = 0; vendor && i < ARRAY_LEN(clouds); i++)
		named |= strcasestr(vendor, clouds[i]) ||
			 (product && strcasestr(product, clouds[i]));
	host->identity.guest = arm ? named && !(product && strstr(product, "metal")) : flagged;
	if (host->identity.guest)
		copy_line(host->hypervisor, sizeof(host->hypervisor),
			  vendor && *vendor ? vendor : "unknown");
	free(vendor);
	free(product);
}

static void read_identity(struct host *host, const char *cpuinfo)
{
	struct cpu_identity *identity = &host->identity;
	bool arm = *host_field(cpuinfo, "CPU implementer");

	if (arm) {
		copy_line(identity->vendor, sizeof(identity->vendor), "arm");
		identity->family = field_number(cpuinfo, "CPU implementer");
		identity->model = field_number(cpuinfo, "CPU part");
		identity->revision = 16 * field_number(cpuinfo, "CPU variant") +
				     field_number(cpuinfo, "CPU revision");
		snprintf(host->cpu_name, sizeof(host->cpu_name),
			 "Arm implementer 0x%x, part 0x%x, r%dp%d", identity->family,
			 identity->model, identity->revision / 16, identity->revision % 16);
	} else {
		copy_line(identity->vendor, sizeof(identity->vendor),
			  host_field(cpuinfo, "vendor_id"));
		identity->family = field_number(cpuinfo, "cpu family");
		identity->model = field_number(cpuinfo, "model");
		identity->revision = field_number(cpuinfo, "stepping");
		copy_line(host->cpu_name, sizeof(host->cpu_name),
			  host_field(cpuinfo, "model name"));
	}
	find_hypervisor(host, arm, has_flag(cpuinfo, "hypervisor"));
}

static void read_cpu_list(const struct host *host, const char *name, struct number_set *out)
{
	char *list = file_read_text("%s/devices/system/cpu/%s", host->paths.sysfs, name);

	*out = (struct number_set){ 0 };
	if (list)
		number_set_parse(out, list);
	free(list);
}

void host_inspect(struct host *host, const struct host_paths *paths)
{
	char *cpuinfo = file_read_text("%s/cpuinfo", paths->procfs);
	char *smt = file_read_text("%s/devices/system/cpu/smt/active", paths->sysfs);
	struct number_set possible;

	*host = (struct host){ .paths = *paths };
	read_identity(host, cpuinfo ? cpuinfo : "");
	host->identity.smt = smt && *smt == '1';
	read_cpu_list(host, "possible", &possible);
	for (int cpu = 0; (cpu = number_set_next(&possible, cpu)) >= 0; cpu++)
		host->possible_cpus = cpu + 1;
	free(cpuinfo);
	free(smt);
}

void host_online_cpus(const struct host *host, struct number_set *out)
{
	read_cpu_list(host, "online", out);
}

int host_socket_of(const struct host *host, int cpu)
{
	char *text = file_read_text("%s/devices/system/cpu/cpu%d/topology/physical_package_id",
				    host->paths.sysfs, cpu);
	long socket = text ? strtol(text, NULL, 10) : 0;

	free(text);
	return socket < 0 ? 0 : (int)socket;
}
