#include "metrics/calibration.h"

#include <math.h>
#include <stdlib.h>

#include "support/alloc.h"

/* How long rates, unmet claims and unclaimed counts are remembered. */
static const double memory_seconds = 3;
/* Windows understate a storm of switches, since the hook slows it; but a count far beyond every
 * claim was made by someone whom no window saw, and belongs to the remainder. */
static const double most_per_claim = 2.5;

static void add_anchor(struct calibration *calibration, int event)
{
	const struct plan *plan = calibration->plan;
	struct anchor anchor = { .event = event, .domain = plan->catalog->events[event].domain };

	for (size_t g = 0; g < plan->group_count; g++) {
		int position = group_position(&plan->groups[g], event);

		if (plan->groups[g].domain != anchor.domain)
			continue;
		if (position == NO_INDEX) {
			anchor.slot_count = 0;
			break;
		}
		*ARRAY_PUSH(anchor.slots, anchor.slot_count) =
			plan->groups[g].offset + 1 + (size_t)position;
	}
	if (anchor.slot_count && calibration->anchor_count < MAX_ANCHORS)
		calibration->anchors[calibration->anchor_count++] = anchor;
	else
		free(anchor.slots);
}

void calibration_start(struct calibration *calibration, const struct plan *plan)
{
	const struct catalog *catalog = plan->catalog;

	*calibration = (struct calibration){ .plan = plan };
	for (int event = 0; !plan->prescaled && event < (int)catalog->event_count; event++) {
		const struct domain *domain = &catalog->domains[catalog->events[event].domain];

		if (domain->kind == DOMAIN_SOFTWARE || event == domain->cycles ||
		    event == domain->instructions)
			add_anchor(calibration, event);
	}
}

void calibration_free(struct calibration *calibration)
{
	for (size_t a = 0; a < calibration->anchor_count; a++)
		free(calibration->anchors[a].slots);
	*calibration = (struct calibration){ 0 };
}

int calibration_anchor_of(const struct calibration *calibration, int event)
{
	for (size_t a = 0; a < calibration->anchor_count; a++)
		if (calibration->anchors[a].event == event)
			return (int)a;
	return NO_INDEX;
}

static double sum_counts(const struct anchor *anchor, const double *values)
{
	double sum = 0;

	for (size_t i = 0; values && i < anchor->slot_count; i++)
		sum += values[anchor->slots[i]];
	return sum;
}

static double sum_seconds(const struct plan *plan, int domain, const double *values)
{
	double sum = 0;

	for (size_t g = 0; values && g < plan->group_count; g++)
		if (plan->groups[g].domain == domain)
			sum += values[plan->groups[g].offset];
	return sum;
}

/* A CPU misses time only when other users keep a group off the PMU. A short gap is filled at the
 * CPU's recent rate per busy second; a long one is left, as nothing then vouches for that rate. */
static void apply_to_cpu(struct calibration *calibration, int domain, const struct frame *frame,
			 const struct reading *reading, struct standing *standing)
{
	double elapsed = reading->seconds[domain];
	double seen =
		elapsed > 0
			? fmin(sum_seconds(calibration->plan, domain, reading->values) / elapsed, 1)
			: 1;
	double busy = fmax(reading->busy_seconds, 0), kept = exp(-frame->seconds / memory_seconds);

	standing->recent_seconds[domain] = standing->recent_seconds[domain] * kept + busy * seen;
	standing->unseen_seconds[domain] =
		seen > 0 ? 0 : standing->unseen_seconds[domain] + elapsed;
	bool fill = seen < 1 && standing->unseen_seconds[domain] <= memory_seconds &&
		    standing->recent_seconds[domain] > 0.1;

	for (size_t a = 0; a < calibration->anchor_count; a++) {
		struct anchor *anchor = &calibration->anchors[a];

		if (anchor->domain != domain)
			continue;
		double count = sum_counts(anchor, reading->values);
		double *recent = &standing->anchors[a].recent_count;

		*recent = *recent * kept + count;
		if (fill)
			count += *recent / standing->recent_seconds[domain] * busy * (1 - seen);
		standing->anchors[a].whole = count;
		anchor->unshared += count;
	}
}

/* A cgroup keeps what its windows saw, and claims its recent rate for the rest of its time. */
static void apply_to_cgroup(struct calibration *calibration, int domain, double kept,
			    const struct reading *reading, struct standing *standing)
{
	const struct plan *plan = calibration->plan;
	double suggested = sum_seconds(plan, domain, reading->extrapolated);
	double *recent_seconds = &standing->recent_seconds[domain];
	double *unseen = &standing->unseen_seconds[domain];
	double seen = sum_seconds(plan, domain, reading->values);

	/* Busy time is read a little apart from the windows, so either may be ahead for a while. */
	*unseen = *unseen * kept + reading->seconds[domain] - seen;
	if (suggested > 0)
		*recent_seconds = *recent_seconds * kept + suggested;
	bool only_ahead = suggested <= 0 && *unseen <= seen;
	double claimed_seconds = *recent_seconds > 0 && !only_ahead ? fmax(*unseen, 0) : 0;

	*unseen -= claimed_seconds;
	for (size_t a = 0; a < calibration->anchor_count; a++) {
		struct anchor *anchor = &calibration->anchors[a];

		if (anchor->domain != domain)
			continue;
		double *recent = &standing->anchors[a].recent_count;

		if (suggested > 0)
			*recent = *recent * kept + sum_counts(anchor, reading->extrapolated);
		if (claimed_seconds > 0 && *recent > 0)
			standing->anchors[a].claim += *recent / *recent_seconds * claimed_seconds;
		standing->anchors[a].whole = sum_counts(anchor, reading->values);
		anchor->unshared -= standing->anchors[a].whole;
	}
}

static void share_out(struct anchor *anchor, size_t a, const struct frame *frame,
		      struct standing *const *standings)
{
	double claims = 0, kept = exp(-frame->seconds / memory_seconds);

	for (size_t i = 0; i < frame->count; i++)
		claims += standings[i]->anchors[a].claim;
	double met = claims > 0 ? fmin(fmax(anchor->unshared, 0) / claims, most_per_claim) : 0;

	anchor->unshared -= met * claims;
	/* A window in the next frame may yet show whose it is. */
	double to_remainder = fmin(anchor->unshared, anchor->left_over) * (1 - kept);

	anchor->unshared -= to_remainder;
	anchor->left_over = anchor->unshared;
	for (size_t i = 0; i < frame->count; i++) {
		const struct subject *subject = frame->readings[i].subject;
		typeof(standings[i]->anchors[0]) *own = &standings[i]->anchors[a];

		if (subject->scope != SCOPE_CGROUP)
			continue;
		own->whole += met * own->claim - own->debt;
		if (!subject->name[1])
			own->whole += to_remainder;
		own->claim *= fmax(1 - met, 0) * kept;
		own->debt = fmax(-own->whole, 0);
		own->whole = fmax(own->whole, 0);
	}
}

void calibration_apply(struct calibration *calibration, const struct frame *frame,
		       struct standing *const *standings)
{
	/* A rate is of the last second or so, where there are several windows to a second. */
	double kept = exp(-frame->seconds / (memory_seconds / 3));
	bool anchored[MAX_DOMAINS] = { 0 };

	for (size_t a = 0; a < calibration->anchor_count; a++)
		anchored[calibration->anchors[a].domain] = true;
	for (size_t i = 0; i < frame->count; i++) {
		const struct reading *reading = &frame->readings[i];

		for (int domain = 0; domain < MAX_DOMAINS; domain++) {
			if (anchored[domain] && reading->subject->scope == SCOPE_CPU)
				apply_to_cpu(calibration, domain, frame, reading, standings[i]);
			else if (anchored[domain] && reading->subject->scope == SCOPE_CGROUP)
				apply_to_cgroup(calibration, domain, kept, reading, standings[i]);
		}
	}
	for (size_t a = 0; a < calibration->anchor_count; a++)
		share_out(&calibration->anchors[a], a, frame, standings);
}
