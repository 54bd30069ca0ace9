/* describe.c - what the product's loader, linker, evaluator and planner make of a CPU table.
 * Answers each JSON request on standard input with one line of JSON; see catalog.py. */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "metrics/linker.h"
#include "metrics/planner.h"
#include "support/alloc.h"

static int get_int(const json_t *request, const char *key, int otherwise)
{
	const json_t *value = json_object_get(request, key);

	return value ? (int)json_integer_value(value) : otherwise;
}

static const char *get_text(const json_t *request, const char *key)
{
	return json_string_value(json_object_get(request, key));
}

static struct catalog *load(const json_t *request, struct error *err)
{
	const char *vendor = get_text(request, "vendor");
	struct catalog_options options = {
		.model = get_text(request, "model"),
		.identity = { .family = get_int(request, "family", 0),
			      .model = get_int(request, "part", 0),
			      .revision = get_int(request, "revision", -1),
			      .smt = json_is_true(json_object_get(request, "smt")) },
		.config_text = get_text(request, "config"),
		.config_name = "config",
		.all_sets = json_is_true(json_object_get(request, "all_sets")),
	};

	snprintf(options.identity.vendor, sizeof(options.identity.vendor), "%s",
		 vendor ? vendor : "");
	return catalog_new(&options, err);
}

static json_t *list_strings(const char *const *items, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_string(items[i]));
	return list;
}

static json_t *list_events(const struct catalog *catalog)
{
	json_t *list = json_array();

	for (size_t i = 0; i < catalog->event_count; i++) {
		const struct event *event = &catalog->events[i];
		json_t *aliases = list_strings((const char *const *)event->aliases.items,
					       event->aliases.count);

		json_array_append_new(list, json_pack("{ss ss so si ss? sb}", "name", event->name,
						      "code", event->code, "aliases", aliases,
						      "domain", event->domain, "core_type",
						      catalog->domains[event->domain].core_type,
						      "busy", event->busy));
	}
	return list;
}

static json_t *list_terms(const struct catalog *catalog)
{
	json_t *list = json_array();

	for (size_t i = 0; i < catalog->term_count; i++) {
		const struct term *term = &catalog->terms[i];

		json_array_append_new(
			list, json_pack("{ss ss? so}", "name", term->name, "core_type",
					catalog->domains[term->domain].core_type, "formulas",
					list_strings(term->value.texts, term->value.count)));
	}
	return list;
}

static json_t *list_metrics(const struct catalog *catalog, const struct binding *bindings)
{
	json_t *list = json_array();

	for (size_t i = 0; i < catalog->metric_count; i++) {
		const struct metric *metric = &catalog->metrics[i];

		json_array_append_new(
			list,
			json_pack("{ss ss? ss ss so s[]}", "id", metric->id, "core_type",
				  catalog->domains[metric->domain].core_type, "set", metric->set,
				  "reason", reason_name(bindings[i].reason), "formulas",
				  list_strings(metric->value.texts, metric->value.count),
				  "values"));
	}
	return list;
}

/* `counts` has each event's count, then the seconds. The tree is not fitted. */
static void evaluate(const struct catalog *catalog, const struct binding *bindings,
		     const json_t *counts, json_t *metrics)
{
	double *inputs = xcalloc(catalog->event_count + 1, sizeof(*inputs));
	double *values = xcalloc(catalog->metric_count, sizeof(*values));

	for (size_t i = 0; i <= catalog->event_count; i++)
		inputs[i] = json_number_value(json_array_get(counts, i));
	for (size_t i = 0; i < catalog->metric_count; i++) {
		values[i] = bindings[i].reason == REASON_NONE
				    ? formula_evaluate(&bindings[i].value, inputs, values)
				    : NAN;
		json_array_append_new(json_object_get(json_array_get(metrics, i), "values"),
				      isfinite(values[i]) ? json_real(values[i]) : json_null());
	}
	free(inputs);
	free(values);
}

struct pmu {
	int counters;
	const json_t *fixed; /* the events that need none of them */
};

static bool listed(const json_t *list, int event)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		if (json_integer_value(json_array_get(list, i)) == event)
			return true;
	return false;
}

static bool fits(void *context, int domain, const int *events, size_t count)
{
	const struct pmu *pmu = context;
	int needed = 0;

	(void)domain;
	for (size_t i = 0; i < count; i++)
		needed += !listed(pmu->fixed, events[i]);
	return needed <= pmu->counters;
}

static void add_plan(struct catalog *catalog, const enum reason *reasons, const json_t *request,
		     json_t *answer)
{
	struct pmu pmu = { get_int(request, "counters", 0), json_object_get(request, "fixed") };
	struct plan *plan = planner_make(catalog, reasons, fits, &pmu, false);
	json_t *groups = json_array();

	for (size_t g = 0; g < plan->group_count; g++) {
		const struct group *group = &plan->groups[g];

		if (group->domain >= FIRST_CORE_DOMAIN)
			json_array_append_new(groups,
					      json_pack("{ss? sb}", "core_type",
							catalog->domains[group->domain].core_type,
							"first_class", group->first_class));
	}
	json_object_set_new(answer, "groups", groups);
	json_object_set_new(answer, "metrics", list_metrics(catalog, plan->bindings));
	plan_release(plan);
}

static json_t *list_inputs(const struct catalog *catalog, const struct formula *linked)
{
	json_t *names = json_array();

	for (const struct formula_step *step = linked->steps;
	     step && step < linked->steps + linked->count; step++)
		if (step->op == FORMULA_INPUT && step->index < catalog->event_count)
			json_array_append_new(names,
					      json_string(catalog->events[step->index].name));
	return names;
}

static void add_values(const struct catalog *catalog, const enum reason *reasons,
		       const json_t *samples, json_t *answer)
{
	struct binding *bindings = linker_bind(catalog, reasons);
	json_t *metrics = list_metrics(catalog, bindings);

	for (size_t i = 0; i < catalog->metric_count; i++)
		json_object_set_new(json_array_get(metrics, i), "events",
				    list_inputs(catalog, &bindings[i].value));
	for (size_t i = 0; i < json_array_size(samples); i++)
		evaluate(catalog, bindings, json_array_get(samples, i), metrics);
	json_object_set_new(answer, "metrics", metrics);
	bindings_free(bindings, catalog->metric_count);
}

static json_t *list_reasons(void)
{
	json_t *meanings = json_object();

	for (enum reason reason = REASON_NOT_DEFINED; reason < REASON_COUNT; reason++)
		json_object_set_new(meanings, reason_name(reason),
				    json_string(reason_meaning(reason)));
	return meanings;
}

static json_t *describe(const json_t *request)
{
	struct error err;
	struct catalog *catalog = load(request, &err);

	if (!catalog)
		return json_pack("{ss}", "error", err.text);
	enum reason *reasons = xcalloc(catalog->event_count, sizeof(*reasons));
	json_t *answer = json_pack("{ss ss so so so}", "model", catalog->model, "title",
				   catalog->title, "events", list_events(catalog), "terms",
				   list_terms(catalog), "reasons", list_reasons());

	for (size_t i = 0; i < catalog->event_count; i++)
		if (listed(json_object_get(request, "without"), (int)i))
			reasons[i] = REASON_NOT_SUPPORTED;
	if (json_object_get(request, "counters"))
		add_plan(catalog, reasons, request, answer);
	else
		add_values(catalog, reasons, json_object_get(request, "samples"), answer);
	free(reasons);
	catalog_release(catalog);
	return answer;
}

int main(void)
{
	json_t *request;

	while ((request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL))) {
		json_t *answer = describe(request);

		json_dumpf(answer, stdout, JSON_COMPACT);
		putchar('\n');
		json_decref(answer);
		json_decref(request);
	}
	return 0;
}
