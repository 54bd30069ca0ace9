#include "exporter/files/notes.h"

#include <stdarg.h>
#include <stdio.h>

#include "support/alloc.h"

enum {
	MAX_NOTES = 256
};

void note_add(struct strings *notes, const char *format, ...)
{
	struct buffer valid = { 0 };
	char text[1024];
	va_list arguments;

	if (notes->count == MAX_NOTES)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	text_add_valid_utf8(&valid, text);
	if (!strings_contain(notes, buffer_text(&valid)))
		strings_add(notes, valid.data);
	buffer_free(&valid);
}

const char *keep_text(struct strings *owner, const char *bytes)
{
	struct buffer valid = { 0 };

	text_add_valid_utf8(&valid, bytes);
	return *ARRAY_PUSH(owner->items, owner->count) = buffer_text(&valid);
}
