#include "exporter/counting/encoding.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct host host = { .paths.sysfs = "tests/fuzz/sysfs" };
	char *code = fuzz_text(data, size);
	struct perf_event_attr attr = { 0 };
	struct error err = { "" };

	free(event_code_pmu(code));
	if (event_encode(&host, "cpu", code, &attr, &err) == REASON_NONE)
		assert(strlen(code) <= EVENT_CODE_MAX_LENGTH);
	else
		assert(*err.text);
	free(code);
	return 0;
}
