/* replay.h - takes a file's bytes all the way to the exposition, as --replay does. */
#pragma once

#include "exporter/files/input.h"
#include "metrics/exposition.h"
#include "metrics/ledger.h"
#include "tests/fuzz/fuzz.h"

static inline void take_stack(void *context, const struct stack_samples *samples)
{
	(void)context;
	assert(samples->stack && samples->count >= 0);
}

static inline void expose(struct ledger *ledger)
{
	struct buffer text = { 0 };

	ledger_settle(ledger);
	struct snapshot *snapshot = ledger_snapshot(ledger);

	snapshot->source = "replay";
	exposition_write(&text, snapshot, EXPOSITION_OPENMETRICS);
	assert(!memchr(text.data, '\0', text.length));
	buffer_free(&text);
	snapshot_release(snapshot);
}

static inline void replay(const uint8_t *data, size_t size, const char *model)
{
	const struct input_options options = { .model = model, .on_stack = take_stack };
	struct ledger *ledger = ledger_new(15);
	struct error err = { "" };
	struct input_file *input = input_open_memory("fuzz", data, size, &options, &err);
	const struct frame *frame;
	bool ok = input;

	while (ok && (ok = input_next(input, &frame, &err)) && frame)
		ledger_advance(ledger, frame);
	assert(ok || *err.text);
	if (ok)
		expose(ledger);
	ledger_free(ledger);
	input_close(input);
}
