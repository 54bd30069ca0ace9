/* buffer.h - a growing run of bytes. A zeroed struct is an empty buffer. */
#pragma once

#include <stddef.h>
#include <string.h>

struct buffer {
	char *data;
	size_t length, capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Returns where the next `extra` bytes go; the caller then adds what it wrote to `length`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
	if (!buffer->data || buffer->capacity - buffer->length <= extra)
		buffer_grow(buffer, extra);
	return buffer->data + buffer->length;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t count)
{
	memcpy(buffer_reserve(buffer, count), bytes, count);
	buffer->length += count;
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* The contents as a C string, valid until the next change. */
char *buffer_text(struct buffer *buffer);

void buffer_free(struct buffer *buffer);
