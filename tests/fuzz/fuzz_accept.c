#include "exporter/http/negotiation.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *header = fuzz_text(data, size);

	assert(negotiate_format(header) == EXPOSITION_TEXT || strcasestr(header, "openmetrics"));
	assert(!negotiate_gzip(header) || strcasestr(header, "gzip") || strchr(header, '*'));
	free(header);
	return 0;
}
