#include "exporter/files/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <unistd.h>

#include "exporter/files/recording.h"
#include "exporter/files/recording_catalog.h"
#include "support/alloc.h"
#include "support/embedded.h"
#include "support/idmap.h"
#include "support/json.h"

/* Frames name their subjects by slot. A removed cgroup's slot is used again, so neither writer
 * nor reader grows with churn. */
struct slot {
	struct subject *subject; /* NULL when it is free */
	size_t last_frame;
};

struct recorder {
	char *path;
	int fd;
	bool created, replacing;
	struct recording_origin origin;
	struct buffer out;
	size_t record_start, bytes, frames;
	double seconds;
	struct plan *plan;
	json_t *advice;
	struct slot *slots;
	size_t slot_count;
	struct idmap slot_numbers; /* by subject, plus one */
};

struct recorder *recorder_open(const char *path, bool replace,
			       const struct recording_origin *origin, struct error *err)
{
	bool to_stdout = strcmp(path, "-") == 0;
	int fd = to_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
			   : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	bool created = fd >= 0 && !to_stdout, replacing = fd < 0 && errno == EEXIST && replace;

	if (replacing)
		fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0) {
		if (errno == EEXIST)
			error_set(err,
				  "%s exists; choose another name, or add --force to replace it",
				  path);
		else
			error_set(err, "cannot create %s: %s; check the path and its permissions",
				  path, strerror(errno));
		return NULL;
	}
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));

	recorder->path = xstrdup(path);
	recorder->fd = fd;
	recorder->created = created;
	recorder->replacing = replacing;
	recorder->origin = *origin;
	return recorder;
}

static void begin_record(struct recorder *recorder, enum record_kind kind)
{
	char head[RECORD_HEAD_BYTES] = { kind };

	recorder->record_start = recorder->out.length;
	buffer_add(&recorder->out, head, sizeof(head));
}

static void end_record(struct recorder *recorder)
{
	char *record = recorder->out.data + recorder->record_start;
	size_t size = recorder->out.length - recorder->record_start;
	uint32_t word = htole32(size - RECORD_HEAD_BYTES);

	memcpy(record + 1, &word, sizeof(word));
	word = htole32(libdeflate_crc32(0, record, size));
	buffer_add(&recorder->out, &word, sizeof(word));
}

/* Takes over `json`. */
static void add_json_record(struct recorder *recorder, enum record_kind kind, json_t *json)
{
	begin_record(recorder, kind);
	json_write(&recorder->out, json, JSON_COMPACT);
	end_record(recorder);
}

static bool cannot_write(const struct recorder *recorder, struct error *err)
{
	return FAIL(err, "cannot write %s: %s; what was written until now can be read",
		    recorder->path, strerror(errno));
}

static bool flush(struct recorder *recorder, struct error *err)
{
	for (size_t done = 0; done < recorder->out.length;) {
		ssize_t wrote =
			write(recorder->fd, recorder->out.data + done, recorder->out.length - done);

		if (wrote < 0 && errno != EINTR)
			return cannot_write(recorder, err);
		done += wrote > 0 ? wrote : 0;
	}
	recorder->bytes += recorder->out.length;
	recorder->out.length = 0;
	return true;
}

static void add_header(struct recorder *recorder, const struct frame *frame)
{
	const struct recording_origin *origin = &recorder->origin;
	const struct config *config = origin->config;
	const struct catalog *catalog = frame->plan->catalog;
	const struct cpu_identity *cpu = &catalog->identity;
	json_t *tables = json_object();

	for (size_t i = 0; i < catalog->document_count; i++) {
		const struct embedded_file *file = embedded_file(catalog->documents[i]->file);

		if (file && strncmp(file->path, TABLE_FOLDER, strlen(TABLE_FOLDER)) == 0)
			json_object_set_new(tables, file->path, json_of_bytes(file->data));
	}
	json_t *header = json_pack(
		"{si ss sf so so so so so s{so si si si sb sb} sf so}", "version",
		RECORDING_VERSION, "writer", VERSION, "start", frame->time - frame->seconds, "host",
		json_of_bytes(origin->host), "cpu_name", json_of_bytes(origin->cpu_name), "kernel",
		json_of_bytes(origin->kernel), "command", json_of_bytes(origin->command), "model",
		json_of_bytes(catalog->model), "identity", "vendor", json_of_bytes(cpu->vendor),
		"family", cpu->family, "model", cpu->model, "revision", cpu->revision, "smt",
		cpu->smt, "guest", cpu->guest, "dram_peak_bytes_per_second",
		config->dram_peak_bytes_per_second, "tables", tables);

	if (config->table_text)
		json_object_set_new(header, "own_table", json_of_bytes(config->table_text));
	if (config->text)
		json_object_set_new(header, "config", json_of_bytes(config->text));
	buffer_add_text(&recorder->out, RECORDING_MAGIC);
	add_json_record(recorder, RECORD_HEADER, header);
}

static void add_plan(struct recorder *recorder, struct plan *plan)
{
	const struct catalog *catalog = plan->catalog;
	json_t *domains = json_array(), *events = json_array(), *groups = json_array();

	for (size_t i = 0; i < catalog->domain_count; i++)
		json_array_append_new(domains, json_string(domain_name(&catalog->domains[i])));
	for (size_t i = 0; i < catalog->event_count; i++) {
		const struct event *event = &catalog->events[i];
		enum reason reason = plan->event_reasons[i];

		json_array_append_new(events,
				      json_pack("{ss ss si ss*}", "name", event->name, "code",
						event->code, "domain", event->domain, "absent",
						reason ? reason_name(reason) : NULL));
	}
	for (size_t i = 0; i < plan->group_count; i++) {
		json_t *group = json_array();

		for (size_t j = 0; j < plan->groups[i].count; j++)
			json_array_append_new(group, json_integer(plan->groups[i].events[j]));
		json_array_append_new(groups, group);
	}
	add_json_record(
		recorder, RECORD_PLAN,
		json_pack("{so so so}", "domains", domains, "events", events, "groups", groups));
	plan_release(recorder->plan);
	recorder->plan = plan_hold(plan);
}

static void add_advice(struct recorder *recorder, const struct strings *advice)
{
	json_t *list = json_of_byte_strings(advice);

	if (!json_equal(list, recorder->advice))
		add_json_record(recorder, RECORD_ADVICE, json_incref(list));
	json_decref(recorder->advice);
	recorder->advice = list;
}

static json_t *json_of_labels(const struct labels *labels)
{
	json_t *json = json_object();

	for (size_t i = 0; i < labels->count; i++)
		json_object_set_new(json, labels->items[i].name,
				    json_string(labels->items[i].value));
	return json;
}

static uintptr_t slot_number(const struct recorder *recorder, const struct subject *subject)
{
	return (uintptr_t)idmap_get(&recorder->slot_numbers, (uintptr_t)subject);
}

/* A CPU keeps its slot while it is offline, since its counters go on when it returns. */
static void free_slots_of_the_removed(struct recorder *recorder, const struct frame *frame)
{
	bool freed = false;

	for (size_t i = 0; i < frame->count; i++) {
		uintptr_t number = slot_number(recorder, frame->readings[i].subject);

		if (number)
			recorder->slots[number - 1].last_frame = recorder->frames;
	}
	for (struct slot *slot = recorder->slots;
	     slot && slot < recorder->slots + recorder->slot_count; slot++) {
		if (slot->subject && slot->subject->scope == SCOPE_CGROUP &&
		    slot->last_frame != recorder->frames) {
			subject_release(slot->subject);
			slot->subject = NULL;
			freed = true;
		}
	}
	if (freed)
		idmap_clear(&recorder->slot_numbers);
	for (uintptr_t i = 0; freed && i < recorder->slot_count; i++)
		if (recorder->slots[i].subject)
			idmap_put(&recorder->slot_numbers, (uintptr_t)recorder->slots[i].subject,
				  (void *)(i + 1));
}

static void add_new_subjects(struct recorder *recorder, const struct frame *frame)
{
	uintptr_t slot = 0;

	for (size_t i = 0; i < frame->count; i++) {
		struct subject *subject = frame->readings[i].subject;

		if (slot_number(recorder, subject))
			continue;
		while (slot < recorder->slot_count && recorder->slots[slot].subject)
			slot++;
		if (slot == recorder->slot_count)
			(void)ARRAY_PUSH(recorder->slots, recorder->slot_count);
		recorder->slots[slot].subject = subject_hold(subject);
		idmap_put(&recorder->slot_numbers, (uintptr_t)subject, (void *)(slot + 1));
		add_json_record(recorder, RECORD_SUBJECT,
				json_pack("{si ss ss so so}", "slot", (int)slot, "scope",
					  scope_name(subject->scope), "name", subject->name,
					  "labels", json_of_labels(&subject->labels), "info",
					  json_of_labels(&subject->info)));
	}
}

static void put_numbers(struct buffer *out, const double *numbers, size_t count)
{
	for (size_t i = 0; numbers && i < count; i++)
		put_number(out, numbers[i]);
}

static void add_readings(struct recorder *recorder, const struct frame *frame)
{
	const struct catalog *catalog = frame->plan->catalog;
	struct buffer *out = &recorder->out;

	begin_record(recorder, RECORD_FRAME);
	put_double(out, frame->seconds);
	put_double(out, frame->turn_seconds);
	put_varint(out, frame->cgroup_method);
	for (size_t i = 0; frame->unproven && i < catalog->event_count; i++)
		if (frame->unproven[i])
			put_varint(out, i + 1);
	put_varint(out, 0);
	for (size_t i = 0; i < frame->count; i++) {
		const struct reading *reading = &frame->readings[i];

		put_varint(out, slot_number(recorder, reading->subject) - 1);
		put_varint(out, (reading->values ? READING_HAS_VALUES : 0) |
					(reading->extrapolated ? READING_HAS_EXTRAPOLATED : 0));
		put_number(out, reading->busy_seconds);
		put_number(out, reading->user_seconds);
		put_number(out, reading->system_seconds);
		put_numbers(out, reading->seconds, catalog->domain_count);
		put_numbers(out, reading->values, frame->plan->width);
		put_numbers(out, reading->extrapolated, frame->plan->width);
	}
	end_record(recorder);
}

bool recorder_add_frame(struct recorder *recorder, const struct frame *frame,
			const struct strings *advice, struct error *err)
{
	if (!recorder->frames++) {
		/* Pipes and devices have nothing to truncate. */
		if (recorder->replacing && ftruncate(recorder->fd, 0) < 0 && errno != EINVAL)
			return cannot_write(recorder, err);
		add_header(recorder, frame);
	}
	if (frame->plan != recorder->plan)
		add_plan(recorder, frame->plan);
	add_advice(recorder, advice);
	free_slots_of_the_removed(recorder, frame);
	add_new_subjects(recorder, frame);
	add_readings(recorder, frame);
	recorder->seconds += frame->seconds;
	return flush(recorder, err);
}

double recorder_seconds(const struct recorder *recorder)
{
	return recorder->seconds;
}

size_t recorder_bytes(const struct recorder *recorder)
{
	return recorder->bytes;
}

bool recorder_add_stack(struct recorder *recorder, const char *stack,
			const struct frame_samples *samples, size_t count, struct error *err)
{
	begin_record(recorder, RECORD_STACK);
	buffer_add(&recorder->out, stack, strlen(stack) + 1);
	for (size_t i = 0; i < count; i++) {
		put_double(&recorder->out, samples[i].seconds);
		put_varint(&recorder->out, samples[i].count);
	}
	end_record(recorder);
	return flush(recorder, err);
}

bool recorder_finish(struct recorder *recorder, struct error *err)
{
	begin_record(recorder, RECORD_END);
	end_record(recorder);
	return flush(recorder, err) &&
	       (fsync(recorder->fd) == 0 || errno == EINVAL || cannot_write(recorder, err));
}

void recorder_free(struct recorder *recorder)
{
	if (!recorder)
		return;
	if (recorder->created && !recorder->frames)
		unlink(recorder->path);
	close(recorder->fd);
	for (size_t i = 0; i < recorder->slot_count; i++)
		subject_release(recorder->slots[i].subject);
	free(recorder->slots);
	idmap_clear(&recorder->slot_numbers);
	json_decref(recorder->advice);
	plan_release(recorder->plan);
	buffer_free(&recorder->out);
	free(recorder->path);
	free(recorder);
}
