#include "metrics/ledger.h"

#include <math.h>
#include <stdlib.h>

#include "metrics/coverage.h"
#include "metrics/estimator.h"
#include "metrics/window.h"
#include "support/alloc.h"
#include "support/idmap.h"

/* The node is served while the CPUs that a metric is lost on do less of its work than this. */
static const double most_unmeasured_share = 0.02;

struct entry {
	double total, basis;
	enum outcome state; /* WAITING until it is first booked; served while BOOKED */
};

struct account {
	struct subject *subject;
	struct entry *entries; /* for each of the ledger's `metrics` */
	struct estimate *estimate;
	struct window window;	    /* total and basis of each of the estimator's metrics */
	double recent_busy_seconds; /* a CPU's */
	uint64_t last_frame;
};

struct ledger {
	double window_seconds;
	bool keeps_interrupted;
	struct plan *plan;
	struct estimator *estimator;
	/* The estimator's, and then up to `entry_count` those of earlier plans, which may return.
	 */
	int *metrics;
	size_t metric_count, entry_count;
	struct account **accounts; /* the node first */
	size_t account_count;
	struct idmap by_subject;
	struct account **current; /* for each of the last frame's readings */
	size_t current_count;
	struct frame last; /* without its readings */
	uint64_t frame_number;
	struct window_clock clock;
	struct coverage coverage;
	uint64_t corrections[CORRECTION_COUNT];
};

static struct account *open_account(struct ledger *ledger, struct subject *subject)
{
	struct account *account = xcalloc(1, sizeof(*account));

	account->subject = subject_hold(subject);
	if (ledger->plan) {
		account->entries = xcalloc(ledger->entry_count, sizeof(struct entry));
		account->estimate = estimate_new(ledger->estimator);
	}
	*ARRAY_PUSH(ledger->accounts, ledger->account_count) = account;
	idmap_put(&ledger->by_subject, subject->serial, account);
	return account;
}

static void close_account(struct account *account)
{
	subject_release(account->subject);
	estimate_free(account->estimate);
	window_clear(&account->window);
	free(account->entries);
	free(account);
}

struct ledger *ledger_new(double window_seconds)
{
	struct ledger *ledger = xcalloc(1, sizeof(*ledger));
	struct subject *node = subject_new(SCOPE_NODE, "", NULL, NULL);

	ledger->window_seconds = window_seconds;
	open_account(ledger, node);
	subject_release(node);
	return ledger;
}

void ledger_free(struct ledger *ledger)
{
	if (!ledger)
		return;
	for (size_t i = 0; i < ledger->account_count; i++)
		close_account(ledger->accounts[i]);
	idmap_clear(&ledger->by_subject);
	coverage_clear(&ledger->coverage);
	estimator_free(ledger->estimator);
	plan_release(ledger->plan);
	free(ledger->metrics);
	free(ledger->accounts);
	free(ledger->current);
	free(ledger);
}

void ledger_set_window(struct ledger *ledger, double window_seconds)
{
	ledger->window_seconds = window_seconds;
}

void ledger_keep_interrupted(struct ledger *ledger)
{
	ledger->keeps_interrupted = true;
}

static void book(struct ledger *ledger, struct account *account, const struct increment *increments)
{
	float *bucket = NULL;

	for (size_t column = 0; column < ledger->metric_count; column++) {
		const struct increment *increment = &increments[column];
		struct entry *entry = &account->entries[column];

		if (increment->outcome == OUTCOME_WAITING)
			continue;
		entry->state = increment->outcome;
		if (increment->outcome != OUTCOME_BOOKED ||
		    (increment->total == 0 && increment->basis == 0))
			continue;
		entry->total += increment->total;
		entry->basis += increment->basis;
		if (!bucket)
			bucket = window_bucket(&account->window, &ledger->clock,
					       2 * ledger->metric_count);
		bucket[2 * column] += (float)increment->total;
		bucket[2 * column + 1] += (float)increment->basis;
	}
}

/* With NULL `readings`, settles. The node advances by the sum of its CPUs, each estimated alone:
 * pooled samples would weigh the CPUs by the luck of the rotation. */
static void advance_accounts(struct ledger *ledger, const struct reading *readings)
{
	struct increment *sums = xcalloc(ledger->metric_count, sizeof(*sums));

	for (size_t i = 0; i < ledger->current_count; i++) {
		struct account *account = ledger->current[i];
		enum scope scope = account->subject->scope;
		const struct increment *increments =
			estimator_advance(ledger->estimator, account->estimate, scope,
					  readings ? &readings[i] : NULL, ledger->corrections);

		if (increments)
			book(ledger, account, increments);
		for (size_t column = 0; scope == SCOPE_CPU && column < ledger->metric_count;
		     column++) {
			enum outcome state = account->entries[column].state;

			if (sums[column].outcome != OUTCOME_BOOKED && state != OUTCOME_WAITING)
				sums[column].outcome = state;
			if (increments && increments[column].outcome == OUTCOME_BOOKED) {
				sums[column].total += increments[column].total;
				sums[column].basis += increments[column].basis;
			}
		}
	}
	book(ledger, ledger->accounts[0], sums);
	free(sums);
}

void ledger_settle(struct ledger *ledger)
{
	if (ledger->plan)
		advance_accounts(ledger, NULL);
}

/* The entry that the ledger has for a metric of another catalog, or NO_INDEX. */
static int find_entry(const struct ledger *ledger, const struct catalog *catalog, int m)
{
	const struct metric *metric = &catalog->metrics[m];
	int own = ledger->plan ? catalog_find_metric(ledger->plan->catalog, metric->id,
						     catalog->domains[metric->domain].core_type)
			       : NO_INDEX;

	for (size_t column = 0; column < ledger->entry_count; column++)
		if (ledger->metrics[column] == own)
			return (int)column;
	return NO_INDEX;
}

static void change_plan(struct ledger *ledger, struct plan *plan)
{
	const struct catalog *catalog = plan->catalog;
	int *metrics = xcalloc(catalog->metric_count, sizeof(*metrics));
	int *formerly = xcalloc(catalog->metric_count, sizeof(*formerly));

	ledger_settle(ledger);
	estimator_free(ledger->estimator);
	ledger->estimator = estimator_new(plan);
	const int *planned = estimator_metrics(ledger->estimator, &ledger->metric_count);
	size_t count = ledger->metric_count;

	memcpy(metrics, planned, count * sizeof(*metrics));
	for (int m = 0; m < (int)catalog->metric_count; m++)
		if (plan->bindings[m].reason != REASON_NONE &&
		    find_entry(ledger, catalog, m) != NO_INDEX)
			metrics[count++] = m;
	for (size_t column = 0; column < count; column++)
		formerly[column] = find_entry(ledger, catalog, metrics[column]);
	free(ledger->metrics);
	ledger->metrics = metrics;
	ledger->entry_count = count;
	plan_release(ledger->plan);
	ledger->plan = plan_hold(plan);
	ledger->clock = (struct window_clock){ 0 };
	coverage_clear(&ledger->coverage);
	for (size_t i = 0; i < ledger->account_count; i++) {
		struct account *account = ledger->accounts[i];
		struct entry *entries = xcalloc(count, sizeof(*entries));

		for (size_t column = 0; column < count; column++)
			if (formerly[column] != NO_INDEX)
				entries[column] = account->entries[formerly[column]];
		free(account->entries);
		account->entries = entries;
		estimate_free(account->estimate);
		account->estimate = estimate_new(ledger->estimator);
		window_clear(&account->window);
	}
	free(formerly);
}

static bool is_gone(const struct ledger *ledger, const struct account *account)
{
	return account->last_frame != ledger->frame_number &&
	       account->subject->scope == SCOPE_CGROUP;
}

static void close_gone_accounts(struct ledger *ledger)
{
	size_t kept = 0;

	for (size_t i = 0; i < ledger->account_count; i++) {
		if (is_gone(ledger, ledger->accounts[i]))
			close_account(ledger->accounts[i]);
		else
			ledger->accounts[kept++] = ledger->accounts[i];
	}
	if (kept == ledger->account_count)
		return;
	ledger->account_count = kept;
	idmap_clear(&ledger->by_subject);
	for (size_t i = 0; i < kept; i++)
		idmap_put(&ledger->by_subject, ledger->accounts[i]->subject->serial,
			  ledger->accounts[i]);
}

void ledger_advance(struct ledger *ledger, const struct frame *frame)
{
	struct estimate **estimates = xcalloc(frame->count, sizeof(*estimates));
	double window_seconds = fmax(ledger->window_seconds, frame->turn_seconds);

	if (frame->plan != ledger->plan)
		change_plan(ledger, frame->plan);
	ledger->frame_number++;
	ledger->last = (struct frame){ .time = frame->time, .cgroup_method = frame->cgroup_method };
	ledger->current = xreallocarray(ledger->current, frame->count, sizeof(*ledger->current));
	ledger->current_count = frame->count;
	for (size_t i = 0; i < frame->count; i++) {
		struct subject *subject = frame->readings[i].subject;
		struct account *account = subject->scope == SCOPE_NODE
						  ? ledger->accounts[0]
						  : idmap_get(&ledger->by_subject, subject->serial);

		ledger->current[i] = account = account ? account : open_account(ledger, subject);
		if (account->subject != subject) {
			subject_release(account->subject);
			account->subject = subject_hold(subject);
		}
		if (subject->scope == SCOPE_CPU)
			account->recent_busy_seconds =
				account->recent_busy_seconds *
					exp(-frame->seconds / window_seconds) +
				fmax(frame->readings[i].busy_seconds, 0);
		account->last_frame = ledger->frame_number;
		estimates[i] = account->estimate;
	}
	close_gone_accounts(ledger);
	window_clock_advance(&ledger->clock, fmax(frame->seconds, 0), window_seconds);
	coverage_add(&ledger->coverage, frame, window_seconds);
	estimator_take_frame(ledger->estimator, frame, estimates);
	advance_accounts(ledger, frame->readings);
	free(estimates);
}

static bool divides_by_busy_time(const struct plan *plan, int m)
{
	return !plan->prescaled && plan->catalog->metrics[m].domain != UNCORE_DOMAIN &&
	       binding_is_per_second(&plan->bindings[m]);
}

/* A deep node that began after its parent covers other work, and could outgrow it. */
static void refit_gauges(const struct catalog *catalog, int root, struct value *values,
			 double *shares)
{
	uint64_t uncounted[CORRECTION_COUNT] = { 0 };
	int end = tree_end(catalog, root);

	for (int node = root + 1; node < end; node++)
		shares[node] = values[node].gauge;
	tree_fit(catalog, root, shares, uncounted);
	for (int node = root + 1; node < end; node++) {
		values[node].gauge = shares[node];
		if (isnan(values[catalog->metrics[node].parent].total))
			values[node].total = values[node].basis = NAN;
	}
}

void ledger_refit_gauges(const struct catalog *catalog, struct value *values, double *scratch)
{
	for (size_t d = FIRST_CORE_DOMAIN; d < catalog->domain_count; d++)
		if (!isnan(values[catalog->domains[d].topdown].total))
			refit_gauges(catalog, catalog->domains[d].topdown, values, scratch);
}

static bool is_served(const struct ledger *ledger, const struct entry *entry, enum reason reason)
{
	bool interrupted = reason == REASON_NONE || reason == REASON_NOT_RUNNING ||
			   reason == REASON_PAUSED || reason == REASON_NOT_IN_FILE;

	return (entry->state == OUTCOME_BOOKED && reason == REASON_NONE) ||
	       (ledger->keeps_interrupted && interrupted && (entry->total > 0 || entry->basis > 0));
}

/* `scratch` has two numbers for each of the catalog's metrics. */
static void fill_series(const struct ledger *ledger, const struct account *account,
			const struct absence *absences, struct series *series, double *scratch)
{
	const struct catalog *catalog = ledger->plan->catalog;
	bool recent =
		window_sum(&account->window, &ledger->clock, 2 * ledger->metric_count, scratch);

	series->subject = subject_hold(account->subject);
	for (size_t column = 0; column < ledger->metric_count; column++) {
		int m = ledger->metrics[column];
		const struct metric *metric = &catalog->metrics[m];
		const struct entry *entry = &account->entries[column];
		double total = recent ? scratch[2 * column] : 0,
		       basis = recent ? scratch[2 * column + 1] : 0;

		if (!is_served(ledger, entry, absences[m].reason))
			continue;
		if (!metric->family->gauge)
			basis = ledger->clock.covered_seconds;
		else if (basis < LEAST_BUSY_DIVISOR && divides_by_busy_time(ledger->plan, m))
			basis = 0;
		series->values[m] = (struct value){ entry->total, entry->basis,
						    metric_gauge(metric, total, basis) };
	}
	if (recent)
		ledger_refit_gauges(catalog, series->values, scratch);
}

/* A sum that leaves out a working CPU would pass for the whole. */
static bool node_lacks_work(const struct ledger *ledger, size_t column)
{
	double all = 0, unmeasured = 0;

	for (size_t i = 0;
	     i < ledger->current_count && ledger->current[i]->subject->scope == SCOPE_CPU; i++) {
		all += ledger->current[i]->recent_busy_seconds;
		if (ledger->current[i]->entries[column].state == OUTCOME_UNMEASURED)
			unmeasured += ledger->current[i]->recent_busy_seconds;
	}
	return unmeasured > fmax(most_unmeasured_share * all, LEAST_BUSY_DIVISOR);
}

/* The most that any subject of the scope has to show. Cgroups rest on the CPUs' counters, so with
 * live counting they have no more than the node. */
static void explain_scope(const struct ledger *ledger, enum scope scope, struct absence *absences)
{
	enum scope witness = scope == SCOPE_SOCKET || ledger->plan->prescaled ? scope : SCOPE_NODE;

	memcpy(absences, estimator_absences(ledger->estimator, scope),
	       ledger->plan->catalog->metric_count * sizeof(*absences));
	for (size_t column = 0; column < ledger->metric_count; column++) {
		int m = ledger->metrics[column];
		enum reason reason =
			ledger->plan->prescaled ? REASON_NOT_IN_FILE : REASON_NOT_SAMPLED;

		if (absences[m].reason != REASON_NONE ||
		    !scope_has_metric(scope, &ledger->plan->catalog->metrics[m]))
			continue;
		for (size_t i = 0; reason != REASON_NONE &&
				   i < (witness == SCOPE_NODE ? 1 : ledger->account_count);
		     i++) {
			const struct account *account = ledger->accounts[i];

			if (account->subject->scope == witness &&
			    account->entries[column].state != OUTCOME_WAITING)
				reason = account->entries[column].state == OUTCOME_BOOKED
						 ? REASON_NONE
						 : REASON_NOT_RUNNING;
		}
		if (scope == SCOPE_NODE && reason == REASON_NONE && node_lacks_work(ledger, column))
			reason = REASON_NOT_RUNNING;
		absences[m].reason = reason;
	}
}

struct snapshot *ledger_snapshot(struct ledger *ledger)
{
	static const struct vital_family corrections = {
		"pmu_exporter_corrections", VITAL_COUNTER,
		"Times that estimates contradicted each other and were fitted."
	};
	static const char *const kinds[CORRECTION_COUNT] = { "negative", "level_sum", "overflow" };
	struct catalog *catalog = ledger->plan->catalog;
	const struct account *node = ledger->accounts[0];
	struct snapshot *snapshot = snapshot_new(
		catalog, ledger->current_count + (node->last_frame != ledger->frame_number));
	double *scratch = xcalloc(2 * catalog->metric_count, sizeof(*scratch));
	size_t count = 0;

	snapshot->time = ledger->last.time;
	snapshot->window_seconds = ledger->clock.covered_seconds;
	snapshot->cgroup_method = ledger->last.cgroup_method;
	for (enum scope scope = 0; scope < SCOPE_COUNT; scope++)
		explain_scope(ledger, scope, snapshot->absences[scope]);
	fill_series(ledger, node, snapshot->absences[SCOPE_NODE], &snapshot->series[count++],
		    scratch);
	for (size_t i = 0; i < ledger->current_count; i++) {
		const struct account *account = ledger->current[i];

		if (account != node)
			fill_series(ledger, account, snapshot->absences[account->subject->scope],
				    &snapshot->series[count++], scratch);
	}
	snapshot->series_count = count;
	free(scratch);
	coverage_describe(&ledger->coverage, ledger->plan, snapshot);
	for (size_t kind = 0; kind < CORRECTION_COUNT; kind++)
		labels_add(snapshot_add_vital(snapshot, &corrections,
					      (double)ledger->corrections[kind]),
			   "kind", kinds[kind]);
	return snapshot;
}
