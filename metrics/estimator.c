#include "metrics/estimator.h"

#include <math.h>
#include <stdlib.h>

#include "metrics/evidence.h"
#include "metrics/snapshot.h"
#include "support/alloc.h"

/* Work that no group has sampled for this long is given up. Booked later, it would be a spike. */
static const double longest_carry_seconds = 300;

/* Work that waits to be booked for one metric; a tree's waits at its root. */
struct carry {
	double cycles, instructions, busy_seconds;
	double age_seconds;
	bool ever_booked;
};

struct estimate {
	struct standing standing;
	struct evidence evidence;
	struct carry *carries; /* for each of the estimator's metrics */
	bool started, carrying;
};

struct estimator {
	struct plan *plan;
	struct calibration calibration;
	struct sampling sampling;
	int *metrics;
	size_t metric_count;
	struct formula *weights; /* for each of `metrics` that is a ratio: its divisor */
	int *anchors;		 /* for each event */
	struct absence *absences[SCOPE_COUNT];
	struct increment *increments;
	double *inputs, *shares;
};

/* One subject's turn. */
struct turn {
	struct estimator *estimator;
	struct estimate *estimate;
	const struct reading *reading; /* NULL when settling */
	const struct absence *absences;
	uint64_t *corrections;
};

struct estimator *estimator_new(struct plan *plan)
{
	struct estimator *estimator = xcalloc(1, sizeof(*estimator));
	const struct catalog *catalog = plan->catalog;

	estimator->plan = plan_hold(plan);
	calibration_start(&estimator->calibration, plan);
	sampling_start(&estimator->sampling, plan);
	estimator->metrics = xcalloc(catalog->metric_count, sizeof(int));
	estimator->weights = xcalloc(catalog->metric_count, sizeof(struct formula));
	for (int m = 0; m < (int)catalog->metric_count; m++) {
		if (plan->bindings[m].reason != REASON_NONE)
			continue;
		estimator->weights[estimator->metric_count] =
			formula_divisor(&plan->bindings[m].value);
		estimator->metrics[estimator->metric_count++] = m;
	}
	estimator->anchors = xcalloc(catalog->event_count, sizeof(int));
	for (int event = 0; event < (int)catalog->event_count; event++)
		estimator->anchors[event] = calibration_anchor_of(&estimator->calibration, event);
	for (size_t scope = 0; scope < SCOPE_COUNT; scope++)
		estimator->absences[scope] = xcalloc(catalog->metric_count, sizeof(struct absence));
	estimator->increments = xcalloc(estimator->metric_count, sizeof(struct increment));
	estimator->inputs = xcalloc(catalog->event_count + 1, sizeof(double));
	estimator->shares = xcalloc(catalog->metric_count, sizeof(double));
	return estimator;
}

void estimator_free(struct estimator *estimator)
{
	if (!estimator)
		return;
	calibration_free(&estimator->calibration);
	sampling_free(&estimator->sampling);
	for (size_t scope = 0; scope < SCOPE_COUNT; scope++)
		free(estimator->absences[scope]);
	free(estimator->metrics);
	free(estimator->weights);
	free(estimator->anchors);
	free(estimator->increments);
	free(estimator->inputs);
	free(estimator->shares);
	plan_release(estimator->plan);
	free(estimator);
}

const int *estimator_metrics(const struct estimator *estimator, size_t *count)
{
	*count = estimator->metric_count;
	return estimator->metrics;
}

const struct absence *estimator_absences(const struct estimator *estimator, enum scope scope)
{
	return estimator->absences[scope];
}

struct estimate *estimate_new(const struct estimator *estimator)
{
	struct estimate *estimate = xcalloc(1, sizeof(*estimate));

	evidence_start(&estimate->evidence, &estimator->sampling);
	estimate->carries = xcalloc(estimator->metric_count, sizeof(*estimate->carries));
	return estimate;
}

void estimate_free(struct estimate *estimate)
{
	if (!estimate)
		return;
	evidence_free(&estimate->evidence);
	free(estimate->carries);
	free(estimate);
}

static struct absence absence_in_frame(const struct frame *frame, enum scope scope, int metric)
{
	const struct binding *binding = &frame->plan->bindings[metric];

	for (size_t i = 0; i < binding->input_count; i++) {
		const struct input *input = &binding->inputs[i];

		if (input->event == NO_INDEX || frame->plan->prescaled)
			continue;
		if (scope == SCOPE_CGROUP &&
		    (input->group == NO_INDEX ? frame->cgroup_method == CGROUP_METHOD_NONE
					      : !plan_counts_per_cgroup(frame->plan, input->group,
									frame->cgroup_method)))
			return (struct absence){ REASON_CGROUP_METHOD, NO_INDEX };
		if (frame->unproven && frame->unproven[input->event])
			return (struct absence){ REASON_UNPROVEN, input->event };
	}
	return (struct absence){ binding->reason, binding->blamed };
}

void estimator_take_frame(struct estimator *estimator, const struct frame *frame,
			  struct estimate *const *estimates)
{
	const struct plan *plan = estimator->plan;
	struct standing **standings = xcalloc(frame->count, sizeof(*standings));

	for (size_t i = 0; i < frame->count; i++)
		standings[i] = &estimates[i]->standing;
	calibration_apply(&estimator->calibration, frame, standings);
	free(standings);
	sampling_take_frame(&estimator->sampling, frame);
	for (enum scope scope = 0; scope < SCOPE_COUNT; scope++) {
		for (int m = 0; m < (int)plan->catalog->metric_count; m++)
			estimator->absences[scope][m] = absence_in_frame(frame, scope, m);
		tree_spread_absences(plan->catalog, plan->bindings, estimator->absences[scope]);
	}
}

static double whole_count(const struct turn *turn, int event)
{
	int anchor = turn->estimator->anchors[event];

	return anchor == NO_INDEX ? NAN : turn->estimate->standing.stakes[anchor].whole;
}

/* The sampler that an input of a core domain rests on; NO_INDEX when it was counted throughout. */
static int sampler_of(const struct estimator *estimator, const struct input *input)
{
	if (input->group != NO_INDEX)
		return input->group;
	if (input->event == NO_INDEX || estimator->anchors[input->event] != NO_INDEX)
		return NO_INDEX;
	return (int)sampling_pool(&estimator->sampling,
				  estimator->plan->catalog->events[input->event].domain);
}

static double estimated_input(const struct turn *turn, const struct input *input,
			      const struct carry *carry, const struct domain *domain)
{
	int sampler = sampler_of(turn->estimator, input);

	if (sampler == NO_INDEX)
		return input->event == NO_INDEX		? carry->busy_seconds
		       : input->event == domain->cycles ? carry->cycles
							: carry->instructions;
	const struct sampler *layout = &turn->estimator->sampling.samplers[sampler];
	const double *sums = turn->estimate->evidence.sums;
	double count = sums[input->group == NO_INDEX ? layout->instructions_slot : input->slot];

	return sums[layout->cycles_slot] > 0
		       ? fmax(count, 0) / sums[layout->cycles_slot] * carry->cycles
		       : NAN;
}

static double counted_input(const struct turn *turn, const struct input *input, int domain)
{
	const struct reading *reading = turn->reading;

	if (input->event == NO_INDEX)
		return domain == UNCORE_DOMAIN ? reading->seconds[domain] : reading->busy_seconds;
	if (input->group == NO_INDEX)
		return whole_count(turn, input->event);
	return reading->values ? reading->values[input->slot] : NAN;
}

/* The metric's value for the carried work, or, without a carry, for the reading as it is. Leaves
 * its inputs in the estimator. */
static double evaluate(const struct turn *turn, int m, const struct carry *carry)
{
	struct estimator *estimator = turn->estimator;
	const struct binding *binding = &estimator->plan->bindings[m];
	const struct catalog *catalog = estimator->plan->catalog;
	int domain = catalog->metrics[m].domain;

	for (size_t i = 0; i < binding->input_count; i++)
		estimator->inputs[i] = carry ? estimated_input(turn, &binding->inputs[i], carry,
							       &catalog->domains[domain])
					     : counted_input(turn, &binding->inputs[i], domain);
	return formula_evaluate(&binding->value, estimator->inputs, estimator->shares);
}

static struct increment book_metric(const struct turn *turn, size_t column,
				    const struct carry *carry)
{
	const struct estimator *estimator = turn->estimator;
	int m = estimator->metrics[column];
	const struct metric *metric = &estimator->plan->catalog->metrics[m];
	const struct formula *per = &estimator->plan->bindings[m].per;
	double total = evaluate(turn, m, carry), basis = 0;

	if (per->count) {
		basis = formula_evaluate(per, estimator->inputs, NULL);
		/* Booked without the count that it is divided by, it would inflate the gauge. */
		if (isnan(basis) && estimator->plan->prescaled &&
		    !binding_is_per_second(&estimator->plan->bindings[m]))
			total = NAN;
	} else if (!metric->family->counter) {
		/* Weighted by its divisor, the mean of a ratio is the ratio of the sums. */
		const struct formula *weight = &estimator->weights[column];

		basis = weight->count ? formula_evaluate(weight, estimator->inputs, NULL) : 1;
		total *= basis;
	}
	if (isnan(total))
		return (struct increment){ .outcome = OUTCOME_WAITING };
	if (total < 0 && metric->family->counter) {
		turn->corrections[CORRECTION_NEGATIVE]++;
		total = 0;
	}
	return (struct increment){ OUTCOME_BOOKED, total, isnan(basis) ? 0 : basis };
}

/* The columns from `first`, the root's, up to `end`. */
static void book_tree(const struct turn *turn, size_t first, size_t end, const struct carry *carry)
{
	struct estimator *estimator = turn->estimator;
	const struct catalog *catalog = estimator->plan->catalog;
	int root = estimator->metrics[first];
	double slots = evaluate(turn, root, carry), *shares = estimator->shares;

	for (int node = tree_end(catalog, root); node-- > root;)
		shares[node] = NAN;
	for (size_t column = first + 1; column < end; column++)
		if (turn->absences[estimator->metrics[column]].reason == REASON_NONE &&
		    estimator->increments[column].outcome != OUTCOME_UNMEASURED)
			shares[estimator->metrics[column]] =
				evaluate(turn, estimator->metrics[column], carry);
	if (!(slots > 0) || !tree_fit(catalog, root, shares, turn->corrections))
		return;
	shares[root] = 1;
	for (size_t column = first; column < end; column++)
		if (!isnan(shares[estimator->metrics[column]]))
			estimator->increments[column] = (struct increment){
				OUTCOME_BOOKED, shares[estimator->metrics[column]] * slots, slots
			};
}

/* Whether the groups behind a metric are running, and have seen a fair part of the work. */
static enum outcome judge_evidence(const struct turn *turn, int m)
{
	const struct estimator *estimator = turn->estimator;
	const struct binding *binding = &estimator->plan->bindings[m];
	const struct sample *samples = turn->estimate->evidence.samples;
	size_t pool =
		sampling_pool(&estimator->sampling, estimator->plan->catalog->metrics[m].domain);
	enum outcome outcome = OUTCOME_BOOKED;

	for (size_t i = 0; i < binding->input_count; i++) {
		int sampler = sampler_of(estimator, &binding->inputs[i]);
		const struct sample *sample =
			&samples[sampler == NO_INDEX ? pool : (size_t)sampler];

		if (binding->inputs[i].event != NO_INDEX &&
		    sample->silent_seconds > estimator->sampling.silence_limit_seconds)
			return OUTCOME_UNMEASURED;
		if (sampler != NO_INDEX && !sample->fair && turn->reading)
			outcome = OUTCOME_WAITING;
	}
	return outcome;
}

/* A cgroup can go unseen while the groups run for all others, as does a guest that holds every
 * counter when it runs. */
static bool works_unseen(const struct turn *turn, const struct carry *carry)
{
	return turn->reading && turn->reading->subject->scope == SCOPE_CGROUP &&
	       carry->busy_seconds > turn->estimator->sampling.silence_limit_seconds;
}

/* A cgroup that works only between windows. Counts may be just late, so those that it has stand for
 * a while; the zeros of one that was idle do not. A hybrid knows only the software domain's work.
 */
static bool escapes_windows(const struct turn *turn, int domain)
{
	const struct standing *standing = &turn->estimate->standing;
	double patience =
		standing->ever_seen[domain] ? turn->estimator->sampling.silence_limit_seconds : 0;

	return turn->reading &&
	       (standing->unknown_for_seconds[domain] > patience ||
		(domain != SOFTWARE_DOMAIN && escapes_windows(turn, SOFTWARE_DOMAIN)));
}

/* One metric, or a whole tree, whose nodes advance together as soon as level 1 can. The deeper
 * ones rest on what their groups last saw, and are fitted under level 1. */
static void advance_rotated(const struct turn *turn, size_t first, size_t end,
			    const struct carry *work)
{
	struct estimator *estimator = turn->estimator;
	const struct metric *metrics = estimator->plan->catalog->metrics;
	struct carry *carry = &turn->estimate->carries[first];
	enum outcome outcome = OUTCOME_BOOKED;

	carry->cycles += work->cycles;
	carry->instructions += work->instructions;
	carry->busy_seconds += work->busy_seconds;
	carry->age_seconds += work->age_seconds;
	for (size_t column = first; column < end && outcome != OUTCOME_UNMEASURED; column++) {
		int m = estimator->metrics[column];
		enum outcome own = metrics[m].level <= 1 ? judge_evidence(turn, m) : OUTCOME_BOOKED;

		outcome = own == OUTCOME_BOOKED ? outcome : own;
	}
	if (outcome == OUTCOME_UNMEASURED || !(carry->cycles > 0)) {
		/* No cycles means no events: that zero is a measurement, unless there was work. */
		if (outcome != OUTCOME_UNMEASURED)
			outcome = carry->busy_seconds > SLIGHT_WORK_SECONDS ? OUTCOME_WAITING
									    : OUTCOME_BOOKED;
		bool unseen = works_unseen(turn, carry) ||
			      escapes_windows(turn, metrics[estimator->metrics[first]].domain);

		for (size_t column = first; column < end; column++)
			estimator->increments[column].outcome =
				unseen ? OUTCOME_UNMEASURED : outcome;
		*carry = (struct carry){ .busy_seconds = outcome == OUTCOME_UNMEASURED
								 ? 0
								 : fmax(carry->busy_seconds, 0),
					 .ever_booked = carry->ever_booked };
		return;
	}
	for (size_t column = first + 1; column < end; column++)
		if (metrics[estimator->metrics[column]].level > 1 &&
		    judge_evidence(turn, estimator->metrics[column]) == OUTCOME_UNMEASURED)
			estimator->increments[column].outcome = OUTCOME_UNMEASURED;
	if (outcome == OUTCOME_BOOKED && end > first + 1)
		book_tree(turn, first, end, carry);
	else if (outcome == OUTCOME_BOOKED)
		estimator->increments[first] = book_metric(turn, first, carry);
	/* The zero of a subject that was idle must not stand once it works unobserved. */
	for (size_t column = first; outcome == OUTCOME_WAITING && column < end; column++)
		if (carry->age_seconds > estimator->sampling.silence_limit_seconds &&
		    (!carry->ever_booked || works_unseen(turn, carry)))
			estimator->increments[column].outcome = OUTCOME_UNMEASURED;
	carry->ever_booked |= outcome == OUTCOME_BOOKED;
	if (outcome == OUTCOME_BOOKED || carry->age_seconds > longest_carry_seconds)
		*carry = (struct carry){ .ever_booked = carry->ever_booked };
	else
		turn->estimate->carrying = true;
}

static void advance_counted(const struct turn *turn, size_t first, size_t end)
{
	struct estimator *estimator = turn->estimator;
	struct increment *increment = &estimator->increments[first];
	int m = estimator->metrics[first];

	if (end > first + 1)
		book_tree(turn, first, end, NULL);
	else
		*increment = book_metric(turn, first, NULL);
	if (estimator->plan->prescaled)
		return;
	const struct metric *metric = &estimator->plan->catalog->metrics[m];
	const struct binding *binding = &estimator->plan->bindings[m];
	bool has_event = false;

	for (size_t i = 0; i < binding->input_count; i++)
		has_event |= binding->inputs[i].event != NO_INDEX;
	if ((metric->family->counter && increment->outcome == OUTCOME_WAITING) ||
	    (has_event && escapes_windows(turn, metric->domain)) ||
	    (turn->reading->subject->scope == SCOPE_CPU &&
	     judge_evidence(turn, m) == OUTCOME_UNMEASURED))
		increment->outcome = OUTCOME_UNMEASURED;
}

/* A hybrid's cgroup has one busy time for both core types. The remainder's time holds idling. */
static double busy_in_domain(const struct catalog *catalog, const struct reading *reading,
			     int domain)
{
	double all = 0;

	for (size_t d = FIRST_CORE_DOMAIN; d < catalog->domain_count; d++)
		all += reading->seconds[d];
	if (reading->seconds[domain] == all)
		return reading->busy_seconds;
	return reading->subject->name[1] ? reading->busy_seconds * reading->seconds[domain] / all
					 : NAN;
}

/* Takes in the reading, and gives each core domain's new work. False when there is none at all. */
static bool take_reading(const struct turn *turn, struct carry *work)
{
	const struct estimator *estimator = turn->estimator;
	const struct catalog *catalog = estimator->plan->catalog;
	const struct reading *reading = turn->reading;
	bool any = reading->values || reading->busy_seconds != 0 ||
		   reading->subject->scope != SCOPE_CGROUP;

	for (size_t a = 0; a < estimator->calibration.anchor_count; a++)
		any |= turn->estimate->standing.stakes[a].whole > 0;
	if (!any || estimator->plan->prescaled)
		return any;
	evidence_add(&turn->estimate->evidence, &estimator->sampling, SOFTWARE_DOMAIN, reading, 0);
	for (int d = FIRST_CORE_DOMAIN; d < (int)catalog->domain_count; d++) {
		work[d] = (struct carry){
			.cycles = fmax(whole_count(turn, catalog->domains[d].cycles), 0),
			.instructions = whole_count(turn, catalog->domains[d].instructions),
			.busy_seconds = busy_in_domain(catalog, reading, d),
			.age_seconds = estimator->sampling.frame_seconds
		};
		evidence_add(&turn->estimate->evidence, &estimator->sampling, d, reading,
			     work[d].cycles);
	}
	return true;
}

const struct increment *estimator_advance(struct estimator *estimator, struct estimate *estimate,
					  enum scope scope, const struct reading *reading,
					  uint64_t *corrections)
{
	const struct turn turn = { estimator, estimate, reading, estimator->absences[scope],
				   corrections };
	const struct metric *metrics = estimator->plan->catalog->metrics;
	struct carry work[MAX_DOMAINS] = { 0 };

	if (reading ? !take_reading(&turn, work) && estimate->started : !estimate->carrying)
		return NULL;
	estimate->started = true;
	estimate->carrying = false;
	memset(estimator->increments, 0, estimator->metric_count * sizeof(*estimator->increments));
	for (size_t first = 0, end; first < estimator->metric_count; first = end) {
		const struct metric *metric = &metrics[estimator->metrics[first]];

		for (end = first + 1;
		     end < estimator->metric_count && metrics[estimator->metrics[end]].level;)
			end++;
		if (!scope_has_metric(scope, metric) ||
		    turn.absences[estimator->metrics[first]].reason != REASON_NONE)
			continue;
		if (metric->domain < FIRST_CORE_DOMAIN || estimator->plan->prescaled) {
			if (reading)
				advance_counted(&turn, first, end);
		} else if (!reading || scope != SCOPE_CPU || reading->seconds[metric->domain] > 0) {
			advance_rotated(&turn, first, end, &work[metric->domain]);
		} else {
			/* No slice ended on this CPU, or it is of the other core type. */
			estimate->carries[first].busy_seconds += reading->busy_seconds;
			estimate->carrying |= estimate->carries[first].cycles > 0;
		}
	}
	return estimator->increments;
}
