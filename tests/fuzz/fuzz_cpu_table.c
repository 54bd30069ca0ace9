#include "metrics/planner.h"
#include "tests/fuzz/fuzz.h"

static bool fits(void *context, int domain, const int *events, size_t count)
{
	(void)context, (void)domain, (void)events;
	return count <= 6;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct error err = { "" };
	struct catalog *catalog = catalog_new(&(struct catalog_options){ .model = "generic",
									 .table_name = "fuzz",
									 .table_text = text },
					      &err);

	assert(catalog || *err.text);
	if (catalog) {
		enum reason *reasons = xcalloc(catalog->event_count, sizeof(*reasons));

		plan_release(planner_make(catalog, reasons, fits, NULL, true));
		free(reasons);
	}
	catalog_release(catalog);
	free(text);
	return 0;
}
