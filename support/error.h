/* error.h - a failure's cause and remedy, as one line for a person. Modules fill it in; only
 * commands print it. */
#pragma once

#include <stdbool.h>

struct error {
	char text[1024]; /* "cause; remedy" */
};

void error_set(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts the context ("file:3:7", "event X") and a colon before the text. */
void error_prefix(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For `return FAIL(err, ...)` in functions that return success as a bool. */
#define FAIL(err, ...) (error_set((err), __VA_ARGS__), false)
