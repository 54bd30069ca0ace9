/* shell.h - text for a POSIX shell. */
#pragma once

#include "support/buffer.h"

/* Appends `word`, quoted if it would otherwise be more than one word of plain text. */
void shell_add_word(struct buffer *out, const char *word);
