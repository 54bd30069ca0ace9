#include "support/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
	CHUNK_BYTES = 4096,
	KERNEL_FILE_MAX_BYTES = 16 << 20,
};

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = fd < 0 ? -1 : 1;

	out->length = 0;
	while (got > 0 && out->length <= limit) {
		got = read(fd, buffer_reserve(out, CHUNK_BYTES), CHUNK_BYTES);
		out->length += got > 0 ? (size_t)got : 0;
	}
	int cause = got < 0 ? errno : out->length > limit ? EFBIG : 0;

	if (fd >= 0)
		close(fd);
	buffer_text(out);
	if (cause == EFBIG)
		error_set(err, "%s is over the limit of %zu bytes; check that it is the right file",
			  path, limit);
	else if (cause)
		error_set(err, "cannot read %s: %s; check the path and its permissions", path,
			  strerror(cause));
	errno = cause;
	return !cause;
}

char *file_read_text(const char *path_format, ...)
{
	struct buffer text = { 0 };
	char path[PATH_MAX];
	struct error ignored;
	va_list arguments;

	va_start(arguments, path_format);
	vsnprintf(path, sizeof(path), path_format, arguments);
	va_end(arguments);
	if (!file_read(path, KERNEL_FILE_MAX_BYTES, &text, &ignored)) {
		buffer_free(&text);
		return NULL;
	}
	while (text.length && isspace((unsigned char)text.data[text.length - 1]))
		text.length--;
	return buffer_text(&text);
}
