#include "metrics/reason.h"

static const struct {
	const char *name, *meaning;
} reasons[REASON_COUNT] = {
	[REASON_NONE] = { "none", "it is served" },
	[REASON_OFF] = { "off", "its set is switched off" },
	[REASON_NOT_DEFINED] = { "not_defined", "this CPU has no event for it" },
	[REASON_NO_PMU] = { "no_pmu", "the kernel offers no hardware PMU" },
	[REASON_NO_UNCORE_PMU] = { "no_uncore_pmu", "the kernel does not offer its uncore PMU" },
	[REASON_NO_PERMISSION] = { "no_permission", "the exporter may not open counters" },
	[REASON_NO_DESCRIPTORS] = { "no_descriptors", "the limit on open files is too low" },
	[REASON_NOT_SUPPORTED] = { "not_supported", "the PMU refuses one of its events" },
	[REASON_ERROR] = { "error", "one of its events failed to open" },
	[REASON_TOO_FEW_COUNTERS] = { "too_few_counters",
				      "too few counters are free for its events" },
	[REASON_NOT_RUNNING] = { "not_running", "other users hold the counters" },
	[REASON_READS_ZERO] = { "reads_zero", "one of its events reads zero on a busy CPU" },
	[REASON_STUCK] = { "stuck", "one of its counters barely moves on a busy CPU" },
	[REASON_UNPROVEN] = { "unproven", "one of its events has not counted yet" },
	[REASON_NOT_SAMPLED] = { "not_sampled", "its events have not been sampled at work yet" },
	[REASON_PAUSED] = { "paused", "counting is paused" },
	[REASON_CGROUP_METHOD] = { "cgroup_method", "the cgroup method in use does not count it" },
	[REASON_NOT_IN_FILE] = { "not_in_file", "the file lacks one of its events" },
};

const char *reason_name(enum reason reason)
{
	return reasons[reason].name;
}

const char *reason_meaning(enum reason reason)
{
	return reasons[reason].meaning;
}

bool reason_outranks(enum reason cause, enum reason first)
{
	return first == REASON_NONE ||
	       ((cause == REASON_READS_ZERO || cause == REASON_STUCK) &&
		(first == REASON_NOT_SUPPORTED || first == REASON_TOO_FEW_COUNTERS));
}
