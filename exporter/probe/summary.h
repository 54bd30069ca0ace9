/* summary.h - the result of examine_machine, for a person. */
#pragma once

#include <jansson.h>

#include "support/buffer.h"

void probe_summarise(struct buffer *out, const json_t *result);
