/* json.h - what jansson lacks: others' bytes as strings, and writing to a buffer. */
#pragma once

#include <jansson.h>

#include "support/text.h"

/* For text that may not be UTF-8, which text_add_valid_utf8 makes it. NULL gives "". */
json_t *json_of_bytes(const char *bytes);
json_t *json_of_byte_strings(const struct strings *list); /* NULL gives [] */

/* Appends the text, and releases `json`. */
void json_write(struct buffer *out, json_t *json, size_t flags);
