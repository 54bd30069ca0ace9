#include "tests/fuzz/replay.h"

__typeof__(catalog_new) __real_catalog_new, __wrap_catalog_new;

/* Catalogs are immutable, and building them again would take most of each run. */
struct catalog *__wrap_catalog_new(const struct catalog_options *options, struct error *err)
{
	static struct catalog **built;
	static size_t count;

	if (!options->model || options->identity.revision != -1)
		return __real_catalog_new(options, err);
	for (size_t i = 0; i < count; i++)
		if (strcmp(built[i]->model, options->model) == 0 &&
		    built[i]->identity.smt == options->identity.smt)
			return catalog_hold(built[i]);
	struct catalog *catalog = __real_catalog_new(options, err);

	if (catalog)
		*ARRAY_PUSH(built, count) = catalog_hold(catalog);
	return catalog;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Inferring the model tries every table, so only a few runs do. */
	replay(data, size, size % 64 ? "generic" : NULL);
	return 0;
}
