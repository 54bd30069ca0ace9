#include "exporter/files/input.h"

#include <errno.h>
#include <stdlib.h>

#include "exporter/files/reader.h"
#include "exporter/files/recording.h"
#include "exporter/files/span.h"
#include "support/alloc.h"

struct input_file {
	struct reader_context context;
	char *name;
	const struct reader *reader;
	void *state;
};

static bool refuse_other_formats(const struct stream *stream, struct error *err)
{
	static const struct {
		const char *start, *what, *remedy;
	} formats[] = {
		{ "\x1f\x8b", "compressed", "pipe it through zcat, and give - as the file" },
		{ "PERFILE2", "a perf.data file", "give the text that perf stat prints" },
		{ "\xff\xfe", "UTF-16 text", "convert it with iconv -f UTF-16 -t UTF-8" },
		{ "\xfe\xff", "UTF-16 text", "convert it with iconv -f UTF-16 -t UTF-8" },
	};

	for (size_t i = 0; i < ARRAY_LEN(formats); i++)
		if (after_prefix(stream_data(stream), formats[i].start))
			return FAIL(err, "%s is %s; %s", stream->name, formats[i].what,
				    formats[i].remedy);
	return true;
}

static struct input_file *open_file(const char *name, FILE *file,
				    const struct input_options *options, struct error *err)
{
	if (!file) {
		error_set(err, "cannot read %s: %s; check the path and its permissions", name,
			  strerror(errno));
		return NULL;
	}
	struct input_file *input = xcalloc(1, sizeof(*input));
	struct stream *stream = &input->context.stream;

	input->name = xstrdup(name);
	input->context = (struct reader_context){
		.stream = { .file = file, .name = input->name },
		.options = options ? *options : (struct input_options){ 0 },
		.info = { .host = "", .cpu_name = "", .kernel = "", .command = "", .credit = "" },
	};
	if (stream_fill(stream, strlen(RECORDING_MAGIC), err) &&
	    refuse_other_formats(stream, err)) {
		input->reader = after_prefix(stream_data(stream), RECORDING_MAGIC)
					? &recording_reader
					: &perf_stat_reader;
		input->state = input->reader->open(&input->context, err);
	}
	if (input->state)
		return input;
	input_close(input);
	return NULL;
}

struct input_file *input_open(const char *path, const struct input_options *options,
			      struct error *err)
{
	if (strcmp(path, "-") == 0)
		return open_file("standard input", stdin, options, err);
	return open_file(path, fopen(path, "re"), options, err);
}

struct input_file *input_open_memory(const char *name, const void *data, size_t size,
				     const struct input_options *options, struct error *err)
{
	return open_file(name, fmemopen((void *)(size ? data : ""), size, "r"), options, err);
}

void input_close(struct input_file *input)
{
	if (!input)
		return;
	struct reader_context *context = &input->context;

	if (input->state)
		input->reader->close(input->state);
	if (context->stream.file != stdin)
		fclose(context->stream.file);
	buffer_free(&context->stream.window);
	strings_free(&context->info.advice);
	strings_free(&context->info.unknown_events);
	strings_free(&context->info.notes);
	strings_free(&context->texts);
	free(input->name);
	free(input);
}

const struct input_info *input_info(const struct input_file *input)
{
	return &input->context.info;
}

bool input_next(struct input_file *input, const struct frame **frame, struct error *err)
{
	*frame = NULL;
	return input->reader->next(input->state, frame, err);
}
