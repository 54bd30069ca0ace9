#include <math.h>
#include <stdint.h>

#include "exporter/report/json.h"

enum {
	DRAWN_CGROUPS = 1000,
	DRAWN_CGROUP_TIMELINES = 50,
	DRAWN_CALLS = 20000,
	DRAWN_FUNCTIONS = 500,
};

static size_t count_calls(const struct profile *profile, double least)
{
	size_t count = 0;

	for (size_t i = 0; i < profile->call_count; i++)
		count += profile->calls[i]->samples >= least;
	return count;
}

static void add_calls(json_t *array, const struct call *parent, int depth, double least)
{
	for (const struct call *call = parent->child; call; call = call->sibling) {
		if (call->samples < least)
			continue;
		json_array_append_new(array, json_pack("[i, s, I]", depth, call->function->name,
						       (json_int_t)call->samples));
		add_calls(array, call, depth + 1, least);
	}
}

static json_t *profile_json(const struct profile *profile, bool for_drawing)
{
	json_t *functions = json_array(), *calls = json_array();
	double least = 1;

	for (size_t i = 0; i < profile->function_count && (!for_drawing || i < DRAWN_FUNCTIONS);
	     i++) {
		const struct function *function = profile->functions[i];

		if (function->self > 0)
			json_array_append_new(functions,
					      json_pack("{s:s, s:I, s:I}", "name", function->name,
							"self", (json_int_t)function->self, "total",
							(json_int_t)function->total));
	}
	while (count_calls(profile, least) > DRAWN_CALLS)
		least *= 1.5;
	add_calls(calls, &profile->root, 0, least);
	return json_pack("{s:I, s:o, s:o}", "samples", (json_int_t)profile->root.samples,
			 "functions", functions, "calls", calls);
}

static const char *if_known(const char *text)
{
	return *text ? text : NULL;
}

static json_t *run_json(const struct run *run, bool for_drawing)
{
	const struct input_info *info = run->info;
	struct json_extent extent = {
		.cgroups = for_drawing ? DRAWN_CGROUPS : SIZE_MAX,
		.cgroup_timelines = DRAWN_CGROUP_TIMELINES,
	};
	json_t *json = json_of_view(run->view, &extent), *ends = json_array();

	for (size_t point = 0; point < run->view->timeline.count; point++)
		json_array_append_new(ends, json_of_number(run->view->timeline.ends[point]));
	json_object_update_new(
		json,
		json_pack("{s:s, s:s, s:s*, s:s*, s:s*, s:s*, s:s*, s:o, s:o, s:o, s:o, s:o, s:o}",
			  "file", run->name, "source",
			  info->kind == INPUT_RECORDING ? "recording" : "perf stat", "host",
			  if_known(info->host), "cpu_name", if_known(info->cpu_name), "kernel",
			  if_known(info->kernel), "command", if_known(info->command), "credit",
			  if_known(info->credit), "from", json_of_number(run->from), "to",
			  json_of_number(run->to), "ends", ends, "advice",
			  json_of_strings(&info->advice), "notes", json_of_strings(&info->notes),
			  "unknown_events", json_of_strings(&info->unknown_events)));
	if (info->start > 0)
		json_object_set_new(json, "milliseconds", json_integer(info->start * 1000));
	if (run->profile.stack_count)
		json_object_set_new(json, "profile", profile_json(&run->profile, for_drawing));
	return json;
}

static json_t *change_json(const struct change *change)
{
	return json_pack("{s:s, s:s, s:s, s:i, s:b, s:o, s:o, s:o, s:s?}", "metric", change->key,
			 "title", change->title, "unit", unit_name(change->unit), "level",
			 change->level, "total", change->is_total, "before",
			 json_of_number(change->before), "after", json_of_number(change->after),
			 "margin", json_of_number(change->margin), "judgement",
			 isnan(change->after - change->before) ? NULL
							       : judgement_name(change->judgement));
}

json_t *json_of_report(const struct report *report, bool for_drawing)
{
	const struct comparison *comparison = report->comparison;
	json_t *json = run_json(report->after, for_drawing), *gates = json_array();

	if (report->before) {
		json_t *changes = json_array();

		for (size_t i = 0; i < comparison->count; i++)
			json_array_append_new(changes, change_json(&comparison->changes[i]));
		json = json_pack("{s:O, s:s, s:o, s:o, s:o, s:o}", "version",
				 json_object_get(json, "version"), "summary", comparison->summary,
				 "warnings", json_of_strings(&comparison->warnings), "changes",
				 changes, "before", run_json(report->before, for_drawing), "after",
				 json);
	}
	for (size_t i = 0; i < report->gate_count; i++) {
		const struct gate *gate = &report->gates[i];

		json_array_append_new(gates,
				      json_pack("{s:s, s:b, s:s}", "condition", gate->text,
						"failed", gate->failed, "outcome", gate->outcome));
	}
	json_object_set_new(json, "gates", gates);
	return json;
}

void report_write_json(struct buffer *out, const struct report *report)
{
	json_write(out, json_of_report(report, false), JSON_COMPACT | JSON_REAL_PRECISION(15));
	buffer_add_text(out, "\n");
}
