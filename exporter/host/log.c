#include "exporter/host/log.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/alloc.h"
#include "support/buffer.h"

static const char *const level_names[] = { "debug", "info", "warn", "error" };
static enum log_level threshold = LOG_LEVEL_INFO;

bool log_set_level(const char *name)
{
	for (size_t level = 0; level < ARRAY_LEN(level_names); level++) {
		if (strcmp(name, level_names[level]) == 0) {
			threshold = (enum log_level)level;
			return true;
		}
	}
	return false;
}

void log_line(enum log_level level, const char *format, ...)
{
	struct pollfd output = { .fd = STDERR_FILENO, .events = POLLOUT };
	struct buffer line = { 0 };
	va_list arguments;
	char text[2048];

	/* A reader that has stopped reading must not stop the counting. */
	if (level < threshold || poll(&output, 1, 10) != 1)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);

	buffer_printf(&line, "%s: ", level_names[level]);
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at < ' ' || *at == 0x7f)
			buffer_printf(&line, "\\x%02x", *at);
		else
			buffer_add(&line, at, 1);
	}
	buffer_add_text(&line, "\n");
	fwrite(line.data, 1, line.length, stderr);
	buffer_free(&line);
}
