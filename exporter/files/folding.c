#include "exporter/files/folding.h"

#include <stdlib.h>

#include "exporter/files/dictionary.h"
#include "exporter/files/span.h"
#include "support/alloc.h"

enum {
	MAX_NAME_BYTES = 400, /* C++ has far longer ones */
	MAX_STACK_BYTES = 32 << 10,
	MAX_HELD_BYTES = 32 << 20, /* before the stacks so far are written */
};

struct stack {
	struct frame_samples *samples;
	size_t count;
};

struct folder {
	const struct frame_times *times;
	struct dictionary texts;
	struct stack *stacks;
	size_t stack_count, held_bytes;
	/* The sample at hand: its command, then its functions from the innermost out. */
	struct strings names;
	size_t name_bytes;
	double time;
};

static void add_name(struct folder *folder, const char *format, struct span name)
{
	struct buffer valid = { 0 };
	char *text = xasprintf(format,
			       (int)(name.length < MAX_NAME_BYTES ? name.length : MAX_NAME_BYTES),
			       name.at);

	for (char *c = text; (c = strchr(c, ';'));)
		*c = ':';
	text_add_valid_utf8(&valid, text);
	folder->name_bytes += valid.length + 1;
	if (folder->name_bytes <= MAX_STACK_BYTES)
		strings_add(&folder->names, buffer_text(&valid));
	buffer_free(&valid);
	free(text);
}

/* "command  1234.567890: " */
static void take_heading(struct folder *folder, const char *line)
{
	struct span text = span_trim((struct span){ line, strlen(line) });
	const char *time = memrchr(text.at, ' ', text.length);

	if (time && text.at[text.length - 1] == ':') {
		folder->time = strtod(time, NULL) - folder->times->began;
		add_name(folder, "%.*s", span_trim(span_between(text.at, time)));
	}
}

/* "\t    55d0c1a2 function (/path/of/file)". A function without a name goes by its file's. */
static void take_function(struct folder *folder, const char *line)
{
	const char *name = strchr(skip_blanks(line), ' '), *file = NULL;

	for (const char *at = name; at && (at = strstr(at, " (")); at++)
		if (!file || at[2] == '/' || at[2] == '[')
			file = at;
	if (!file || file == name)
		return;
	struct span function = span_between(name + 1, file);
	const char *base = strrchr(file, '/') ?: file + 1;

	if (span_is(function, "[unknown]") && base[1])
		add_name(folder, base[1] == '[' ? "%.*s" : "[%.*s]",
			 (struct span){ base + 1, strlen(base) - 2 });
	else
		add_name(folder, "%.*s", function);
}

static size_t frame_at(const struct frame_times *times, double time)
{
	size_t low = 0, high = times->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (times->ends[middle] < time)
			low = middle + 1;
		else
			high = middle;
	}
	return time < 0 ? times->count : low;
}

static void count_sample(struct folder *folder, double frame_end)
{
	struct buffer text = { 0 };

	buffer_add_text(&text, folder->names.items[0]);
	for (size_t i = folder->names.count; --i;) {
		buffer_add(&text, ";", 1);
		buffer_add_text(&text, folder->names.items[i]);
	}
	size_t number = dictionary_add(&folder->texts, text.data, text.length);

	if (number == folder->stack_count) {
		(void)ARRAY_PUSH(folder->stacks, folder->stack_count);
		folder->held_bytes += text.length;
	}
	struct stack *stack = &folder->stacks[number];

	if (!stack->count || stack->samples[stack->count - 1].seconds != frame_end) {
		ARRAY_PUSH(stack->samples, stack->count)->seconds = frame_end;
		folder->held_bytes += sizeof(*stack->samples);
	}
	stack->samples[stack->count - 1].count++;
	buffer_free(&text);
}

static void end_sample(struct folder *folder)
{
	size_t frame = frame_at(folder->times, folder->time);

	if (folder->names.count && frame < folder->times->count &&
	    strcmp(folder->names.items[0], "swapper") != 0)
		count_sample(folder, folder->times->ends[frame]);
	strings_free(&folder->names);
	folder->name_bytes = 0;
}

/* Forgets them too. Only that, when `recorder` is NULL. */
static bool write_stacks(struct folder *folder, struct recorder *recorder, struct error *err)
{
	bool written = recorder;

	for (size_t i = 0; i < folder->stack_count; i++) {
		struct stack *stack = &folder->stacks[i];

		written = written && recorder_add_stack(recorder, folder->texts.texts.items[i],
							stack->samples, stack->count, err);
		free(stack->samples);
	}
	dictionary_clear(&folder->texts);
	folder->stack_count = folder->held_bytes = 0;
	return written;
}

bool fold_samples(struct stream *script, const struct frame_times *times, struct recorder *recorder,
		  struct error *err)
{
	struct folder folder = { .times = times };
	bool good = true;

	for (char *line; good && (good = stream_line(script, &line, err)) && line;) {
		if (*line != '\t') {
			end_sample(&folder);
			take_heading(&folder, line);
		} else if (folder.names.count) {
			take_function(&folder, line);
		}
		if (folder.held_bytes > MAX_HELD_BYTES)
			good = write_stacks(&folder, recorder, err);
	}
	end_sample(&folder);
	good = write_stacks(&folder, good ? recorder : NULL, err);
	free(folder.stacks);
	return good;
}
