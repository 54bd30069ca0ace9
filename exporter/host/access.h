/* access.h - why the kernel refuses this process, and what to do about it. */
#pragma once

#include "exporter/host/host.h"

/* Whether perf_event_open's errno is a refusal of the process rather than of the event. */
bool access_is_refusal(int error_number);

/* Each adds one sentence of cause and remedy. */
void access_explain_perf(const struct host *host, int error_number, struct strings *advice);
void access_explain_bpf(const struct host *host, const char *failure, struct strings *advice);
void access_explain_no_pmu(const struct host *host, struct strings *advice);
void access_explain_no_uncore(const struct host *host, const char *pmu, struct strings *advice);

/* Raises the soft limit on open files to the hard one, and returns it. */
long access_raise_descriptor_limit(void);
