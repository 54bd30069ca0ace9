#include "metrics/exposition.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/alloc.h"

enum {
	NUMBER_ROOM = 32,
	NAME_ROOM = 160,
};

struct writer {
	struct buffer *out;
	const struct snapshot *snapshot;
	enum exposition_format format;
	struct buffer *member_labels; /* for each metric */
	/* The family in hand. Its header waits for the first sample, as an empty family has none.
	 */
	struct vital_family family;
	const char *help_tail;
	char name[NAME_ROOM];
	size_t name_length;
	bool header_written;
};

static char *write_digits(char *at, uint64_t number, int least_count)
{
	char digits[20];
	int count = 0;

	do {
		digits[count++] = (char)('0' + number % 10);
		number /= 10;
	} while (number || count < least_count);
	while (count)
		*at++ = digits[--count];
	return at;
}

/* printf would take most of a scrape's time, so it is left only the rare magnitudes. */
static char *write_number(char *at, double value, int decimals)
{
	static const double powers[] = { 1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
					 1e7, 1e8, 1e9, 1e10, 1e11, 1e12 };

	if (decimals >= (int)ARRAY_LEN(powers) || !(value >= 0 && value * powers[decimals] < 1e18))
		return at + snprintf(at, NUMBER_ROOM, "%.15g", value);
	uint64_t unit = (uint64_t)powers[decimals];
	uint64_t scaled = (uint64_t)llrint(value * powers[decimals]);

	at = write_digits(at, decimals ? scaled / unit : scaled, 1);
	if (!decimals || scaled % unit == 0)
		return at;
	*at++ = '.';
	at = write_digits(at, scaled % unit, decimals);
	while (at[-1] == '0')
		at--;
	return at;
}

static int gauge_decimals(double value)
{
	int decimals = 0;

	for (double size = fabs(value); size > 0 && size < 1e6 && decimals < 20; decimals++)
		size *= 10;
	return decimals;
}

static void begin_family(struct writer *writer, struct vital_family family, const char *help_tail)
{
	static const char *const endings[] = {
		[VITAL_GAUGE] = "", [VITAL_COUNTER] = "_total", [VITAL_INFO] = "_info"
	};

	writer->family = family;
	writer->help_tail = help_tail;
	writer->header_written = false;
	snprintf(writer->name, sizeof(writer->name), "%s%s", family.name, endings[family.type]);
	writer->name_length = strlen(writer->name);
}

static void write_header(struct writer *writer)
{
	bool open = writer->format == EXPOSITION_OPENMETRICS;
	const char *name = open ? writer->family.name : writer->name;
	const char *type = writer->family.type == VITAL_COUNTER	       ? "counter"
			   : writer->family.type == VITAL_INFO && open ? "info"
								       : "gauge";

	buffer_printf(writer->out, "# HELP %s ", name);
	for (const char *at = writer->family.help; *at; at++) {
		if (*at == '\\' || *at == '\n' || (*at == '"' && open))
			buffer_add_text(writer->out, "\\");
		buffer_add(writer->out, *at == '\n' ? "n" : at, 1);
	}
	buffer_printf(writer->out, "%s\n# TYPE %s %s\n", writer->help_tail, name, type);
	writer->header_written = true;
}

static void write_sample(struct writer *writer, const struct buffer *first,
			 const struct buffer *second, double value, int decimals)
{
	if (!isfinite(value))
		return;
	if (!writer->header_written)
		write_header(writer);
	char *at = buffer_reserve(writer->out, writer->name_length + first->length +
						       second->length + NUMBER_ROOM + 5);

	at = mempcpy(at, writer->name, writer->name_length);
	if (first->length || second->length) {
		*at++ = '{';
		if (first->length)
			at = mempcpy(at, first->data, first->length);
		if (first->length && second->length)
			*at++ = ',';
		if (second->length)
			at = mempcpy(at, second->data, second->length);
		*at++ = '}';
	}
	*at++ = ' ';
	at = write_number(at, value, decimals);
	*at++ = '\n';
	writer->out->length = (size_t)(at - writer->out->data);
}

static bool is_tree_root(const struct catalog *catalog, int metric)
{
	return catalog->domains[catalog->metrics[metric].domain].topdown == metric;
}

static bool is_within_detail(const struct snapshot *snapshot, enum scope scope, int m, bool gauge)
{
	const struct metric *metric = &snapshot->catalog->metrics[m];
	const struct detail *detail = &snapshot->detail[scope];

	if (!detail->enabled || !scope_has_metric(scope, metric) ||
	    metric->level > detail->topdown_level)
		return false;
	if (!gauge)
		return metric->family->counter;
	return metric->family->gauge &&
	       (detail->gauges == GAUGES_ALL ||
		(detail->gauges == GAUGES_MAIN && metric->family->main && metric->level <= 1));
}

/* `metrics` are those of one family that the scope serves. */
static void write_family(struct writer *writer, enum scope scope, const int *metrics, size_t count,
			 bool gauge)
{
	const struct snapshot *snapshot = writer->snapshot;
	const struct family *family = snapshot->catalog->metrics[metrics[0]].family;
	/* Counts are whole, but times are not. */
	int counter_decimals = !gauge && strstr(family->counter, "seconds") ? 6 : 0;
	char name[NAME_ROOM];

	snprintf(name, sizeof(name), "pmu_%s%s%s", scope == SCOPE_SOCKET ? "" : scope_name(scope),
		 scope == SCOPE_SOCKET ? "" : "_", gauge ? family->gauge : family->counter);
	begin_family(writer,
		     (struct vital_family){ name, gauge ? VITAL_GAUGE : VITAL_COUNTER,
					    gauge ? family->gauge_help : family->counter_help },
		     scope == SCOPE_CGROUP ? " The cgroup / is the remainder, not the whole node."
					   : "");
	for (size_t s = 0; s < snapshot->series_count; s++) {
		const struct series *series = &snapshot->series[s];

		for (size_t i = 0; series->subject->scope == scope && i < count; i++) {
			const struct value *value = &series->values[metrics[i]];

			write_sample(writer, &series->subject->label_text,
				     &writer->member_labels[metrics[i]],
				     gauge ? value->gauge : value->total,
				     gauge ? gauge_decimals(value->gauge) : counter_decimals);
		}
	}
}

static void write_scope(struct writer *writer, enum scope scope)
{
	const struct snapshot *snapshot = writer->snapshot;
	const struct catalog *catalog = snapshot->catalog;
	int *chosen = xcalloc(catalog->metric_count, sizeof(*chosen));

	for (int first = 0, end = 0; first < (int)catalog->metric_count; first = end) {
		while (end < (int)catalog->metric_count &&
		       catalog->metrics[end].family == catalog->metrics[first].family)
			end++;
		for (int gauge = 0; gauge < 2; gauge++) {
			size_t count = 0;

			for (int m = first; m < end; m++)
				if (snapshot->absences[scope][m].reason == REASON_NONE &&
				    !is_tree_root(catalog, m) &&
				    is_within_detail(snapshot, scope, m, gauge))
					chosen[count++] = m;
			if (count)
				write_family(writer, scope, chosen, count, gauge);
		}
	}
	free(chosen);
}

static void write_cgroup_info(struct writer *writer)
{
	const struct snapshot *snapshot = writer->snapshot;

	begin_family(
		writer,
		(struct vital_family){ "pmu_cgroup", VITAL_INFO, "What is known of a cgroup." },
		"");
	for (size_t s = 0; snapshot->detail[SCOPE_CGROUP].enabled && s < snapshot->series_count;
	     s++) {
		const struct subject *subject = snapshot->series[s].subject;

		if (subject->scope == SCOPE_CGROUP)
			write_sample(writer, &subject->label_text, &subject->info_text, 1, 0);
	}
}

static bool needs_explaining(const struct snapshot *snapshot, enum scope scope, int m)
{
	enum reason reason = snapshot->absences[scope][m].reason;

	if (reason == REASON_NONE || !metric_is_expected(snapshot->catalog, m, reason))
		return false;
	return is_within_detail(snapshot, scope, m, false) ||
	       is_within_detail(snapshot, scope, m, true);
}

static void write_status(struct writer *writer)
{
	const struct snapshot *snapshot = writer->snapshot;
	const struct catalog *catalog = snapshot->catalog;
	struct buffer labels = { 0 }, none = { 0 };

	begin_family(
		writer,
		(struct vital_family){ "pmu_exporter_metric_status", VITAL_GAUGE,
				       "Why a metric is absent. Served metrics are not listed." },
		"");
	for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
		for (int m = 0; m < (int)catalog->metric_count; m++) {
			const char *core_type =
				catalog->domains[catalog->metrics[m].domain].core_type;

			if (!needs_explaining(snapshot, scope, m))
				continue;
			labels.length = 0;
			label_write(&labels, "metric", catalog->metrics[m].id);
			label_write(&labels, "scope", scope_name(scope));
			label_write(&labels, "reason",
				    reason_name(snapshot->absences[scope][m].reason));
			if (core_type)
				label_write(&labels, "core_type", core_type);
			write_sample(writer, &labels, &none, 1, 0);
		}
	}
	buffer_free(&labels);
}

static void write_vitals(struct writer *writer)
{
	const struct snapshot *snapshot = writer->snapshot;
	struct buffer labels = { 0 }, none = { 0 };

	begin_family(writer,
		     (struct vital_family){ "pmu_exporter", VITAL_INFO,
					    "The exporter's version, and how it counts." },
		     "");
	label_write(&labels, "version", VERSION);
	label_write(&labels, "cpu_model", snapshot->catalog->model);
	label_write(&labels, "source", snapshot->source);
	label_write(&labels, "cgroup_method", cgroup_method_name(snapshot->cgroup_method));
	write_sample(writer, &labels, &none, 1, 0);

	for (size_t i = 0; i < snapshot->vital_count; i++) {
		const struct vital *vital = &snapshot->vitals[i];
		int decimals = gauge_decimals(vital->value);

		if (!i || vital->family != vital[-1].family)
			begin_family(writer, *vital->family, "");
		labels.length = 0;
		for (size_t l = 0; l < vital->labels.count; l++)
			label_write(&labels, vital->labels.items[l].name,
				    vital->labels.items[l].value);
		/* A timestamp has ten digits before its milliseconds. */
		write_sample(writer, &labels, &none, vital->value, decimals < 3 ? 3 : decimals);
	}
	buffer_free(&labels);
}

void exposition_write(struct buffer *out, const struct snapshot *snapshot,
		      enum exposition_format format)
{
	const struct catalog *catalog = snapshot->catalog;
	struct writer writer = { .out = out, .snapshot = snapshot, .format = format };

	writer.member_labels = xcalloc(catalog->metric_count, sizeof(*writer.member_labels));
	for (size_t m = 0; m < catalog->metric_count; m++) {
		const struct metric *metric = &catalog->metrics[m];
		const char *core_type = catalog->domains[metric->domain].core_type;

		if (core_type)
			label_write(&writer.member_labels[m], "core_type", core_type);
		if (metric->level)
			label_write(&writer.member_labels[m], "level",
				    (char[]){ (char)('0' + metric->level), 0 });
		if (metric->member)
			label_write(&writer.member_labels[m], metric->family->label,
				    metric->member);
	}
	for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
		write_scope(&writer, scope);
	write_cgroup_info(&writer);
	write_status(&writer);
	write_vitals(&writer);
	if (format == EXPOSITION_OPENMETRICS)
		buffer_add_text(out, "# EOF\n");
	for (size_t m = 0; m < catalog->metric_count; m++)
		buffer_free(&writer.member_labels[m]);
	free(writer.member_labels);
}
