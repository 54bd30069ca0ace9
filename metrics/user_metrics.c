/* The `events` and `metrics` of the configuration file. */
#include <stdlib.h>

#include "metrics/builder.h"
#include "metrics/linker.h"
#include "metrics/planner.h"
#include "support/alloc.h"

enum {
	MAX_USER_DEFINITIONS = 128,
	MAX_NAME_LENGTH = 64,
};

static bool check_name(const struct node *key, struct error *err)
{
	/* Each would let two families share a sample's name. */
	static const char *const endings[] = { "_total", "_info", "_created",
					       "_count", "_sum",  "_bucket" };
	const char *name = key->text;
	size_t length = strlen(name);

	if (length > MAX_NAME_LENGTH || *name < 'a' || *name > 'z' ||
	    strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != length)
		return NODE_FAIL(
			key, err,
			"\"%s\" cannot be part of a metric's name; start with a letter, and use "
			"up to %d lower-case letters, digits and underscores",
			name, MAX_NAME_LENGTH);
	for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
		size_t ending = strlen(endings[i]);

		if (length >= ending && strcmp(name + length - ending, endings[i]) == 0)
			return NODE_FAIL(key, err,
					 "Prometheus reserves the ending %s; leave it out",
					 endings[i]);
	}
	return true;
}

static bool check_section(const struct node *section, struct error *err)
{
	if (!node_check_map(section, NULL, err))
		return false;
	if (section && section->count > MAX_USER_DEFINITIONS)
		return NODE_FAIL(section, err, "more than %d definitions; use fewer",
				 MAX_USER_DEFINITIONS);
	for (size_t i = 0; section && i < section->count; i++)
		if (!check_name(section->items[i]->key, err))
			return false;
	return true;
}

static bool names_something(const struct catalog *catalog, const char *name)
{
	for (size_t i = 0; i < catalog->term_count; i++)
		if (strcasecmp(catalog->terms[i].name, name) == 0)
			return true;
	for (int d = FIRST_CORE_DOMAIN; d < (int)catalog->domain_count; d++)
		if (catalog_find_event(catalog, d, name) != NO_INDEX)
			return true;
	return strcmp(name, "seconds") == 0 || strcmp(name, "smt") == 0 ||
	       strcmp(name, "model") == 0 || strcmp(name, "revision") == 0;
}

static size_t count_software_events(const struct catalog *catalog)
{
	size_t count = 0;

	for (size_t i = 0; i < catalog->event_count; i++)
		count += catalog->events[i].domain == SOFTWARE_DOMAIN;
	return count;
}

bool builder_add_user_events(struct builder *builder)
{
	const struct node *events = node_get(builder->config, "events");
	const struct catalog *catalog = builder->catalog;

	if (!check_section(events, builder->err))
		return false;
	for (size_t i = 0; events && i < events->count; i++) {
		const struct node *entry = events->items[i];
		const char *code = NULL;

		if (names_something(catalog, entry->key->text))
			return NODE_FAIL(
				entry->key, builder->err,
				"%s defines \"%s\" already; use that, or pick another name",
				catalog->model, entry->key->text);
		if (!node_text(entry, &code, builder->err))
			return false;
		for (int d = FIRST_CORE_DOMAIN; d < (int)catalog->domain_count; d++)
			if (!builder_add_event(builder, d, entry))
				return false;
		if (count_software_events(catalog) > MAX_SOFTWARE_EVENTS)
			return NODE_FAIL(entry->key, builder->err,
					 "more than %d software events, with the "
					 "exporter's own three; use fewer",
					 MAX_SOFTWARE_EVENTS);
	}
	return true;
}

static bool is_taken(const struct catalog *catalog, const char *name)
{
	for (size_t i = 0; i < catalog->family_count; i++) {
		const struct family *family = catalog->families[i];

		if (strcmp(family->id, name) == 0 ||
		    (family->counter && strcmp(family->counter, name) == 0) ||
		    (family->gauge && strcmp(family->gauge, name) == 0))
			return true;
	}
	return strcmp(name, "info") == 0 || strcmp(name, "total") == 0 ||
	       strcmp(name, "created") == 0 || strcmp(name, "dram_peak_bytes_per_second") == 0;
}

/* A socket's family is pmu_<name>, which must not reach into another scope's names. */
static bool starts_like_a_scope(const char *name)
{
	static const char *const scopes[] = { "node_", "cpu_", "cgroup_", "exporter_" };

	for (size_t i = 0; i < ARRAY_LEN(scopes); i++)
		if (strncmp(name, scopes[i], strlen(scopes[i])) == 0)
			return true;
	return false;
}

/* Makes the family a counter or a gauge, by the formula of its last metric. */
static bool shape_family(struct builder *builder, struct family *family, const struct node *formula,
			 const char *help)
{
	int last = (int)builder->catalog->metric_count - 1;
	const struct metric *metric = &builder->catalog->metrics[last];
	struct formula linked = { 0 };
	bool whole = linker_link_value(builder->catalog, last, &linked);
	double degree = whole ? formula_degree(&linked) : 0;

	formula_free(&linked);
	if (!whole)
		return NODE_FAIL(formula, builder->err,
				 "the formula is empty, or has more than %d steps; rewrite it",
				 FORMULA_MAX_STEPS);
	if (degree != 0 && degree != 1)
		return NODE_FAIL(
			formula, builder->err,
			"the formula is neither a count nor a ratio of counts; add only like "
			"to like, and multiply no count by another");
	family->per_socket = metric->domain == UNCORE_DOMAIN;
	if (family->per_socket && starts_like_a_scope(family->id))
		return NODE_FAIL(formula, builder->err,
				 "pmu_%s would pass for another scope's metric; pick another name",
				 family->id);
	char *described = xasprintf("User-defined: %s.", metric->value.texts[0]);

	strings_add(&family->owned, help && *help ? help : described);
	free(described);
	family->main = true;
	*(degree == 1 ? &family->counter : &family->gauge) = family->id;
	*(degree == 1 ? &family->counter_help : &family->gauge_help) = family->owned.items[0];
	return true;
}

static bool add_user_metric(struct builder *builder, const struct node *key,
			    const struct node *formula, const char *help)
{
	struct catalog *catalog = builder->catalog;
	size_t first = catalog->metric_count;

	if (is_taken(catalog, key->text))
		return NODE_FAIL(key, builder->err,
				 "a metric \"%s\" exists already; pick another name", key->text);
	struct family *family = builder_add_family(builder, key->text);

	/* On a hybrid processor it is enough that one core type has the events. */
	for (int d = FIRST_CORE_DOMAIN; d < (int)catalog->domain_count; d++) {
		bool ok = builder_add_metric(builder, family, NULL, d, formula, NULL);
		struct metric *metric = &catalog->metrics[catalog->metric_count - 1];

		metric->enabled = true;
		metric->set = "user";
		if (!ok ||
		    (catalog->metric_count > first + 1 && metric->domain < FIRST_CORE_DOMAIN))
			builder_drop_last_metric(builder);
	}
	return catalog->metric_count > first && shape_family(builder, family, formula, help);
}

static bool is_used_since(const struct catalog *catalog, size_t first_metric, const char *name)
{
	for (size_t m = first_metric; m < catalog->metric_count; m++) {
		const struct alternatives *value = &catalog->metrics[m].value;

		for (size_t f = 0; f < value->count; f++)
			for (size_t i = 0; i < value->formulas[f].count; i++)
				if (value->formulas[f].steps[i].name &&
				    strcasecmp(value->formulas[f].steps[i].name, name) == 0)
					return true;
	}
	return false;
}

bool builder_add_user_metrics(struct builder *builder)
{
	static const char *const keys[] = { "formula", "help", NULL };
	const struct node *metrics = node_get(builder->config, "metrics");
	const struct node *events = node_get(builder->config, "events");
	size_t first = builder->catalog->metric_count;
	bool ok = check_section(metrics, builder->err);

	for (size_t i = 0; ok && metrics && i < metrics->count; i++) {
		const struct node *entry = metrics->items[i];
		const struct node *formula =
			entry->kind == NODE_MAP ? node_get(entry, "formula") : entry;
		const char *help = NULL;

		ok = (formula == entry || node_check_map(entry, keys, builder->err)) &&
		     node_text(node_get(entry, "help"), &help, builder->err) &&
		     (formula ? add_user_metric(builder, entry->key, formula, help)
			      : NODE_FAIL(entry, builder->err,
					  "the metric has no formula; add one"));
	}
	/* An event that no formula uses was defined in order to be seen. */
	for (size_t i = 0; ok && events && i < events->count; i++) {
		const struct node *key = events->items[i]->key;

		if (!is_used_since(builder->catalog, first, key->text))
			ok = add_user_metric(builder, key, key, NULL);
	}
	return ok;
}
