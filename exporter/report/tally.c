#include "exporter/report/tally.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "metrics/ledger.h"
#include "support/alloc.h"
#include "support/idmap.h"

/* Where a subject stands in the ledger. Accounts go by name, so a service that restarts keeps its
 * account, but gets a new subject and a new cursor. */
struct cursor {
	struct subject *subject;
	struct account *account;
	struct value *last; /* the ledger's counters, as of the last snapshot that had them */
	size_t snapshot;    /* the number of the last one with this subject in it */
	bool selected;
};

struct columns {
	int *metrics;
	size_t count;
};

struct tally {
	struct view *view;
	const struct strings *globs;
	struct ledger *ledger;
	struct cursor **cursors;
	size_t cursor_count;
	struct idmap cursors_by_subject, accounts_by_name[SCOPE_COUNT];
	struct columns all, headlines, busy;
	struct subject **subjects; /* the last frame's, held */
	size_t subject_count;
	size_t snapshots;
	size_t frames_per_point, frames_in_point;
	bool unbooked; /* the ledger has frames that the accounts lack */
	struct value *change, *socket_change;
};

static void follow(struct account *account, const struct columns *columns)
{
	account->track = (struct track){ .metrics = columns->metrics, .width = columns->count };
}

static struct account *account_of(struct tally *tally, struct subject *subject)
{
	uint64_t key = idmap_key(subject->name, strlen(subject->name));
	struct idmap *map = &tally->accounts_by_name[subject->scope];
	struct account *account;

	for (; (account = idmap_get(map, key)); key++) {
		if (strcmp(account->subject->name, subject->name) != 0)
			continue;
		/* The later subject may have learnt its pod's name. */
		subject_release(account->subject);
		account->subject = subject_hold(subject);
		return account;
	}
	account = account_new(tally->view, subject);
	follow(account, subject->scope == SCOPE_NODE  ? &tally->all
			: subject->scope == SCOPE_CPU ? &tally->busy
						      : &tally->headlines);
	view_add(tally->view, account);
	idmap_put(map, key, account);
	return account;
}

/* `conditions` is LABEL=GLOB, or several with commas between, which must all hold. */
static bool has_labels(const struct subject *subject, const char *conditions)
{
	char *copy = xstrdup(conditions), *rest = copy;
	bool holds = true;

	for (char *glob; holds && (glob = strsep(&rest, ","));) {
		const char *name = strsep(&glob, "=");
		const char *value =
			labels_get(&subject->labels, name) ?: labels_get(&subject->info, name);

		holds = glob && value && fnmatch(glob, value, 0) == 0;
	}
	free(copy);
	return holds;
}

/* A pod's path is new after each deploy, so only its labels can name it in two recordings. */
static bool is_chosen(const struct subject *subject, const char *glob)
{
	return fnmatch(glob, subject->name, FNM_PATHNAME | FNM_LEADING_DIR) == 0 ||
	       has_labels(subject, glob);
}

static struct cursor *cursor_of(struct tally *tally, struct subject *subject)
{
	struct cursor *cursor = idmap_get(&tally->cursors_by_subject, (uintptr_t)subject);

	if (cursor)
		return cursor;
	cursor = *ARRAY_PUSH(tally->cursors, tally->cursor_count) = xcalloc(1, sizeof(*cursor));
	cursor->subject = subject_hold(subject);
	cursor->account = account_of(tally, subject);
	cursor->last = xcalloc(tally->view->catalog->metric_count, sizeof(*cursor->last));
	for (size_t i = 0; i < tally->globs->count && subject->scope == SCOPE_CGROUP; i++)
		cursor->selected |= is_chosen(subject, tally->globs->items[i]);
	idmap_put(&tally->cursors_by_subject, (uintptr_t)subject, cursor);
	return cursor;
}

static void add_value(struct value *sum, double total, double basis)
{
	if (isnan(sum->total))
		sum->total = sum->basis = 0;
	sum->total += total;
	sum->basis += basis;
}

static void book(struct tally *tally, struct account *account, const struct value *change)
{
	struct track *track = &account->track;

	for (size_t m = 0; m < tally->view->catalog->metric_count; m++) {
		if (!isnan(change[m].total))
			add_value(&account->values[m], change[m].total, change[m].basis);
	}
	if (!track->width)
		return;
	struct cell *row = track_row(track, tally->view->timeline.count - 1);

	for (size_t column = 0; column < track->width; column++) {
		const struct value *value = &change[track->metrics[column]];

		cell_add(&row[column], value->total, value->basis);
	}
}

static void select_into(struct tally *tally, const struct value *change)
{
	if (!tally->view->selection) {
		struct buffer name = { 0 };

		for (size_t i = 0; i < tally->globs->count; i++) {
			buffer_add_text(&name, i ? ", " : "");
			text_add_valid_utf8(&name, tally->globs->items[i]);
		}
		struct subject *subject = subject_new(SCOPE_CGROUP, buffer_text(&name), NULL, NULL);

		tally->view->selection = account_new(tally->view, subject);
		follow(tally->view->selection, &tally->all);
		subject_release(subject);
		buffer_free(&name);
	}
	book(tally, tally->view->selection, change);
}

/* Leaves in tally->change what the series gained since it was last seen. */
static struct cursor *advance_cursor(struct tally *tally, const struct series *series)
{
	struct cursor *cursor = cursor_of(tally, series->subject);
	size_t metric_count = tally->view->catalog->metric_count;

	cursor->snapshot = tally->snapshots;
	for (size_t m = 0; m < metric_count; m++) {
		const struct value *now = &series->values[m];

		tally->change[m].total = now->total - cursor->last[m].total;
		tally->change[m].basis = now->basis - cursor->last[m].basis;
		if (!isnan(now->total))
			cursor->last[m] = *now;
	}
	return cursor;
}

static void cursor_free(struct cursor *cursor)
{
	subject_release(cursor->subject);
	free(cursor->last);
	free(cursor);
}

/* As the ledger does, which would start them again from zero. */
static void forget_gone_cgroups(struct tally *tally)
{
	size_t kept = 0;

	for (size_t i = 0; i < tally->cursor_count; i++) {
		struct cursor *cursor = tally->cursors[i];

		if (cursor->subject->scope == SCOPE_CGROUP && cursor->snapshot != tally->snapshots)
			cursor_free(cursor);
		else
			tally->cursors[kept++] = cursor;
	}
	if (kept == tally->cursor_count)
		return;
	tally->cursor_count = kept;
	idmap_clear(&tally->cursors_by_subject);
	for (size_t i = 0; i < kept; i++)
		idmap_put(&tally->cursors_by_subject, (uintptr_t)tally->cursors[i]->subject,
			  tally->cursors[i]);
}

static struct snapshot *book_snapshot(struct tally *tally)
{
	struct snapshot *snapshot = ledger_snapshot(tally->ledger);
	size_t metric_count = tally->view->catalog->metric_count, sockets = 0;
	struct value *sum = tally->socket_change;

	tally->snapshots++;
	tally->unbooked = false;
	memset(sum, 0, metric_count * sizeof(*sum));
	for (size_t i = 0; i < snapshot->series_count; i++) {
		struct cursor *cursor = advance_cursor(tally, &snapshot->series[i]);

		book(tally, cursor->account, tally->change);
		if (cursor->selected)
			select_into(tally, tally->change);
		if (cursor->account->subject->scope != SCOPE_SOCKET)
			continue;
		sockets++;
		for (size_t m = 0; m < metric_count; m++) {
			sum[m].total += tally->change[m].total;
			sum[m].basis += tally->change[m].basis;
		}
	}
	for (size_t m = 0; m < metric_count; m++) {
		if (sockets && view_sums_sockets(tally->view, m))
			sum[m].basis /= sockets;
		else
			sum[m].total = NAN;
	}
	book(tally, tally->view->scopes[SCOPE_NODE].items[0], sum);
	forget_gone_cgroups(tally);
	return snapshot;
}

/* Snapshots cost most of a frame's time, so they are taken only where a point ends, and before the
 * ledger forgets a cgroup. */
static void catch_up(struct tally *tally)
{
	if (tally->unbooked)
		snapshot_release(book_snapshot(tally));
}

static void release_subjects(struct tally *tally)
{
	while (tally->subject_count)
		subject_release(tally->subjects[--tally->subject_count]);
}

static bool has_other_subjects(const struct tally *tally, const struct frame *frame)
{
	size_t same = 0;

	while (same < frame->count && same < tally->subject_count &&
	       tally->subjects[same] == frame->readings[same].subject)
		same++;
	return same < frame->count || same < tally->subject_count;
}

static void start_point(struct tally *tally)
{
	struct timeline *timeline = &tally->view->timeline;

	catch_up(tally);
	if (timeline->count == TIMELINE_POINTS) {
		timeline_halve(timeline);
		for (struct account *account = tally->view->newest; account;
		     account = account->older)
			track_halve(&account->track);
		tally->frames_per_point *= 2;
	}
	timeline->seconds[timeline->count++] = 0;
	tally->frames_in_point = 0;
}

void tally_add(struct tally *tally, const struct frame *frame, double end)
{
	struct timeline *timeline = &tally->view->timeline;

	if (has_other_subjects(tally, frame)) {
		catch_up(tally);
		release_subjects(tally);
		tally->subjects =
			xreallocarray(tally->subjects, frame->count + 1, sizeof(*tally->subjects));
		for (size_t i = 0; i < frame->count; i++)
			tally->subjects[tally->subject_count++] =
				subject_hold(frame->readings[i].subject);
	}
	if (!timeline->count || tally->frames_in_point == tally->frames_per_point)
		start_point(tally);
	ledger_advance(tally->ledger, frame);
	tally->unbooked = true;
	tally->frames_in_point++;
	tally->view->seconds += frame->seconds;
	tally->view->busy_time_in_ticks = !frame->plan->prescaled;
	timeline->seconds[timeline->count - 1] += frame->seconds;
	timeline->ends[timeline->count - 1] = end;
	timeline->turn_seconds = fmax(timeline->turn_seconds, frame->turn_seconds);

	for (size_t i = 0; i < frame->count; i++) {
		const struct reading *reading = &frame->readings[i];

		if (isnan(reading->user_seconds + reading->system_seconds))
			continue;
		struct account *account = cursor_of(tally, reading->subject)->account;

		account->user_seconds += reading->user_seconds;
		account->system_seconds += reading->system_seconds;
		account->online_seconds += frame->seconds;
	}
}

static void derive_gauges(const struct view *view, struct account *account,
			  const struct snapshot *last)
{
	double *shares = xcalloc(view->catalog->metric_count, sizeof(*shares));

	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		enum reason reason = last->absences[account->subject->scope][m].reason;
		struct value *value = &account->values[m];

		/* A counter that turned out to be broken was so from the start. */
		if (reason == REASON_READS_ZERO || reason == REASON_STUCK)
			value->total = NAN;
		value->gauge = view_gauge(view, m, value->total, value->basis, view->seconds);
	}
	ledger_refit_gauges(view->catalog, account->values, shares);
	free(shares);
}

struct snapshot *tally_finish(struct tally *tally)
{
	ledger_settle(tally->ledger);
	struct snapshot *last = book_snapshot(tally);

	for (struct account *account = tally->view->newest; account; account = account->older)
		derive_gauges(tally->view, account, last);
	view_finish(tally->view, last);
	return last;
}

static void add_column(struct columns *columns, size_t metric)
{
	*ARRAY_PUSH(columns->metrics, columns->count) = (int)metric;
}

struct tally *tally_new(struct view *view, const struct strings *globs)
{
	struct tally *tally = xcalloc(1, sizeof(*tally));
	size_t metric_count = view->catalog->metric_count;

	tally->view = view;
	tally->globs = globs;
	tally->ledger = ledger_new(0); /* its gauges are not used */
	ledger_keep_interrupted(tally->ledger);
	tally->frames_per_point = 1;
	tally->change = xcalloc(metric_count, sizeof(*tally->change));
	tally->socket_change = xcalloc(metric_count, sizeof(*tally->socket_change));
	for (size_t m = 0; m < metric_count; m++) {
		add_column(&tally->all, m);
		if (view->captions[m].headline)
			add_column(&tally->headlines, m);
	}
	if (view->busy != NO_INDEX)
		add_column(&tally->busy, view->busy);
	return tally;
}

void tally_free(struct tally *tally)
{
	if (!tally)
		return;
	for (size_t i = 0; i < tally->cursor_count; i++)
		cursor_free(tally->cursors[i]);
	for (int scope = 0; scope < SCOPE_COUNT; scope++)
		idmap_clear(&tally->accounts_by_name[scope]);
	idmap_clear(&tally->cursors_by_subject);
	release_subjects(tally);
	ledger_free(tally->ledger);
	free(tally->cursors);
	free(tally->subjects);
	free(tally->all.metrics);
	free(tally->headlines.metrics);
	free(tally->busy.metrics);
	free(tally->change);
	free(tally->socket_change);
	free(tally);
}
