#include "metrics/calibration.h"

#include <math.h>
#include <stdlib.h>

#include "support/alloc.h"

/* How long rates, unmet claims and unclaimed counts are remembered. */
static const double memory_seconds = 3;
/* Windows understate a storm of switches, since the hook slows it; but a count far beyond every
 * claim was made by someone whom no window saw, and belongs to the remainder. */
static const double most_per_claim = 2.5;
/* How many times its own time in a frame "/" may claim for. */
static const double most_lump = 1.5;
/* The weight of each frame in a rate's spread. */
static const double spread_weight = 0.2;
/* How far all claims may be off together, as when the hook's cost is misjudged. */
static const double common_doubt = 0.1;

enum {
	MOST_ROUNDS = 4
};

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
		double *recent = &standing->stakes[a].recent_count;

		*recent = *recent * kept + count;
		if (fill)
			count += *recent / standing->recent_seconds[domain] * busy * (1 - seen);
		standing->stakes[a].whole = count;
		anchor->unshared += count;
	}
}

static void learn_rate(struct stake *stake, double former_seconds, double kept, double count,
		       double seconds)
{
	double surprise = fabs(count / seconds -
			       (former_seconds > 0 ? stake->recent_count / former_seconds : 0));

	stake->rate_spread += spread_weight * (surprise - stake->rate_spread);
	stake->recent_count = stake->recent_count * kept + count;
}

static void note_unknown_work(const struct frame *frame, int domain, const struct reading *reading,
			      struct standing *standing)
{
	double *work = &standing->unknown_work_seconds[domain];
	bool known = standing->recent_seconds[domain] > 0 ||
		     sum_seconds(frame->plan, domain, reading->values) > 0;

	standing->ever_seen[domain] |= known;
	/* "/" gets what no other does, seen or not. */
	*work = known || !reading->subject->name[1] ? 0 : *work + reading->seconds[domain];
	standing->unknown_for_seconds[domain] =
		*work > SLIGHT_WORK_SECONDS ? standing->unknown_for_seconds[domain] + frame->seconds
					    : 0;
}

/* "/" has the idle time, of which the hook neither reads nor sheds a sleeping CPU's. So its time is
 * what is left of that which the CPUs' readings cover. The perf method misses part of every CPU. */
static double seconds_to_explain(const struct frame *frame, const struct reading *reading,
				 int domain)
{
	double left = 0;

	if (reading->subject->name[1] || frame->cgroup_method != CGROUP_METHOD_BPF)
		return reading->seconds[domain];
	for (const struct reading *other = frame->readings; other < frame->readings + frame->count;
	     other++) {
		if (other->subject->scope == SCOPE_CPU)
			left += other->seconds[domain];
		else if (other->subject->scope == SCOPE_CGROUP && other != reading)
			left -= other->seconds[domain];
	}
	return left;
}

/* A cgroup keeps what its windows saw, and claims its recent rate for the rest of its time. */
static void apply_to_cgroup(struct calibration *calibration, int domain, double kept,
			    const struct frame *frame, const struct reading *reading,
			    struct standing *standing)
{
	const struct plan *plan = calibration->plan;
	double seen = sum_seconds(plan, domain, reading->values);
	double suggested = sum_seconds(plan, domain, reading->extrapolated);
	double *recent_seconds = &standing->recent_seconds[domain];
	double *unseen = &standing->unseen_seconds[domain];

	for (size_t a = 0; suggested > 0 && a < calibration->anchor_count; a++)
		if (calibration->anchors[a].domain == domain)
			learn_rate(&standing->stakes[a], *recent_seconds, kept,
				   sum_counts(&calibration->anchors[a], reading->extrapolated),
				   suggested);
	if (suggested > 0)
		*recent_seconds = *recent_seconds * kept + suggested;

	/* Busy time is read a little apart from the windows, so either may be ahead for a while. */
	*unseen = *unseen * kept + seconds_to_explain(frame, reading, domain) - seen;
	bool only_ahead = suggested <= 0 && *unseen <= seen;
	double claimed_seconds = *recent_seconds > 0 && !only_ahead ? fmax(*unseen, 0) : 0;

	/* The CPUs' readings come in lumps, which are no sign that "/" ran. */
	if (!reading->subject->name[1])
		claimed_seconds = fmin(claimed_seconds, most_lump * reading->seconds[domain]);
	*unseen -= claimed_seconds;
	for (size_t a = 0; a < calibration->anchor_count; a++) {
		struct anchor *anchor = &calibration->anchors[a];
		struct stake *stake = &standing->stakes[a];

		if (anchor->domain != domain)
			continue;
		stake->doubt = stake->rate_spread * claimed_seconds;
		stake->claim = claimed_seconds > 0 ? fmax(stake->recent_count, 0) /
							     *recent_seconds * claimed_seconds
						   : 0;
		stake->whole = sum_counts(anchor, reading->values);
		anchor->unshared -= stake->whole;
	}
}

static double most_award(const struct stake *stake)
{
	return most_per_claim * (stake->claim + stake->doubt);
}

/* Its claim, and its part of the `discrepancy` for each unit of variance. */
static double award(const struct stake *stake, double discrepancy)
{
	return fmin(fmax(stake->claim + discrepancy * stake->variance, 0), most_award(stake));
}

/* Slices end at other times than frames do, so a claim may have to wait for its counts. Such
 * arrears are added to the claims as far as the new ones leave room. Returns the claims' sum. */
static double renew_arrears(struct standing *const *standings, size_t count, size_t a,
			    double available)
{
	double claims = 0, arrears = 0;

	for (size_t i = 0; i < count; i++) {
		claims += standings[i]->stakes[a].claim;
		arrears += standings[i]->stakes[a].arrears;
	}
	double renewed = arrears > 0 ? fmin(fmax(available - claims, 0) / arrears, 1) : 0;

	for (size_t i = 0; renewed > 0 && i < count; i++) {
		struct stake *stake = &standings[i]->stakes[a];

		stake->claim += renewed * stake->arrears;
		stake->arrears *= 1 - renewed;
	}
	return claims + renewed * arrears;
}

/* The claims never add up to what went unseen. The difference is spread by least squares,
 * so that a steady cgroup does not take on a neighbour's bursts. What one of them cannot
 * take, being at a limit, goes round again. */
static double find_discrepancy(struct standing *const *standings, size_t count, size_t a,
			       double available, double *awards)
{
	double discrepancy = 0, claims = renew_arrears(standings, count, a, available);

	for (size_t i = 0; i < count; i++) {
		struct stake *stake = &standings[i]->stakes[a];

		stake->variance = stake->doubt * stake->doubt +
				  common_doubt * common_doubt * stake->claim * claims;
	}
	for (int round = 0;; round++) {
		double movable = 0;

		*awards = 0;
		for (size_t i = 0; i < count; i++) {
			const struct stake *stake = &standings[i]->stakes[a];
			double awarded = stake->variance > 0 ? award(stake, discrepancy) : 0;

			*awards += awarded;
			movable += (!round || awarded > 0) && awarded < most_award(stake)
					   ? stake->variance
					   : 0;
		}
		if (round == MOST_ROUNDS || movable <= 0 || fabs(available - *awards) < 1)
			return discrepancy;
		discrepancy += (available - *awards) / movable;
	}
}

static void share_out(struct anchor *anchor, size_t a, const struct frame *frame,
		      struct standing *const *standings)
{
	double kept = exp(-frame->seconds / memory_seconds), available = fmax(anchor->unshared, 0);
	double awards,
		discrepancy = find_discrepancy(standings, frame->count, a, available, &awards);
	double met = awards > available ? available / awards : 1;

	anchor->unshared -= met * awards;
	/* A window in the next frame may yet show whose it is. */
	double to_remainder = fmin(anchor->unshared, anchor->left_over) * (1 - kept);

	anchor->unshared -= to_remainder;
	anchor->left_over = anchor->unshared;
	for (size_t i = 0; i < frame->count; i++) {
		const struct subject *subject = frame->readings[i].subject;
		struct stake *stake = &standings[i]->stakes[a];

		if (subject->scope != SCOPE_CGROUP)
			continue;
		double awarded = stake->variance > 0 ? met * award(stake, discrepancy) : 0;
		double whole = stake->whole + awarded - stake->debt +
			       (subject->name[1] ? 0 : to_remainder);

		stake->arrears = (stake->arrears + fmax(stake->claim - awarded, 0)) * kept;
		stake->debt = fmax(-whole, 0);
		stake->whole = fmax(whole, 0);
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
			if (anchored[domain] && reading->subject->scope == SCOPE_CPU) {
				apply_to_cpu(calibration, domain, frame, reading, standings[i]);
			} else if (anchored[domain] && reading->subject->scope == SCOPE_CGROUP) {
				apply_to_cgroup(calibration, domain, kept, frame, reading,
						standings[i]);
				note_unknown_work(frame, domain, reading, standings[i]);
			}
		}
	}
	for (size_t a = 0; a < calibration->anchor_count; a++)
		share_out(&calibration->anchors[a], a, frame, standings);
}
