#include "exporter/report/caption.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "exporter/report/advice.h"
#include "support/alloc.h"

static const struct {
	const char *name;
	const char *gauge_ending; /* which Prometheus's conventions give to such a gauge */
	const char *symbol;
	bool prefixed; /* with k, M, G, ... */
} units[] = {
	[UNIT_NONE] = { "none", NULL, "", false },
	[UNIT_SHARE] = { "share", "_ratio", "%", false },
	[UNIT_PER_THOUSAND_INSTRUCTIONS] = { "per_1000_instructions", "pki", "PKI", false },
	[UNIT_HERTZ] = { "hertz", "_hertz", "Hz", true },
	[UNIT_BYTES_PER_SECOND] = { "bytes_per_second", "_bytes_per_second", "B/s", true },
	[UNIT_PER_SECOND] = { "per_second", "_per_second", "/s", true },
	[UNIT_CPUS] = { "cpus", NULL, "", false },
	[UNIT_SECONDS] = { "seconds", NULL, "s", false },
	[UNIT_COUNT] = { "count", NULL, "", true },
};

const char *unit_name(enum unit unit)
{
	return units[unit].name;
}

static bool ends_with(const char *text, const char *ending)
{
	return strlen(text) >= strlen(ending) &&
	       strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

static enum unit unit_of(const struct family *family)
{
	if (strcmp(family->id, "busy_seconds") == 0)
		return UNIT_CPUS;
	if (!family->gauge)
		return ends_with(family->counter, "_bytes") ? UNIT_BYTES_PER_SECOND
							    : UNIT_PER_SECOND;
	for (size_t unit = 0; unit < ARRAY_LEN(units); unit++) {
		if (units[unit].gauge_ending && ends_with(family->gauge, units[unit].gauge_ending))
			return (enum unit)unit;
	}
	return UNIT_NONE;
}

/* For what advice.yaml does not name, such as a user's own metrics. */
static char *title_from_id(const char *id)
{
	char *title = xstrdup(id);

	for (char *at = title; (at = strchr(at, '_'));)
		*at = ' ';
	*title = toupper(*title);
	return title;
}

static enum direction direction_of(const struct node *better, bool known)
{
	if (!better)
		return known ? LOWER_IS_BETTER : NEITHER_IS_BETTER;
	if (strcmp(better->text, "lower") == 0)
		return LOWER_IS_BETTER;
	return strcmp(better->text, "higher") == 0 ? HIGHER_IS_BETTER : NEITHER_IS_BETTER;
}

static char *with_core_type(const char *title, const char *core_type)
{
	return core_type ? xasprintf("%s (%s)", title, core_type) : xstrdup(title);
}

static char *title_of(const struct metric *metric, const char *given, const char *family_title)
{
	if (given || !metric->member)
		return xstrdup(given ? given : family_title);
	if (metric->level)
		return title_from_id(strrchr(metric->id, '/') + 1);
	return xasprintf("%s: %s", family_title, metric->member);
}

static struct caption caption_of(const struct metric *metric, const char *core_type)
{
	const struct node *metrics = advice_section("metrics");
	const struct node *family = node_get(metrics, metric->family->id);
	const struct node *entry = metric->level
					   ? node_get(advice_section("categories"), metric->member)
					   : node_get(metrics, metric->id);
	const struct node *better = metric->level ? advice_inherited(metric->member, "better")
						  : node_get(family, "better");
	const char *family_title = advice_text(family, "title");
	const char *total = advice_text(entry, "total");
	bool software_count = metric->domain == SOFTWARE_DOMAIN && !metric->family->gauge;
	struct caption caption = {
		.key = core_type ? xasprintf("%s@%s", metric->id, core_type) : xstrdup(metric->id),
		.family_title =
			family_title ? xstrdup(family_title) : title_from_id(metric->family->id),
		.unit = unit_of(metric->family),
		.better = direction_of(better, family != NULL),
		.headline = (metric->family->main && metric->level <= 1) || software_count,
	};
	char *title = title_of(metric, advice_text(entry, "title"), caption.family_title);

	caption.title = with_core_type(title, core_type);
	if (total || caption.unit == UNIT_PER_SECOND)
		caption.total_title = with_core_type(total ? total : title, core_type);
	caption.total_unit = caption.unit == UNIT_CPUS ? UNIT_SECONDS : UNIT_COUNT;
	free(title);
	return caption;
}

struct caption *captions_new(const struct catalog *catalog)
{
	struct caption *captions = xcalloc(catalog->metric_count, sizeof(*captions));

	for (size_t m = 0; m < catalog->metric_count; m++) {
		const struct metric *metric = &catalog->metrics[m];

		captions[m] = caption_of(metric, catalog->domains[metric->domain].core_type);
	}
	return captions;
}

void captions_free(struct caption *captions, size_t count)
{
	for (size_t m = 0; m < count; m++) {
		free(captions[m].key);
		free(captions[m].title);
		free(captions[m].family_title);
		free(captions[m].total_title);
	}
	free(captions);
}

struct quantity quantity(double value, enum unit unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	const char *symbol = units[unit].symbol;
	struct quantity out = { "-" };
	size_t prefix = 0;

	if (!isfinite(value))
		return out;
	if (unit == UNIT_SHARE) {
		snprintf(out.text, sizeof(out.text), "%.1f%%", 100 * value);
		return out;
	}
	for (; units[unit].prefixed && fabs(value) >= 999.5 && prefix + 1 < ARRAY_LEN(prefixes);
	     prefix++)
		value /= 1000;
	bool whole = unit == UNIT_COUNT && !prefix;
	int decimals = whole || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;

	snprintf(out.text, sizeof(out.text), "%.*f%s%s%s", decimals, value,
		 isalpha(*symbol) ? " " : "", prefixes[prefix], symbol);
	return out;
}

struct quantity quantity_difference(double value, enum unit unit)
{
	struct quantity out = quantity(value, unit);

	if (unit == UNIT_SHARE && isfinite(value))
		snprintf(out.text, sizeof(out.text), "%.1f points", 100 * value);
	return out;
}
