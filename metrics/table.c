#include "metrics/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "support/alloc.h"
#include "support/embedded.h"

enum {
	MAX_LAYERS = 32,
	MAX_SECTION_ENTRIES = 1024,
};

const struct node *cpu_table_parse(struct catalog *catalog, const char *name, const char *text,
				   struct error *err)
{
	struct node *document = document_parse(name, text, strlen(text), err);

	if (document)
		*ARRAY_PUSH(catalog->documents, catalog->document_count) = document;
	return document;
}

static const struct embedded_file *shipped_table(const struct embedded_file *tables,
						 const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), TABLE_FOLDER "%s.yaml", name);
	return embedded_file_among(tables, path);
}

/* The file's document when it is a model's table, for the caller to free; else NULL. */
static struct node *parse_model(const struct embedded_file *file)
{
	struct error ignored;

	if (strncmp(file->path, TABLE_FOLDER, strlen(TABLE_FOLDER)) != 0)
		return NULL;
	struct node *document =
		document_parse(file->path, file->data, (size_t)(file->end - file->data), &ignored);

	if (node_get(document, "model"))
		return document;
	document_free(document);
	return NULL;
}

void catalog_list_models(struct strings *out)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		struct node *document = parse_model(file);

		if (document)
			strings_add(out, node_get(document, "model")->text);
		document_free(document);
	}
}

static bool in_ranges(const struct node *ranges, int number)
{
	struct number_set set = { 0 };

	return !ranges || (ranges->text && number_set_parse(&set, ranges->text) &&
			   number_set_has(&set, number));
}

static bool matches(const struct node *document, const struct cpu_identity *identity)
{
	const struct node *rules = node_get(document, "match");

	for (size_t i = 0; rules && i < rules->count; i++) {
		const struct node *rule = rules->items[i], *vendor = node_get(rule, "vendor");

		if (vendor && vendor->text && strcmp(vendor->text, identity->vendor) == 0 &&
		    in_ranges(node_get(rule, "family"), identity->family) &&
		    in_ranges(node_get(rule, "models"), identity->model) &&
		    in_ranges(node_get(rule, "revisions"), identity->revision))
			return true;
	}
	return false;
}

static const struct embedded_file *matching_table(const struct cpu_identity *identity)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		struct node *document = parse_model(file);
		bool found = matches(document, identity);

		document_free(document);
		if (found)
			return file;
	}
	return shipped_table(embedded_files, "generic");
}

const struct node *cpu_table_choose(struct catalog *catalog, const char *model, struct error *err)
{
	const struct embedded_file *file =
		model ? shipped_table(catalog->tables, model) : matching_table(&catalog->identity);
	const struct node *document = NULL;

	if (file && !(document = cpu_table_parse(catalog, file->path, file->data, err)))
		return NULL;
	if (node_get(document, "model"))
		return document;

	struct strings models = { 0 };
	struct buffer list = { 0 };

	catalog_list_models(&models);
	for (size_t i = 0; i < models.count; i++)
		buffer_printf(&list, "%s%s", i ? ", " : "", models.items[i]);
	error_set(err, "unknown CPU model \"%s\"; use one of %s", model, buffer_text(&list));
	buffer_free(&list);
	strings_free(&models);
	return NULL;
}

static bool check_keys(const struct node *document, struct error *err)
{
	static const char *const keys[] = { "model",	"title",      "inherits",
					    "match",	"pmu",	      "usual_revision",
					    "verified", "core_types", "max_group_size",
					    "events",	"terms",      "metrics",
					    NULL };
	static const char *const sections[] = { "core_types", "events", "terms", "metrics" };

	if (!node_check_map(document, keys, err))
		return false;
	for (size_t i = 0; i < ARRAY_LEN(sections); i++) {
		const struct node *section = node_get(document, sections[i]);

		if (!node_check_map(section, NULL, err))
			return false;
		if (section && section->count > MAX_SECTION_ENTRIES)
			return NODE_FAIL(section, err, "more than %d %s; use fewer",
					 MAX_SECTION_ENTRIES, sections[i]);
	}
	return true;
}

bool cpu_table_add(struct catalog *catalog, struct cpu_table *table, const struct node *document,
		   struct error *err)
{
	const struct node *bases = node_get(document, "inherits");

	if (!check_keys(document, err))
		return false;
	if (bases && bases->kind == NODE_SCALAR && !cpu_table_add_named(catalog, table, bases, err))
		return false;
	for (size_t i = 0; bases && i < bases->count; i++)
		if (!cpu_table_add_named(catalog, table, bases->items[i], err))
			return false;
	*ARRAY_PUSH(table->layers, table->count) = document;
	return true;
}

bool cpu_table_add_named(struct catalog *catalog, struct cpu_table *table, const struct node *name,
			 struct error *err)
{
	const struct embedded_file *file =
		name->text ? shipped_table(catalog->tables, name->text) : NULL;

	if (!file)
		return NODE_FAIL(name, err, "no such shipped table; name a file of " TABLE_FOLDER);
	/* A base that two parents share must not undo what the first of them changed. */
	for (size_t i = 0; i < table->count; i++)
		if (strcmp(table->layers[i]->file, file->path) == 0)
			return true;
	if (catalog->document_count > 3 * MAX_LAYERS || table->count >= MAX_LAYERS)
		return NODE_FAIL(name, err, "more than %d tables are inherited; break the circle",
				 MAX_LAYERS);
	const struct node *document = cpu_table_parse(catalog, file->path, file->data, err);

	return document && cpu_table_add(catalog, table, document, err);
}

const struct node *cpu_table_get(const struct cpu_table *table, const char *key)
{
	const struct node *found = NULL;

	for (size_t i = table->count; !found && i-- > 0;)
		found = node_get(table->layers[i], key);
	return found;
}

struct node cpu_table_section(const struct cpu_table *table, const char *section)
{
	struct node merged = { .kind = NODE_MAP };
	size_t kept = 0;

	for (size_t layer = 0; layer < table->count; layer++) {
		const struct node *map = node_get(table->layers[layer], section);

		for (size_t i = 0; map && i < map->count; i++) {
			struct node *entry = map->items[i];
			size_t at = 0;

			while (at < merged.count &&
			       strcasecmp(merged.items[at]->key->text, entry->key->text) != 0)
				at++;
			*(at < merged.count ? &merged.items[at]
					    : ARRAY_PUSH(merged.items, merged.count)) = entry;
		}
	}
	for (size_t i = 0; i < merged.count; i++)
		if (merged.items[i]->kind != NODE_NULL)
			merged.items[kept++] = merged.items[i];
	merged.count = kept;
	return merged;
}
