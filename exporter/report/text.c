#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "exporter/report/report.h"
#include "exporter/report/terminal.h"
#include "exporter/report/verdict.h"
#include "support/alloc.h"

enum {
	LISTED_CGROUPS = 10,
	LISTED_CPUS = 16,
	LISTED_FUNCTIONS = 10,
	BAR_WIDTH = 40,
};

static void heading(struct buffer *out, const char *title)
{
	buffer_printf(out, "\n%s\n", title);
}

static void add_cell(struct table *table, double value, enum unit unit)
{
	table_add(table, "%s", isnan(value) ? "" : quantity(value, unit).text);
}

/* `titles` are joined by '|'. */
static void add_headings(struct table *table, const char *titles)
{
	do {
		int length = (int)strcspn(titles, "|");

		table_add(table, "%.*s", length, titles);
		titles += length;
	} while (*titles++);
}

static void write_origin(struct buffer *out, const struct run *run, const char *role)
{
	const struct input_info *info = run->info;
	const struct view *view = run->view;
	time_t start = (time_t)info->start;
	struct buffer line = { 0 };
	char date[32];
	struct tm utc;

	buffer_add_text(&line, info->kind == INPUT_RECORDING ? "a recording" : "perf stat output");
	if (*info->host)
		buffer_printf(&line, " from %s", info->host);
	if (start > 0 && gmtime_r(&start, &utc) && strftime(date, sizeof(date), "%F %T", &utc))
		buffer_printf(&line, ", %s UTC", date);
	if (!run->whole)
		buffer_printf(&line, ", from %.1f s to %.1f s", run->from, run->to);
	else if (view->seconds > 0)
		buffer_printf(&line, ", %s", quantity(view->seconds, UNIT_SECONDS).text);
	paragraph(out, FLUSH, "%s%s: %s", role, run->name, buffer_text(&line));
	buffer_free(&line);
	paragraph(out, LIST_ITEM, "CPU: %s (%s)",
		  *info->cpu_name ? info->cpu_name : view->catalog->title, view->catalog->model);
	if (*info->command)
		paragraph(out, LIST_ITEM, "Command: %s", info->command);
	if (view->selection)
		paragraph(out, LIST_ITEM, "Cgroups: %s", view->selection->subject->name);
	if (*info->credit)
		paragraph(out, LIST_ITEM, "Credit: %s", info->credit);
	for (size_t i = 0; i < info->notes.count; i++)
		paragraph(out, LIST_ITEM, "Note: %s", info->notes.items[i]);
}

static void write_verdict(struct buffer *out, const struct view *view, int domain, const char *role)
{
	const struct account *focus = view_focus(view);
	const char *core_type = view->catalog->domains[domain].core_type;
	struct verdict verdict = verdict_of(view, focus, domain);
	struct buffer line = { 0 };

	buffer_printf(out, "\n%s%s%s%s: ", role, core_type ? " (" : "", core_type ? core_type : "",
		      core_type ? ")" : "");
	if (verdict.withheld) {
		buffer_printf(out, "none, as %s\n", verdict.withheld);
		return;
	}
	buffer_printf(out, "%s\n", verdict.title);
	for (size_t i = 0; i < verdict.depth; i++)
		buffer_printf(&line, "%s%s %s", i ? " > " : "",
			      view->captions[verdict.path[i]].title,
			      quantity(focus->values[verdict.path[i]].gauge, UNIT_SHARE).text);
	if (line.length)
		paragraph(out, LIST_ITEM, "%s", buffer_text(&line));
	line.length = 0;
	for (size_t i = 0; i < verdict.evidence_count; i++)
		buffer_printf(&line, "%s%s %s", i ? "; " : "", verdict.evidence[i].title,
			      quantity(verdict.evidence[i].value, verdict.evidence[i].unit).text);
	if (line.length)
		paragraph(out, LIST_ITEM, "Evidence: %s", buffer_text(&line));
	paragraph(out, INDENTED, "%s", verdict.fix);
	buffer_free(&line);
}

static void write_verdicts(struct buffer *out, const struct view *view, const char *role)
{
	for (size_t domain = FIRST_CORE_DOMAIN; domain < view->catalog->domain_count; domain++)
		write_verdict(out, view, (int)domain, role);
}

/* Writes the table under its title, unless it has no rows but its headings. */
static void section(struct buffer *out, const char *title, struct table *table, bool headed)
{
	if (table->cells.count > (headed ? strlen(table->alignment) : 0)) {
		heading(out, title);
		table_write(out, table, headed);
	}
	strings_free(&table->cells);
}

static void write_tree(struct buffer *out, const struct view *view)
{
	static const char bar[BAR_WIDTH + 1] = "########################################";
	const struct value *values = view_focus(view)->values;
	struct table table = { .alignment = "lrl" };

	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		int level = view->catalog->metrics[m].level;

		if (!level || isnan(values[m].gauge))
			continue;
		table_add(&table, "%*s%s", 2 * (level - 1), "", view->captions[m].title);
		add_cell(&table, values[m].gauge, UNIT_SHARE);
		table_add(&table, "%.*s", (int)lround(values[m].gauge * BAR_WIDTH), bar);
	}
	section(out, "Top-down, in shares of all pipeline slots", &table, false);
}

static void write_metrics(struct buffer *out, const struct view *view)
{
	const struct value *values = view_focus(view)->values;
	struct table table = { .alignment = "lrrl" };
	const char *title = "Metrics";

	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		const struct caption *caption = &view->captions[m];
		double total = caption->total_title ? values[m].total : NAN;

		if (view->catalog->metrics[m].level || view_is_tree_root(view, m) ||
		    (isnan(values[m].gauge) && isnan(total)))
			continue;
		bool renamed = caption->total_title && !isnan(total) &&
			       strcmp(caption->title, caption->total_title) != 0;

		if (caption->unit == UNIT_PER_THOUSAND_INSTRUCTIONS)
			title = "Metrics (PKI: per 1,000 instructions)";
		table_add(&table, "%s", caption->title);
		table_add(&table, "%s", quantity(values[m].gauge, caption->unit).text);
		add_cell(&table, total, caption->total_unit);
		table_add(&table, "%s%s", renamed ? caption->total_title : "",
			  isnan(total) ? ""
			  : renamed    ? " in all"
				       : "in all");
	}
	section(out, title, &table, false);
}

/* A table has one row for each subject, so on a hybrid processor it takes the core type that ran
 * most of the subject's cycles. */
static int main_domain(const struct view *view, const struct account *account)
{
	int best = FIRST_CORE_DOMAIN;
	double most = 0;

	for (int domain = FIRST_CORE_DOMAIN; domain < (int)view->catalog->domain_count; domain++) {
		int cycles = view_find(view, "cycles", domain);

		if (cycles != NO_INDEX && account->values[cycles].total > most) {
			most = account->values[cycles].total;
			best = domain;
		}
	}
	return best;
}

static double gauge(const struct view *view, const struct account *account, const char *id)
{
	int metric = view_find(view, id, main_domain(view, account));

	return metric == NO_INDEX ? NAN : account->values[metric].gauge;
}

static void add_verdict_cell(struct table *table, const struct view *view,
			     const struct account *account)
{
	const char *title = verdict_of(view, account, main_domain(view, account)).title;

	table_add(table, "%s", title ? title : "");
}

static void write_sockets(struct buffer *out, const struct view *view)
{
	const struct accounts *sockets = &view->scopes[SCOPE_SOCKET];
	struct table table = { .alignment = "lrrrr" };

	add_headings(&table, "Socket|Read|Write|Both|Of peak");
	for (size_t i = 0; i < sockets->count; i++) {
		const struct account *socket = sockets->items[i];
		double read = gauge(view, socket, "dram_bytes/read");
		double write = gauge(view, socket, "dram_bytes/write");
		double both = gauge(view, socket, "dram_bytes/total");

		if (isnan(read) && isnan(write) && isnan(both))
			continue;
		table_add(&table, "%s", socket->subject->name);
		add_cell(&table, read, UNIT_BYTES_PER_SECOND);
		add_cell(&table, write, UNIT_BYTES_PER_SECOND);
		add_cell(&table, isnan(both) ? read + write : both, UNIT_BYTES_PER_SECOND);
		add_cell(&table, view_dram_utilisation(view, socket), UNIT_SHARE);
	}
	section(out, "DRAM", &table, true);
}

static void write_cgroups(struct buffer *out, const struct view *view)
{
	const struct accounts *cgroups = &view->scopes[SCOPE_CGROUP];
	struct table table = { .alignment = "rrrrll" };

	add_headings(&table, "CPUs|Faults|Switches|IPC|Verdict|Cgroup");
	for (size_t i = 0; i < cgroups->count && i < LISTED_CGROUPS; i++) {
		const struct account *cgroup = cgroups->items[i];
		const struct labels *labels = &cgroup->subject->labels;
		const char *pod = labels_get(labels, "pod");
		const char *container = labels_get(labels, "container");

		add_cell(&table, gauge(view, cgroup, "busy_seconds"), UNIT_CPUS);
		add_cell(&table, gauge(view, cgroup, "page_faults"), UNIT_PER_SECOND);
		add_cell(&table, gauge(view, cgroup, "context_switches"), UNIT_PER_SECOND);
		add_cell(&table, gauge(view, cgroup, "instructions"), UNIT_NONE);
		add_verdict_cell(&table, view, cgroup);
		if (pod && container)
			table_add(&table, "%s/%s", pod, container);
		else
			table_add(&table, "%s%s", cgroup->subject->name,
				  strcmp(cgroup->subject->name, "/") == 0 ? " (all the rest)" : "");
	}
	section(out, "Busiest cgroups", &table, true);
	if (cgroups->count > LISTED_CGROUPS)
		paragraph(out, LIST_ITEM, "and %zu more", cgroups->count - LISTED_CGROUPS);
}

static int busier_cpu(const void *left, const void *right, void *view)
{
	const struct account *const *a = left, *const *b = right;
	double difference = gauge(view, *b, "busy_seconds") - gauge(view, *a, "busy_seconds");

	return (difference > 0) - (difference < 0);
}

static void write_cpus(struct buffer *out, struct view *view)
{
	size_t count = view->scopes[SCOPE_CPU].count;
	struct table table = { .alignment = "rrrrrl" };

	if (!count)
		return;
	struct account **cpus = xmemdup(view->scopes[SCOPE_CPU].items, count * sizeof(*cpus));

	if (count > LISTED_CPUS)
		qsort_r(cpus, count, sizeof(*cpus), busier_cpu, view);
	add_headings(&table, "CPU|User|System|Idle|IPC|Verdict");
	for (size_t i = 0; i < count && i < LISTED_CPUS; i++) {
		struct cpu_times times = account_times(cpus[i]);

		table_add(&table, "%s", cpus[i]->subject->name);
		add_cell(&table, times.user, UNIT_SHARE);
		add_cell(&table, times.system, UNIT_SHARE);
		add_cell(&table, times.idle, UNIT_SHARE);
		add_cell(&table, gauge(view, cpus[i], "instructions"), UNIT_NONE);
		add_verdict_cell(&table, view, cpus[i]);
	}
	section(out, count > LISTED_CPUS ? "Busiest CPUs" : "CPUs", &table, true);
	if (count > LISTED_CPUS)
		paragraph(out, LIST_ITEM, "and %zu more", count - LISTED_CPUS);
	free(cpus);
}

static void write_functions(struct buffer *out, const struct profile *profile, const char *title)
{
	struct table table = { .alignment = "rrl" };

	add_headings(&table, "Self|Total|Function");
	for (size_t i = 0;
	     i < profile->function_count && i < LISTED_FUNCTIONS && profile->functions[i]->self > 0;
	     i++) {
		add_cell(&table, profile->functions[i]->self / profile->root.samples, UNIT_SHARE);
		add_cell(&table, profile->functions[i]->total / profile->root.samples, UNIT_SHARE);
		table_add(&table, "%s", profile->functions[i]->name);
	}
	section(out, title, &table, true);
}

static void write_absences(struct buffer *out, const struct run *run)
{
	const struct view *view = run->view;
	struct buffer list = { 0 }, lines = { 0 };

	for (enum reason reason = 0; reason < REASON_COUNT; reason++) {
		const struct family *listed = NULL;

		list.length = 0;
		for (size_t m = 0; m < view->catalog->metric_count; m++) {
			const struct family *family = view->catalog->metrics[m].family;

			if (!view_misses(view, m) || view->absences[m].reason != reason ||
			    family == listed)
				continue;
			bool partly = false;

			for (size_t other = 0; other < view->catalog->metric_count; other++)
				partly |= view->catalog->metrics[other].family == family &&
					  view->absences[other].reason == REASON_NONE;
			buffer_printf(&list, "%s%s%s", list.length ? ", " : "",
				      partly ? "part of " : "", family->id);
			listed = family;
		}
		if (list.length)
			paragraph(&lines, LIST_ITEM, "%s: %s", reason_meaning(reason),
				  buffer_text(&list));
	}
	for (size_t i = 0; i < run->info->advice.count; i++)
		paragraph(&lines, LIST_ITEM, "%s", run->info->advice.items[i]);
	list.length = 0;
	for (size_t i = 0; i < run->info->unknown_events.count; i++)
		buffer_printf(&list, "%s%s", i ? ", " : "", run->info->unknown_events.items[i]);
	if (list.length)
		paragraph(&lines, LIST_ITEM, "events that no metric of %s uses: %s",
			  view->catalog->model, buffer_text(&list));
	if (lines.length) {
		heading(out, "Not measured");
		buffer_add_text(out, buffer_text(&lines));
	}
	buffer_free(&list);
	buffer_free(&lines);
}

/* What rounds to zero has no sign. A lone "-" stands for no value. */
static void add_signed(struct table *table, const char *text)
{
	if (strpbrk(text, "123456789"))
		table_add(table, "%s%s", *text == '-' ? "" : "+", text);
	else
		table_add(table, "%s", text + (*text == '-' && text[1]));
}

static void add_change(struct table *table, const struct change *change)
{
	double difference = change->after - change->before;
	struct quantity percent = { "" };
	bool unsure =
		isnan(change->margin) && !change->is_total && change->judgement != JUDGED_SAME;

	table_add(table, "%*s%s", change->level ? 2 * (change->level - 1) : 0, "", change->title);
	table_add(table, "%s", quantity(change->before, change->unit).text);
	table_add(table, "%s", quantity(change->after, change->unit).text);
	add_signed(table, quantity_difference(difference, change->unit).text);
	if (change->unit != UNIT_SHARE && isfinite(difference / change->before))
		snprintf(percent.text, sizeof(percent.text), "%.0f%%",
			 100 * difference / change->before);
	add_signed(table, percent.text);
	table_add(table, "%s",
		  isnan(change->margin) ? ""
					: quantity_difference(change->margin, change->unit).text);
	table_add(table, "%s%s", isnan(difference) ? "" : judgement_name(change->judgement),
		  unsure ? "?" : "");
}

static void write_changes(struct buffer *out, const struct comparison *comparison, bool totals)
{
	struct table table = { .alignment = "lrrrrrl" };

	add_headings(&table, "|Before|After|Change||Noise|");
	for (size_t i = 0; i < comparison->count; i++) {
		if (comparison->changes[i].is_total == totals)
			add_change(&table, &comparison->changes[i]);
	}
	section(out, totals ? "Totals, of one run each" : "Rates and shares", &table, true);
}

static void write_comparison(struct buffer *out, const struct report *report)
{
	const struct comparison *comparison = report->comparison;

	write_origin(out, report->before, "Before: ");
	write_origin(out, report->after, "After: ");
	buffer_add_text(out, "\n");
	for (size_t i = 0; i < comparison->warnings.count; i++)
		paragraph(out, FLUSH, "Warning: %s", comparison->warnings.items[i]);
	paragraph(out, FLUSH, "%s", comparison->summary);
	write_changes(out, comparison, true);
	write_changes(out, comparison, false);
	write_verdicts(out, report->before->view, "Verdict before");
	write_verdicts(out, report->after->view, "Verdict after");
	write_functions(out, &report->before->profile, "Hottest functions before");
	write_functions(out, &report->after->profile, "Hottest functions after");
}

static void write_run(struct buffer *out, const struct run *run)
{
	write_origin(out, run, "");
	write_verdicts(out, run->view, "Verdict");
	write_tree(out, run->view);
	write_metrics(out, run->view);
	write_sockets(out, run->view);
	write_cgroups(out, run->view);
	write_cpus(out, run->view);
	write_functions(out, &run->profile, "Hottest functions");
	write_absences(out, run);
}

void report_write_text(struct buffer *out, const struct report *report)
{
	if (report->before)
		write_comparison(out, report);
	else
		write_run(out, report->after);
	if (report->gate_count)
		heading(out, "Gates");
	for (size_t i = 0; i < report->gate_count; i++)
		paragraph(out, LIST_ITEM, "%s '%s': %s",
			  report->gates[i].failed ? "FAILED" : "passed", report->gates[i].text,
			  report->gates[i].outcome);
}
