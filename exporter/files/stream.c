#include "exporter/files/stream.h"

#include <errno.h>

enum {
	CHUNK_BYTES = 64 << 10
};

bool stream_fill(struct stream *stream, size_t wanted, struct error *err)
{
	struct buffer *window = &stream->window;

	if (stream_available(stream) >= wanted || stream->ended)
		return true;
	if (stream->position) {
		memmove(window->data, stream_data(stream), stream_available(stream));
		window->length -= stream->position;
		stream->position = 0;
	}
	while (window->length < wanted && !stream->ended) {
		char *room = buffer_reserve(window, CHUNK_BYTES);
		size_t got = fread(room, 1, CHUNK_BYTES, stream->file);

		window->length += got;
		stream->ended = got < CHUNK_BYTES;
	}
	buffer_text(window);
	if (ferror(stream->file))
		return FAIL(err, "cannot read %s: %s; check the path", stream->name,
			    strerror(errno));
	return true;
}

bool stream_line(struct stream *stream, char **line, struct error *err)
{
	size_t length = 0;

	for (;;) {
		if (!stream_fill(stream, length + 1, err))
			return false;
		length += strcspn(stream_data(stream) + length, "\r\n");
		if (length > STREAM_MAX_LINE_BYTES)
			return FAIL(err,
				    "%s has a line over the limit of %d bytes; check that it is "
				    "the right file",
				    stream->name, STREAM_MAX_LINE_BYTES);
		if (length < stream_available(stream) || stream->ended)
			break;
	}
	*line = stream_available(stream) ? stream_data(stream) : NULL;
	if (*line) {
		stream->line += stream->line_ended;
		stream->line_ended = (*line)[length] == '\n';
		(*line)[length] = '\0';
		stream_skip(stream, length + (length < stream_available(stream)));
	}
	return true;
}
