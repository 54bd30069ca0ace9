/* file.h - reads a small file whole. Like clock.h and thread.h it makes system calls, so
 * metrics/ does not use it. */
#pragma once

#include "support/buffer.h"
#include "support/error.h"

/* Replaces the contents of `out`, leaving a NUL after them. On failure errno is set too. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *err);

/* A sysfs or procfs file without its trailing white space, for the caller to free; or NULL. */
char *file_read_text(const char *path_format, ...) __attribute__((format(printf, 1, 2)));
