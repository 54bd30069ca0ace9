#include "exporter/report/advice.h"

#include <pthread.h>
#include <stdlib.h>

#include "support/alloc.h"
#include "support/embedded.h"

static struct node *root;

/* The file is compiled in and the tests check it, so there is nobody to tell of an error. */
static void parse(void)
{
	const struct embedded_file *file = embedded_file("metrics/advice.yaml");
	struct error err;

	root = document_parse(file->path, file->data, file->end - file->data, &err);
}

const struct node *advice_section(const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, parse);
	return node_get(root, name);
}

const char *advice_text(const struct node *entry, const char *key)
{
	const struct node *value = node_get(entry, key);

	return value ? value->text : NULL;
}

const struct node *advice_inherited(const char *category, const char *key)
{
	char *path = xstrdup(category), *slash;
	const struct node *found;

	while (!(found = node_get(node_get(advice_section("categories"), path), key)) &&
	       (slash = strrchr(path, '/')))
		*slash = '\0';
	free(path);
	return found;
}
