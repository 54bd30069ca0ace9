/* symbolic.h - event names, by way of libpfm4. */
#pragma once

#include "metrics/reason.h"
#include "support/error.h"

struct perf_event_attr;

/* As event_encode. */
enum reason symbolic_encode(const char *name, struct perf_event_attr *attr, struct error *err);
