#include "exporter/files/perf_line.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "exporter/files/perf_number.h"
#include "support/alloc.h"
#include "support/text.h"

#define NOT_COUNTED "<not counted>"
#define NOT_SUPPORTED "<not supported>"

enum {
	MAX_FIELDS = 32, /* an event's terms may add many to -x, */
	TIME_DECIMALS = 9,
};

static const struct perf_line blank_line = { .time = NAN,
					     .running_percent = 100,
					     .cpus_utilized = NAN,
					     .place = { "", 0 },
					     .count = { "", 0 },
					     .unit = { "", 0 },
					     .event = { "", 0 },
					     .cgroup = { "", 0 } };

/* Reads `count`, once the unit and the percentage are known. */
static enum perf_line_kind finish(struct perf_line *line)
{
	if (!line->count.length || !line->event.length)
		return PERF_LINE_OTHER;
	if (span_is(line->count, NOT_SUPPORTED)) {
		line->state = COUNT_UNSUPPORTED;
	} else if (span_is(line->count, NOT_COUNTED)) {
		line->state = line->running_percent < 100 ? COUNT_STARVED : COUNT_IDLE;
	} else {
		line->value = perf_number(line->count, span_is(line->unit, "msec") ||
							       span_is(line->unit, "MiB"));
		if (isnan(line->value))
			return line->loose ? PERF_LINE_OTHER : PERF_LINE_DAMAGED;
	}
	return PERF_LINE_COUNT;
}

static bool take_place_number(const char *digits, struct perf_line *line)
{
	long number = 0;

	if (!digits || !is_digit(*digits))
		return false;
	for (; is_digit(*digits) && number < NUMBER_SET_LIMIT; digits++)
		number = number * 10 + (*digits - '0');
	line->place_number = number;
	return number < NUMBER_SET_LIMIT;
}

static bool names_thread(struct span word)
{
	size_t length = word.length;

	while (length && is_digit(word.at[length - 1]))
		length--;
	return length > 1 && length < word.length && word.at[length - 1] == '-';
}

/* CPU3, S0, S0-D0-C3, N1 or bash-4959. */
static bool take_place(struct span word, struct perf_line *line)
{
	if (!word.length)
		return false;
	if (names_thread(word))
		line->place_kind = PLACE_THREAD;
	else if (take_place_number(after_prefix(word.at, "CPU"), line))
		line->place_kind = PLACE_CPU;
	else if (take_place_number(after_prefix(word.at, "S"), line))
		line->place_kind = PLACE_SOCKET;
	else if (take_place_number(after_prefix(word.at, "N"), line))
		line->place_kind = PLACE_NODE;
	else
		return false;
	line->place = word;
	return true;
}

static bool has_cpu_count(const struct perf_line *line)
{
	return line->place_kind == PLACE_SOCKET || line->place_kind == PLACE_NODE;
}

static const char *marker_end(const char *at)
{
	const char *end = *at == '<' ? after_prefix(at, NOT_COUNTED) : NULL;

	return end || *at != '<' ? end : after_prefix(at, NOT_SUPPORTED);
}

/* The table: [time] [place [CPUs]] count [unit] event [cgroup] [# comment] [(noise)] [(running)] */

static struct span word_at(const char *at)
{
	return (struct span){ at, strcspn(at, " \t") };
}

static const char *after_word(struct span word)
{
	return skip_blanks(word.at + word.length);
}

static bool is_unit(struct span word)
{
	static const char *const units[] = { "msec", "ns", "MiB", "Bytes", "MB", "Joules", "C" };

	for (size_t i = 0; i < ARRAY_LEN(units); i++)
		if (*word.at == *units[i] && span_is(word, units[i]))
			return true;
	return false;
}

static const char *take_table_place(const char *at, struct perf_line *line)
{
	/* A thread's name has up to 15 characters, and may hold spaces. */
	for (struct span word = word_at(at); word.length && word.at - at < 16;
	     word = word_at(after_word(word))) {
		if ((word.at == at || names_thread(word)) &&
		    take_place(span_between(at, word.at + word.length), line)) {
			at = after_word(word);
			const char *count = skip_blanks(skip_digits(at));

			return has_cpu_count(line) && is_blank(*skip_digits(at)) &&
					       (is_digit(*count) || *count == '<')
				       ? count
				       : at;
		}
		if (word.at == at && (is_digit(*at) || *at == '<'))
			break;
	}
	return at;
}

static void take_table_tail(const char *at, struct perf_line *line)
{
	const char *end = at, *percent = strrchr(at, '%');

	while (*end &&
	       !(is_blank(end[-1]) &&
		 (*end == '#' || (strchr("([", *end) && (is_digit(end[1]) || end[1] == ' ')))))
		end++;
	line->cgroup = span_trim(span_between(at, end));
	if (percent && percent > end && (percent[1] == ')' || percent[1] == ']')) {
		const char *start = percent;

		while (start > end && start[-1] != '(' && start[-1] != '[')
			start--;
		double value = perf_number(span_trim(span_between(start, percent)), true);

		if (!isnan(value))
			line->running_percent = value;
	}
}

static enum perf_line_kind parse_table(const char *at, struct perf_line *line)
{
	const char *point = skip_digits(at), *end;

	*line = blank_line;
	if (point > at && *point == '.' && skip_digits(point + 1) == point + 1 + TIME_DECIMALS) {
		line->time = perf_number(word_at(at), true);
		at = after_word(word_at(at));
	}
	line->loose = isnan(line->time);
	at = take_table_place(at, line);
	end = marker_end(at) ?: perf_number_end(at);
	if (end == at || !is_blank(*end))
		return PERF_LINE_OTHER;
	line->count = span_between(at, end);
	line->event = word_at(skip_blanks(end));
	if (is_unit(line->event)) {
		line->unit = line->event;
		line->event = word_at(after_word(line->unit));
	}
	if (!isalnum((unsigned char)*line->event.at))
		return PERF_LINE_OTHER;
	at = after_word(line->event);
	if (*at == '[' && isalpha((unsigned char)at[1])) { /* "event [pmu]" */
		line->event = span_between(line->event.at, at + word_at(at).length);
		at = after_word(line->event);
	} else if (after_prefix(at, "(msec)")) {
		line->unit = (struct span){ at + 1, 4 };
		at = after_word(word_at(at));
	}
	take_table_tail(at, line);
	return finish(line);
}

/* -x: [time] [place [CPUs]] count unit event [cgroup] [noise%] runtime running [comment unit] */

struct fields {
	struct span items[MAX_FIELDS];
	size_t count;
	bool commas; /* perf quotes nothing, so decimal commas and events' terms split fields */
};

static const char *find_separator(const char *at, const char *separator)
{
	if (separator[1])
		return strstr(at, separator) ?: at + strlen(at);
	while (*at && *at != *separator)
		at++;
	return at;
}

static void split(const char *at, const char *separator, struct fields *out)
{
	size_t step = strlen(separator);

	out->commas = *separator == ',' && step == 1;
	for (out->count = 0; out->count < MAX_FIELDS;) {
		const char *start = *separator == ' ' || *separator == '\t' ? at : skip_blanks(at);
		const char *quote = *start == '"' ? strchr(start + 1, '"') : NULL;
		const char *end = find_separator(quote ?: marker_end(start) ?: start, separator);

		out->items[out->count++] = span_trim(quote ? span_between(start + 1, quote)
							   : span_between(start, end));
		if (!*end)
			break;
		at = end + step;
	}
}

static bool is_integer(struct span field)
{
	return field.length && skip_digits(field.at) >= field.at + field.length;
}

static struct span join(struct span first, struct span last)
{
	return span_between(first.at, last.at + last.length);
}

/* The field at *next, with the two decimals that a comma has split from it. */
static struct span take_decimal(const struct fields *fields, size_t *next)
{
	struct span whole = fields->items[(*next)++];

	if (!fields->commas || *next == fields->count || fields->items[*next].length != 2 ||
	    !is_integer(fields->items[*next]) || !is_integer(whole))
		return whole;
	return join(whole, fields->items[(*next)++]);
}

static bool has_odd_slashes(struct span text)
{
	bool odd = false;

	for (size_t i = 0; i < text.length; i++)
		odd ^= text.at[i] == '/';
	return odd;
}

static bool is_noise(struct span field)
{
	return field.length && is_digit(*field.at) && field.at[field.length - 1] == '%';
}

/* False when no runtime and percentage follow the event. */
static bool take_csv_tail(const struct fields *fields, size_t first, struct perf_line *line)
{
	for (size_t runtime = first; runtime + 1 < fields->count; runtime++) {
		size_t next = runtime + 1, end = runtime;

		if (!is_integer(fields->items[runtime]))
			continue;
		double percent = perf_number(take_decimal(fields, &next), true);

		if (!(percent <= 101))
			continue;
		if (end > first && is_noise(fields->items[end - 1])) {
			end--;
			end -= fields->commas && end > first && fields->items[end].length == 3;
		}
		if (end > first)
			line->cgroup = join(fields->items[first], fields->items[end - 1]);
		line->running_percent = percent;
		if (next + 1 < fields->count && after_prefix(fields->items[next + 1].at, "CPUs"))
			line->cpus_utilized = perf_number(fields->items[next], true);
		return true;
	}
	return false;
}

static enum perf_line_kind parse_fields(const struct fields *fields, size_t next,
					struct perf_line *line)
{
	if (next + 3 < fields->count && take_place(fields->items[next], line))
		next += 1 + (has_cpu_count(line) && is_integer(fields->items[next + 1]) &&
			     (is_digit(*fields->items[next + 2].at) ||
			      *fields->items[next + 2].at == '<'));
	if (next + 3 > fields->count)
		return PERF_LINE_OTHER;
	line->count = take_decimal(fields, &next);
	if (next + 2 > fields->count)
		return PERF_LINE_OTHER;
	line->unit = fields->items[next++];
	line->event = fields->items[next++];
	while (fields->commas && next < fields->count && has_odd_slashes(line->event))
		line->event = join(line->event, fields->items[next++]);
	if ((line->unit.length && is_digit(*line->unit.at)) || is_integer(line->event) ||
	    !isalnum((unsigned char)*line->event.at))
		return PERF_LINE_OTHER;
	if (!take_csv_tail(fields, next, line)) {
		/* From old versions of perf, and in excerpts, a line ends at the event. */
		while (next < fields->count && !fields->items[next].length)
			next++;
		if (line->unit.length && !is_unit(line->unit))
			return PERF_LINE_OTHER;
		line->loose = true;
		if (next < fields->count)
			return next + 1 < fields->count &&
					       isalpha((unsigned char)*line->event.at) &&
					       finish(line)
				       ? PERF_LINE_DAMAGED
				       : PERF_LINE_OTHER;
	}
	return finish(line);
}

static enum perf_line_kind parse_csv(const char *text, const char *separator,
				     struct perf_line *line)
{
	struct fields fields;
	struct perf_line untimed = blank_line;
	enum perf_line_kind kind = PERF_LINE_OTHER;

	split(text, separator, &fields);
	*line = blank_line;
	if (!is_integer(fields.items[0]) && !isnan(line->time = perf_number(fields.items[0], true)))
		kind = parse_fields(&fields, 1, line);
	if (kind == PERF_LINE_COUNT)
		return kind;
	enum perf_line_kind other =
		parse_fields(&fields, span_is(fields.items[0], "summary"), &untimed);

	if (other <= kind)
		return kind;
	*line = untimed;
	return other;
}

static enum perf_line_kind try_separator(const char *text, struct span separator,
					 struct perf_dialect *dialect, struct perf_line *line)
{
	*dialect = (struct perf_dialect){ .format = PERF_FORMAT_CSV };
	memcpy(dialect->separator, separator.at, separator.length);
	return parse_csv(text, dialect->separator, line);
}

/* -x takes any text. Beyond the usual ones, it is what follows the line's first number. */
static enum perf_line_kind find_separator_and_parse(const char *text, struct perf_dialect *dialect,
						    struct perf_line *line)
{
	enum perf_line_kind kind = PERF_LINE_OTHER;
	const char *at = marker_end(text) ?: text + strcspn(text, "0123456789");

	for (const char *usual = ";\t|,"; *usual && !kind; usual++)
		if (strchr(text, *usual))
			kind = try_separator(text, (struct span){ usual, 1 }, dialect, line);
	while (is_digit(*at) || (*at && strchr(".,-DCL", *at) && isalnum((unsigned char)at[1])))
		at++;
	for (size_t length = 1; !kind && length < sizeof(dialect->separator) && at[length - 1] &&
				!isalnum((unsigned char)at[length - 1]);
	     length++) {
		kind = try_separator(text, (struct span){ at, length }, dialect, line);
		if (line->loose || kind == PERF_LINE_DAMAGED)
			kind = PERF_LINE_OTHER;
	}
	return kind;
}

/* -j is no JSON that a library would take: perf escapes nothing, and writes numbers with the
 * locale's decimal comma. */

static const char *json_value(const char *at, struct span *value)
{
	if (*at != '"') {
		*value = span_between(at, perf_number_end(at));
		return at + value->length;
	}
	for (const char *end = at; (end = strchr(end + 1, '"'));) {
		char next = *skip_blanks(end + 1);

		if (next == ',' || next == '}' || next == '"' || !next) {
			*value = span_between(at + 1, end);
			return end + 1;
		}
	}
	return NULL;
}

static void take_json_member(struct span key, struct span value, struct span *comment,
			     struct perf_line *line)
{
	if (span_is(key, "counter-value")) {
		line->count = value;
	} else if (span_is(key, "unit")) {
		line->unit = value;
	} else if (span_is(key, "event")) {
		line->event = value;
	} else if (span_is(key, "cgroup")) {
		line->cgroup = value;
	} else if (span_is(key, "interval") || span_is(key, "timestamp")) {
		line->time = perf_number(value, true);
	} else if (span_is(key, "pcnt-running")) {
		line->running_percent = fmin(perf_number(value, true), 100);
	} else if (span_is(key, "metric-value")) {
		*comment = value;
	} else if (span_is(key, "metric-unit")) {
		if (after_prefix(value.at, "CPUs"))
			line->cpus_utilized = perf_number(*comment, true);
	} else if (span_is(key, "cpu")) {
		if (take_place_number(value.at, line)) {
			line->place_kind = PLACE_CPU;
			line->place = value;
		}
	} else {
		take_place(value, line); /* socket, die, cluster, cache, core, node or thread */
	}
}

static enum perf_line_kind parse_json(const char *at, struct perf_line *line)
{
	struct span value, comment = { "", 0 };

	*line = blank_line;
	if (*at != '{')
		return PERF_LINE_OTHER;
	for (const char *key, *end; (key = strchr(at, '"')) && (end = strchr(key + 1, '"'));) {
		at = skip_blanks(end + 1);
		if (*at != ':' || !(at = json_value(skip_blanks(at + 1), &value)))
			return PERF_LINE_OTHER;
		take_json_member(span_between(key + 1, end), value, &comment, line);
	}
	return finish(line);
}

enum perf_line_kind perf_line_parse(const char *text, struct perf_dialect *dialect,
				    struct perf_line *out)
{
	struct perf_dialect found = { .format = PERF_FORMAT_JSON };
	enum perf_line_kind kind;

	text = skip_blanks(text);
	if (dialect->format == PERF_FORMAT_TABLE)
		return parse_table(text, out);
	if (dialect->format == PERF_FORMAT_CSV)
		return parse_csv(text, dialect->separator, out);
	if (dialect->format == PERF_FORMAT_JSON || *text == '{')
		kind = parse_json(text, out);
	else if (!(kind = find_separator_and_parse(text, &found, out))) {
		found = (struct perf_dialect){ .format = PERF_FORMAT_TABLE };
		kind = parse_table(text, out);
	}
	if (kind == PERF_LINE_COUNT)
		*dialect = found;
	return kind;
}
