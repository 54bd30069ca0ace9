#include <math.h>
#include <stdlib.h>

#include "exporter/report/advice.h"
#include "exporter/report/json.h"
#include "exporter/report/verdict.h"
#include "support/alloc.h"

enum {
	FORMAT_VERSION = 1,
	LIVE_CGROUPS = 50,
};

json_t *json_of_number(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_of_strings(const struct strings *list)
{
	json_t *array = json_array();

	for (size_t i = 0; i < list->count; i++)
		json_array_append_new(array, json_string(list->items[i]));
	return array;
}

static void put_if_measured(json_t *object, const char *key, double value)
{
	if (isfinite(value))
		json_object_set_new(object, key, json_real(value));
}

static json_t *verdict_json(const struct view *view, const struct account *account, int domain,
			    bool brief)
{
	struct verdict verdict = verdict_of(view, account, domain);
	json_t *json = json_pack("{s:s*, s:s*, s:s*, s:s*, s:s*}", "core_type",
				 view->catalog->domains[domain].core_type, "withheld",
				 verdict.withheld, "title", verdict.title, "category",
				 verdict.category, "cause", verdict.cause);

	if (verdict.withheld || brief)
		return json;
	json_t *path = json_array(), *evidence = json_array();

	for (size_t i = 0; i < verdict.depth; i++)
		json_array_append_new(path, json_string(view->captions[verdict.path[i]].key));
	for (size_t i = 0; i < verdict.evidence_count; i++) {
		const struct evidence *item = &verdict.evidence[i];

		json_array_append_new(evidence, json_pack("{s:s, s:s, s:o, s:s}", "metric",
							  item->key, "title", item->title, "value",
							  json_of_number(item->value), "unit",
							  unit_name(item->unit)));
	}
	json_object_update_new(json, json_pack("{s:o, s:o, s:s}", "path", path, "evidence",
					       evidence, "fix", verdict.fix));
	return json;
}

/* A count is booked when its group's turn comes, so a point without one takes the next point's
 * value, if that is near enough to cover it. */
static json_t *column_json(const struct view *view, const struct track *track, size_t column)
{
	const struct timeline *timeline = &view->timeline;
	double values[TIMELINE_POINTS], later = NAN, later_end = 0;
	json_t *array = json_array();

	for (size_t point = timeline->count; point--;) {
		struct cell cell = track_cell(track, point, column);

		values[point] = view_gauge(view, track->metrics[column], cell.total, cell.basis,
					   timeline->seconds[point]);
		if (!isnan(values[point])) {
			later = values[point];
			later_end = timeline->ends[point];
		} else if (later_end - timeline->ends[point] < timeline->turn_seconds) {
			values[point] = later;
		}
	}
	for (size_t point = 0; point < timeline->count; point++)
		json_array_append_new(array, json_of_number(values[point]));
	return array;
}

static json_t *track_json(const struct view *view, const struct account *account)
{
	json_t *json = json_object();

	for (size_t column = 0; column < account->track.width; column++) {
		int metric = account->track.metrics[column];

		if (isfinite(account->values[metric].gauge) && !view_is_tree_root(view, metric))
			json_object_set_new(json, view->captions[metric].key,
					    column_json(view, &account->track, column));
	}
	return json;
}

static char *id_of(const struct view *view, const struct account *account)
{
	const struct subject *subject = account->subject;

	if (account == view->selection || subject->scope == SCOPE_NODE)
		return xstrdup(account == view->selection ? "selection" : "node");
	return xasprintf("%s:%s", scope_name(subject->scope), subject->name);
}

static json_t *account_json(const struct view *view, const struct account *account, bool brief)
{
	const struct subject *subject = account->subject;
	json_t *labels = json_object(), *values = json_object(), *totals = json_object();
	json_t *verdicts = json_array();
	char *id = id_of(view, account);
	json_t *json = json_pack("{s:s, s:s, s:s, s:o, s:o, s:o, s:o}", "id", id, "scope",
				 scope_name(subject->scope), "name", subject->name, "labels",
				 labels, "values", values, "totals", totals, "verdicts", verdicts);

	free(id);
	for (size_t i = 0; i < subject->labels.count; i++)
		json_object_set_new(labels, subject->labels.items[i].name,
				    json_string(subject->labels.items[i].value));
	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		if (view_is_tree_root(view, m) || (brief && !view->captions[m].headline))
			continue;
		put_if_measured(values, view->captions[m].key, account->values[m].gauge);
		if (!view->live && view->catalog->metrics[m].family->counter)
			put_if_measured(totals, view->captions[m].key, account->values[m].total);
	}
	for (size_t domain = FIRST_CORE_DOMAIN;
	     domain < view->catalog->domain_count && subject->scope != SCOPE_SOCKET; domain++)
		json_array_append_new(verdicts, verdict_json(view, account, (int)domain, brief));
	if (subject->scope == SCOPE_SOCKET)
		put_if_measured(json, "dram_utilisation", view_dram_utilisation(view, account));
	if (account->online_seconds > 0) {
		struct cpu_times times = account_times(account);

		json_object_set_new(json, "times",
				    json_pack("{s:f, s:f, s:f}", "user", times.user, "system",
					      times.system, "idle", times.idle));
	}
	return json;
}

static json_t *scope_json(const struct view *view, enum scope scope,
			  const struct json_extent *extent)
{
	json_t *array = json_array();

	for (size_t i = 0; i < view->scopes[scope].count; i++) {
		const struct account *account = view->scopes[scope].items[i];
		char *id = id_of(view, account);
		bool wanted = scope == SCOPE_NODE || scope == SCOPE_SOCKET ||
			      (extent->wanted && strcmp(id, extent->wanted) == 0);

		free(id);
		if (scope == SCOPE_CGROUP && i >= extent->cgroups && !wanted)
			continue;
		json_t *json = account_json(view, account, extent->brief && !wanted);

		if (view->timeline.count && (scope != SCOPE_CGROUP || i < extent->cgroup_timelines))
			json_object_set_new(json, "timeline", track_json(view, account));
		json_array_append_new(array, json);
	}
	return array;
}

static json_t *metric_json(const struct view *view, size_t m)
{
	const struct metric *metric = &view->catalog->metrics[m];
	const struct caption *caption = &view->captions[m];
	const char *category =
		metric->level ? metric->member : advice_text(advice_section("stalls"), metric->id);
	const struct node *color = category ? advice_inherited(category, "color") : NULL;
	json_t *json = json_pack("{s:s, s:s, s:s, s:s, s:s*, s:s, s:i, s:b, s:s*, s:s*, s:s*}",
				 "key", caption->key, "family", metric->family->id, "family_title",
				 caption->family_title, "title", caption->title, "meaning",
				 metric->meaning	      ? metric->meaning
				 : metric->family->gauge_help ? metric->family->gauge_help
							      : metric->family->counter_help,
				 "unit", unit_name(caption->unit), "level", metric->level,
				 "headline", caption->headline, "parent",
				 metric->level > 1 ? view->captions[metric->parent].key : NULL,
				 "core_type", view->catalog->domains[metric->domain].core_type,
				 "color", color ? color->text : NULL);

	if (caption->total_title)
		json_object_set_new(json, "total",
				    json_pack("{s:s, s:s}", "title", caption->total_title, "unit",
					      unit_name(caption->total_unit)));
	return json;
}

static json_t *absence_json(const struct view *view, size_t m)
{
	struct absence absence = view->absences[m];

	return json_pack(
		"{s:s, s:s, s:s, s:s*}", "metric", view->captions[m].key, "reason",
		reason_name(absence.reason), "meaning", reason_meaning(absence.reason), "event",
		absence.blamed == NO_INDEX ? NULL : view->catalog->events[absence.blamed].name);
}

json_t *json_of_view(const struct view *view, const struct json_extent *extent)
{
	json_t *metrics = json_array(), *absent = json_array();
	json_t *nodes = scope_json(view, SCOPE_NODE, extent);

	for (size_t m = 0; m < view->catalog->metric_count; m++) {
		if (view_is_tree_root(view, m))
			continue;
		json_array_append_new(metrics, metric_json(view, m));
		if (view_misses(view, m))
			json_array_append_new(absent, absence_json(view, m));
	}
	json_t *json = json_pack(
		"{s:i, s:s, s:s, s:o, s:o, s:O, s:o, s:o, s:o, s:I, s:o, s:o}", "version",
		FORMAT_VERSION, "cpu_model", view->catalog->model, "cpu_title",
		view->catalog->title, "seconds",
		json_of_number(view->seconds > 0 ? view->seconds : NAN),
		"dram_peak_bytes_per_second",
		json_of_number(view->dram_peak > 0 ? view->dram_peak : NAN), "node",
		json_array_get(nodes, 0), "sockets", scope_json(view, SCOPE_SOCKET, extent), "cpus",
		scope_json(view, SCOPE_CPU, extent), "cgroups",
		scope_json(view, SCOPE_CGROUP, extent), "cgroup_count",
		(json_int_t)view->scopes[SCOPE_CGROUP].count, "metrics", metrics, "absent", absent);

	json_decref(nodes);
	if (view->selection) {
		json_t *selection = account_json(view, view->selection, false);

		json_object_set_new(selection, "timeline", track_json(view, view->selection));
		json_object_set_new(json, "selection", selection);
	}
	return json;
}

json_t *json_of_snapshot(const struct snapshot *snapshot, const char *wanted)
{
	struct json_extent extent = { .cgroups = LIVE_CGROUPS, .brief = true, .wanted = wanted };
	struct view *view = view_of_snapshot(snapshot);
	json_t *json = json_of_view(view, &extent);

	json_object_update_new(json, json_pack("{s:s, s:I, s:o}", "source", snapshot->source,
					       "milliseconds", (json_int_t)(snapshot->time * 1000),
					       "advice", json_of_strings(&snapshot->advice)));
	view_free(view);
	return json;
}
