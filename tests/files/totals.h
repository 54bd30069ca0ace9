/* totals.h - prints a ledger's values for all that it was given. */
#pragma once

#include <stdio.h>

#include "metrics/exposition.h"
#include "metrics/ledger.h"

#define WHOLE_FILE_SECONDS 1e6

static inline void print_totals(struct ledger *ledger)
{
	struct buffer text = { 0 };

	ledger_settle(ledger);
	struct snapshot *snapshot = ledger_snapshot(ledger);

	snapshot->source = "replay";
	exposition_write(&text, snapshot, EXPOSITION_OPENMETRICS);
	fwrite(text.data, 1, text.length, stdout);
	snapshot_release(snapshot);
	buffer_free(&text);
}
