#include "config/duration.h"

#include <math.h>
#include <stdlib.h>

#include "config/config.h"
#include "support/alloc.h"

/* Adds one number with its unit. */
static bool take_part(const char **at, double *seconds)
{
	static const struct {
		const char *name;
		double times, over; /* apart, so that 100ms is exactly 0.1 */
	} units[] = { { "ns", 1, 1e9 }, { "us", 1, 1e6 }, { "ms", 1, 1e3 }, { "s", 1, 1 },
		      { "m", 60, 1 },	{ "h", 3600, 1 }, { "d", 86400, 1 } };
	char *end;
	double number = strtod(*at, &end);

	if (end == *at || end != *at + strspn(*at, "0123456789."))
		return false;
	end += strspn(end, " ");
	for (size_t i = 0; i < ARRAY_LEN(units); i++) {
		size_t length = strlen(units[i].name);

		if (strncmp(end, units[i].name, length) == 0) {
			*seconds += number * units[i].times / units[i].over;
			*at = end + length + strspn(end + length, " ");
			return true;
		}
	}
	return false;
}

bool config_parse_duration(const char *text, double *seconds, struct error *err)
{
	const char *at = text + strspn(text, " ");
	double sum = 0;

	do {
		if (!take_part(&at, &sum) || !isfinite(sum))
			return FAIL(
				err,
				"\"%.80s\" is not a duration; write a number and its unit, such "
				"as 250ms, 15s or 1m30s",
				text);
	} while (*at);
	*seconds = sum;
	return true;
}

bool duration_parse_within(const char *text, double least, double most, double *seconds,
			   struct error *err)
{
	double parsed;

	if (!config_parse_duration(text, &parsed, err))
		return false;
	if (parsed < least || parsed > most)
		return FAIL(err, "%.80s is out of range; choose from %gs to %gs", text, least,
			    most);
	*seconds = parsed;
	return true;
}

bool node_duration(const struct node *node, double least, double most, double *seconds,
		   struct error *err)
{
	const char *text = NULL;
	struct error cause;

	return node_text(node, &text, err) &&
	       (!text || duration_parse_within(text, least, most, seconds, &cause) ||
		NODE_FAIL(node, err, "%s", cause.text));
}
