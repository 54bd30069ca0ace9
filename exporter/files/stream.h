/* stream.h - reads a file once, through a window, as lines or as runs of bytes. */
#pragma once

#include <stdio.h>

#include "support/buffer.h"
#include "support/error.h"

enum {
	STREAM_MAX_LINE_BYTES = 1 << 20
};

/* Start with `file` and `name` set. The window is the holder's to free. */
struct stream {
	FILE *file;
	const char *name; /* for errors */
	struct buffer window;
	size_t position; /* in the window */
	size_t offset;	 /* of that position in the file */
	size_t line;	 /* the number of the line last returned, less one */
	bool line_ended; /* it had a line feed */
	bool ended;
};

/* Makes `wanted` bytes available, or all that are left. */
bool stream_fill(struct stream *stream, size_t wanted, struct error *err);

/* What is available, followed by a NUL; valid until the next fill. */
static inline char *stream_data(const struct stream *stream)
{
	return stream->window.data + stream->position;
}

static inline size_t stream_available(const struct stream *stream)
{
	return stream->window.length - stream->position;
}

static inline void stream_skip(struct stream *stream, size_t count)
{
	stream->position += count;
	stream->offset += count;
}

/* Sets *line, or sets it to NULL at the end. A line ends at CR, LF or NUL. */
bool stream_line(struct stream *stream, char **line, struct error *err);
