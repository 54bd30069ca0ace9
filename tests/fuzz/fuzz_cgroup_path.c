#include "exporter/cgroups/names.h"
#include "metrics/subject.h"
#include "support/text.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *tail = fuzz_text(data, size), *path = xasprintf("/%s", tail);
	struct buffer valid = { 0 };
	struct cgroup_name name;

	cgroup_name_parse(path, &name);
	cgroup_selected_by_default(path, &name);
	assert(strnlen(name.pod_uid, sizeof(name.pod_uid)) < sizeof(name.pod_uid));
	assert(strstr(path, name.container_id));

	text_add_valid_utf8(&valid, path);
	struct subject *subject = subject_new(SCOPE_CGROUP, buffer_text(&valid), NULL, NULL);
	const char *at = buffer_text(&subject->label_text) + strlen("cgroup=\"");

	/* The path cannot end its label or its line. */
	for (; *at != '"'; at += 1 + (*at == '\\'))
		assert(*at && *at != '\n');
	assert(!at[1]);
	subject_release(subject);
	buffer_free(&valid);
	free(path);
	free(tail);
	return 0;
}
