#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "support/alloc.h"

void strings_add(struct strings *list, const char *text)
{
	*ARRAY_PUSH(list->items, list->count) = xstrdup(text);
}

void strings_addf(struct strings *list, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	*ARRAY_PUSH(list->items, list->count) = xvasprintf(format, arguments);
	va_end(arguments);
}

bool strings_contain(const struct strings *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(list->items[i], text) == 0)
			return true;
	return false;
}

void strings_free(struct strings *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strings){ 0 };
}

/* Levenshtein's, without regard to case, on the start of each name. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t row[65] = { 0 }, b_length = strnlen(b, ARRAY_LEN(row) - 1);

	for (size_t j = 0; j <= b_length; j++)
		row[j] = j;
	for (size_t i = 0; a[i] && i < ARRAY_LEN(row); i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= b_length; j++) {
			size_t replaced = diagonal + (tolower((unsigned char)a[i]) !=
						      tolower((unsigned char)b[j - 1]));
			size_t shifted = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);

			diagonal = row[j];
			row[j] = replaced < shifted ? replaced : shifted;
		}
	}
	return row[b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	size_t distance = edit_distance(suggestion->wanted, name);

	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = name;
		suggestion->distance = distance;
	}
}

static const char *skip_space(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

static bool parse_member(const char **text, long *number)
{
	const char *start = skip_space(*text);
	char *end;

	if (!isdigit((unsigned char)*start))
		return false;
	*number = strtol(start, &end, strncmp(start, "0x", 2) == 0 ? 16 : 10);
	*text = skip_space(end);
	return *number < NUMBER_SET_LIMIT;
}

bool number_set_parse(struct number_set *set, const char *text)
{
	for (text = skip_space(text); *text;) {
		long first, last;

		if (!parse_member(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!parse_member(&text, &last) || last < first)
				return false;
		}
		for (long number = first; number <= last; number++)
			number_set_add(set, (int)number);
		if (*text && *text++ != ',')
			return false;
	}
	return true;
}

void number_set_add(struct number_set *set, int number)
{
	set->words[number / 64] |= UINT64_C(1) << (number % 64);
}

bool number_set_has(const struct number_set *set, int number)
{
	return number >= 0 && number < NUMBER_SET_LIMIT &&
	       (set->words[number / 64] >> (number % 64) & 1);
}

int number_set_next(const struct number_set *set, int from)
{
	for (; from < NUMBER_SET_LIMIT; from = (from | 63) + 1) {
		uint64_t rest = set->words[from / 64] >> (from % 64);

		if (rest)
			return from + __builtin_ctzll(rest);
	}
	return -1;
}

int number_set_count(const struct number_set *set)
{
	int count = 0;

	for (size_t i = 0; i < ARRAY_LEN(set->words); i++)
		count += __builtin_popcountll(set->words[i]);
	return count;
}

void number_set_keep(struct number_set *set, const struct number_set *allowed)
{
	for (size_t i = 0; i < ARRAY_LEN(set->words); i++)
		set->words[i] &= allowed->words[i];
}

/* By RFC 3629; 0 for an invalid sequence, and for U+FFFD, which introduces our escapes. */
static size_t sequence_length(const unsigned char *at)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };

	if (*at < 0x80)
		return 1;
	if (*at < 0xc0 || *at > 0xf4)
		return 0;
	size_t length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
	uint32_t point = *at & (0x7fU >> length);

	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (at[i] & 0x3f);
	}
	bool surrogate = point >= 0xd800 && point <= 0xdfff;

	return point < least[length] || point > 0x10ffff || surrogate || point == 0xfffd ? 0
											 : length;
}

void text_add_valid_utf8(struct buffer *out, const char *bytes)
{
	for (const unsigned char *at = (const unsigned char *)bytes; *at;) {
		size_t length = sequence_length(at);

		if (length)
			buffer_add(out, at, length);
		else
			buffer_printf(out, "\xef\xbf\xbd%02x", *at);
		at += length ? length : 1;
	}
}
