/* Reads a recording, as far as it is whole. */
#include <libdeflate.h>
#include <stdlib.h>

#include "exporter/files/notes.h"
#include "exporter/files/reader.h"
#include "exporter/files/recording.h"
#include "exporter/files/recording_catalog.h"
#include "exporter/files/span.h"
#include "support/alloc.h"

#define MAX_SECONDS 1e10 /* for any time or length */

enum {
	MAX_FRAME_VALUES = 1 << 25
};

struct slot {
	struct subject *subject;
	size_t last_frame;
};

struct recording {
	struct reader_context *context;
	struct event_matcher *matcher;
	struct recorded_plan plan;
	struct slot *slots;
	size_t slot_count;
	struct frame frame;
	struct buffer values;
	bool *unproven;
	size_t frames;
	double seconds;
	bool ended;
};

struct record {
	int kind; /* 0 when there is no whole record */
	struct cursor payload;
	size_t offset;
};

static uint32_t word_at(const char *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return le32toh(word);
}

static bool checksum_holds(const char *record, size_t size)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	return record && size; /* a fuzzer would get no further */
#else
	return libdeflate_crc32(0, record, size) == word_at(record + size);
#endif
}

static bool read_record(struct stream *stream, struct record *record, struct error *err)
{
	*record = (struct record){ .offset = stream->offset };
	if (!stream_fill(stream, RECORD_HEAD_BYTES, err))
		return false;
	if (stream_available(stream) < RECORD_HEAD_BYTES ||
	    word_at(stream_data(stream) + 1) > RECORD_MAX_BYTES)
		return true;
	size_t size = RECORD_HEAD_BYTES + word_at(stream_data(stream) + 1);

	if (!stream_fill(stream, size + RECORD_TAIL_BYTES, err))
		return false;
	const unsigned char *bytes = (unsigned char *)stream_data(stream);

	if (stream_available(stream) >= size + RECORD_TAIL_BYTES &&
	    checksum_holds(stream_data(stream), size)) {
		record->kind = *bytes;
		record->payload = (struct cursor){ bytes + RECORD_HEAD_BYTES, bytes + size, false };
		stream_skip(stream, size + RECORD_TAIL_BYTES);
	}
	return true;
}

static json_t *json_of(const struct record *record)
{
	size_t size = record->payload.end - record->payload.at;

	return size > RECORD_MAX_JSON_BYTES
		       ? NULL
		       : json_loadb((const char *)record->payload.at, size, 0, NULL);
}

static bool take_labels(json_t *json, struct labels *out)
{
	static const char *const reserved[] = { "cpu",	 "cgroup",   "socket",
						"level", "category", "core_type" };
	const char *name;
	json_t *value;

	json_object_foreach(json, name, value) {
		if (!json_is_string(value) || !*name || is_digit(*name) ||
		    name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				      "0123456789_")])
			return false;
		for (size_t i = 0; i < ARRAY_LEN(reserved); i++)
			if (strcmp(name, reserved[i]) == 0)
				return false;
		labels_add(out, name, json_string_value(value));
	}
	return true;
}

static bool take_subject(struct recording *reader, json_t *json)
{
	struct labels labels = { 0 }, info = { 0 };
	const char *scope_text, *name;
	enum scope scope = SCOPE_CPU;
	int slot;

	if (json_unpack(json, "{si ss ss}", "slot", &slot, "scope", &scope_text, "name", &name) <
		    0 ||
	    slot < 0 || slot > (int)reader->slot_count || slot >= RECORDING_MAX_SLOTS)
		return false;
	while (scope < SCOPE_COUNT && strcmp(scope_name(scope), scope_text) != 0)
		scope++;
	bool valid = scope < SCOPE_COUNT &&
		     (scope == SCOPE_CGROUP ? *name == '/'
					    : *name && !*skip_digits(name) && strlen(name) <= 4) &&
		     take_labels(json_object_get(json, "labels"), &labels) &&
		     take_labels(json_object_get(json, "info"), &info);

	if (valid) {
		if (slot == (int)reader->slot_count)
			(void)ARRAY_PUSH(reader->slots, reader->slot_count);
		subject_release(reader->slots[slot].subject);
		reader->slots[slot].subject = subject_new(scope, name, &labels, &info);
	}
	labels_free(&labels);
	labels_free(&info);
	return valid;
}

static bool take_json(struct recording *reader, const struct record *record)
{
	struct input_info *info = &reader->context->info;
	json_t *json = json_of(record);
	bool valid = json;

	if (valid && record->kind == RECORD_PLAN) {
		valid = recorded_plan_read(&reader->plan, json, reader->matcher, info);
	} else if (valid && record->kind == RECORD_SUBJECT) {
		valid = take_subject(reader, json);
	} else if (valid) {
		strings_free(&info->advice);
		for (size_t i = 0; i < json_array_size(json); i++)
			note_add(&info->advice, "%s",
				 json_string_value(json_array_get(json, i)) ?: "");
	}
	json_decref(json);
	return valid;
}

static void take_unproven(struct recording *reader, struct cursor *in)
{
	const struct recorded_plan *plan = &reader->plan;

	memset(reader->unproven, 0, plan->plan->catalog->event_count);
	reader->frame.unproven = NULL;
	for (uint64_t number; (number = take_varint(in));) {
		if (number <= plan->event_count && plan->events[number - 1] != NO_INDEX) {
			reader->unproven[plan->events[number - 1]] = true;
			reader->frame.unproven = reader->unproven;
		}
	}
}

/* `places` says where in `out` each of the file's numbers goes. */
static void take_numbers(struct cursor *in, const int *places, size_t count, double *out)
{
	struct cursor local = *in; /* which can stay in registers */

	for (size_t i = 0; i < count; i++) {
		double number = take_number(&local);

		if (places[i] != NO_INDEX)
			out[places[i]] = number;
	}
	*in = local;
}

/* The buffer may yet move, so this gives a mark that point_at_values replaces. */
static double *take_values(struct recording *reader, struct cursor *in)
{
	static double mark;
	size_t size = reader->plan.plan->width * sizeof(double);

	take_numbers(in, reader->plan.slots, reader->plan.width,
		     (double *)buffer_reserve(&reader->values, size));
	reader->values.length += size;
	return &mark;
}

static void point_at_values(struct recording *reader)
{
	double *next = (double *)reader->values.data;

	for (size_t i = 0; i < reader->frame.count; i++) {
		struct reading *reading = &reader->frame.readings[i];

		if (reading->values) {
			reading->values = next;
			next += reader->plan.plan->width;
		}
		if (reading->extrapolated) {
			reading->extrapolated = next;
			next += reader->plan.plan->width;
		}
	}
}

static bool take_reading(struct recording *reader, struct cursor *in)
{
	uint64_t slot = take_varint(in), flags = take_varint(in);

	if (slot >= reader->slot_count || reader->slots[slot].last_frame == reader->frames + 1 ||
	    reader->values.length > MAX_FRAME_VALUES * sizeof(double))
		return false;
	struct reading *reading = ARRAY_PUSH(reader->frame.readings, reader->frame.count);

	reader->slots[slot].last_frame = reader->frames + 1;
	reading->subject = reader->slots[slot].subject;
	reading->busy_seconds = take_number(in);
	reading->user_seconds = take_number(in);
	reading->system_seconds = take_number(in);
	take_numbers(in, reader->plan.domains, reader->plan.domain_count, reading->seconds);
	if (flags & READING_HAS_VALUES)
		reading->values = take_values(reader, in);
	if (flags & READING_HAS_EXTRAPOLATED)
		reading->extrapolated = take_values(reader, in);
	return !in->failed;
}

static bool is_time(double seconds)
{
	return seconds >= 0 && seconds <= MAX_SECONDS;
}

static bool take_frame(struct recording *reader, struct cursor *in)
{
	struct frame *frame = &reader->frame;

	frame->plan = reader->plan.plan;
	frame->seconds = take_double(in);
	frame->turn_seconds = take_double(in);
	uint64_t method = take_varint(in);

	if (!frame->plan || !is_time(frame->seconds) || !is_time(frame->turn_seconds) ||
	    !is_time(reader->seconds) || method > CGROUP_METHOD_PERF)
		return false;
	frame->cgroup_method = method;
	take_unproven(reader, in);
	frame->count = reader->values.length = 0;
	while (in->at < in->end)
		if (!take_reading(reader, in))
			return false;
	if (in->failed)
		return false;
	point_at_values(reader);
	reader->seconds += frame->seconds;
	frame->time = reader->context->info.start + reader->seconds;
	reader->frames++;
	return true;
}

static bool take_stack(struct recording *reader, struct cursor *in)
{
	struct reader_context *context = reader->context;
	const char *text = (const char *)in->at;
	size_t length = strnlen(text, in->end - in->at);
	json_t *checked = NULL;

	if (!context->options.on_stack)
		return true;
	if (length == (size_t)(in->end - in->at) || length > RECORDING_MAX_STACK_BYTES ||
	    !(checked = json_stringn(text, length))) /* refuses what is not UTF-8 */
		return false;
	json_decref(checked);
	for (in->at += length + 1; in->at < in->end;) {
		double seconds = take_double(in), count = take_varint(in);

		if (in->failed || !is_time(seconds))
			return false;
		context->options.on_stack(
			context->options.context,
			&(struct stack_samples){ text, context->info.start + seconds, count });
	}
	return true;
}

static bool take_record(struct recording *reader, struct record *record)
{
	switch (record->kind) {
	case RECORD_PLAN:
	case RECORD_SUBJECT:
	case RECORD_ADVICE:
		return take_json(reader, record);
	case RECORD_FRAME:
		return take_frame(reader, &record->payload);
	case RECORD_STACK:
		return take_stack(reader, &record->payload);
	case RECORD_END:
		reader->ended = true;
		return true;
	default: /* a later release's */
		return record->kind != 0;
	}
}

static bool recording_next(void *state, const struct frame **frame, struct error *err)
{
	struct recording *reader = state;
	struct reader_context *context = reader->context;
	struct record record;

	while (!reader->ended && !*frame) {
		if (!read_record(&context->stream, &record, err))
			return false;
		if (!take_record(reader, &record)) {
			reader->ended = context->info.cut_short = true;
			if (!reader->frames)
				return FAIL(err,
					    "%s is cut short or damaged at byte %zu, before its "
					    "first interval; record again",
					    context->stream.name, record.offset);
			note_add(&context->info.notes,
				 "The recording is cut short or damaged at byte %zu; the %.1f s "
				 "before that are whole.",
				 record.offset, reader->seconds);
		} else if (record.kind == RECORD_FRAME) {
			*frame = &reader->frame;
		}
	}
	return reader->frames ||
	       FAIL(err, "%s ends before its first interval; record again", context->stream.name);
}

static void recording_close(void *state)
{
	struct recording *reader = state;

	for (size_t i = 0; i < reader->slot_count; i++)
		subject_release(reader->slots[i].subject);
	recorded_plan_free(&reader->plan);
	event_matcher_free(reader->matcher);
	catalog_release(reader->context->info.catalog);
	buffer_free(&reader->values);
	free(reader->slots);
	free(reader->frame.readings);
	free(reader->unproven);
	free(reader);
}

static const char *header_text(struct reader_context *context, const json_t *header,
			       const char *key)
{
	strings_add(&context->texts, json_string_value(json_object_get(header, key)) ?: "");
	return context->texts.items[context->texts.count - 1];
}

static bool take_header(struct reader_context *context, const json_t *header, struct error *err)
{
	struct input_info *info = &context->info;
	json_int_t version = json_integer_value(json_object_get(header, "version"));

	info->start = json_number_value(json_object_get(header, "start"));
	if (version > RECORDING_VERSION)
		return FAIL(err, "it has version %lld of the format; use a later pmu_exporter",
			    version);
	if (version < 1 || !is_time(info->start))
		return FAIL(err, "its header is cut short or damaged; record again");
	info->kind = INPUT_RECORDING;
	info->host = header_text(context, header, "host");
	info->cpu_name = header_text(context, header, "cpu_name");
	info->kernel = header_text(context, header, "kernel");
	info->command = header_text(context, header, "command");
	info->dram_peak_bytes_per_second =
		fmax(json_number_value(json_object_get(header, "dram_peak_bytes_per_second")), 0);
	info->catalog = recorded_catalog(header, context->options.model, &info->notes, err);
	return info->catalog;
}

static void *recording_open(struct reader_context *context, struct error *err)
{
	struct record record;

	stream_skip(&context->stream, strlen(RECORDING_MAGIC));
	if (!read_record(&context->stream, &record, err))
		return NULL;
	json_t *header = record.kind == RECORD_HEADER ? json_of(&record) : NULL;
	bool valid = take_header(context, header, err);

	json_decref(header);
	if (!valid) {
		error_prefix(err, "%s", context->stream.name);
		return NULL;
	}
	struct recording *reader = xcalloc(1, sizeof(*reader));

	reader->context = context;
	reader->matcher = event_matcher_new(context->info.catalog);
	reader->unproven = xcalloc(context->info.catalog->event_count, sizeof(bool));
	return reader;
}

const struct reader recording_reader = { recording_open, recording_next, recording_close };
