#include "support/document.h"

#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>
#include <yaml.h>

#include "support/alloc.h"

enum {
	MAX_ANCHORS = 1000,
	MAX_PERCENT_SIGNS = 2000,
	MAX_TEXT_BYTES = 4 * DOCUMENT_MAX_BYTES, /* after aliases are expanded */
};

struct anchor {
	char *name;
	const struct node *node;
};

struct reader {
	yaml_parser_t parser;
	yaml_event_t event;
	const char *file;
	struct anchor *anchors;
	size_t anchor_count, node_count, text_bytes;
	struct error *err;
};

static void node_free(struct node *node)
{
	if (!node)
		return;
	for (size_t i = 0; i < node->count; i++)
		node_free(node->items[i]);
	node_free(node->key);
	free(node->items);
	free(node->text);
	free(node);
}

void document_free(struct node *root)
{
	if (root)
		free((char *)root->file);
	node_free(root);
}

void node_error(const struct node *node, struct error *err, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
	error_prefix(err, "%s:%zu:%zu", node->file, node->line, node->column);
}

static struct node place(const struct reader *reader, yaml_mark_t mark)
{
	return (struct node){ .file = reader->file,
			      .line = mark.line + 1,
			      .column = mark.column + 1 };
}

static bool next_event(struct reader *reader)
{
	yaml_parser_t *parser = &reader->parser;

	yaml_event_delete(&reader->event);
	if (yaml_parser_parse(parser, &reader->event))
		return true;
	struct node at = place(reader, parser->problem_mark);

	if (parser->error == YAML_READER_ERROR)
		return NODE_FAIL(&at, reader->err, "%s at byte %zu; save the file as UTF-8",
				 parser->problem, parser->problem_offset);
	return NODE_FAIL(&at, reader->err,
			 "not valid YAML: %s; indent with spaces, replace tabs and no-break "
			 "spaces, and quote text that holds * : or #",
			 parser->problem);
}

static bool within_limits(struct reader *reader, const struct node *node, int depth)
{
	reader->text_bytes += node->text ? strlen(node->text) : 0;
	if (depth > DOCUMENT_MAX_DEPTH)
		return NODE_FAIL(node, reader->err, "nested more than %d deep; flatten it",
				 DOCUMENT_MAX_DEPTH);
	if (++reader->node_count > DOCUMENT_MAX_NODES || reader->text_bytes > MAX_TEXT_BYTES)
		return NODE_FAIL(
			node, reader->err,
			"more than %d values or %d bytes, with aliases written out; shorten it",
			DOCUMENT_MAX_NODES, MAX_TEXT_BYTES);
	return true;
}

static bool copy_node(struct reader *reader, struct node *to, const struct node *from, int depth)
{
	to->kind = from->kind;
	to->text = from->text ? xstrdup(from->text) : NULL;
	if (!within_limits(reader, to, depth))
		return false;
	for (size_t i = 0; i < from->count; i++) {
		const struct node *source = from->items[i];
		struct node at = { .file = to->file,
				   .line = source->line,
				   .column = source->column };
		struct node *item = xmemdup(&at, sizeof(at));

		*ARRAY_PUSH(to->items, to->count) = item;
		if (source->key) {
			item->key = xmemdup(&at, sizeof(at));
			if (!copy_node(reader, item->key, source->key, depth + 1))
				return false;
		}
		if (!copy_node(reader, item, source, depth + 1))
			return false;
	}
	return true;
}

static bool read_alias(struct reader *reader, struct node *node, int depth)
{
	const char *name = (const char *)reader->event.data.alias.anchor;

	for (size_t i = reader->anchor_count; i-- > 0;)
		if (reader->anchors[i].node && strcmp(reader->anchors[i].name, name) == 0)
			return copy_node(reader, node, reader->anchors[i].node, depth);
	return NODE_FAIL(node, reader->err, "no anchor &%s; quote text that starts with *", name);
}

static bool read_scalar(struct reader *reader, struct node *node)
{
	const char *text = (const char *)reader->event.data.scalar.value;
	bool plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;

	if (plain && (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0))
		return true;
	if (strlen(text) != reader->event.data.scalar.length)
		return NODE_FAIL(node, reader->err, "the text holds a NUL; remove it");
	node->kind = NODE_SCALAR;
	node->text = xstrdup(text);
	return true;
}

static int compare_keys(const void *a, const void *b)
{
	const struct node *left = (*(struct node *const *)a)->key;
	const struct node *right = (*(struct node *const *)b)->key;
	int order = strcmp(left->text, right->text);

	return order ? order : (left->line > right->line) - (left->line < right->line);
}

static bool keys_are_unique(const struct node *map, struct error *err)
{
	struct node **sorted = xmemdup(map->items, map->count * sizeof(*sorted));
	bool unique = true;

	qsort(sorted, map->count, sizeof(*sorted), compare_keys);
	for (size_t i = 1; unique && i < map->count; i++) {
		const struct node *first = sorted[i - 1]->key, *again = sorted[i]->key;

		if (strcmp(first->text, again->text) == 0)
			unique = NODE_FAIL(
				again, err,
				"duplicate key \"%s\", first on line %zu; keep one of them",
				again->text, first->line);
	}
	free(sorted);
	return unique;
}

static bool read_node(struct reader *reader, struct node *node, int depth);

static bool read_items(struct reader *reader, struct node *node, int depth)
{
	while (next_event(reader)) {
		if (reader->event.type == YAML_SEQUENCE_END_EVENT)
			return true;
		if (reader->event.type == YAML_MAPPING_END_EVENT)
			return keys_are_unique(node, reader->err);
		struct node *item = xcalloc(1, sizeof(*item));

		*ARRAY_PUSH(node->items, node->count) = item;
		if (node->kind == NODE_MAP) {
			item->key = xcalloc(1, sizeof(*item));
			if (!read_node(reader, item->key, depth + 1))
				return false;
			if (item->key->kind != NODE_SCALAR)
				return NODE_FAIL(item->key, reader->err, "a key must be a word");
			if (!next_event(reader))
				return false;
		}
		if (!read_node(reader, item, depth + 1))
			return false;
	}
	return false;
}

/* Reads the node that starts at the current event. */
static bool read_node(struct reader *reader, struct node *node, int depth)
{
	const yaml_event_t *event = &reader->event;
	struct node *key = node->key;

	*node = place(reader, event->start_mark);
	node->key = key;
	if (event->type == YAML_ALIAS_EVENT)
		return read_alias(reader, node, depth);

	bool scalar = event->type == YAML_SCALAR_EVENT;
	bool list = event->type == YAML_SEQUENCE_START_EVENT;
	const yaml_char_t *name = scalar ? event->data.scalar.anchor
				  : list ? event->data.sequence_start.anchor
					 : event->data.mapping_start.anchor;
	size_t anchor = reader->anchor_count;
	bool anchored = name != NULL;

	if (anchored && anchor == MAX_ANCHORS)
		return NODE_FAIL(node, reader->err, "more than %d anchors; use fewer", MAX_ANCHORS);
	if (anchored)
		ARRAY_PUSH(reader->anchors, reader->anchor_count)->name =
			xstrdup((const char *)name);
	if (!scalar)
		node->kind = list ? NODE_LIST : NODE_MAP;
	if ((scalar && !read_scalar(reader, node)) || !within_limits(reader, node, depth) ||
	    (!scalar && !read_items(reader, node, depth)))
		return false;
	/* Only now, so that a node cannot hold itself. */
	if (anchored)
		reader->anchors[anchor].node = node;
	return true;
}

static bool read_stream(struct reader *reader, struct node *root)
{
	while (next_event(reader)) {
		if (reader->event.type == YAML_STREAM_END_EVENT)
			return true;
		if (reader->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (!next_event(reader))
			return false;
		struct node at = place(reader, reader->event.start_mark);
		bool empty = reader->event.type == YAML_SCALAR_EVENT &&
			     !reader->event.data.scalar.length;

		if (empty)
			continue;
		if (root->kind != NODE_NULL)
			return NODE_FAIL(&at, reader->err,
					 "a second document starts here; remove the --- before it");
		if (!read_node(reader, root, 1))
			return false;
	}
	return false;
}

/* libyaml compares each %TAG directive with all before it, before we see any of them. */
static size_t count_percent_signs(const char *data, size_t size)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++)
		count += data[i] == '%';
	return count;
}

struct node *document_parse(const char *file, const char *data, size_t size, struct error *err)
{
	struct reader reader = { .file = xstrdup(file), .err = err };
	struct node *root = xcalloc(1, sizeof(*root));
	bool ok;

	*root = place(&reader, (yaml_mark_t){ 0 });
	yaml_parser_initialize(&reader.parser);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)(size ? data : ""),
				     size);
	if (size > DOCUMENT_MAX_BYTES)
		ok = NODE_FAIL(root, err,
			       "over the limit of %d bytes; check that it is the right file",
			       DOCUMENT_MAX_BYTES);
	else if (count_percent_signs(data, size) > MAX_PERCENT_SIGNS)
		ok = NODE_FAIL(root, err,
			       "more than %d percent signs, which start directives; use fewer",
			       MAX_PERCENT_SIGNS);
	else
		ok = read_stream(&reader, root);
	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	for (size_t i = 0; i < reader.anchor_count; i++)
		free(reader.anchors[i].name);
	free(reader.anchors);
	if (ok)
		return root;
	document_free(root);
	return NULL;
}

const struct node *node_get(const struct node *map, const char *key)
{
	for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
		if (strcmp(map->items[i]->key->text, key) == 0)
			return map->items[i];
	return NULL;
}

static bool is_unset(const struct node *node)
{
	return !node || node->kind == NODE_NULL;
}

bool node_check_map(const struct node *node, const char *const *keys, struct error *err)
{
	if (is_unset(node))
		return true;
	if (node->kind != NODE_MAP)
		return NODE_FAIL(node, err, "expected keys with values; write \"key: value\"");
	for (size_t i = 0; keys && i < node->count; i++) {
		const struct node *key = node->items[i]->key;
		struct suggestion nearest = { .wanted = key->text };
		const char *const *known = keys;

		for (; *known && strcmp(*known, key->text) != 0; known++)
			suggestion_offer(&nearest, *known);
		if (!*known)
			return NODE_FAIL(key, err, "unknown key \"%s\"; did you mean \"%s\"?",
					 key->text, nearest.best);
	}
	return true;
}

bool node_text(const struct node *node, const char **out, struct error *err)
{
	if (is_unset(node))
		return true;
	if (node->kind != NODE_SCALAR)
		return NODE_FAIL(node, err, "expected one value, not a %s; quote it if it is text",
				 node->kind == NODE_LIST ? "list" : "map");
	*out = node->text;
	return true;
}

bool node_bool(const struct node *node, bool *out, struct error *err)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on" };
	const char *text = NULL;

	if (!node_text(node, &text, err))
		return false;
	for (size_t i = 0; text && i < ARRAY_LEN(words); i++) {
		if (strcasecmp(text, words[i]) == 0) {
			*out = i % 2;
			return true;
		}
	}
	return !text || NODE_FAIL(node, err, "\"%s\" is no truth value; write true or false", text);
}

bool node_number(const struct node *node, double least, double most, double *out, struct error *err)
{
	const char *text = NULL;
	char *end;

	if (!node_text(node, &text, err))
		return false;
	if (!text)
		return true;
	double number = strtod(text, &end);

	if (end == text || *end || !(number >= least && number <= most))
		return NODE_FAIL(node, err,
				 "\"%s\" is not allowed; write a number from %.10g to %.10g", text,
				 least, most);
	*out = number;
	return true;
}

bool node_integer(const struct node *node, long least, long most, long *out, struct error *err)
{
	const char *text = NULL;
	char *end;

	if (!node_text(node, &text, err))
		return false;
	if (!text)
		return true;
	long number = strtol(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);

	if (end == text || *end || number < least || number > most)
		return NODE_FAIL(node, err,
				 "\"%s\" is not allowed; write a whole number from %ld to %ld",
				 text, least, most);
	*out = number;
	return true;
}

bool node_strings(const struct node *node, struct strings *out, struct error *err)
{
	bool list = node && node->kind == NODE_LIST;

	for (size_t i = 0; i < (list ? node->count : 1); i++) {
		const char *text = NULL;

		if (!node_text(list ? node->items[i] : node, &text, err))
			return false;
		if (text)
			strings_add(out, text);
		else if (list)
			return NODE_FAIL(node->items[i], err,
					 "an empty item; fill it in or remove it");
	}
	return true;
}
