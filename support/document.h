/* document.h - a YAML file as a tree whose nodes know their place, with strict typed access.
 * Serves the CPU tables and both configuration files. Every error starts with
 * "file:line:column: ". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/error.h"
#include "support/text.h"

enum {
	DOCUMENT_MAX_BYTES = 1 << 20,
	DOCUMENT_MAX_DEPTH = 16,
	DOCUMENT_MAX_NODES = 100000, /* after aliases are expanded */
};

enum node_kind {
	NODE_NULL, /* nothing, ~ or null */
	NODE_SCALAR,
	NODE_LIST,
	NODE_MAP,
};

struct node {
	enum node_kind kind;
	const char *file;
	size_t line, column; /* from 1 */
	char *text;	     /* a scalar's */
	struct node *key;    /* in a map: the scalar that names this value */
	struct node **items; /* a list's or a map's values, in the file's order */
	size_t count;
};

/* Returns the root, a NODE_NULL for an empty file. Refuses duplicate keys and a second document.
 * `file` is copied. */
struct node *document_parse(const char *file, const char *data, size_t size, struct error *err);
void document_free(struct node *root); /* accepts NULL */

/* NULL when `map` is NULL, no map, or lacks the key. */
const struct node *node_get(const struct node *map, const char *key);

void node_error(const struct node *node, struct error *err, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
#define NODE_FAIL(node, err, ...) (node_error((node), (err), __VA_ARGS__), false)

/* The functions below succeed and leave `out` alone when `node` is NULL or a NODE_NULL, so that
 * defaults stand. */

/* Checks that it is a map, and, unless `keys` is NULL, that it has no keys but those. `keys` ends
 * with NULL. An unknown key's error names the nearest valid one. */
bool node_check_map(const struct node *node, const char *const *keys, struct error *err);
bool node_text(const struct node *node, const char **out, struct error *err); /* borrowed */
bool node_bool(const struct node *node, bool *out, struct error *err);
bool node_number(const struct node *node, double least, double most, double *out,
		 struct error *err);
bool node_integer(const struct node *node, long least, long most, long *out, struct error *err);
/* Appends a list of scalars, or a lone scalar. */
bool node_strings(const struct node *node, struct strings *out, struct error *err);
