#include "exporter/report/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/alloc.h"

enum {
	LINE_WIDTH = 80
};

/* The bytes of a C0 or C1 control, or of a character that turns text around; else 0. */
static size_t control_length(const unsigned char *at)
{
	if (*at < ' ' || *at == 0x7f)
		return 1;
	if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
		return 2;
	bool embedding = at[0] == 0xe2 && at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae;
	bool isolate = at[0] == 0xe2 && at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9;

	return embedding || isolate ? 3 : 0;
}

__attribute__((format(printf, 1, 0))) static char *format_safely(const char *format,
								 va_list arguments)
{
	struct buffer safe = { 0 };
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		abort(); /* out of memory, as in support/alloc.h */
	for (const unsigned char *at = (const unsigned char *)text; *at;) {
		size_t length = control_length(at);

		if (!length)
			buffer_add(&safe, at++, 1);
		while (length--)
			buffer_printf(&safe, "\\x%02x", *at++);
	}
	free(text);
	return buffer_text(&safe);
}

void paragraph(struct buffer *out, struct indent indent, const char *format, ...)
{
	va_list arguments;
	size_t column = 0;

	va_start(arguments, format);
	char *text = format_safely(format, arguments), *rest = text;

	va_end(arguments);
	for (const char *word; (word = strsep(&rest, " "));) {
		if (column && column + 1 + strlen(word) > LINE_WIDTH) {
			buffer_add_text(out, "\n");
			column = 0;
			indent.first = indent.rest;
		}
		int gap = column ? 1 : indent.first;

		buffer_printf(out, "%*s%s", gap, "", word);
		column += gap + strlen(word);
	}
	buffer_add_text(out, "\n");
	free(text);
}

void table_add(struct table *table, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	*ARRAY_PUSH(table->cells.items, table->cells.count) = format_safely(format, arguments);
	va_end(arguments);
}

static int width_of(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

void table_write(struct buffer *out, struct table *table, bool headed)
{
	size_t columns = strlen(table->alignment);
	int *widths = xcalloc(columns, sizeof(*widths));

	for (size_t i = table->cells.count; i--;) {
		const char *cell = table->cells.items[i];
		int *width = &widths[i % columns];
		bool counts = *width || !(headed && i < columns);

		if (counts && width_of(cell) > *width)
			*width = width_of(cell);
	}
	for (size_t i = 0; i < table->cells.count; i++) {
		const char *cell = table->cells.items[i];
		size_t column = i % columns;
		int padding = widths[column] - width_of(cell);
		int left = table->alignment[column] == 'r' ? padding : 0;

		if (widths[column])
			buffer_printf(out, "  %*s%s%*s", left, "", cell, padding - left, "");
		if (column + 1 < columns)
			continue;
		while (out->length && out->data[out->length - 1] == ' ')
			out->length--;
		buffer_add_text(out, "\n");
	}
	free(widths);
	strings_free(&table->cells);
}
