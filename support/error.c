#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *err, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
}

void error_prefix(struct error *err, const char *format, ...)
{
	struct error context, cause = *err;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(context.text, sizeof(context.text), format, arguments);
	va_end(arguments);
	error_set(err, "%s: %s", context.text, cause.text);
}
