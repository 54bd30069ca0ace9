/* linker.h - resolves the names in a catalog's formulas, and picks among alternatives. In what it
 * returns, an input's index is an event's, or the catalog's event_count for `seconds`. */
#pragma once

#include "metrics/plan.h"

/* Checks that every name in every alternative exists for the metric, whose `domain` is for now the
 * core domain to look in. Sets a bit in `domains` for each domain that its events are in. */
bool linker_check(const struct catalog *catalog, int metric, const struct alternatives *value,
		  unsigned *domains, struct error *err);

/* One metric's value, with every event taken to be usable. False when it is too long. */
bool linker_link_value(const struct catalog *catalog, int metric, struct formula *out);

/* A binding without inputs for each metric, on the events whose reason is REASON_NONE. */
struct binding *linker_bind(const struct catalog *catalog, const enum reason *event_reasons);
void bindings_free(struct binding *bindings, size_t count);

void binding_withdraw(struct binding *binding, struct absence absence);
/* Withdraws the nodes that depend on withdrawn ones. */
void bindings_complete_trees(const struct catalog *catalog, struct binding *bindings);

/* Whether the metric gets half of the slices: level 1 does, and else the stall shares. */
bool bindings_first_class(const struct catalog *catalog, const struct binding *bindings,
			  int metric);

/* For each event, and then `seconds`, whether it should be counted together with the metric: its
 * own do, and for level 1 those of the whole level. The caller frees the result. */
bool *bindings_events(const struct catalog *catalog, const struct binding *bindings, int metric);
/* The same without the rest of level 1. */
bool *binding_own_events(const struct catalog *catalog, const struct binding *binding);
