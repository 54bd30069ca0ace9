#include "metrics/judge.h"

#include <math.h>
#include <stdlib.h>

#include "support/alloc.h"

/* About a tenth of a second of work, in which a `busy` event must count. */
static const double cycles_to_prove_zero = 2e8;
/* No core is clocked this low, or retires this little, while it is busy. */
static const double least_hertz = 1e7, least_instructions_per_cycle = 1e-4;
/* The judge looks at a CPU that was busy for at least this share of a frame. */
static const double least_busy_share = 0.5;
static const double first_retry_seconds = 60, last_retry_seconds = 3600;

struct verdict {
	bool counted;
	bool trusted; /* it had counted by the end of an earlier frame */
	double cycles_without_count;
	enum reason reason;
	double retry_seconds, seconds_to_retry;
};

struct judge {
	struct catalog *catalog;
	struct verdict *verdicts;
	bool *unproven;
	bool changed;
	struct number_set
		suspects; /* the places of CPUs whose cycles stood still in the last frame */
};

struct judge *judge_new(void)
{
	return xcalloc(1, sizeof(struct judge));
}

void judge_free(struct judge *judge)
{
	if (!judge)
		return;
	catalog_release(judge->catalog);
	free(judge->verdicts);
	free(judge->unproven);
	free(judge);
}

void judge_use_catalog(struct judge *judge, struct catalog *catalog)
{
	struct verdict *verdicts = xcalloc(catalog->event_count, sizeof(*verdicts));

	for (size_t e = 0; judge->catalog && e < catalog->event_count; e++) {
		const struct event *event = &catalog->events[e];
		int former = catalog_find_event(judge->catalog, event->domain, event->name);

		if (former != NO_INDEX &&
		    strcmp(judge->catalog->events[former].code, event->code) == 0)
			verdicts[e] = judge->verdicts[former];
	}
	catalog_hold(catalog);
	catalog_release(judge->catalog);
	free(judge->verdicts);
	judge->catalog = catalog;
	judge->verdicts = verdicts;
	judge->unproven = xreallocarray(judge->unproven, catalog->event_count, sizeof(bool));
}

static void withdraw(struct judge *judge, int event, enum reason reason)
{
	struct verdict *verdict = &judge->verdicts[event];
	double retry =
		fmin(fmax(2 * verdict->retry_seconds, first_retry_seconds), last_retry_seconds);

	if (verdict->reason != REASON_NONE)
		return;
	*verdict = (struct verdict){ .reason = reason,
				     .retry_seconds = retry,
				     .seconds_to_retry = retry };
	judge->changed = true;
}

static void judge_group(struct judge *judge, const struct group *group, const double *counts)
{
	const struct domain *domain = &judge->catalog->domains[group->domain];
	int cycles_at = group_position(group, domain->cycles);
	double cycles = cycles_at == NO_INDEX ? 0 : counts[cycles_at];

	for (size_t i = 0; i < group->count; i++) {
		int event = group->events[i];
		struct verdict *verdict = &judge->verdicts[event];
		bool busy = judge->catalog->events[event].busy;

		if (verdict->reason != REASON_NONE)
			continue;
		if (counts[i] > 0) {
			verdict->counted = true;
			verdict->cycles_without_count = 0;
		} else {
			verdict->cycles_without_count += cycles;
		}
		if (busy && verdict->cycles_without_count > cycles_to_prove_zero)
			withdraw(judge, event, REASON_READS_ZERO);
		else if (busy && event == domain->instructions && counts[i] > 0 &&
			 cycles > cycles_to_prove_zero &&
			 counts[i] < least_instructions_per_cycle * cycles)
			withdraw(judge, event, REASON_STUCK);
	}
}

/* Whether the cycles of a busy CPU stood still. */
static bool cycles_stand_still(const struct frame *frame, const struct reading *reading, int domain,
			       double *cycles)
{
	const struct plan *plan = frame->plan;
	double seconds = 0;

	*cycles = 0;
	for (size_t g = 0; g < plan->group_count; g++) {
		const struct group *group = &plan->groups[g];
		int at = group_position(group, plan->catalog->domains[domain].cycles);

		if (at != NO_INDEX) {
			seconds += reading->values[group->offset];
			*cycles += reading->values[group->offset + 1 + (size_t)at];
		}
	}
	return *cycles < least_hertz * least_busy_share * fmin(seconds, frame->seconds);
}

/* Busy time and slices end at different moments, so a CPU that has just woken looks stuck once. */
static void judge_cycles(struct judge *judge, const struct frame *frame, int place,
			 struct number_set *suspects)
{
	const struct reading *reading = &frame->readings[place];
	const struct catalog *catalog = judge->catalog;
	bool suspect = number_set_has(&judge->suspects, place);
	double cycles;

	if (place >= NUMBER_SET_LIMIT ||
	    !(reading->busy_seconds > fmax(least_busy_share * frame->seconds, 0.05)))
		return;
	if (!reading->values && suspect)
		number_set_add(suspects, place);
	for (int d = FIRST_CORE_DOMAIN; reading->values && d < (int)catalog->domain_count; d++) {
		int event = catalog->domains[d].cycles;

		if (!catalog->events[event].busy || !cycles_stand_still(frame, reading, d, &cycles))
			continue;
		number_set_add(suspects, place);
		if (suspect)
			withdraw(judge, event, cycles > 0 ? REASON_STUCK : REASON_READS_ZERO);
		/* A few counts on a busy CPU are no proof. */
		judge->verdicts[event].counted &= judge->verdicts[event].trusted;
	}
}

bool judge_frame(struct judge *judge, struct frame *frame)
{
	const struct catalog *catalog = judge->catalog;
	const struct plan *plan = frame->plan;
	struct number_set suspects = { 0 };

	judge->changed = false;
	for (size_t i = 0; i < frame->count; i++) {
		const struct reading *reading = &frame->readings[i];

		if (reading->subject->scope == SCOPE_CGROUP)
			continue;
		for (size_t g = 0; reading->values && g < plan->group_count; g++)
			judge_group(judge, &plan->groups[g],
				    reading->values + plan->groups[g].offset + 1);
	}
	for (size_t i = 0; i < frame->count; i++)
		if (frame->readings[i].subject->scope == SCOPE_CPU)
			judge_cycles(judge, frame, (int)i, &suspects);
	judge->suspects = suspects;
	for (size_t e = 0; e < catalog->event_count; e++) {
		const struct event *event = &catalog->events[e];
		struct verdict *verdict = &judge->verdicts[e];
		bool doubted =
			event->busy || (catalog->identity.guest &&
					event->domain != SOFTWARE_DOMAIN && !event->correction);

		if (verdict->reason != REASON_NONE &&
		    (verdict->seconds_to_retry -= frame->seconds) < 0) {
			verdict->reason = REASON_NONE;
			judge->changed = true;
		}
		verdict->trusted = verdict->counted;
		judge->unproven[e] = doubted && !verdict->counted;
	}
	/* Every estimate of a domain rests on its cycles. */
	for (size_t e = 0; e < catalog->event_count; e++)
		if (catalog->events[e].domain >= FIRST_CORE_DOMAIN)
			judge->unproven[e] |=
				judge->unproven[catalog->domains[catalog->events[e].domain].cycles];
	frame->unproven = judge->unproven;
	return judge->changed;
}

enum reason judge_reason(const struct judge *judge, int event)
{
	return judge->verdicts[event].reason;
}

bool judge_has_counted(const struct judge *judge, int event)
{
	return judge->verdicts[event].counted;
}
