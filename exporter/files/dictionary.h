/* dictionary.h - numbers distinct texts in the order of their first sight. A zeroed struct is an
 * empty dictionary. */
#pragma once

#include "support/idmap.h"
#include "support/text.h"

struct dictionary {
	struct strings texts;
	struct idmap numbers; /* by hash, plus one */
};

/* The text's number, which for a new one is the former count. `text` holds no NUL. */
size_t dictionary_add(struct dictionary *dictionary, const char *text, size_t length);
bool dictionary_contains(const struct dictionary *dictionary, const char *text, size_t length);
void dictionary_clear(struct dictionary *dictionary);
