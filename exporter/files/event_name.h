/* event_name.h - takes apart an event's name as perf prints it. The codes of the CPU tables have
 * the same syntax. */
#pragma once

#include "metrics/catalog.h"

/* What a modifier restricts counting to; none of these for everything. */
enum {
	MODE_USER = 1,
	MODE_KERNEL = 2,
	MODE_HYPERVISOR = 4,
	MODE_GUEST = 8,
	MODE_COUNT = 16,
};

struct event_name {
	char *bare; /* all but the modifiers */
	char *pmu;  /* of "pmu/body/" and "body [pmu]"; else "" */
	char *body; /* a name, terms, or a name and then terms */
	unsigned mode;
};

void event_name_parse(const char *text, struct event_name *out);
void event_name_free(struct event_name *name);

const char *mode_modifier(unsigned mode); /* "u", "k", ... */

/* Appends what the instances of a PMU, and a glob for them, have in common: "uncore_imc". */
void pmu_stem(struct buffer *out, const char *pmu);

/* Whether the domain's raw codes are x86's event selects. Arm's are the event's number. */
bool domain_is_x86(const struct domain *domain);

/* One spelling for all bodies that select the same thing, for the caller to free. */
char *event_terms_canonical(const char *body, bool x86);
