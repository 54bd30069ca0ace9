/* estimator.h - how far each metric of one subject advances with a frame.
 *
 * A group sees only part of a subject's work, but cycles are counted throughout. So an event
 * advances by its recent ratio to cycles, within its group, times the subject's cycles. While a
 * group has not seen a fair part of the recent work, that work is carried forward. */
#pragma once

#include "metrics/calibration.h"
#include "metrics/tree.h"

enum outcome {
	OUTCOME_WAITING,    /* no news: what was served stays */
	OUTCOME_BOOKED,	    /* the increment is set */
	OUTCOME_UNMEASURED, /* its counters have stopped, so it is not served */
};

struct increment {
	enum outcome outcome;
	double total, basis;
};

struct estimator; /* for one plan */
struct estimate;  /* one subject's state under it */

struct estimator *estimator_new(struct plan *plan);
void estimator_free(struct estimator *estimator); /* accepts NULL */

/* The metrics that the plan binds, in the catalog's order. */
const int *estimator_metrics(const struct estimator *estimator, size_t *count);

struct estimate *estimate_new(const struct estimator *estimator);
void estimate_free(struct estimate *estimate); /* accepts NULL */

/* Starts on a frame. `estimates` has one for each of its readings. */
void estimator_take_frame(struct estimator *estimator, const struct frame *frame,
			  struct estimate *const *estimates);

/* Why the scope cannot have each metric in this frame, whatever its subjects did. */
const struct absence *estimator_absences(const struct estimator *estimator, enum scope scope);

/* The increments of estimator_metrics for one of the frame's readings, valid until the next call;
 * NULL when nothing changes. With a NULL `reading`, books the work that is being carried, on
 * whatever evidence there is. Adds to the CORRECTION_COUNT `corrections`. */
const struct increment *estimator_advance(struct estimator *estimator, struct estimate *estimate,
					  enum scope scope, const struct reading *reading,
					  uint64_t *corrections);
