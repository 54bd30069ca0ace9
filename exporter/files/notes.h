/* notes.h - what a reader tells about its file. */
#pragma once

#include "support/text.h"

/* Adds the text as valid UTF-8, unless the list has it already or is long. */
void note_add(struct strings *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `bytes` as valid UTF-8, which lives as long as `owner`. */
const char *keep_text(struct strings *owner, const char *bytes);
