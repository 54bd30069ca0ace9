#include "config/values.h"

#include <strings.h>

#include "support/alloc.h"

bool node_choice(const struct node *node, const char *const *names, int *out, struct error *err)
{
	struct buffer valid = { 0 };
	const char *text = NULL;

	if (!node_text(node, &text, err))
		return false;
	if (!text)
		return true;
	for (int i = 0; names[i]; i++) {
		if (strcasecmp(text, names[i]) == 0) {
			*out = i;
			return true;
		}
	}
	for (int i = 0; names[i]; i++)
		buffer_printf(&valid, "%s%s", !i ? "" : names[i + 1] ? ", " : " or ", names[i]);
	node_error(node, err, "\"%.80s\" is not a valid %s; choose %s", text,
		   node->key ? node->key->text : "item", buffer_text(&valid));
	buffer_free(&valid);
	return false;
}

bool node_path(const struct node *node, char **out, struct error *err)
{
	const char *text = NULL;

	if (!node_text(node, &text, err))
		return false;
	if (text && *text) {
		const char *slash = *text == '/' ? NULL : strrchr(node->file, '/');

		*out = xasprintf("%.*s%s", slash ? (int)(slash + 1 - node->file) : 0, node->file,
				 text);
	}
	return true;
}

size_t node_item_count(const struct node *node)
{
	return !node || node->kind == NODE_NULL ? 0 : node->kind == NODE_LIST ? node->count : 1;
}

const struct node *node_item(const struct node *node, size_t index)
{
	return node->kind == NODE_LIST ? node->items[index] : node;
}
