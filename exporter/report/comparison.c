#include "exporter/report/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "exporter/report/spread.h"
#include "support/alloc.h"

/* However steady a run is, the estimates do not resolve less. */
#define LEAST_SHARE_CHANGE 0.01
#define LEAST_PER_THOUSAND_CHANGE 0.05
#define LEAST_RELATIVE_CHANGE 0.02

const char *judgement_name(enum judgement judgement)
{
	static const char *const names[] = {
		"same", "noise", "better", "worse", "higher", "lower"
	};

	return names[judgement];
}

static enum judgement judge(const struct change *change, enum direction better)
{
	double difference = change->after - change->before;
	double least = change->unit == UNIT_SHARE ? LEAST_SHARE_CHANGE
						  : LEAST_RELATIVE_CHANGE * fabs(change->before);

	if (change->unit == UNIT_PER_THOUSAND_INSTRUCTIONS)
		least = fmax(least, LEAST_PER_THOUSAND_CHANGE);
	if (!(fabs(difference) > least))
		return JUDGED_SAME;
	if (fabs(difference) <= change->margin)
		return JUDGED_NOISE;
	if (better == NEITHER_IS_BETTER)
		return difference > 0 ? JUDGED_HIGHER : JUDGED_LOWER;
	return difference * better > 0 ? JUDGED_BETTER : JUDGED_WORSE;
}

/* Takes over the change's key. */
static void add_change(struct comparison *comparison, struct change change, enum direction better)
{
	if (isnan(change.before) && isnan(change.after)) {
		free(change.key);
		return;
	}
	change.judgement = judge(&change, better);
	*ARRAY_PUSH(comparison->changes, comparison->count) = change;
}

/* One run's figures for a metric. */
struct side {
	double total, gauge;
	struct spread spread;
	bool without_sibling;
};

static struct side side_of(const struct run *run, const char *key)
{
	for (size_t m = 0; run && m < run->view->catalog->metric_count; m++) {
		const struct metric *metric = &run->view->catalog->metrics[m];
		const struct account *focus = view_focus(run->view);

		if (strcmp(run->view->captions[m].key, key) != 0)
			continue;
		struct side side = { focus->values[m].total, focus->values[m].gauge,
				     spread_of(run->view, m), false };

		/* A busier neighbour on the core must not look like a change in this code. */
		if (metric->level && strcmp(metric->member, "smt_contention") != 0) {
			double sibling = view_sibling_share(run->view, focus, metric->domain);

			side.gauge /= 1 - sibling;
			side.spread.error /= 1 - sibling;
			side.without_sibling = sibling >= LEAST_SHARE_CHANGE / 10;
		}
		return side;
	}
	return (struct side){ NAN, NAN, { NAN, 0 }, false };
}

static double seconds_of(const struct run *run)
{
	return run && run->view->seconds > 0 ? run->view->seconds : NAN;
}

static void add_totals(struct comparison *comparison, const struct run *before,
		       const struct run *after)
{
	const struct view *view = after->view;
	struct change change = { .key = xstrdup("elapsed_seconds"),
				 .title = "Elapsed time",
				 .unit = UNIT_SECONDS,
				 .is_total = true,
				 .before = seconds_of(before),
				 .after = seconds_of(after),
				 .margin = NAN };

	add_change(comparison, change, NEITHER_IS_BETTER);
	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		const struct caption *caption = &view->captions[m];

		if (!caption->total_title)
			continue;
		change.key = xasprintf("%s_total", caption->key);
		change.title = caption->total_title;
		change.unit = caption->total_unit;
		change.before = side_of(before, caption->key).total;
		change.after = side_of(after, caption->key).total;
		add_change(comparison, change, NEITHER_IS_BETTER);
	}
}

static void add_gauges(struct comparison *comparison, const struct run *before,
		       const struct run *after)
{
	const struct view *view = after->view;
	bool without_sibling = false;

	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		const struct caption *caption = &view->captions[m];
		struct side old = side_of(before, caption->key), new = side_of(after, caption->key);

		if (view_is_tree_root(view, m))
			continue;
		without_sibling |= old.without_sibling || new.without_sibling;
		add_change(comparison,
			   (struct change){ .key = xstrdup(caption->key),
					    .title = caption->title,
					    .unit = caption->unit,
					    .level = view->catalog->metrics[m].level,
					    .before = old.gauge,
					    .after = new.gauge,
					    .margin = spread_margin(old.spread, new.spread) },
			   caption->better);
	}
	if (without_sibling)
		strings_add(
			&comparison->warnings,
			"The changes in top-down shares leave out the slots that the core's other "
			"thread took, so they are larger than the trees' own shares.");
}

static void warn(struct comparison *comparison, char *text)
{
	strings_add(&comparison->warnings, text);
	free(text);
}

static void warn_of_unlike_runs(struct comparison *comparison, const struct run *before,
				const struct run *after)
{
	const struct catalog *old = before->view->catalog, *new = after->view->catalog;
	const char *old_name = before->info->cpu_name, *new_name = after->info->cpu_name;
	size_t old_cpus = before->view->scopes[SCOPE_CPU].count;
	size_t new_cpus = after->view->scopes[SCOPE_CPU].count;
	bool unlike_models = strcmp(old->model, new->model) != 0;

	if (unlike_models || (*old_name && *new_name && strcmp(old_name, new_name) != 0))
		warn(comparison,
		     xasprintf("The CPUs are unlike (%s, then %s), so a change may be the "
			       "hardware's and not the code's.",
			       unlike_models ? old->title : old_name,
			       unlike_models ? new->title : new_name));
	else if (old->identity.smt != new->identity.smt)
		strings_add(&comparison->warnings,
			    "SMT was on in one run and off in the other, which moves every share.");
	if (old_cpus && new_cpus && old_cpus != new_cpus)
		warn(comparison,
		     xasprintf("The runs counted %zu and %zu CPUs.", old_cpus, new_cpus));
}

static bool is_real(const struct change *change)
{
	return change->judgement != JUDGED_SAME && change->judgement != JUDGED_NOISE;
}

static void describe(struct buffer *out, const struct change *change)
{
	buffer_printf(out, "%s %s from %s to %s. ", change->title,
		      change->after > change->before ? "rose" : "fell",
		      quantity(change->before, change->unit).text,
		      quantity(change->after, change->unit).text);
}

static double size_of(const struct change *change)
{
	if (change->unit == UNIT_SHARE)
		return fabs(change->after - change->before);
	return fabs(change->after - change->before) / fmax(change->after, change->before);
}

/* CPU time, or else cycles; NULL when a run has neither. */
static const struct change *cost_of_job(const struct comparison *comparison)
{
	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->changes[i];

		if ((strcmp(change->key, "busy_seconds_total") == 0 ||
		     strcmp(change->key, "cycles_total") == 0) &&
		    !isnan(change->after - change->before))
			return change;
	}
	return NULL;
}

/* Whether the pipeline did better is retiring's to say, or else IPC's: shares sum to 1, so where
 * one stall shrinks another may grow. Then comes the largest change in level 1 and outside it. */
static char *summarise(const struct comparison *comparison, const struct change *cost)
{
	const struct change *outcome = NULL, *share = NULL, *other = NULL;
	struct buffer text = { 0 };
	bool compared = false, unsure = false;

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->changes[i];
		bool retiring = change->level == 1 && strstr(change->key, "/retiring");
		bool ipc = strncmp(change->key, "instructions", strlen("instructions")) == 0;
		const struct change **largest = change->level ? &share : &other;

		if (change->is_total || change->level > 1 || isnan(change->after - change->before))
			continue;
		compared = true;
		if (!is_real(change))
			continue;
		unsure |= isnan(change->margin);
		if (retiring || ipc)
			outcome = retiring || !outcome ? change : outcome;
		else if (!*largest || size_of(change) > size_of(*largest))
			*largest = change;
	}
	if (outcome) {
		bool better = outcome->judgement == JUDGED_BETTER;

		/* Vectorising lowers IPC and spinning raises it, so a job's cost has a veto. */
		if (!cost || cost->judgement != (better ? JUDGED_HIGHER : JUDGED_LOWER))
			buffer_add_text(&text, better ? "Improved. " : "Regressed. ");
		describe(&text, outcome);
	}
	if (share || other)
		describe(&text, share ? share : other);
	if (!text.length)
		buffer_add_text(&text, compared
					       ? "No rate or share changed by more than its noise. "
					       : "The runs have no rate or share in common. ");
	if (unsure)
		buffer_add_text(&text, "There are too few intervals to tell that from noise. ");
	if (cost && is_real(cost))
		buffer_printf(&text, "%s went from %s to %s, in one run each. ", cost->title,
			      quantity(cost->before, cost->unit).text,
			      quantity(cost->after, cost->unit).text);
	text.length--;
	return buffer_text(&text);
}

struct comparison *comparison_new(const struct run *before, const struct run *after)
{
	struct comparison *comparison = xcalloc(1, sizeof(*comparison));

	if (before)
		warn_of_unlike_runs(comparison, before, after);
	add_totals(comparison, before, after);
	add_gauges(comparison, before, after);
	bool of_jobs = before && *before->info->command && *after->info->command;

	comparison->summary = summarise(comparison, of_jobs ? cost_of_job(comparison) : NULL);
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison)
		return;
	for (size_t i = 0; i < comparison->count; i++)
		free(comparison->changes[i].key);
	free(comparison->changes);
	strings_free(&comparison->warnings);
	free(comparison->summary);
	free(comparison);
}
