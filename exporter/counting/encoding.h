/* encoding.h - turns an event's code into what perf_event_open wants, through sysfs.
 *
 *   event=0xc2,umask=0x02     terms of the core PMU's format/; a bare term is 1
 *   topdown-retiring          a name from its events/, alone or among terms
 *   amd_umc_?/terms/          the same on other PMUs; the name is a glob, and all matches count
 *   software/config=2/        config, config1 and config2 suit every PMU
 *   hardware/config=0/        PERF_TYPE_HARDWARE; hw_cache is PERF_TYPE_HW_CACHE
 *   r01c2                     a raw code
 *   L2_RQSTS:MISS             a name that libpfm4 knows
 *
 * ":u" or ":k" at the end (or "u" or "k" after the last slash) counts only user or kernel mode.
 * Counts are raw: a .scale file is not applied. */
#pragma once

#include <linux/perf_event.h>

#include "exporter/host/host.h"
#include "metrics/catalog.h"
#include "metrics/reason.h"

enum {
	EVENT_CODE_MAX_LENGTH = 512
};

/* Appends the names in sysfs that match the glob, sorted. */
void pmus_matching(const struct host *host, const char *glob, struct strings *out);

/* From its `cpumask` or `cpus` file; false when it has neither, and so serves every CPU. */
bool pmu_cpus(const struct host *host, const char *pmu, struct number_set *out);

/* Whether the kernel is older than this Intel core, and so knows only its architectural events. */
bool pmu_has_generic_driver(const struct host *host, const char *pmu);

/* Sets type, the config fields and the exclude bits for the PMU of that name, which is the core
 * PMU's for a code that names none. REASON_ERROR means that the code is wrong on any machine;
 * REASON_NOT_SUPPORTED that this PMU lacks a term or name. */
enum reason event_encode(const struct host *host, const char *pmu, const char *code,
			 struct perf_event_attr *attr, struct error *err);
