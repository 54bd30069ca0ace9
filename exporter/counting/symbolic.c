/* libpfm4 brings its own perf_event.h, so the kernel's must stay out of this file. */
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

#include "exporter/counting/symbolic.h"

enum reason symbolic_encode(const char *name, struct perf_event_attr *attr, struct error *err)
{
	/* Without a size, libpfm4 fills in the first version of the struct, which lacks config2. */
	struct perf_event_attr encoded = { .size = sizeof(encoded) };
	pfm_perf_encode_arg_t argument = { .attr = &encoded, .size = sizeof(argument) };
	int result = pfm_initialize();

	if (result == PFM_SUCCESS)
		result = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
						   &argument);
	if (result != PFM_SUCCESS) {
		error_set(err,
			  "neither sysfs nor libpfm4 knows \"%s\" on this CPU (%s); check the "
			  "name, or give "
			  "terms such as event=0xc0,umask=0x01",
			  name, pfm_strerror(result));
		return REASON_NOT_SUPPORTED;
	}
	/* Not its exclude_guest: the user's events count what the shipped ones do. */
	attr->type = encoded.type;
	attr->config = encoded.config;
	attr->config1 = encoded.config1;
	attr->config2 = encoded.config2;
	attr->exclude_user |= encoded.exclude_user;
	attr->exclude_kernel |= encoded.exclude_kernel;
	return REASON_NONE;
}
