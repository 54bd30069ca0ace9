/* values.h - kinds of value that both configuration files have. Like the functions of document.h,
 * these leave `out` alone when the node is absent. */
#pragma once

#include "support/document.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The index among `names`, which ends with NULL. */
bool node_choice(const struct node *node, const char *const *names, int *out, struct error *err);

/* A file's path, for the caller to free. A relative one starts at the document's folder. */
bool node_path(const struct node *node, char **out, struct error *err);

/* The items of a list, or a lone value as a list of one. */
size_t node_item_count(const struct node *node);
const struct node *node_item(const struct node *node, size_t index);
