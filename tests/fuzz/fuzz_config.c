#include "config/config.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error err = { "" };
	struct config *config = config_parse("fuzz", (const char *)data, size, &err);
	struct catalog *catalog = NULL;

	if (config) {
		assert(config->window_seconds >= config->interval_seconds);
		assert(config->interval_seconds > 0 && number_set_count(&config->cpus));
		catalog = config_catalog(config, &(struct cpu_identity){ 0 }, &err);
	}
	assert(catalog || *err.text);
	catalog_release(catalog);
	config_free(config);
	return 0;
}
