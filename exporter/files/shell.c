#include "exporter/files/shell.h"

#include <ctype.h>
#include <stdbool.h>

void shell_add_word(struct buffer *out, const char *word)
{
	bool plain = *word;

	for (const char *c = word; *c; c++)
		plain = plain && (isalnum((unsigned char)*c) || strchr("_-+=.,:/@%", *c));
	if (plain) {
		buffer_add_text(out, word);
		return;
	}
	buffer_add_text(out, "'");
	for (const char *c = word; *c; c++)
		buffer_add(out, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
	buffer_add_text(out, "'");
}
