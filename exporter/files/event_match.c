#include "exporter/files/event_match.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "exporter/files/span.h"
#include "support/alloc.h"

struct known_event {
	struct event_name code;
	char *terms, *stem;
};

struct event_matcher {
	const struct catalog *catalog;
	struct known_event *events;
};

/* perf lets users leave out "uncore_". */
static char *short_stem(const char *pmu)
{
	struct buffer stem = { 0 };

	pmu_stem(&stem, after_prefix(pmu, "uncore_") ?: pmu);
	return buffer_text(&stem);
}

static struct known_event know(const char *code, const struct domain *domain)
{
	struct known_event known;

	event_name_parse(code, &known.code);
	known.terms = event_terms_canonical(known.code.body, domain_is_x86(domain));
	known.stem = short_stem(known.code.pmu);
	return known;
}

static void forget(struct known_event *known)
{
	event_name_free(&known->code);
	free(known->terms);
	free(known->stem);
}

struct event_matcher *event_matcher_new(const struct catalog *catalog)
{
	struct event_matcher *matcher = xcalloc(1, sizeof(*matcher));

	matcher->catalog = catalog;
	matcher->events = xcalloc(catalog->event_count, sizeof(*matcher->events));
	for (size_t i = 0; i < catalog->event_count; i++)
		matcher->events[i] =
			know(catalog->events[i].code, &catalog->domains[catalog->events[i].domain]);
	return matcher;
}

void event_matcher_free(struct event_matcher *matcher)
{
	if (!matcher)
		return;
	for (size_t i = 0; i < matcher->catalog->event_count; i++)
		forget(&matcher->events[i]);
	free(matcher->events);
	free(matcher);
}

static bool domain_has_pmu(const struct domain *domain, const char *pmu)
{
	for (size_t i = 0; i < domain->pmus.count; i++)
		if (fnmatch(domain->pmus.items[i], pmu, FNM_CASEFOLD) == 0)
			return true;
	return false;
}

static int find_code(const struct event_matcher *matcher, int domain, const char *stem,
		     const char *terms, unsigned mode)
{
	for (size_t i = 0; i < matcher->catalog->event_count; i++) {
		const struct known_event *known = &matcher->events[i];

		if (matcher->catalog->events[i].domain == domain && known->code.mode == mode &&
		    strcmp(known->terms, terms) == 0 && strcasecmp(known->stem, stem) == 0)
			return i;
	}
	return NO_INDEX;
}

/* `stem` is that of the name's PMU, but "" for a core PMU. */
static int find_name(const struct event_matcher *matcher, int domain, const char *stem,
		     const char *text)
{
	const struct catalog *catalog = matcher->catalog;
	int event = catalog_find_event(
		catalog, domain < FIRST_CORE_DOMAIN ? FIRST_CORE_DOMAIN : domain, text);

	return event != NO_INDEX && catalog->events[event].domain == domain &&
			       (!*stem || strcasecmp(matcher->events[event].stem, stem) == 0)
		       ? event
		       : NO_INDEX;
}

static void match_in_domain(const struct event_matcher *matcher, const struct event_name *name,
			    int domain, const char *stem, struct event_match *match)
{
	char *head = xstrndup(name->body, strcspn(name->body, ",")), *body;
	int whole = find_name(matcher, domain, "", name->bare);

	if (whole == NO_INDEX)
		whole = find_name(matcher, domain, stem, name->body);
	int named = whole != NO_INDEX ? whole : find_name(matcher, domain, stem, head);

	if (named == NO_INDEX) {
		body = xstrdup(name->body);
	} else { /* as in cpu/INT_MISC.RECOVERY_CYCLES,cmask=1,edge/ */
		body = xasprintf("%s%s", matcher->events[named].code.body,
				 whole == NO_INDEX ? name->body + strlen(head) : "");
		stem = matcher->events[named].stem;
	}
	char *terms =
		event_terms_canonical(body, domain_is_x86(&matcher->catalog->domains[domain]));

	match->by_name = named != NO_INDEX || (*stem && domain == UNCORE_DOMAIN);
	match->event = whole != NO_INDEX ? whole : find_code(matcher, domain, stem, terms, 0);
	match->event_in_mode =
		name->mode ? find_code(matcher, domain, stem, terms, name->mode) : NO_INDEX;
	free(terms);
	free(body);
	free(head);
}

struct event_match event_matcher_find(const struct event_matcher *matcher, const char *text)
{
	const struct catalog *catalog = matcher->catalog;
	struct event_match none = { .event = NO_INDEX, .event_in_mode = NO_INDEX }, found;
	struct event_name name;
	size_t matches = 0;

	event_name_parse(text, &name);
	char *stem = short_stem(name.pmu);

	none.mode = name.mode;
	for (int domain = 0; domain < (int)catalog->domain_count; domain++) {
		bool core = catalog->domains[domain].kind == DOMAIN_CORE;
		struct event_match match = none;

		if (core && *name.pmu && !domain_has_pmu(&catalog->domains[domain], name.pmu))
			continue;
		match_in_domain(matcher, &name, domain, core ? "" : stem, &match);
		if (match.event != NO_INDEX || match.event_in_mode != NO_INDEX) {
			found = match;
			matches++;
		}
	}
	/* On a hybrid processor, a name without its PMU may be the sum of both core types. */
	none.ambiguous = matches > 1;
	if (matches != 1)
		found = none;
	else if (strlen(after_prefix(name.pmu, "uncore_") ?: name.pmu) > strlen(stem))
		snprintf(found.instance, sizeof(found.instance), "%s", name.pmu);
	free(stem);
	event_name_free(&name);
	return found;
}

int event_matcher_find_code(const struct event_matcher *matcher, int domain, const char *name,
			    const char *code)
{
	int event = find_name(matcher, domain, "", name);
	struct known_event wanted;

	if (event != NO_INDEX && strcmp(matcher->catalog->events[event].code, code) == 0)
		return event;
	wanted = know(code, &matcher->catalog->domains[domain]);
	event = find_code(matcher, domain, wanted.stem, wanted.terms, wanted.code.mode);
	forget(&wanted);
	return event;
}
