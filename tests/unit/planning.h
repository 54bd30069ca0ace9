/* planning.h - catalogs and plans for a PMU that has nothing but a number of counters. */
#pragma once

#include <stdlib.h>

#include "metrics/planner.h"
#include "tests/unit/unit.h"

static inline struct catalog *catalog_of(const char *model, const char *config)
{
	struct error err;
	struct catalog *catalog =
		catalog_new(&(struct catalog_options){ .model = model,
						       .identity = { .revision = -1, .smt = true },
						       .config_text = config,
						       .config_name = "config" },
			    &err);

	if (!catalog) {
		fail_msg("%s", err.text);
		abort();
	}
	return catalog;
}

static inline int event_of(const struct catalog *catalog, const char *name)
{
	int event = catalog_find_event(catalog, FIRST_CORE_DOMAIN, name);

	assert_int_not_equal(event, NO_INDEX);
	return event;
}

static inline int metric_of(const struct catalog *catalog, const char *id)
{
	int metric = catalog_find_metric(catalog, id, NULL);

	assert_int_not_equal(metric, NO_INDEX);
	return metric;
}

static inline bool fits_that_many(void *counters, int domain __attribute__((unused)),
				  const int *events __attribute__((unused)), size_t count)
{
	return count <= *(size_t *)counters;
}

/* Takes over the catalog. `refused` is an event that does not open, or NULL. */
static inline struct plan *plan_for(struct catalog *catalog, size_t counters, const char *refused)
{
	enum reason *reasons = xcalloc(catalog->event_count, sizeof(*reasons));

	if (refused)
		reasons[event_of(catalog, refused)] = REASON_NOT_SUPPORTED;
	struct plan *plan = planner_make(catalog, reasons, fits_that_many, &counters, false);

	free(reasons);
	catalog_release(catalog);
	return plan;
}
