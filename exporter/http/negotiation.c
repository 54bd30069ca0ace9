#include "exporter/http/negotiation.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define NOT_NAMED (-1.0)

struct span {
	const char *start;
	size_t length;
};

struct preference {
	struct span name, version;
	double quality;
};

static bool span_is(struct span span, const char *text)
{
	return span.length == strlen(text) && strncasecmp(span.start, text, span.length) == 0;
}

/* A token or a quoted string, with the white space around it. */
static struct span take_word(const char **at)
{
	const char *start = *at + strspn(*at, " \t"), *end;
	bool quoted = *start == '"';

	if (quoted)
		for (end = ++start; *end && *end != '"'; end++)
			end += *end == '\\' && end[1];
	else
		end = start + strcspn(start, ",;= \t");
	*at = end + (quoted && *end);
	*at += strspn(*at, " \t");
	return (struct span){ start, (size_t)(end - start) };
}

static struct preference take_preference(const char **at)
{
	struct preference preference = { .name = take_word(at), .quality = 1 };

	while (**at == ';') {
		++*at;
		struct span name = take_word(at);

		if (**at != '=')
			continue;
		++*at;
		struct span value = take_word(at);

		if (span_is(name, "q"))
			preference.quality = fmax(strtod(value.start, NULL), 0);
		else if (span_is(name, "version"))
			preference.version = value;
	}
	*at += strcspn(*at, ",");
	*at += **at == ',';
	return preference;
}

/* The best that the header gives to `name`, with that version or with none. */
static double quality_of(const char *header, const char *name, const char *version)
{
	double best = NOT_NAMED;

	while (header && *header) {
		struct preference offered = take_preference(&header);

		if (span_is(offered.name, name) &&
		    (!offered.version.length || span_is(offered.version, version)))
			best = fmax(best, offered.quality);
	}
	return best;
}

enum exposition_format negotiate_format(const char *accept)
{
	double openmetrics = quality_of(accept, "application/openmetrics-text", "1.0.0");
	double text = quality_of(accept, "text/plain", "0.0.4");

	if (text == NOT_NAMED)
		text = quality_of(accept, "text/*", "");
	if (text == NOT_NAMED)
		text = quality_of(accept, "*/*", "");
	return openmetrics > 0 && openmetrics >= text ? EXPOSITION_OPENMETRICS : EXPOSITION_TEXT;
}

bool negotiate_gzip(const char *accept_encoding)
{
	double gzip = quality_of(accept_encoding, "gzip", "");

	if (gzip == NOT_NAMED)
		gzip = quality_of(accept_encoding, "*", "");
	return gzip > 0 && gzip >= quality_of(accept_encoding, "identity", "");
}

const char *format_content_type(enum exposition_format format)
{
	return format == EXPOSITION_OPENMETRICS
		       ? "application/openmetrics-text; version=1.0.0; charset=utf-8; "
			 "escaping=underscores"
		       : "text/plain; version=0.0.4; charset=utf-8";
}
