#include "metrics/catalog.h"

#include <stdlib.h>
#include <strings.h>

#include "metrics/builder.h"
#include "support/alloc.h"
#include "support/embedded.h"

int catalog_find_event(const struct catalog *catalog, int domain, const char *name)
{
	int by_alias = NO_INDEX;

	for (int i = 0; i < (int)catalog->event_count; i++) {
		const struct event *event = &catalog->events[i];

		if (event->domain >= FIRST_CORE_DOMAIN && event->domain != domain)
			continue;
		if (strcasecmp(event->name, name) == 0)
			return i;
		for (size_t a = 0; by_alias == NO_INDEX && a < event->aliases.count; a++)
			if (strcasecmp(event->aliases.items[a], name) == 0)
				by_alias = i;
	}
	return by_alias;
}

int catalog_find_metric(const struct catalog *catalog, const char *id, const char *core_type)
{
	for (int i = 0; i < (int)catalog->metric_count; i++) {
		const char *own_type = catalog->domains[catalog->metrics[i].domain].core_type;

		if (strcmp(catalog->metrics[i].id, id) == 0 &&
		    (!core_type || !own_type || strcmp(own_type, core_type) == 0))
			return i;
	}
	return NO_INDEX;
}

static bool add_core_domain(struct builder *builder, const struct node *model,
			    const struct node *core_type)
{
	struct catalog *catalog = builder->catalog;

	if (catalog->domain_count == MAX_DOMAINS)
		return NODE_FAIL(core_type, builder->err,
				 "a third core type; at most two are known");
	struct cpu_table *table = &builder->tables[catalog->domain_count];
	struct domain *domain = &catalog->domains[catalog->domain_count++];

	domain->kind = DOMAIN_CORE;
	domain->core_type = core_type ? core_type->key->text : NULL;
	return cpu_table_add(catalog, table, model, builder->err) &&
	       (!core_type || cpu_table_add_named(catalog, table, core_type, builder->err)) &&
	       node_strings(cpu_table_get(table, "pmu"), &domain->pmus, builder->err) &&
	       node_integer(cpu_table_get(table, "max_group_size"), 1, 64, &domain->max_group_size,
			    builder->err);
}

static bool add_domains(struct builder *builder, const struct node *model)
{
	struct catalog *catalog = builder->catalog;
	struct cpu_table whole = { 0 };
	long revision = 0;

	for (size_t d = 0; d < MAX_DOMAINS; d++)
		catalog->domains[d] = (struct domain){ .cycles = NO_INDEX,
						       .instructions = NO_INDEX,
						       .topdown = NO_INDEX };
	catalog->domains[SOFTWARE_DOMAIN].kind = DOMAIN_SOFTWARE;
	catalog->domains[UNCORE_DOMAIN].kind = DOMAIN_UNCORE;
	catalog->domain_count = FIRST_CORE_DOMAIN;
	catalog->model = "custom";
	bool ok = cpu_table_add(catalog, &whole, model, builder->err) &&
		  node_text(cpu_table_get(&whole, "model"), &catalog->model, builder->err);

	catalog->title = catalog->model;
	ok = ok && node_text(cpu_table_get(&whole, "title"), &catalog->title, builder->err) &&
	     node_integer(cpu_table_get(&whole, "usual_revision"), 0, 255, &revision, builder->err);
	if (catalog->identity.revision < 0)
		catalog->identity.revision = (int)revision;
	const struct node *types = cpu_table_get(&whole, "core_types");

	free(whole.layers);
	if (!types || !types->count)
		return ok && add_core_domain(builder, model, NULL);
	for (size_t i = 0; ok && i < types->count; i++)
		ok = add_core_domain(builder, model, types->items[i]);
	return ok;
}

static bool link_leader(struct builder *builder, int domain, const struct node *entry)
{
	struct catalog *catalog = builder->catalog;
	int event = catalog_find_event(catalog, domain, entry->key->text);
	const char *name = NULL;

	if (!node_text(node_get(entry, "leader"), &name, builder->err))
		return false;
	if (!name || event == NO_INDEX)
		return true;
	int leader = catalog_find_event(catalog, domain, name);

	if (leader == NO_INDEX || catalog->events[leader].domain != catalog->events[event].domain)
		return NODE_FAIL(entry, builder->err, "its PMU has no event \"%s\"; define it",
				 name);
	catalog->events[event].leader = leader;
	return true;
}

static bool add_events_and_terms(struct builder *builder, int d)
{
	struct catalog *catalog = builder->catalog;
	const struct cpu_table *table = &builder->tables[d];
	struct node events = cpu_table_section(table, "events"),
		    terms = cpu_table_section(table, "terms");
	struct domain *domain = &catalog->domains[d];
	bool ok = true;

	for (size_t i = 0; ok && i < events.count; i++)
		ok = builder_add_event(builder, d, events.items[i]);
	for (size_t i = 0; ok && i < events.count; i++)
		ok = link_leader(builder, d, events.items[i]);
	for (size_t i = 0; ok && i < terms.count; i++) {
		struct term *term = ARRAY_PUSH(catalog->terms, catalog->term_count);

		*term = (struct term){ .name = terms.items[i]->key->text, .domain = d };
		ok = alternatives_parse(&term->value, terms.items[i], builder->err);
	}
	free(events.items);
	free(terms.items);
	domain->cycles = catalog_find_event(catalog, d, "cycles");
	domain->instructions = catalog_find_event(catalog, d, "instructions");
	if (ok &&
	    (domain->cycles == NO_INDEX || catalog->events[domain->cycles].domain != d ||
	     domain->instructions == NO_INDEX || catalog->events[domain->instructions].domain != d))
		return NODE_FAIL(table->layers[table->count - 1], builder->err,
				 "the table lacks the core events cycles and instructions; define "
				 "them, or inherit `generic`");
	return ok;
}

static bool check_sets(struct builder *builder)
{
	const struct node *known = node_get(builder->shared, "sets");
	const struct node *chosen = node_get(builder->config, "sets");
	const char **names = xcalloc(known->count + 1, sizeof(*names));

	for (size_t i = 0; i < known->count; i++)
		names[i] = known->items[i]->key->text;
	bool on, ok = node_check_map(chosen, names, builder->err);

	for (size_t i = 0; ok && chosen && i < chosen->count; i++)
		ok = node_bool(chosen->items[i], &on, builder->err);
	free(names);
	return ok;
}

static bool decide_enabled(struct builder *builder, struct metric *metric, const struct node *name)
{
	if (!node_text(name, &metric->set, builder->err))
		return false;
	const struct node *set =
		metric->set ? node_get(node_get(builder->shared, "sets"), metric->set) : NULL;

	if (!set)
		return NODE_FAIL(name, builder->err, "no such set; name one of families.yaml");
	bool ok = node_bool(node_get(set, "default"), &metric->enabled, builder->err) &&
		  node_bool(node_get(node_get(builder->config, "sets"), metric->set),
			    &metric->enabled, builder->err);

	metric->enabled |= builder->all_sets;
	return ok;
}

/* The most particular of three places that has the key. */
static const struct node *setting(const char *key, const struct node *entry,
				  const struct node *member, const struct node *family)
{
	const struct node *found = node_get(entry, key);

	found = found ? found : node_get(member, key);
	return found ? found : node_get(family, key);
}

/* `definition` is the family's in families.yaml, `member` one of its members or NULL, and `entries`
 * the table's metrics. */
static bool add_metric(struct builder *builder, const struct family *family, int d,
		       const struct node *definition, const struct node *member,
		       const struct node *entries)
{
	static const char *const keys[] = { "formula", "per", "set", NULL };
	struct catalog *catalog = builder->catalog;
	const char *name = member ? member->key->text : NULL;
	char *id = name ? xasprintf("%s/%s", family->id, name) : xstrdup(family->id);
	const struct node *entry = node_get(entries, id);
	bool detailed = !entry || entry->kind == NODE_MAP;

	free(id);
	if ((detailed && !node_check_map(entry, keys, builder->err)) ||
	    !builder_add_metric(builder, family, name, d,
				detailed ? setting("formula", entry, member, definition) : entry,
				setting("per", entry, member, definition)))
		return false;
	struct metric *metric = &catalog->metrics[catalog->metric_count - 1];

	if (d > FIRST_CORE_DOMAIN && metric->domain < FIRST_CORE_DOMAIN) {
		builder_drop_last_metric(builder);
		return true;
	}
	if (family->per_socket != (metric->domain == UNCORE_DOMAIN))
		return NODE_FAIL(entry ? entry : definition, builder->err,
				 "uncore events and per-socket families go only with each other");
	const struct node *unless = node_get(member, "unless");

	if (unless)
		metric->unless =
			catalog_find_metric(catalog, unless->text, catalog->domains[d].core_type);
	metric->first_class = metric->level == 1;
	return node_text(member && member->text ? member
						: node_get(member ? member : definition, "meaning"),
			 &metric->meaning, builder->err) &&
	       node_bool(setting("optional", NULL, member, definition), &metric->optional,
			 builder->err) &&
	       node_bool(node_get(definition, "first_class"), &metric->first_class, builder->err) &&
	       decide_enabled(builder, metric, setting("set", entry, member, definition));
}

static bool add_family(struct builder *builder, const struct node *definition,
		       const struct node *entries)
{
	struct catalog *catalog = builder->catalog;
	struct family *family = builder_add_family(builder, definition->key->text);
	const struct node *members = node_get(definition, "members");
	bool tree = strcmp(family->id, "topdown") == 0;
	struct error *err = builder->err;
	bool ok = node_text(node_get(definition, "counter"), &family->counter, err) &&
		  node_text(node_get(definition, "counter_help"), &family->counter_help, err) &&
		  node_text(node_get(definition, "gauge"), &family->gauge, err) &&
		  node_text(node_get(definition, "gauge_help"), &family->gauge_help, err) &&
		  node_text(node_get(definition, "label"), &family->label, err) &&
		  node_number(node_get(definition, "scale"), 0, 1e18, &family->scale, err) &&
		  node_bool(node_get(definition, "main"), &family->main, err) &&
		  node_bool(node_get(definition, "per_socket"), &family->per_socket, err);

	for (int d = FIRST_CORE_DOMAIN; ok && d < (int)catalog->domain_count; d++) {
		if (tree)
			catalog->domains[d].topdown = (int)catalog->metric_count;
		if (tree || !members)
			ok = add_metric(builder, family, d, definition, NULL, &entries[d]);
		for (size_t i = 0; ok && members && i < members->count; i++)
			ok = add_metric(builder, family, d, definition, members->items[i],
					&entries[d]);
	}
	return ok;
}

static bool check_known(struct builder *builder, const struct node *key)
{
	const struct catalog *catalog = builder->catalog;
	struct suggestion nearest = { .wanted = key->text };

	if (catalog_find_metric(catalog, key->text, NULL) != NO_INDEX)
		return true;
	for (size_t m = 0; m < catalog->metric_count; m++)
		suggestion_offer(&nearest, catalog->metrics[m].id);
	return NODE_FAIL(key, builder->err, "unknown metric \"%s\"; did you mean \"%s\"?",
			 key->text, nearest.best);
}

static bool add_families(struct builder *builder)
{
	const struct node *families = node_get(builder->shared, "families");
	struct node entries[MAX_DOMAINS];
	bool ok = true;

	for (size_t d = 0; d < MAX_DOMAINS; d++)
		entries[d] = cpu_table_section(&builder->tables[d], "metrics");
	for (size_t i = 0; ok && i < families->count; i++)
		ok = add_family(builder, families->items[i], entries);
	for (size_t d = 0; d < MAX_DOMAINS; d++) {
		for (size_t i = 0; ok && i < entries[d].count; i++)
			ok = check_known(builder, entries[d].items[i]->key);
		free(entries[d].items);
	}
	return ok;
}

static bool build(struct builder *builder, const struct catalog_options *options)
{
	const struct embedded_file *families = embedded_file("metrics/families.yaml");
	struct catalog *catalog = builder->catalog;
	struct error *err = builder->err;

	builder->shared = cpu_table_parse(catalog, families->path, families->data, err);
	if (!builder->shared)
		return false;
	if (options->config_text) {
		builder->config =
			cpu_table_parse(catalog, options->config_name, options->config_text, err);
		if (!builder->config || !check_sets(builder))
			return false;
	}
	const struct node *events = node_get(builder->shared, "events");
	const struct node *model =
		options->table_text
			? cpu_table_parse(catalog, options->table_name, options->table_text, err)
			: cpu_table_choose(catalog, options->model, err);
	bool ok = model && add_domains(builder, model);

	for (size_t i = 0; ok && i < events->count; i++)
		ok = builder_add_event(builder, FIRST_CORE_DOMAIN, events->items[i]);
	catalog->context_switches =
		catalog_find_event(catalog, FIRST_CORE_DOMAIN, "context_switches");
	for (int d = FIRST_CORE_DOMAIN; ok && d < (int)catalog->domain_count; d++)
		ok = add_events_and_terms(builder, d);
	return ok && add_families(builder) && builder_add_user_events(builder) &&
	       builder_add_user_metrics(builder);
}

struct catalog *catalog_new(const struct catalog_options *options, struct error *err)
{
	struct catalog *catalog = xcalloc(1, sizeof(*catalog));
	struct builder builder = { .catalog = catalog, .all_sets = options->all_sets, .err = err };

	catalog->references = 1;
	catalog->identity = options->identity;
	catalog->tables = options->tables ? options->tables : embedded_files;
	bool ok = build(&builder, options);

	catalog->tables = NULL;
	for (size_t d = 0; d < MAX_DOMAINS; d++)
		free(builder.tables[d].layers);
	if (ok)
		return catalog;
	catalog_release(catalog);
	return NULL;
}

struct catalog *catalog_hold(struct catalog *catalog)
{
	catalog->references++;
	return catalog;
}

void catalog_release(struct catalog *catalog)
{
	if (!catalog || --catalog->references)
		return;
	for (size_t i = 0; i < catalog->domain_count; i++)
		strings_free(&catalog->domains[i].pmus);
	for (size_t i = 0; i < catalog->event_count; i++)
		strings_free(&catalog->events[i].aliases);
	for (size_t i = 0; i < catalog->term_count; i++)
		alternatives_free(&catalog->terms[i].value);
	for (size_t i = 0; i < catalog->metric_count; i++)
		metric_free(&catalog->metrics[i]);
	for (size_t i = 0; i < catalog->family_count; i++) {
		strings_free(&catalog->families[i]->owned);
		free(catalog->families[i]);
	}
	for (size_t i = 0; i < catalog->document_count; i++)
		document_free(catalog->documents[i]);
	free(catalog->events);
	free(catalog->terms);
	free(catalog->metrics);
	free(catalog->families);
	free(catalog->documents);
	free(catalog);
}
