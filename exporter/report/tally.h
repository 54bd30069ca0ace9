/* tally.h - adds up a stream of frames into a view. The ledger does the estimating, as it does
 * live; a tally keeps what the ledger forgets: cgroups that are gone, and the course over time. */
#pragma once

#include "exporter/report/view.h"

struct tally;

/* Fills in `view`, which it borrows. The cgroups that match one of `globs`, by path or by
 * labels, are summed into the view's selection. The tally must outlive the view's tracks. */
struct tally *tally_new(struct view *view, const struct strings *globs);
void tally_free(struct tally *tally); /* accepts NULL */

/* `end` is when the frame ends, in seconds into the file. */
void tally_add(struct tally *tally, const struct frame *frame, double end);

/* After at least one frame. Returns the ledger's last snapshot, which the caller then owns. */
struct snapshot *tally_finish(struct tally *tally);
