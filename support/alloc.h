/* alloc.h - allocation that cannot fail. Every input is bounded before it is stored, so running
 * out of memory is the machine's fault, and the process ends with a message. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xreallocarray(void *old, size_t count, size_t size) NEVER_NULL;
void *xmemdup(const void *from, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xstrndup(const char *text, size_t length) NEVER_NULL;
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2))) NEVER_NULL;
char *xvasprintf(const char *format, va_list arguments)
	__attribute__((format(printf, 1, 0))) NEVER_NULL;

/* Makes room for, and zeroes, item number `count` of an array that only this function has
 * allocated. The capacity is implied by the count, so callers keep no third variable. */
void *array_extend(void *items, size_t count, size_t size) NEVER_NULL;

/* Appends one zeroed item and yields its address. Evaluates its arguments more than once. */
#define ARRAY_PUSH(items, count) \
	((items) = array_extend((items), (count), sizeof(*(items))), &(items)[(count)++])
