#include "metrics/plan.h"

#include <stdlib.h>

#include "metrics/linker.h"
#include "support/alloc.h"

int group_position(const struct group *group, int event)
{
	for (size_t i = 0; i < group->count; i++)
		if (group->events[i] == event)
			return (int)i;
	return NO_INDEX;
}

/* Whether the estimator has a total of its own for the event, so that it needs no one group. */
static bool is_pooled(const struct plan *plan, int event)
{
	const struct domain *domain = &plan->catalog->domains[plan->catalog->events[event].domain];

	return !plan->prescaled && (domain->kind == DOMAIN_SOFTWARE || event == domain->cycles ||
				    event == domain->instructions);
}

/* The group that has the most of the needed events that have no source yet, or NO_INDEX. */
static int best_group(const struct plan *plan, const bool *needed, const int *sources)
{
	int best = NO_INDEX, best_score = 0;

	for (size_t g = 0; g < plan->group_count; g++) {
		int score = 0, pooled = 0;

		for (size_t i = 0; i < plan->groups[g].count; i++) {
			int event = plan->groups[g].events[i];

			if (needed[event] && sources[event] == NO_INDEX)
				*(is_pooled(plan, event) ? &pooled : &score) += 1;
		}
		/* Among equals, one that also has the instructions to divide by. */
		if (score && (score = 4 * score + pooled) > best_score) {
			best = (int)g;
			best_score = score;
		}
	}
	return best;
}

/* Fills in each needed event's group. Returns how many groups that took. */
static int choose_sources(const struct plan *plan, const bool *needed, int *sources)
{
	int used = 0;

	for (size_t event = 0; event < plan->catalog->event_count; event++)
		sources[event] = NO_INDEX;
	for (int g; (g = best_group(plan, needed, sources)) != NO_INDEX; used++) {
		const struct group *group = &plan->groups[g];

		for (size_t i = 0; i < group->count; i++)
			if (sources[group->events[i]] == NO_INDEX)
				sources[group->events[i]] = g;
	}
	return used;
}

static void number_inputs(const struct plan *plan, struct binding *binding, struct formula *formula,
			  const int *sources)
{
	for (size_t i = 0; i < formula->count; i++) {
		struct formula_step *step = &formula->steps[i];
		struct input input = { NO_INDEX, NO_INDEX, 0 };

		if (step->op != FORMULA_INPUT)
			continue;
		if (step->index < plan->catalog->event_count) {
			input.event = (int)step->index;
			input.group = sources[input.event];
		}
		if (input.group != NO_INDEX) {
			const struct group *group = &plan->groups[input.group];

			input.slot = group->offset + 1 + (size_t)group_position(group, input.event);
		}
		step->index = 0;
		while (step->index < binding->input_count &&
		       binding->inputs[step->index].event != input.event)
			step->index++;
		if (step->index == binding->input_count)
			*ARRAY_PUSH(binding->inputs, binding->input_count) = input;
	}
}

static void bind_metrics(struct plan *plan)
{
	const struct catalog *catalog = plan->catalog;
	bool **needs = xcalloc(catalog->metric_count, sizeof(*needs));
	int *sources = xcalloc(catalog->event_count, sizeof(*sources));

	plan->bindings = linker_bind(catalog, plan->event_reasons);
	/* Prescaled groups are not estimated against one total of cycles, so each node of level 1
	 * must take its divisor from its own group. */
	for (size_t m = 0; m < catalog->metric_count; m++)
		needs[m] = plan->prescaled ? binding_own_events(catalog, &plan->bindings[m])
					   : bindings_events(catalog, plan->bindings, (int)m);
	for (size_t m = 0; m < catalog->metric_count; m++) {
		struct binding *binding = &plan->bindings[m];
		int used = choose_sources(plan, needs[m], sources);

		free(needs[m]);
		if (binding->reason == REASON_NONE && !plan->prescaled &&
		    used > MAX_GROUPS_PER_METRIC)
			binding_withdraw(binding,
					 (struct absence){ REASON_TOO_FEW_COUNTERS, NO_INDEX });
		number_inputs(plan, binding, &binding->value, sources);
		number_inputs(plan, binding, &binding->per, sources);
	}
	bindings_complete_trees(catalog, plan->bindings);
	for (size_t m = 0; m < catalog->metric_count; m++)
		for (size_t i = 0; i < plan->bindings[m].input_count; i++)
			if (bindings_first_class(catalog, plan->bindings, (int)m) &&
			    plan->bindings[m].inputs[i].group >= 0)
				plan->groups[plan->bindings[m].inputs[i].group].first_class = true;
	free(needs);
	free(sources);
}

struct plan *plan_new(struct catalog *catalog, const struct group *groups, size_t group_count,
		      const enum reason *event_reasons, bool prescaled)
{
	struct plan *plan = xcalloc(1, sizeof(*plan));

	plan->references = 1;
	plan->catalog = catalog_hold(catalog);
	plan->prescaled = prescaled;
	plan->event_reasons = xcalloc(catalog->event_count, sizeof(*plan->event_reasons));
	for (size_t event = 0; event < catalog->event_count; event++)
		plan->event_reasons[event] = event_reasons && event_reasons[event] != REASON_NONE
						     ? event_reasons[event]
						     : REASON_NOT_IN_FILE;
	plan->groups = xcalloc(group_count, sizeof(*plan->groups));
	plan->group_count = group_count;
	for (size_t g = 0; g < group_count; g++) {
		plan->groups[g] = (struct group){
			.domain = groups[g].domain,
			.events = xmemdup(groups[g].events, groups[g].count * sizeof(int)),
			.count = groups[g].count,
			.offset = plan->width,
		};
		plan->width += 1 + groups[g].count;
		for (size_t i = 0; i < groups[g].count; i++)
			plan->event_reasons[groups[g].events[i]] = REASON_NONE;
	}
	bind_metrics(plan);
	return plan;
}

bool plan_counts_per_cgroup(const struct plan *plan, int group_index, enum cgroup_method method)
{
	const struct group *group = &plan->groups[group_index];
	bool all_pooled = true;

	if (method != CGROUP_METHOD_PERF)
		return method == CGROUP_METHOD_BPF;
	for (size_t i = 0; i < group->count; i++)
		all_pooled = all_pooled && is_pooled(plan, group->events[i]);
	return all_pooled || group->first_class;
}

double plan_slices_between(const struct plan *plan, int group_index)
{
	const struct group *group = &plan->groups[group_index];
	double alike = 0, others = 0;

	for (size_t g = 0; g < plan->group_count; g++)
		if (plan->groups[g].domain == group->domain)
			*(plan->groups[g].first_class == group->first_class ? &alike : &others) +=
				1;
	return others > 0 ? 2 * alike : alike;
}

bool binding_is_per_second(const struct binding *binding)
{
	return binding->per.count == 1 && binding->per.steps[0].op == FORMULA_INPUT &&
	       binding->inputs[binding->per.steps[0].index].event == NO_INDEX;
}

struct plan *plan_hold(struct plan *plan)
{
	plan->references++;
	return plan;
}

void plan_release(struct plan *plan)
{
	if (!plan || --plan->references)
		return;
	for (size_t g = 0; g < plan->group_count; g++)
		free(plan->groups[g].events);
	free(plan->groups);
	free(plan->event_reasons);
	bindings_free(plan->bindings, plan->catalog->metric_count);
	catalog_release(plan->catalog);
	free(plan);
}

const char *cgroup_method_name(enum cgroup_method method)
{
	return method == CGROUP_METHOD_BPF ? "bpf" : method == CGROUP_METHOD_PERF ? "perf" : "none";
}
