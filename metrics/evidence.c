#include "metrics/evidence.h"

#include <math.h>
#include <stdlib.h>

#include "support/alloc.h"

/* A sample is fair when it has this much of the cycles that its share of the slices should bring.
 * Steady work never falls below 0.58; a burst that the group missed falls far below. */
static const double fair_part = 0.15;
/* However much load the hook sheds, a trickle must not stand for a burst. */
static const double least_part_of_work = 1e-4;

void sampling_start(struct sampling *sampling, const struct plan *plan)
{
	*sampling = (struct sampling){ .plan = plan,
				       .count = plan->group_count + MAX_DOMAINS,
				       .width = plan->width };
	sampling->samplers = xcalloc(sampling->count, sizeof(*sampling->samplers));
	for (int domain = 0; domain < MAX_DOMAINS; domain++, sampling->width += 2)
		sampling->samplers[sampling_pool(sampling, domain)] = (struct sampler){
			.domain = domain,
			.offset = sampling->width,
			.count = 2,
			.cycles_slot = sampling->width,
			.instructions_slot = sampling->width + 1,
			.slices_between = INFINITY,
		};
	for (size_t g = 0; g < plan->group_count; g++) {
		const struct group *group = &plan->groups[g];
		const struct domain *domain = &plan->catalog->domains[group->domain];
		struct sampler *sampler = &sampling->samplers[g];
		struct sampler *pool = &sampling->samplers[sampling_pool(sampling, group->domain)];
		int cycles = group_position(group, domain->cycles);
		int instructions = group_position(group, domain->instructions);

		*sampler = (struct sampler){
			.domain = group->domain,
			.rotates = cycles != NO_INDEX,
			.offset = group->offset + 1,
			.count = group->count,
			.cycles_slot = group->offset + 1 + (size_t)cycles,
			.instructions_slot = instructions == NO_INDEX
						     ? 0
						     : group->offset + 1 + (size_t)instructions,
			.slices_between = plan_slices_between(plan, (int)g),
		};
		if (sampler->rotates && sampler->instructions_slot) {
			pool->rotates = true;
			pool->slices_between =
				1 / (1 / pool->slices_between + 1 / sampler->slices_between);
		}
	}
}

void sampling_take_frame(struct sampling *sampling, const struct frame *frame)
{
	double slices_per_turn = 1;

	for (size_t s = 0; s < sampling->count; s++)
		if (sampling->samplers[s].rotates)
			slices_per_turn =
				fmax(slices_per_turn, sampling->samplers[s].slices_between);
	/* Evidence lasts from one turn of its group to the next. Less would let one of a cgroup's
	 * CPUs speak for all of them; more would trail behind a change of phase. */
	for (size_t s = 0; s < sampling->count; s++) {
		struct sampler *sampler = &sampling->samplers[s];
		double lasts = frame->turn_seconds * sampler->slices_between / slices_per_turn;

		/* The kernel's cgroup events halve level 1's turns. It is wanted no later for that.
		 */
		if (frame->cgroup_method == CGROUP_METHOD_PERF && s < sampling->plan->group_count &&
		    sampling->plan->groups[s].first_class)
			lasts /= 2;
		sampler->kept = lasts > 0 ? exp(-frame->seconds / lasts) : 0;
	}
	sampling->frame_seconds = frame->seconds;
	sampling->silence_limit_seconds = 2 * frame->turn_seconds + 2 * frame->seconds;
}

void sampling_free(struct sampling *sampling)
{
	free(sampling->samplers);
}

void evidence_start(struct evidence *evidence, const struct sampling *sampling)
{
	evidence->sums = xcalloc(sampling->width, sizeof(*evidence->sums));
	evidence->samples = xcalloc(sampling->count, sizeof(*evidence->samples));
}

void evidence_free(struct evidence *evidence)
{
	free(evidence->sums);
	free(evidence->samples);
}

static void fade(struct evidence *evidence, const struct sampler *sampler, struct sample *sample)
{
	for (size_t i = 0; i < sampler->count; i++)
		evidence->sums[sampler->offset + i] *= sampler->kept;
	sample->seen *= sampler->kept;
	sample->work *= sampler->kept;
}

/* Returns the cycles among the values. */
static double add_values(struct evidence *evidence, const struct sampling *sampling, int domain,
			 const double *values)
{
	const struct sampler *pool = &sampling->samplers[sampling_pool(sampling, domain)];
	double cycles = 0;

	for (size_t g = 0; values && g < sampling->plan->group_count; g++) {
		const struct sampler *sampler = &sampling->samplers[g];

		if (sampler->domain != domain || !sampler->rotates ||
		    !(values[sampler->cycles_slot] > 0))
			continue;
		for (size_t i = sampler->offset; i < sampler->offset + sampler->count; i++)
			evidence->sums[i] += values[i];
		if (sampler->instructions_slot) {
			evidence->sums[pool->cycles_slot] += values[sampler->cycles_slot];
			evidence->sums[pool->instructions_slot] +=
				values[sampler->instructions_slot];
		}
		cycles += values[sampler->cycles_slot];
	}
	return cycles;
}

static void note_silence(struct evidence *evidence, const struct sampling *sampling, int domain,
			 const struct reading *reading)
{
	/* A sleeping CPU's slice can be very long, and is still one slice. */
	double elapsed = fmin(reading->seconds[domain], sampling->frame_seconds);
	struct sample *pool = &evidence->samples[sampling_pool(sampling, domain)];

	pool->silent_seconds += elapsed;
	for (size_t g = 0; g < sampling->plan->group_count; g++) {
		if (sampling->samplers[g].domain != domain)
			continue;
		evidence->samples[g].silent_seconds += elapsed;
		if (reading->values && reading->values[sampling->plan->groups[g].offset] > 0)
			evidence->samples[g].silent_seconds = pool->silent_seconds = 0;
	}
}

void evidence_add(struct evidence *evidence, const struct sampling *sampling, int domain,
		  const struct reading *reading, double cycles)
{
	if (reading->subject->scope == SCOPE_CPU)
		note_silence(evidence, sampling, domain, reading);
	if (!(cycles > 0))
		return;
	for (size_t s = 0; s < sampling->count; s++)
		if (sampling->samplers[s].domain == domain && evidence->samples[s].fair)
			fade(evidence, &sampling->samplers[s], &evidence->samples[s]);
	double seen = add_values(evidence, sampling, domain, reading->values) +
		      add_values(evidence, sampling, domain, reading->extrapolated);

	for (size_t s = 0; s < sampling->count; s++) {
		const struct sampler *sampler = &sampling->samplers[s];
		struct sample *sample = &evidence->samples[s];

		if (sampler->domain != domain || !sampler->rotates)
			continue;
		double own = evidence->sums[sampler->cycles_slot];

		sample->seen += seen;
		sample->work += cycles;
		sample->fair = own >= fair_part * sample->seen / sampler->slices_between &&
			       own >= least_part_of_work * sample->work;
	}
}
