#include "metrics/builder.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "metrics/linker.h"
#include "support/alloc.h"

/* libpfm4's names for the kernel's software events, which need no PMU. */
static bool names_software_event(const char *code)
{
	static const char *const starts[] = {
		"PERF_COUNT_SW_", "cpu-clock",	      "task-clock",
		"page-faults",	  "faults",	      "minor-faults",
		"major-faults",	  "context-switches", "cs",
		"cpu-migrations", "migrations",	      "cgroup-switches"
	};
	const char *name = strncasecmp(code, "perf::", 6) == 0 ? code + 6 : code;

	for (size_t i = 0; i < ARRAY_LEN(starts); i++) {
		size_t length = strlen(starts[i]);

		if (strncasecmp(name, starts[i], length) == 0 &&
		    (!i || !name[length] || name[length] == ':'))
			return true;
	}
	return false;
}

char *event_code_pmu(const char *code)
{
	const char *slash = strchr(code, '/');

	if (slash)
		return xstrndup(code, (size_t)(slash - code));
	return names_software_event(code) ? xstrdup("software") : NULL;
}

static int domain_of_pmu(const struct catalog *catalog, int core_domain, const char *pmu)
{
	if (!pmu || strcmp(pmu, "hardware") == 0 || strcmp(pmu, "hw_cache") == 0)
		return core_domain;
	if (strcmp(pmu, "software") == 0 || strcmp(pmu, "tracepoint") == 0 ||
	    strcmp(pmu, "msr") == 0)
		return SOFTWARE_DOMAIN;
	for (int d = FIRST_CORE_DOMAIN; d < (int)catalog->domain_count; d++)
		for (size_t i = 0; i < catalog->domains[d].pmus.count; i++)
			if (fnmatch(catalog->domains[d].pmus.items[i], pmu, 0) == 0 ||
			    strcmp(catalog->domains[d].pmus.items[i], pmu) == 0)
				return d;
	return UNCORE_DOMAIN;
}

bool builder_add_event(struct builder *builder, int core_domain, const struct node *entry)
{
	static const char *const keys[] = {
		"code", "busy", "correction", "leader", "aliases", NULL
	};
	struct catalog *catalog = builder->catalog;
	struct event event = { .name = entry->key->text, .leader = NO_INDEX };
	bool map = entry->kind == NODE_MAP;

	if ((map && !node_check_map(entry, keys, builder->err)) ||
	    !node_text(map ? node_get(entry, "code") : entry, &event.code, builder->err) ||
	    !node_bool(node_get(entry, "busy"), &event.busy, builder->err) ||
	    !node_bool(node_get(entry, "correction"), &event.correction, builder->err))
		return false;
	if (!event.code)
		return NODE_FAIL(entry->key, builder->err,
				 "the event has no code; give one such as event=0xc0");
	char *pmu = event_code_pmu(event.code);

	event.domain = domain_of_pmu(catalog, core_domain, pmu);
	free(pmu);
	/* Both core types of a hybrid list the events that they share. */
	bool repeated = core_domain > FIRST_CORE_DOMAIN &&
			catalog_find_event(catalog, core_domain, event.name) != NO_INDEX;

	if (event.domain >= FIRST_CORE_DOMAIN ? event.domain != core_domain : repeated)
		return true;
	struct event *added = ARRAY_PUSH(catalog->events, catalog->event_count);

	*added = event;
	return node_strings(node_get(entry, "aliases"), &added->aliases, builder->err);
}

struct family *builder_add_family(struct builder *builder, const char *id)
{
	struct family *family = xcalloc(1, sizeof(*family));

	*ARRAY_PUSH(builder->catalog->families, builder->catalog->family_count) = family;
	family->id = id;
	family->scale = 1;
	return family;
}

bool alternatives_parse(struct alternatives *out, const struct node *node, struct error *err)
{
	bool list = node && node->kind == NODE_LIST;
	size_t count = list ? node->count : node != NULL;

	out->formulas = xcalloc(count, sizeof(*out->formulas));
	out->texts = xcalloc(count, sizeof(*out->texts));
	for (size_t i = 0; i < count; i++) {
		const struct node *item = list ? node->items[i] : node;
		const char **text = &out->texts[out->count];
		struct error cause;

		if (!node_text(item, text, err))
			return false;
		if (*text && !formula_parse(&out->formulas[out->count++], *text, &cause))
			return NODE_FAIL(item, err, "%s", cause.text);
	}
	return true;
}

void alternatives_free(struct alternatives *alternatives)
{
	for (size_t i = 0; i < alternatives->count; i++)
		formula_free(&alternatives->formulas[i]);
	free(alternatives->formulas);
	free(alternatives->texts);
}

void metric_free(struct metric *metric)
{
	free(metric->id);
	alternatives_free(&metric->value);
	alternatives_free(&metric->per);
}

bool builder_add_metric(struct builder *builder, const struct family *family, const char *member,
			int core_domain, const struct node *value, const struct node *per)
{
	struct catalog *catalog = builder->catalog;
	int index = (int)catalog->metric_count;
	struct metric *metric = ARRAY_PUSH(catalog->metrics, catalog->metric_count);
	unsigned domains = 0;
	struct error cause;

	metric->id = member ? xasprintf("%s/%s", family->id, member) : xstrdup(family->id);
	metric->family = family;
	metric->member = member;
	metric->domain = core_domain;
	metric->parent = NO_INDEX;
	metric->unless = NO_INDEX;
	if (member && strcmp(family->id, "topdown") == 0) {
		char *parent =
			xstrndup(metric->id, (size_t)(strrchr(metric->id, '/') - metric->id));

		metric->parent = catalog_find_metric(catalog, parent,
						     catalog->domains[core_domain].core_type);
		metric->level = catalog->metrics[metric->parent].level + 1;
		free(parent);
	}
	if (!alternatives_parse(&metric->value, value, builder->err) ||
	    !alternatives_parse(&metric->per, metric->value.count ? per : NULL, builder->err))
		return false;
	if (!linker_check(catalog, index, &metric->value, &domains, &cause) ||
	    !linker_check(catalog, index, &metric->per, &domains, &cause))
		return NODE_FAIL(value, builder->err, "%s", cause.text);
	if (domains & (domains - 1))
		return NODE_FAIL(
			value, builder->err,
			"the formula mixes software, core and uncore events, which are not "
			"counted together; serve each as a counter and combine them in PromQL");
	if (domains)
		metric->domain = __builtin_ctz(domains);
	else if (family->per_socket)
		metric->domain = UNCORE_DOMAIN;
	else if (metric->value.count && strcmp(family->id, "topdown") != 0)
		metric->domain = SOFTWARE_DOMAIN;
	return true;
}

void builder_drop_last_metric(struct builder *builder)
{
	metric_free(&builder->catalog->metrics[--builder->catalog->metric_count]);
}
