/* span.h - a borrowed piece of a line. */
#pragma once

#include <stdbool.h>
#include <string.h>

struct span {
	const char *at;
	size_t length;
};

static inline struct span span_between(const char *start, const char *end)
{
	return (struct span){ start, end - start };
}

static inline bool span_is(struct span span, const char *text)
{
	return span.length == strlen(text) && memcmp(span.at, text, span.length) == 0;
}

/* What follows `prefix` in `text`, or NULL when it starts otherwise. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline const char *skip_digits(const char *text)
{
	while (is_digit(*text))
		text++;
	return text;
}

static inline const char *skip_blanks(const char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

static inline struct span span_trim(struct span span)
{
	for (; span.length && is_blank(*span.at); span.length--)
		span.at++;
	while (span.length && is_blank(span.at[span.length - 1]))
		span.length--;
	return span;
}
