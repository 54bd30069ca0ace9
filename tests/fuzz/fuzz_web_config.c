#include "config/web.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error err = { "" };
	struct web_config *config = web_config_parse("fuzz", (const char *)data, size, &err);

	if (config) {
		assert(!config->key.node == !config->certificate.node);
		assert(config->key.node || !config->client_ca.node);
		assert(config->client_ca.node || !config->allowed_sans.count);
	} else {
		assert(strncmp(err.text, "fuzz:", strlen("fuzz:")) == 0);
	}
	web_config_free(config);
	return 0;
}
