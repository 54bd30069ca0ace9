#include "exporter/files/perf_number.h"

#include <math.h>
#include <stdint.h>

#include "support/alloc.h"

enum {
	MAX_WHOLE_DIGITS = 20, /* of a 64-bit counter */
	MAX_DECIMALS = 19,
};

#define ARABIC_DECIMAL_MARK "\u066b"

/* The marks of glibc's locales, and the plain space that pasting leaves of theirs. */
static size_t mark_length(const char *at)
{
	static const char *const wide[] = { "\u202f", "\u00a0", "\u2019",	    "\u2009",
					    "\u066c", "\xa0",	ARABIC_DECIMAL_MARK };

	if (*at == ',' || *at == '.' || *at == '\'')
		return 1;
	if (*at == ' ')
		return skip_digits(at + 1) == at + 4;
	for (size_t i = 0; (*at & 0x80) && i < ARRAY_LEN(wide); i++)
		if (after_prefix(at, wide[i]))
			return strlen(wide[i]);
	return 0;
}

const char *perf_number_end(const char *text)
{
	const char *end = skip_digits(text);

	for (size_t mark; end > text && (mark = mark_length(end)) && is_digit(end[mark]);)
		end = skip_digits(end + mark);
	return end;
}

static double power_of_ten(size_t exponent)
{
	double power = 1;

	while (exponent--)
		power *= 10;
	return power;
}

/* Returns how many digits there were. */
static size_t take_digits(const char **at, const char *end, double *value)
{
	const char *start = *at;
	uint64_t digits = 0;

	for (; *at < end && is_digit(**at) && *at - start < MAX_DECIMALS; ++*at)
		digits = digits * 10 + (**at - '0');
	for (*value = digits; *at < end && is_digit(**at); ++*at)
		*value = *value * 10 + (**at - '0');
	return *at - start;
}

double perf_number(struct span text, bool with_decimals)
{
	const char *at = text.at, *end = at + text.length;
	double value, group;
	size_t first = take_digits(&at, end, &value), whole = first;
	char grouping = 0;

	while (first && at < end && whole <= MAX_WHOLE_DIGITS) {
		size_t mark = mark_length(at);
		bool may_be_decimal =
			*at == ',' || *at == '.' || after_prefix(at, ARABIC_DECIMAL_MARK);
		char kind = *at;

		at += mark;
		size_t count = take_digits(&at, end, &group);
		bool full_group = count == 3 || count == 4;

		if (!mark || !count || count > MAX_DECIMALS)
			return NAN;
		if (at == end && may_be_decimal && kind != grouping &&
		    (with_decimals || grouping || !full_group || first > count || value == 0))
			return value + group / power_of_ten(count);
		/* India's inner groups have two digits. */
		if ((grouping && kind != grouping) || first > 4 ||
		    !(full_group || (count == 2 && at < end)))
			return NAN;
		grouping = kind;
		value = value * power_of_ten(count) + group;
		whole += count;
	}
	return first && whole <= MAX_WHOLE_DIGITS ? value : NAN;
}
