#include "support/json.h"

json_t *json_of_bytes(const char *bytes)
{
	struct buffer valid = { 0 };

	text_add_valid_utf8(&valid, bytes ?: "");
	json_t *json = json_string(buffer_text(&valid));

	buffer_free(&valid);
	return json;
}

json_t *json_of_byte_strings(const struct strings *list)
{
	json_t *array = json_array();

	for (size_t i = 0; list && i < list->count; i++)
		json_array_append_new(array, json_of_bytes(list->items[i]));
	return array;
}

static int append(const char *bytes, size_t count, void *out)
{
	buffer_add(out, bytes, count);
	return 0;
}

void json_write(struct buffer *out, json_t *json, size_t flags)
{
	json_dump_callback(json, append, out, flags);
	json_decref(json);
}
