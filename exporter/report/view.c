#include "exporter/report/view.h"

#include <math.h>
#include <stdlib.h>

#include "metrics/ledger.h"
#include "support/alloc.h"

struct view *view_new(struct catalog *catalog)
{
	struct view *view = xcalloc(1, sizeof(*view));

	view->catalog = catalog_hold(catalog);
	view->captions = captions_new(catalog);
	view->absences = xcalloc(catalog->metric_count, sizeof(*view->absences));
	view->busy = catalog_find_metric(catalog, "busy_seconds", NULL);
	view->cycles = catalog_find_metric(catalog, "cycles", NULL);
	return view;
}

struct account *account_new(struct view *view, struct subject *subject)
{
	struct account *account = xcalloc(1, sizeof(*account));

	account->older = view->newest;
	view->newest = account;
	account->subject = subject_hold(subject);
	account->values = xcalloc(view->catalog->metric_count, sizeof(*account->values));
	for (size_t m = 0; m < view->catalog->metric_count; m++)
		account->values[m] = (struct value){ NAN, NAN, NAN };
	return account;
}

void view_free(struct view *view)
{
	if (!view)
		return;
	while (view->newest) {
		struct account *account = view->newest;

		view->newest = account->older;
		subject_release(account->subject);
		track_free(&account->track);
		free(account->values);
		free(account);
	}
	for (int scope = 0; scope < SCOPE_COUNT; scope++)
		free(view->scopes[scope].items);
	captions_free(view->captions, view->catalog->metric_count);
	catalog_release(view->catalog);
	free(view->absences);
	free(view);
}

void view_add(struct view *view, struct account *account)
{
	struct accounts *list = &view->scopes[account->subject->scope];

	*ARRAY_PUSH(list->items, list->count) = account;
}

static int by_name(const void *left, const void *right)
{
	const struct account *const *a = left, *const *b = right;

	return strverscmp((*a)->subject->name, (*b)->subject->name);
}

/* A perf stat file may have no busy time, but then it has cycles or slots. */
static double work_of(const struct view *view, const struct account *account)
{
	int measures[] = { view->busy, view->catalog->domains[FIRST_CORE_DOMAIN].topdown,
			   view->cycles };

	if (view->busy != NO_INDEX && !isnan(account->values[view->busy].gauge))
		return account->values[view->busy].gauge;
	for (size_t i = 0; i < ARRAY_LEN(measures); i++) {
		if (measures[i] != NO_INDEX && !isnan(account->values[measures[i]].total))
			return account->values[measures[i]].total;
	}
	return 0;
}

static int busiest_first(const void *left, const void *right, void *view)
{
	const struct account *const *a = left, *const *b = right;
	double difference = work_of(view, *b) - work_of(view, *a);

	return difference < 0 ? -1 : difference > 0 ? 1 : by_name(left, right);
}

void view_finish(struct view *view, const struct snapshot *latest)
{
	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		bool per_socket = view->catalog->metrics[m].family->per_socket;
		enum scope scope = per_socket ? SCOPE_SOCKET : SCOPE_NODE;
		const struct accounts *list = &view->scopes[scope];

		/* What was measured earlier in a run is not absent from the run. */
		if (view->live || !list->count || isnan(list->items[0]->values[m].total))
			view->absences[m] = latest->absences[scope][m];
	}
	for (int scope = 0; scope < SCOPE_COUNT; scope++) {
		struct accounts *list = &view->scopes[scope];

		if (list->count && scope == SCOPE_CGROUP)
			qsort_r(list->items, list->count, sizeof(*list->items), busiest_first,
				view);
		else if (list->count)
			qsort(list->items, list->count, sizeof(*list->items), by_name);
	}
}

struct view *view_of_snapshot(const struct snapshot *snapshot)
{
	struct view *view = view_new(snapshot->catalog);
	const struct accounts *sockets = &view->scopes[SCOPE_SOCKET];

	view->live = true;
	view->seconds = snapshot->window_seconds;
	for (size_t i = 0; i < snapshot->vital_count; i++) {
		if (strcmp(snapshot->vitals[i].family->name, "pmu_dram_peak_bytes_per_second") == 0)
			view->dram_peak = snapshot->vitals[i].value;
	}
	for (size_t i = 0; i < snapshot->series_count; i++) {
		struct account *account = account_new(view, snapshot->series[i].subject);

		memcpy(account->values, snapshot->series[i].values,
		       view->catalog->metric_count * sizeof(*account->values));
		view_add(view, account);
	}
	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		double *sum = &view->scopes[SCOPE_NODE].items[0]->values[m].gauge;

		for (size_t i = 0; i < sockets->count && view_sums_sockets(view, m); i++)
			*sum = (i ? *sum : 0) + sockets->items[i]->values[m].gauge;
	}
	view_finish(view, snapshot);
	return view;
}

const struct account *view_focus(const struct view *view)
{
	return view->selection ? view->selection : view->scopes[SCOPE_NODE].items[0];
}

double view_gauge(const struct view *view, size_t metric, double total, double basis,
		  double seconds)
{
	if (view->busy_time_in_ticks && view->captions[metric].unit == UNIT_HERTZ &&
	    basis < LEAST_BUSY_DIVISOR)
		return NAN;
	if (view->catalog->metrics[metric].family->gauge)
		return metric_gauge(&view->catalog->metrics[metric], total, basis);
	return seconds > 0 ? total / seconds : NAN;
}

bool view_sums_sockets(const struct view *view, size_t metric)
{
	enum unit unit = view->captions[metric].unit;

	return view->catalog->metrics[metric].family->per_socket &&
	       (unit == UNIT_BYTES_PER_SECOND || unit == UNIT_PER_SECOND);
}

static double gauge_of(const struct view *view, const struct account *account, const char *id,
		       int domain)
{
	int metric = view_find(view, id, domain);

	return metric == NO_INDEX ? NAN : account->values[metric].gauge;
}

double view_dram_utilisation(const struct view *view, const struct account *account)
{
	const struct accounts *sockets = &view->scopes[SCOPE_SOCKET];
	double highest = NAN;

	for (size_t i = 0; i < sockets->count && view->dram_peak > 0; i++) {
		const struct account *socket = sockets->items[i];
		double traffic = gauge_of(view, socket, "dram_bytes/read", UNCORE_DOMAIN) +
				 gauge_of(view, socket, "dram_bytes/write", UNCORE_DOMAIN);

		if (isnan(traffic))
			traffic = gauge_of(view, socket, "dram_bytes/total", UNCORE_DOMAIN);
		if (account == socket || account->subject->scope != SCOPE_SOCKET)
			highest = fmax(highest, traffic / view->dram_peak);
	}
	return highest;
}

double view_sibling_share(const struct view *view, const struct account *account, int domain)
{
	double share = gauge_of(view, account, "topdown/smt_contention", domain);

	return share > 0 && share < 1 ? share : 0;
}

int view_find(const struct view *view, const char *id, int domain)
{
	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		const struct metric *metric = &view->catalog->metrics[m];

		if ((metric->domain == domain || metric->domain < FIRST_CORE_DOMAIN) &&
		    strcmp(metric->id, id) == 0)
			return (int)m;
	}
	return NO_INDEX;
}

bool view_is_tree_root(const struct view *view, size_t metric)
{
	return view->catalog->domains[view->catalog->metrics[metric].domain].topdown == (int)metric;
}

bool view_misses(const struct view *view, size_t metric)
{
	enum reason reason = view->absences[metric].reason;

	return reason != REASON_NONE && reason != REASON_OFF && reason != REASON_NOT_DEFINED &&
	       !view_is_tree_root(view, metric);
}

struct cpu_times account_times(const struct account *cpu)
{
	/* The kernel counts in ticks, so a busy CPU's times may exceed the interval a little. */
	double whole = fmax(cpu->online_seconds, cpu->user_seconds + cpu->system_seconds);

	return (struct cpu_times){ cpu->user_seconds / whole, cpu->system_seconds / whole,
				   (whole - (cpu->user_seconds + cpu->system_seconds)) / whole };
}
