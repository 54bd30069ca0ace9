/* advice.h - metrics/advice.yaml, parsed once and kept. Any thread may call these. */
#pragma once

#include "support/document.h"

/* "categories", "stalls", "causes" or "metrics". */
const struct node *advice_section(const char *name);

/* The text of `key` in `entry`, or NULL. `entry` may be NULL. */
const char *advice_text(const struct node *entry, const char *key);

/* `key` of a top-down category, or else of its nearest ancestor that has it, or NULL. */
const struct node *advice_inherited(const char *category, const char *key);
