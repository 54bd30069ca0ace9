#include "exporter/report/verdict.h"

#include <math.h>
#include <stdlib.h>

#include "exporter/report/advice.h"
#include "support/alloc.h"

/* Some 30 ms of one core. Less is start-up code and interrupts. */
#define LEAST_CYCLES 1e8
/* No core has more slots per cycle, or runs slower, so these err towards no verdict. */
#define MOST_SLOTS_PER_CYCLE 10
#define LEAST_HERTZ 1e9

#define LEAST_STALL 0.2	       /* of slots, for a category to be a bottleneck */
#define LEAST_STALL_CYCLES 0.3 /* of cycles, on CPUs that have only stall shares */
#define LEAST_RETIRING 0.5
#define LEAST_RETIRING_LEAD 2.5 /* over the largest stall */
#define LEAST_LEAD 1.05		/* over the runner-up; the estimates are no finer */
#define LEAST_OF_PARENT (1.0 / 3)
#define LEAST_CHILD 0.1 /* of slots */

/* Names in advice.yaml that are no metric. */
#define DRAM_UTILISATION "dram_utilisation"
#define MEASURED "measured."

struct inquiry {
	const struct view *view;
	const struct account *account;
	int domain;
	bool has_shares;
	struct verdict verdict;
};

static double gauge(const struct inquiry *inquiry, int metric)
{
	return metric == NO_INDEX ? NAN : inquiry->account->values[metric].gauge;
}

static int find(const struct inquiry *inquiry, const char *id)
{
	return view_find(inquiry->view, id, inquiry->domain);
}

static double total(const struct inquiry *inquiry, const char *id)
{
	int metric = find(inquiry, id);

	return metric == NO_INDEX ? NAN : inquiry->account->values[metric].total;
}

/* NaN when nothing tells. */
static double cycles_seen(const struct inquiry *inquiry)
{
	double busy = gauge(inquiry, inquiry->view->busy) * inquiry->view->seconds;
	double by_time = busy * fmax(gauge(inquiry, find(inquiry, "cycles")), LEAST_HERTZ);
	double measures[] = {
		inquiry->view->live ? by_time : NAN, /* its totals cover more than the window */
		total(inquiry, "cycles"),
		total(inquiry, "topdown") / MOST_SLOTS_PER_CYCLE,
		total(inquiry, "instructions") / MOST_SLOTS_PER_CYCLE,
		by_time,
	};

	for (size_t i = 0; i < ARRAY_LEN(measures); i++) {
		if (!isnan(measures[i]))
			return measures[i];
	}
	return NAN;
}

struct ranking {
	int leader;
	double first, second; /* shares; the second may be what was not measured */
};

static void rank(struct ranking *ranking, int metric, double share)
{
	if (share > ranking->first)
		*ranking = (struct ranking){ metric, share, ranking->first };
	else if (share > ranking->second)
		ranking->second = share;
}

static bool leads(const struct ranking *ranking, double least)
{
	return ranking->leader != NO_INDEX && ranking->first >= least &&
	       ranking->first >= LEAST_LEAD * ranking->second;
}

/* Of the children of `parent`, whose own share is `whole`, but for `ignored` and `also`. */
static struct ranking rank_children(const struct inquiry *inquiry, int parent, double whole,
				    int ignored, int also)
{
	const struct catalog *catalog = inquiry->view->catalog;
	struct ranking ranking = { .leader = NO_INDEX };
	bool lacks_some = false;

	for (int m = parent + 1; m < (int)catalog->metric_count && catalog->metrics[m].level; m++) {
		if (catalog->metrics[m].parent != parent)
			continue;
		if (isnan(gauge(inquiry, m))) {
			lacks_some |= catalog->metrics[m].value.count > 0;
			continue;
		}
		whole -= gauge(inquiry, m);
		if (m != ignored && m != also)
			rank(&ranking, m, gauge(inquiry, m));
	}
	if (lacks_some)
		rank(&ranking, NO_INDEX, whole);
	return ranking;
}

static void descend(struct inquiry *inquiry, int metric)
{
	struct verdict *verdict = &inquiry->verdict;

	while (verdict->depth < VERDICT_MAX_DEPTH) {
		double share = gauge(inquiry, metric);
		struct ranking children = rank_children(inquiry, metric, share, NO_INDEX, NO_INDEX);

		verdict->path[verdict->depth++] = metric;
		verdict->category = inquiry->view->catalog->metrics[metric].member;
		if (!leads(&children, fmax(LEAST_OF_PARENT * share, LEAST_CHILD)))
			return;
		metric = children.leader;
	}
}

static void follow_tree(struct inquiry *inquiry)
{
	int root = inquiry->view->catalog->domains[inquiry->domain].topdown;
	int retiring = find(inquiry, "topdown/retiring");

	if (root == NO_INDEX)
		return;
	double own = 1 - view_sibling_share(inquiry->view, inquiry->account, inquiry->domain);
	struct ranking stalls =
		rank_children(inquiry, root, 1, retiring, find(inquiry, "topdown/smt_contention"));
	double useful = gauge(inquiry, retiring) / own;

	inquiry->has_shares = stalls.leader != NO_INDEX || !isnan(useful);
	if (useful >= fmax(LEAST_RETIRING, LEAST_RETIRING_LEAD * stalls.first / own))
		descend(inquiry, retiring);
	else if (leads(&stalls, LEAST_STALL * own))
		descend(inquiry, stalls.leader);
}

static void follow_stalls(struct inquiry *inquiry)
{
	const struct node *stalls = advice_section("stalls");
	struct ranking ranking = { .leader = NO_INDEX };
	double unmeasured = 1;
	size_t measured = 0;

	for (size_t i = 0; i < stalls->count; i++) {
		int metric = find(inquiry, stalls->items[i]->key->text);

		if (isnan(gauge(inquiry, metric)))
			continue;
		measured++;
		unmeasured -= gauge(inquiry, metric);
		rank(&ranking, metric, gauge(inquiry, metric));
	}
	if (measured < stalls->count)
		rank(&ranking, NO_INDEX, unmeasured);
	inquiry->has_shares = measured == stalls->count;
	if (!leads(&ranking, LEAST_STALL_CYCLES))
		return;
	inquiry->verdict.path[inquiry->verdict.depth++] = ranking.leader;
	inquiry->verdict.category =
		advice_text(stalls, inquiry->view->catalog->metrics[ranking.leader].id);
}

static struct evidence evidence_of(const struct inquiry *inquiry, const char *id)
{
	if (strcmp(id, DRAM_UTILISATION) == 0)
		return (struct evidence){ DRAM_UTILISATION, "DRAM traffic, of its peak",
					  view_dram_utilisation(inquiry->view, inquiry->account),
					  UNIT_SHARE };
	int metric = find(inquiry, id);

	if (metric == NO_INDEX)
		return (struct evidence){ .value = NAN };
	const struct caption *caption = &inquiry->view->captions[metric];

	return (struct evidence){ caption->key, caption->title, gauge(inquiry, metric),
				  caption->unit };
}

static bool resolve(void *inquiry, const char *name, struct formula *out)
{
	bool asks_whether = strncmp(name, MEASURED, strlen(MEASURED)) == 0;
	char *id = xstrdup(asks_whether ? name + strlen(MEASURED) : name);

	for (char *dot = id; (dot = strchr(dot, '.'));)
		*dot = '/';
	double value = evidence_of(inquiry, id).value;

	free(id);
	if (asks_whether)
		value = !isnan(value);
	formula_push(out, (struct formula_step){ .op = FORMULA_NUMBER, .number = value });
	return !isnan(value);
}

static bool any_holds(struct inquiry *inquiry, const struct node *conditions)
{
	bool holds = false;

	for (size_t i = 0; i < conditions->count && !holds; i++) {
		struct formula parsed = { 0 }, linked = { 0 };
		struct error err;

		holds = formula_parse(&parsed, conditions->items[i]->text, &err) &&
			formula_link(&linked, &parsed, resolve, inquiry) &&
			formula_evaluate(&linked, NULL, NULL) > 0;
		formula_free(&parsed);
		formula_free(&linked);
	}
	return holds;
}

static bool is_under(const char *category, const struct node *ancestors)
{
	for (size_t i = 0; category && ancestors && i < ancestors->count; i++) {
		size_t length = strlen(ancestors->items[i]->text);

		if (strncmp(category, ancestors->items[i]->text, length) == 0 &&
		    (!category[length] || category[length] == '/'))
			return true;
	}
	return false;
}

static const struct node *find_cause(struct inquiry *inquiry)
{
	const struct node *causes = advice_section("causes");
	const char *category = inquiry->verdict.category;

	for (size_t i = 0; i < causes->count; i++) {
		const struct node *cause = causes->items[i];
		bool applies = category ? is_under(category, node_get(cause, "under")) &&
						  !is_under(category, node_get(cause, "not_under"))
					: node_get(cause, "stands_alone") != NULL;

		if (applies && any_holds(inquiry, node_get(cause, "when")))
			return cause;
	}
	return NULL;
}

static void add_evidence(struct inquiry *inquiry, const char *id)
{
	struct verdict *verdict = &inquiry->verdict;
	struct evidence evidence = evidence_of(inquiry, id);

	if (!isnan(evidence.value) && verdict->evidence_count < VERDICT_MAX_EVIDENCE)
		verdict->evidence[verdict->evidence_count++] = evidence;
}

static void explain(struct inquiry *inquiry, const struct node *cause)
{
	struct verdict *verdict = &inquiry->verdict;
	const struct node *evidence = node_get(cause, "evidence");

	if (cause) {
		verdict->cause = cause->key->text;
		verdict->title = advice_text(cause, "title");
		verdict->fix = advice_text(cause, "fix");
	} else {
		const struct node *entry =
			node_get(advice_section("categories"), verdict->category);
		const struct node *fix = advice_inherited(verdict->category, "fix");

		verdict->title = advice_text(entry, "verdict");
		if (!verdict->title)
			verdict->title =
				inquiry->view->captions[verdict->path[verdict->depth - 1]].title;
		verdict->fix = fix ? fix->text : "";
	}
	if (!evidence && verdict->category)
		evidence = advice_inherited(verdict->category, "evidence");
	add_evidence(inquiry, "instructions");
	for (size_t i = 0; evidence && i < evidence->count; i++)
		add_evidence(inquiry, evidence->items[i]->text);
}

struct verdict verdict_of(const struct view *view, const struct account *account, int domain)
{
	struct inquiry inquiry = { .view = view, .account = account, .domain = domain };

	follow_tree(&inquiry);
	if (!inquiry.has_shares)
		follow_stalls(&inquiry);
	const struct node *cause = find_cause(&inquiry);
	bool found = cause || inquiry.verdict.category;

	if (!found && !inquiry.has_shares)
		return (struct verdict){ .withheld = "no top-down or stall shares were measured" };
	if (!(cycles_seen(&inquiry) >= LEAST_CYCLES))
		return (struct verdict){ .withheld = "too little work was measured" };
	if (!found)
		return (struct verdict){ .withheld = "no category stands out" };
	explain(&inquiry, cause);
	return inquiry.verdict;
}
