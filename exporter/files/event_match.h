/* event_match.h - finds the catalog's event for a name in a perf stat file: by name, by alias, or
 * by the code that the name spells out. */
#pragma once

#include "exporter/files/event_name.h"

struct event_match {
	unsigned mode;
	int event;	   /* without regard to the mode; or NO_INDEX */
	int event_in_mode; /* one that the table defines with that very modifier; or NO_INDEX */
	bool by_name;	   /* a mere code would mean something else on each CPU */
	bool ambiguous;	   /* both of a hybrid's core types have it, so it matches neither */
	char instance[48]; /* the PMU, if it is one of several that add up: uncore_imc_3 */
};

struct event_matcher;

struct event_matcher *event_matcher_new(const struct catalog *catalog); /* borrows it */
void event_matcher_free(struct event_matcher *matcher);			/* accepts NULL */

struct event_match event_matcher_find(const struct event_matcher *matcher, const char *text);

/* The domain's event that has a table's `code`, however it is spelt; of several, the one with that
 * `name`. NO_INDEX when there is none. */
int event_matcher_find_code(const struct event_matcher *matcher, int domain, const char *name,
			    const char *code);
