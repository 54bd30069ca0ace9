#include "exporter/files/perf_command.h"

#include <stdlib.h>

#include "exporter/files/event_name.h"
#include "exporter/files/shell.h"
#include "exporter/files/span.h"
#include "support/alloc.h"

#define DUMMY_EVENT "software/config=9,name=" PERF_COMMAND_MARK

/* perf has the kernel's portable events by name only, and its names have dashes. */
static const char *portable_name(const struct event *event)
{
	for (size_t i = 0; i < event->aliases.count; i++)
		if (strpbrk(event->aliases.items[i], "-:"))
			return event->aliases.items[i];
	return event->name;
}

static void add_event(struct buffer *list, const struct catalog *catalog, const struct event *event)
{
	const struct domain *domain = &catalog->domains[event->domain];
	struct event_name code;
	const char *number;

	event_name_parse(event->code, &code);
	const char *modifier = mode_modifier(code.mode), *colon = code.mode ? ":" : "";
	bool portable = strcmp(code.pmu, "hardware") == 0 || strcmp(code.pmu, "hw_cache") == 0;

	if (portable || (strcmp(code.pmu, "software") == 0 && event->aliases.count)) {
		const char *name = portable_name(event);

		buffer_printf(list, "%.*s%s%s", (int)strcspn(name, ":"), name, colon, modifier);
	} else if (*code.pmu) {
		pmu_stem(list, code.pmu);
		buffer_printf(list, "/%s/%s", code.body, modifier);
	} else if (domain_is_x86(domain)) {
		buffer_printf(list, "%s/%s/%s", domain->pmus.items[0], code.body, modifier);
	} else if ((number = after_prefix(code.body, "event=")) && !strchr(number, ',')) {
		/* An Arm PMU's name differs from machine to machine, and a raw code needs none. */
		buffer_printf(list, "r%lx%s%s", strtoul(number, NULL, 0), colon, modifier);
	} else {
		buffer_printf(list, "%s%s%s", code.body, colon, modifier);
	}
	event_name_free(&code);
}

/* The event, in a group with those that it must lead. All others stand alone: the kernel then
 * fits them to whatever counters are free, whereas a group that is too large never counts. */
static void add_with_followers(struct buffer *list, const struct catalog *catalog, int event,
			       bool *wanted)
{
	struct buffer group = { 0 };
	bool leads = false;

	add_event(&group, catalog, &catalog->events[event]);
	wanted[event] = false;
	for (size_t i = 0; i < catalog->event_count; i++) {
		if (wanted[i] && catalog->events[i].leader == event) {
			buffer_add_text(&group, ",");
			add_event(&group, catalog, &catalog->events[i]);
			wanted[i] = false;
			leads = true;
		}
	}
	buffer_printf(list, leads ? "%s{%s}" : "%s%s", list->length ? "," : "",
		      buffer_text(&group));
	buffer_free(&group);
}

static void add_option(struct buffer *out, struct buffer *list)
{
	if (list->length) {
		buffer_add_text(out, " -e ");
		shell_add_word(out, buffer_text(list));
	}
	buffer_free(list);
}

/* Events come in the order of the metrics, since neighbours mostly count at the same time. */
static void add_domain(struct buffer *out, const struct plan *plan, int domain, bool *wanted)
{
	const struct catalog *catalog = plan->catalog;
	struct buffer list = { 0 };

	for (size_t m = 0; m < catalog->metric_count; m++) {
		for (size_t i = 0; i < plan->bindings[m].input_count; i++) {
			int event = plan->bindings[m].inputs[i].event;

			if (event == NO_INDEX || !wanted[event] ||
			    catalog->events[event].domain != domain)
				continue;
			int leader = catalog->events[event].leader;

			add_with_followers(&list, catalog, leader == NO_INDEX ? event : leader,
					   wanted);
		}
	}
	add_option(out, &list);
}

/* These sets are for users to switch on who know that they hold for their chip. */
static bool needs_consent(const struct metric *metric)
{
	return metric->set &&
	       (strcmp(metric->set, "altra") == 0 || strcmp(metric->set, "unconfirmed") == 0);
}

void perf_stat_command(const struct plan *plan, struct buffer *out)
{
	const struct catalog *catalog = plan->catalog;
	bool *wanted = xcalloc(catalog->event_count, sizeof(*wanted));
	bool at_hand = *catalog->identity.vendor;
	struct buffer marks = { 0 };

	for (size_t m = 0; m < catalog->metric_count; m++)
		for (size_t i = 0; i < plan->bindings[m].input_count; i++)
			if (plan->bindings[m].inputs[i].event != NO_INDEX &&
			    (at_hand || !needs_consent(&catalog->metrics[m])))
				wanted[plan->bindings[m].inputs[i].event] = true;
	buffer_add_text(out, "perf stat -a --per-socket -I 1000 -x ';' -o perf-stat.csv");
	buffer_printf(&marks, DUMMY_EVENT "model.%s/", catalog->model);
	if (at_hand)
		buffer_printf(&marks, "," DUMMY_EVENT "revision.%d/," DUMMY_EVENT "smt.%s/",
			      catalog->identity.revision, catalog->identity.smt ? "on" : "off");
	add_option(out, &marks);
	add_domain(out, plan, SOFTWARE_DOMAIN, wanted);
	for (int domain = FIRST_CORE_DOMAIN; domain < (int)catalog->domain_count; domain++)
		add_domain(out, plan, domain, wanted);
	add_domain(out, plan, UNCORE_DOMAIN, wanted);
	buffer_add_text(out, " -- sleep 10");
	free(wanted);
}

bool perf_stat_command_for_model(const char *model, struct buffer *out, struct error *err)
{
	struct catalog_options options = {
		.model = model,
		.identity = { .revision = -1, .smt = true },
		.all_sets = true,
	};
	struct catalog *catalog = catalog_new(&options, err);

	if (!catalog)
		return false;
	struct group *groups = xcalloc(MAX_DOMAINS, sizeof(*groups));

	for (size_t i = 0; i < catalog->event_count; i++) {
		struct group *group = &groups[catalog->events[i].domain];

		group->domain = catalog->events[i].domain;
		*ARRAY_PUSH(group->events, group->count) = i;
	}
	struct plan *plan = plan_new(catalog, groups, catalog->domain_count, NULL, true);

	perf_stat_command(plan, out);
	for (size_t i = 0; i < MAX_DOMAINS; i++)
		free(groups[i].events);
	free(groups);
	plan_release(plan);
	catalog_release(catalog);
	return true;
}
