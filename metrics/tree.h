/* tree.h - the rules of the top-down tree. Arrays have a place for each of the catalog's metrics,
 * and NaN is an absent node. */
#pragma once

#include <stdint.h>

#include "metrics/plan.h"

enum correction {
	CORRECTION_NEGATIVE,  /* a share or count below 0 was raised to 0 */
	CORRECTION_LEVEL_SUM, /* level 1 was scaled to sum to 1 */
	CORRECTION_OVERFLOW,  /* children were scaled down to fit their parent */
	CORRECTION_COUNT,
};

/* One past the last node under `root`, a domain's `topdown`. */
int tree_end(const struct catalog *catalog, int root);

/* Makes the shares of the nodes under `root` a proper tree: none negative, level 1 whole and
 * summing to 1, children within their parent, none without its ancestors. Adds to the
 * CORRECTION_COUNT `corrections`. False, with every node absent, when level 1 is incomplete. */
bool tree_fit(const struct catalog *catalog, int root, double *shares, uint64_t *corrections);

/* Gives the cause to each node that is absent because another is: one that its formula names,
 * an ancestor, or any of level 1. */
void tree_spread_absences(const struct catalog *catalog, const struct binding *bindings,
			  struct absence *absences);
