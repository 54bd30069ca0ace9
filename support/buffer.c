#include "support/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/alloc.h"

void buffer_grow(struct buffer *buffer, size_t extra)
{
	buffer->capacity = (buffer->length + extra) * 3 / 2 + 64;
	buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	for (size_t room = 128;;) {
		char *end = buffer_reserve(buffer, room);
		va_list arguments;

		va_start(arguments, format);
		int length = vsnprintf(end, room + 1, format, arguments);
		va_end(arguments);
		if (length < 0)
			return;
		if ((size_t)length <= room) {
			buffer->length += (size_t)length;
			return;
		}
		room = (size_t)length;
	}
}

char *buffer_text(struct buffer *buffer)
{
	*buffer_reserve(buffer, 0) = '\0';
	return buffer->data;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
