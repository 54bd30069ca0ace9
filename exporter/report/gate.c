#include "exporter/report/gate.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "support/alloc.h"

static const char *after_spaces(const char *text)
{
	return text + strspn(text, " \t");
}

bool gate_parse(struct gate *gate, const char *text, struct error *err)
{
	const char *name = after_spaces(text);
	size_t length = strcspn(name, " \t<>");
	const char *sign = after_spaces(name + length);
	struct buffer valid = { 0 };
	char *end;

	text_add_valid_utf8(&valid, text);
	*gate = (struct gate){ .text = buffer_text(&valid), .metric = xstrndup(name, length) };
	if (length && (*sign == '<' || *sign == '>')) {
		const char *number = after_spaces(sign + 1);

		gate->above = *sign == '>';
		gate->on_change = *number == '+' || *number == '-';
		gate->limit = strtod(number, &end);
		const char *rest = after_spaces(end);

		gate->percent = *rest == '%';
		if (end > number && isfinite(gate->limit) && !*after_spaces(rest + gate->percent))
			return true;
	}
	return FAIL(err,
		    "cannot read the condition \"%s\"; write it in quotes, like "
		    "'frontend_bound > +5', 'ipc < -10%%' or 'cache_misses/llc > 2'",
		    text);
}

/* By its key, or by the end of its key after a '/'. */
static bool is_named(const struct change *change, const char *name)
{
	size_t length = strlen(name), whole = strlen(change->key);

	if (strncasecmp(name, "ipc", 3) == 0 && (!name[3] || name[3] == '@'))
		return strncmp(change->key, "instructions", 12) == 0 &&
		       strcmp(change->key + 12, name + 3) == 0;
	return length <= whole && strcasecmp(change->key + whole - length, name) == 0 &&
	       (length == whole || change->key[whole - length - 1] == '/');
}

static const struct change *find_change(const struct gate *gate,
					const struct comparison *comparison, struct error *err)
{
	struct suggestion suggestion = { .wanted = gate->metric };
	const struct change *found = NULL;

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->changes[i];
		const char *slash = strrchr(change->key, '/');

		if (strcasecmp(change->key, gate->metric) == 0)
			return change;
		suggestion_offer(&suggestion, change->key);
		suggestion_offer(&suggestion, slash ? slash + 1 : change->key);
		if (!is_named(change, gate->metric))
			continue;
		if (found) {
			error_set(err, "%s could be %s or %s; write one of those", gate->metric,
				  found->key, change->key);
			return NULL;
		}
		found = change;
	}
	if (!found)
		error_set(err, "no metric called %s was measured; the nearest that was is %s",
			  gate->metric, suggestion.best ? suggestion.best : "none");
	return found;
}

static bool check_level(struct gate *gate, const struct change *change, struct error *err)
{
	double limit = change->unit == UNIT_SHARE ? gate->limit / 100 : gate->limit;

	if (gate->percent && change->unit != UNIT_SHARE)
		return FAIL(err, "%s is no share; for a relative change, give the limit a sign",
			    change->key);
	gate->failed = gate->above ? change->after > limit : change->after < limit;
	gate->outcome =
		xasprintf("%s is %s.", change->title, quantity(change->after, change->unit).text);
	return true;
}

static void check_change(struct gate *gate, const struct change *change)
{
	double difference = change->after - change->before;
	double limit = gate->percent		    ? gate->limit / 100 * fabs(change->before)
		       : change->unit == UNIT_SHARE ? gate->limit / 100
						    : gate->limit;
	bool beyond = gate->above ? difference > limit : difference < limit;
	/* A gate may also demand a change, as "ipc < +10%" does. Noise never meets that demand. */
	bool demands_change = gate->above ? limit < 0 : limit > 0;
	bool noise = fabs(difference) <= change->margin;

	gate->failed = noise ? demands_change : beyond;
	gate->outcome =
		xasprintf("%s went from %s to %s%s%s.", change->title,
			  quantity(change->before, change->unit).text,
			  quantity(change->after, change->unit).text,
			  noise ? ", which is within its noise of " : "",
			  noise ? quantity_difference(change->margin, change->unit).text : "");
}

bool gate_check(struct gate *gate, const struct comparison *comparison, struct error *err)
{
	const struct change *change = find_change(gate, comparison, err);
	bool ok = change != NULL;

	if (ok && (isnan(change->after) || (gate->on_change && isnan(change->before))))
		ok = FAIL(err, "the %s file lacks %s", isnan(change->after) ? "later" : "earlier",
			  change->key);
	else if (ok && gate->on_change)
		check_change(gate, change);
	else if (ok)
		ok = check_level(gate, change, err);
	if (!ok)
		error_prefix(err, "cannot check '%s'", gate->text);
	return ok;
}

void gate_free(struct gate *gate)
{
	free(gate->text);
	free(gate->metric);
	free(gate->outcome);
}
