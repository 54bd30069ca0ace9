#include "metrics/linker.h"

#include <stdlib.h>
#include <strings.h>

#include "metrics/tree.h"
#include "support/alloc.h"

/* Terms that use terms can multiply the work; no real table comes near this. */
enum {
	MAX_NAMES_VISITED = 8 * FORMULA_MAX_STEPS
};

enum meaning_kind {
	MEANS_NOTHING,
	MEANS_NUMBER,
	MEANS_INPUT,
	MEANS_TERM,
	MEANS_NODE,
};

struct meaning {
	enum meaning_kind kind;
	int index;
};

struct linker {
	const struct catalog *catalog;
	int metric;
	const enum reason *event_reasons; /* NULL when all are usable */
	const struct binding *bindings;	  /* of the metrics before this one; NULL as above */
	struct absence failure;		  /* of the first alternative */
	int depth, visited;
};

static int core_domain(const struct linker *linker)
{
	int domain = linker->catalog->metrics[linker->metric].domain;

	return domain < FIRST_CORE_DOMAIN ? FIRST_CORE_DOMAIN : domain;
}

/* backend_bound.memory_bound names topdown/backend_bound/memory_bound. */
static bool names_node(const char *name, const char *path)
{
	for (; *name && *path; name++, path++)
		if (*name != (*path == '/' ? '.' : *path))
			return false;
	return *name == *path;
}

static struct meaning look_up(const struct linker *linker, const char *name)
{
	const struct catalog *catalog = linker->catalog;
	const struct metric *metrics = catalog->metrics;
	int domain = core_domain(linker);

	if (metrics[linker->metric].level)
		for (int node = linker->metric - 1; metrics[node].level; node--)
			if (names_node(name, metrics[node].member))
				return (struct meaning){ MEANS_NODE, node };
	for (size_t term = 0; term < catalog->term_count; term++)
		if (catalog->terms[term].domain == domain &&
		    strcasecmp(catalog->terms[term].name, name) == 0)
			return (struct meaning){ MEANS_TERM, (int)term };
	if (strcasecmp(name, "seconds") == 0)
		return (struct meaning){ MEANS_INPUT, (int)catalog->event_count };
	if (strcasecmp(name, "smt") == 0)
		return (struct meaning){ MEANS_NUMBER, catalog->identity.smt };
	if (strcasecmp(name, "model") == 0)
		return (struct meaning){ MEANS_NUMBER, catalog->identity.model };
	if (strcasecmp(name, "revision") == 0)
		return (struct meaning){ MEANS_NUMBER, catalog->identity.revision };
	int event = catalog_find_event(catalog, domain, name);

	return (struct meaning){ event == NO_INDEX ? MEANS_NOTHING : MEANS_INPUT, event };
}

static bool unknown_name(const struct catalog *catalog, const char *name, struct error *err)
{
	struct suggestion nearest = { .wanted = name };

	for (size_t i = 0; i < catalog->event_count; i++)
		suggestion_offer(&nearest, catalog->events[i].name);
	for (size_t i = 0; i < catalog->term_count; i++)
		suggestion_offer(&nearest, catalog->terms[i].name);
	return FAIL(err, "%s has no event \"%s\"; did you mean \"%s\"? Or define it under `events`",
		    catalog->model, name, nearest.best);
}

static bool check(struct linker *linker, const struct alternatives *value, unsigned *domains,
		  struct error *err)
{
	const struct catalog *catalog = linker->catalog;

	if (++linker->depth > FORMULA_MAX_DEPTH)
		return FAIL(err, "terms use terms more than %d deep; break the circle",
			    FORMULA_MAX_DEPTH);
	for (const struct formula *formula = value->formulas;
	     formula && formula < value->formulas + value->count; formula++) {
		for (size_t i = 0; i < formula->count; i++) {
			const char *name = formula->steps[i].name;

			if (!name)
				continue;
			if (++linker->visited > MAX_NAMES_VISITED)
				return FAIL(err, "too long with its terms written out; shorten it");
			struct meaning meaning = look_up(linker, name);

			if (meaning.kind == MEANS_NOTHING)
				return unknown_name(catalog, name, err);
			if (meaning.kind == MEANS_NODE)
				*domains |= 1U << core_domain(linker);
			if (meaning.kind == MEANS_INPUT &&
			    meaning.index < (int)catalog->event_count)
				*domains |= 1U << catalog->events[meaning.index].domain;
			if (meaning.kind == MEANS_TERM &&
			    !check(linker, &catalog->terms[meaning.index].value, domains, err))
				return false;
		}
	}
	linker->depth--;
	return true;
}

bool linker_check(const struct catalog *catalog, int metric, const struct alternatives *value,
		  unsigned *domains, struct error *err)
{
	struct linker linker = { .catalog = catalog, .metric = metric };

	return check(&linker, value, domains, err);
}

static bool fail(struct linker *linker, enum reason reason, int blamed)
{
	if (reason_outranks(reason, linker->failure.reason))
		linker->failure = (struct absence){ reason, blamed };
	return false;
}

static formula_resolver resolve;

static bool link_first(struct linker *linker, const struct alternatives *value, struct formula *out)
{
	struct absence before = linker->failure;

	for (size_t i = 0; i < value->count; i++) {
		if (formula_link(out, &value->formulas[i], resolve, linker)) {
			linker->failure = before;
			return true;
		}
	}
	return fail(linker, REASON_NOT_DEFINED, NO_INDEX);
}

static bool resolve(void *context, const char *name, struct formula *out)
{
	struct linker *linker = context;
	struct meaning meaning = look_up(linker, name);
	struct formula_step step = { .index = (unsigned)meaning.index, .number = meaning.index };

	if (meaning.kind == MEANS_TERM)
		return link_first(linker, &linker->catalog->terms[meaning.index].value, out);
	if (meaning.kind == MEANS_NODE) {
		const struct binding *node =
			linker->bindings ? &linker->bindings[meaning.index] : NULL;

		if (node && node->reason != REASON_NONE)
			return fail(linker, node->reason, node->blamed);
		step.op = FORMULA_NODE;
	} else if (meaning.kind == MEANS_INPUT) {
		if (linker->event_reasons && meaning.index < (int)linker->catalog->event_count &&
		    linker->event_reasons[meaning.index] != REASON_NONE)
			return fail(linker, linker->event_reasons[meaning.index], meaning.index);
		step.op = FORMULA_INPUT;
	}
	formula_push(out, step);
	return out->count <= FORMULA_MAX_STEPS;
}

bool linker_link_value(const struct catalog *catalog, int metric, struct formula *out)
{
	struct linker linker = { .catalog = catalog, .metric = metric };

	return link_first(&linker, &catalog->metrics[metric].value, out);
}

static struct absence bind(struct linker *linker, struct binding *binding)
{
	const struct metric *metric = &linker->catalog->metrics[linker->metric];

	if (!metric->enabled ||
	    (metric->unless != NO_INDEX && linker->bindings[metric->unless].reason == REASON_NONE))
		return (struct absence){ REASON_OFF, NO_INDEX };
	if (!link_first(linker, &metric->value, &binding->value))
		return linker->failure;
	/* A counter is worth serving even when its gauge has no divisor. */
	if (metric->per.count && !link_first(linker, &metric->per, &binding->per) &&
	    !metric->family->counter)
		return linker->failure;
	return (struct absence){ REASON_NONE, NO_INDEX };
}

void binding_withdraw(struct binding *binding, struct absence absence)
{
	formula_free(&binding->value);
	formula_free(&binding->per);
	free(binding->inputs);
	*binding = (struct binding){ .reason = absence.reason, .blamed = absence.blamed };
}

void bindings_complete_trees(const struct catalog *catalog, struct binding *bindings)
{
	struct absence *absences = xcalloc(catalog->metric_count, sizeof(*absences));

	for (size_t i = 0; i < catalog->metric_count; i++)
		absences[i] = (struct absence){ bindings[i].reason, bindings[i].blamed };
	tree_spread_absences(catalog, bindings, absences);
	for (size_t i = 0; i < catalog->metric_count; i++)
		if (absences[i].reason != REASON_NONE)
			binding_withdraw(&bindings[i], absences[i]);
	free(absences);
}

struct binding *linker_bind(const struct catalog *catalog, const enum reason *event_reasons)
{
	struct binding *bindings = xcalloc(catalog->metric_count, sizeof(*bindings));

	for (size_t i = 0; i < catalog->metric_count; i++) {
		struct linker linker = { catalog, (int)i, event_reasons, .bindings = bindings };
		struct absence absence = bind(&linker, &bindings[i]);

		bindings[i].blamed = NO_INDEX;
		if (absence.reason != REASON_NONE)
			binding_withdraw(&bindings[i], absence);
	}
	bindings_complete_trees(catalog, bindings);
	return bindings;
}

void bindings_free(struct binding *bindings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		binding_withdraw(&bindings[i], (struct absence){ 0 });
	free(bindings);
}

bool bindings_first_class(const struct catalog *catalog, const struct binding *bindings, int metric)
{
	const struct metric *own = &catalog->metrics[metric];
	int root = catalog->domains[own->domain].topdown;

	return own->first_class &&
	       (own->level || root == NO_INDEX || bindings[root].reason != REASON_NONE);
}

static void mark_inputs(const struct formula *formula, bool *needed)
{
	for (size_t i = 0; i < formula->count; i++)
		if (formula->steps[i].op == FORMULA_INPUT)
			needed[formula->steps[i].index] = true;
}

bool *binding_own_events(const struct catalog *catalog, const struct binding *binding)
{
	bool *needed = xcalloc(catalog->event_count + 1, sizeof(*needed));

	mark_inputs(&binding->value, needed);
	mark_inputs(&binding->per, needed);
	return needed;
}

bool *bindings_events(const struct catalog *catalog, const struct binding *bindings, int metric)
{
	const struct metric *metrics = catalog->metrics;
	bool *needed = binding_own_events(catalog, &bindings[metric]);
	int root = catalog->domains[metrics[metric].domain].topdown;

	if (metric != root && metrics[metric].level != 1)
		return needed;
	for (int node = root; node < tree_end(catalog, root); node++)
		if (metrics[node].level <= 1)
			mark_inputs(&bindings[node].value, needed);
	return needed;
}
