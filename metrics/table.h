/* table.h - finds a CPU's table, and lays it over those that it inherits. For catalog.c. */
#pragma once

#include "metrics/catalog.h"

/* Documents, the most basic first. A zeroed struct is an empty table. */
struct cpu_table {
	const struct node **layers;
	size_t count;
};

/* Parses a file, which the catalog then owns. */
const struct node *cpu_table_parse(struct catalog *catalog, const char *name, const char *text,
				   struct error *err);

/* The document of the model named, or, for NULL, of the one that matches the identity. */
const struct node *cpu_table_choose(struct catalog *catalog, const char *model, struct error *err);

/* Adds what `document` inherits, then the document itself. */
bool cpu_table_add(struct catalog *catalog, struct cpu_table *table, const struct node *document,
		   struct error *err);
/* The same for the shipped file that the scalar `name` names. */
bool cpu_table_add_named(struct catalog *catalog, struct cpu_table *table, const struct node *name,
			 struct error *err);

/* The last layer's value for a top-level key, or NULL. */
const struct node *cpu_table_get(const struct cpu_table *table, const char *key);

/* A section's entries over all layers, without those that were replaced or removed, as a map.
 * The caller frees its `items`. */
struct node cpu_table_section(const struct cpu_table *table, const char *section);
