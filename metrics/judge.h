/* judge.h - decides from the CPUs' readings which events can be believed. Guests offer events that
 * open and read zero, and counters that claim to run but barely move. */
#pragma once

#include "metrics/frame.h"

struct judge;

struct judge *judge_new(void);
void judge_free(struct judge *judge); /* accepts NULL */

/* What is known of an event outlives a change of catalog. */
void judge_use_catalog(struct judge *judge, struct catalog *catalog);

/* Sets the frame's `unproven`. True when an event was withdrawn or is due for another try, so that
 * the plan should be made anew. */
bool judge_frame(struct judge *judge, struct frame *frame);

/* REASON_READS_ZERO or REASON_STUCK while the event is withdrawn; else REASON_NONE. */
enum reason judge_reason(const struct judge *judge, int event);
bool judge_has_counted(const struct judge *judge, int event);
