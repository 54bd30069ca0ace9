/* evidence.h - what each rotating group has lately seen of one subject. For the estimator. */
#pragma once

#include "metrics/frame.h"

/* What is the same for every subject. After the plan's groups come one for each domain, which
 * pools cycles and instructions from all the groups that have both. */
struct sampler {
	int domain;
	bool rotates;
	size_t offset, count; /* of its counts among the sums */
	size_t cycles_slot;
	size_t instructions_slot; /* 0 when it has none */
	double slices_between;
	double kept; /* the weight that evidence keeps from this frame to the next */
};

struct sampling {
	const struct plan *plan;
	struct sampler *samplers;
	size_t count, width;
	double frame_seconds, silence_limit_seconds;
};

struct sample {
	double seen;	       /* cycles that any group saw, weighted as the sums are */
	double work;	       /* the subject's cycles, likewise */
	double silent_seconds; /* of a CPU's time since the group last ran there */
	bool fair;	       /* the sums may stand for the work; only then do they fade */
};

struct evidence {
	double *sums; /* laid out as a reading's values, then the pools' */
	struct sample *samples;
};

void sampling_start(struct sampling *sampling, const struct plan *plan);
void sampling_take_frame(struct sampling *sampling, const struct frame *frame);
void sampling_free(struct sampling *sampling);

static inline size_t sampling_pool(const struct sampling *sampling, int domain)
{
	return sampling->plan->group_count + (size_t)domain;
}

void evidence_start(struct evidence *evidence, const struct sampling *sampling);
void evidence_free(struct evidence *evidence);

/* `cycles` is the subject's whole count in the domain for this reading. */
void evidence_add(struct evidence *evidence, const struct sampling *sampling, int domain,
		  const struct reading *reading, double cycles);
