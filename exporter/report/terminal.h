/* terminal.h - paragraphs and tables for a terminal or a CI log. Whatever could steer a terminal
 * is escaped, so others' text may go through here. */
#pragma once

#include "support/text.h"

/* The spaces before a paragraph's first line, and before its others. */
struct indent {
	int first, rest;
};

#define FLUSH ((struct indent){ 0, 0 })
#define INDENTED ((struct indent){ 2, 2 })
#define LIST_ITEM ((struct indent){ 2, 4 })

void paragraph(struct buffer *out, struct indent indent, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Start with { .alignment = "lrr" }: a letter for each column. Columns without text are left out.
 */
struct table {
	const char *alignment;
	struct strings cells; /* row by row */
};

void table_add(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Also frees the cells. With `headed`, the first row is headings, and no text of the columns. */
void table_write(struct buffer *out, struct table *table, bool headed);
