/* Turns the blocks of a perf stat file into frames. */
#include <math.h>
#include <stdlib.h>

#include "exporter/files/notes.h"
#include "exporter/files/perf_model.h"
#include "exporter/files/reader.h"
#include "support/alloc.h"

enum {
	MAX_SUBJECTS = 1 << 15,
	MAX_VALUES = 1 << 22, /* subjects times events, in one frame */
};

/* Marks a sum of which one part was not measured. */
#define SPOILT (-INFINITY)

struct known_subject {
	struct subject *subject;
	size_t frame, reading; /* where it was last seen */
};

/* A place's subjects, by their numbers plus one; 0 until they are needed. */
struct place_subjects {
	size_t core, uncore;
};

struct perf_stat {
	struct reader_context *context;
	struct perf_blocks blocks;
	struct perf_block block, ahead;
	struct perf_layout layout;
	struct dictionary subject_keys;
	struct known_subject *subjects;
	size_t subject_count;
	struct place_subjects *places;
	size_t place_count;
	struct frame frame;
	struct buffer values;
	size_t frames, runs;
	size_t run;	    /* of the last frame */
	double time_in_run; /* at which it ended; NaN before the run's first */
	size_t whole_rows;  /* in an interval of that run */
	bool clock_is_busy; /* for places that are neither threads nor cgroups */
};

static size_t subject_number(struct perf_stat *reader, enum scope scope, const char *name)
{
	struct buffer key = { 0 };

	buffer_printf(&key, "%d", scope);
	text_add_valid_utf8(&key, name);
	size_t number = dictionary_add(&reader->subject_keys, key.data, key.length);

	if (number == reader->subject_count)
		ARRAY_PUSH(reader->subjects, reader->subject_count)->subject =
			subject_new(scope, buffer_text(&key) + 1, NULL, NULL);
	buffer_free(&key);
	return number;
}

/* To perf the root cgroup is everything, so it is the node here. Threads, cores and sockets add up
 * to the node too. Only --per-socket and finer tell the sockets' uncore counts apart. */
static size_t find_subject(struct perf_stat *reader, const struct perf_place *place, bool uncore)
{
	enum scope scope = uncore		      ? SCOPE_SOCKET
			   : *place->cgroup	      ? SCOPE_CGROUP
			   : place->kind == PLACE_CPU ? SCOPE_CPU
						      : SCOPE_NODE;
	char *name = scope == SCOPE_NODE		     ? xstrdup("")
		     : scope == SCOPE_CGROUP		     ? xasprintf("/%s", place->cgroup)
		     : uncore && place->kind != PLACE_SOCKET ? xstrdup("all")
							     : xasprintf("%d", place->number);
	size_t number = subject_number(reader, scope, name);

	free(name);
	return number;
}

static struct reading *reading_for(struct perf_stat *reader, uint32_t place, bool uncore)
{
	struct frame *frame = &reader->frame;
	size_t *number = uncore ? &reader->places[place].uncore : &reader->places[place].core;

	if (!*number)
		*number = 1 + find_subject(reader, &reader->blocks.places[place], uncore);
	struct known_subject *known = &reader->subjects[*number - 1];

	if (known->frame != reader->frames) {
		known->frame = reader->frames;
		known->reading = frame->count;
		*ARRAY_PUSH(frame->readings, frame->count) = (struct reading){
			.subject = known->subject,
			.busy_seconds = NAN,
			.user_seconds = NAN,
			.system_seconds = NAN,
		};
	}
	return &frame->readings[known->reading];
}

static double first_value(const struct perf_stat *reader, enum column_role role)
{
	for (size_t i = 0; i < reader->block.count; i++) {
		const struct perf_row *row = &reader->block.rows[i];
		const struct column_use *use = &reader->layout.uses[row->column];

		if (use->role == role && row->state == COUNT_MEASURED)
			return row->value * use->factor;
	}
	return NAN;
}

static bool ahead_is_of_same_run(const struct perf_stat *reader)
{
	return reader->ahead.count && reader->ahead.run == reader->block.run;
}

static double block_seconds(const struct perf_stat *reader)
{
	const struct perf_block *block = &reader->block;

	if (!isnan(block->elapsed))
		return block->elapsed;
	if (!isnan(block->time - reader->time_in_run))
		return block->time - reader->time_in_run;
	double duration = first_value(reader, COLUMN_DURATION);

	if (!isnan(duration) || isnan(block->time))
		return duration;
	/* An excerpt's first interval did not start at 0. A run's last one may be short. */
	double next = reader->ahead.time - block->time;
	bool next_is_whole = ahead_is_of_same_run(reader) && !reader->blocks.ended &&
			     reader->blocks.run == block->run;

	return next_is_whole && block->time > 1.5 * next ? next : block->time;
}

/* On whole CPUs the clock events count idle time too, which shows as a whole number of them. */
static bool clock_is_busy(const struct perf_stat *reader, double seconds)
{
	double cpus = isnan(seconds) ? reader->block.cpus_utilized
				     : first_value(reader, COLUMN_TASK_CLOCK) / seconds;

	if (reader->block.target != TARGET_UNKNOWN)
		return reader->block.target == TARGET_TASKS;
	return cpus < 0.9 || fabs(cpus - round(cpus)) > 0.04 * round(cpus);
}

static void accumulate(double *sum, const struct perf_row *row, double factor)
{
	if (row->state == COUNT_MEASURED)
		*sum = (isnan(*sum) ? 0 : *sum) + row->value * factor;
	else if (row->state == COUNT_STARVED)
		*sum = SPOILT;
}

/* A clock knows no modes, so against the cycles of one mode it would give a false frequency. */
static bool tells_busy_time(const struct perf_stat *reader, const struct perf_row *row)
{
	const struct perf_place *place = &reader->blocks.places[row->place];

	return !reader->layout.mode && (*place->cgroup || place->kind == PLACE_THREAD ||
					(place->kind == PLACE_ALL && reader->clock_is_busy));
}

/* Whether the row belongs in a reading, and in which domain. */
static int domain_of_row(const struct perf_stat *reader, const struct perf_row *row,
			 uint32_t *clock)
{
	const struct column_use *use = &reader->layout.uses[row->column];

	if (use->role == COLUMN_TASK_CLOCK || use->role == COLUMN_CPU_CLOCK) {
		*clock = *clock == UINT32_MAX ? row->column : *clock;
		return *clock == row->column && tells_busy_time(reader, row) ? SOFTWARE_DOMAIN
									     : NO_INDEX;
	}
	if (use->role != COLUMN_EVENT ||
	    (use->domain == UNCORE_DOMAIN && *reader->blocks.places[row->place].cgroup))
		return NO_INDEX;
	return use->domain;
}

static bool fill_readings(struct perf_stat *reader, double seconds, struct error *err)
{
	struct frame *frame = &reader->frame;
	size_t width = frame->plan->width;
	uint32_t clock = UINT32_MAX;
	bool starved = false;

	frame->count = reader->values.length = 0;
	while (reader->place_count < reader->blocks.place_count)
		(void)ARRAY_PUSH(reader->places, reader->place_count);
	for (size_t i = 0; i < reader->block.count; i++) {
		const struct perf_row *row = &reader->block.rows[i];
		const struct column_use *use = &reader->layout.uses[row->column];
		int domain = domain_of_row(reader, row, &clock);
		size_t known = frame->count;

		if (domain == NO_INDEX)
			continue;
		struct reading *reading = reading_for(reader, row->place, domain == UNCORE_DOMAIN);

		if (frame->count > known) {
			if (reader->subject_count > MAX_SUBJECTS ||
			    frame->count * width > MAX_VALUES)
				return FAIL(err,
					    "%s is over the limit of %d CPUs and cgroups, or of %d "
					    "of those times events; have perf stat count fewer",
					    reader->blocks.stream->name, MAX_SUBJECTS, MAX_VALUES);
			for (size_t j = 0; j < width; j++)
				buffer_add(&reader->values, &(double){ NAN }, sizeof(double));
		}
		reading->seconds[domain] = seconds;
		starved |= row->state == COUNT_STARVED;
		if (use->role == COLUMN_EVENT)
			accumulate((double *)reader->values.data +
					   (reading - frame->readings) * width + use->slot,
				   row, use->factor);
		else
			accumulate(&reading->busy_seconds, row, use->factor);
	}
	if (starved && !isnan(reader->block.time))
		note_add(&reader->layout.notes, "Some events had no turn on a counter in some "
						"intervals, which their totals therefore lack.");
	return true;
}

static void finish_readings(struct perf_stat *reader)
{
	struct frame *frame = &reader->frame;
	double *values = (double *)reader->values.data;
	size_t width = frame->plan->width, kept = 0;
	bool has_cpus = false;

	for (size_t i = 0; i < frame->count * width; i++)
		values[i] = values[i] == SPOILT ? NAN : values[i];
	for (size_t i = 0; i < frame->count; i++)
		has_cpus |= frame->readings[i].subject->scope == SCOPE_CPU;
	for (size_t i = 0; i < frame->count; i++) {
		struct reading reading = frame->readings[i];

		reading.values = width ? values + i * width : NULL;
		reading.busy_seconds = reading.busy_seconds == SPOILT ? NAN : reading.busy_seconds;
		if (!has_cpus || reading.subject->scope != SCOPE_NODE)
			frame->readings[kept++] = reading;
	}
	frame->count = kept;
}

static bool make_frame(struct perf_stat *reader, struct error *err)
{
	struct frame *frame = &reader->frame;
	bool new_run = !reader->frames++ || reader->block.run != reader->run;

	perf_layout_update(&reader->layout, &reader->blocks, &reader->block);
	double seconds = block_seconds(reader);

	if (new_run) {
		reader->runs++;
		reader->run = reader->block.run;
		reader->clock_is_busy = clock_is_busy(reader, seconds);
	}
	reader->time_in_run = reader->block.time;
	reader->whole_rows = reader->block.count;
	frame->plan = reader->layout.plan;
	frame->seconds = isnan(seconds) ? 0 : seconds;
	frame->time += frame->seconds;
	if (!fill_readings(reader, seconds, err))
		return false;
	finish_readings(reader);
	for (size_t i = 0; i < frame->count && !frame->cgroup_method; i++)
		if (frame->readings[i].subject->scope == SCOPE_CGROUP)
			frame->cgroup_method = CGROUP_METHOD_PERF;
	return true;
}

static bool step(struct perf_stat *reader, struct error *err)
{
	struct perf_block spare = reader->block;

	reader->block = reader->ahead;
	reader->ahead = spare;
	if (reader->block.run != reader->run)
		reader->time_in_run = NAN;
	return perf_blocks_read(&reader->blocks, &reader->ahead, err);
}

/* Every interval has the same lines, but with --per-thread. */
static bool is_regular(const struct perf_stat *reader)
{
	const struct perf_block *block = &reader->block;

	return block->count && !isnan(block->time) &&
	       reader->blocks.places[block->rows[0].place].kind != PLACE_THREAD;
}

/* Goes on to the next block that is whole. A program's output can break a line of perf's. */
static bool step_to_whole_block(struct perf_stat *reader, struct error *err)
{
	struct input_info *info = &reader->context->info;

	while (step(reader, err)) {
		if (!is_regular(reader) || reader->block.run != reader->run)
			return true;
		const struct perf_column *stranger =
			perf_layout_stranger(&reader->layout, &reader->blocks, &reader->block);

		if (!stranger && reader->block.count == reader->whole_rows)
			return true;
		if (ahead_is_of_same_run(reader) &&
		    (stranger || reader->block.count > reader->whole_rows))
			return FAIL(err,
				    "%s: the interval at %.9f has other lines than those before it "
				    "(%s); give one run of perf stat as perf wrote it",
				    reader->blocks.stream->name, reader->block.time,
				    stranger ? stranger->name : "more of them");
		if (ahead_is_of_same_run(reader))
			note_add(&info->notes, "Some intervals lack lines, and are left out.");
		else
			info->cut_short = true;
		reader->frame.time += reader->block.time - reader->time_in_run;
		reader->time_in_run = reader->block.time;
	}
	return false;
}

static bool has_nested_cgroups(const struct perf_stat *reader)
{
	const struct dictionary *keys = &reader->subject_keys;

	for (size_t i = 0; i < keys->texts.count; i++) {
		const char *key = keys->texts.items[i];

		for (const char *slash = key; (slash = strchr(slash + 1, '/'));)
			if (dictionary_contains(keys, key, slash - key))
				return true;
	}
	return false;
}

static void conclude(struct perf_stat *reader)
{
	struct input_info *info = &reader->context->info;

	for (size_t i = 0; i < reader->layout.notes.count; i++)
		note_add(&info->notes, "%s", reader->layout.notes.items[i]);
	for (size_t i = 0; i < reader->layout.unknown_events.count; i++)
		note_add(&info->unknown_events, "%s", reader->layout.unknown_events.items[i]);
	info->cut_short |= reader->blocks.cut_mid_line;
	if (info->cut_short)
		note_add(&info->notes, "The file is cut short; its incomplete end is left out.");
	if (reader->runs > 1)
		note_add(&info->notes, "The file holds %zu runs of perf stat, which are added up.",
			 reader->runs);
	if (has_nested_cgroups(reader))
		note_add(&info->notes, "In perf's counts a cgroup includes those below it, so the "
				       "cgroups here overlap.");
}

static bool perf_stat_next(void *state, const struct frame **frame, struct error *err)
{
	struct perf_stat *reader = state;

	if (reader->frames && !step_to_whole_block(reader, err))
		return false;
	if (!reader->block.count) {
		conclude(reader);
		return true;
	}
	if (!make_frame(reader, err))
		return false;
	*frame = &reader->frame;
	return true;
}

static void perf_stat_close(void *state)
{
	struct perf_stat *reader = state;

	for (size_t i = 0; i < reader->subject_count; i++)
		subject_release(reader->subjects[i].subject);
	perf_blocks_free(&reader->blocks);
	perf_layout_free(&reader->layout);
	dictionary_clear(&reader->subject_keys);
	buffer_free(&reader->values);
	free(reader->block.rows);
	free(reader->ahead.rows);
	free(reader->subjects);
	free(reader->places);
	free(reader->frame.readings);
	free(reader);
}

static bool read_first_blocks(struct perf_stat *reader, struct error *err)
{
	if (!perf_blocks_read(&reader->blocks, &reader->ahead, err) || !step(reader, err))
		return false;
	if (!reader->block.count)
		return FAIL(
			err,
			"%s is no recording, and has no counts from perf stat; perf stat prints "
			"them to standard error or to -o FILE, and not with --metric-only",
			reader->blocks.stream->name);
	/* An excerpt may start in the middle of an interval. */
	if (ahead_is_of_same_run(reader) && is_regular(reader) &&
	    reader->block.count < reader->ahead.count) {
		note_add(&reader->context->info.notes,
			 "The first interval is incomplete, and is left out.");
		reader->time_in_run = reader->block.time;
		reader->run = reader->block.run;
		return step(reader, err);
	}
	return true;
}

/* Much text has a line such as "12 apples". Without perf's form, it takes a known event. */
static bool check_is_perf(const struct perf_stat *reader, struct error *err)
{
	const struct perf_layout *layout = &reader->layout;
	bool known = reader->blocks.dialect.format || reader->blocks.run;

	for (size_t i = 0; i < layout->count; i++)
		known |= layout->uses[i].role != COLUMN_UNUSED ||
			 layout->uses[i].match.event != NO_INDEX;
	return known || FAIL(err,
			     "%s is no recording, and has no counts of a known event; check the "
			     "file, or add --cpu MODEL",
			     reader->blocks.stream->name);
}

static void *perf_stat_open(struct reader_context *context, struct error *err)
{
	struct perf_stat *reader = xcalloc(1, sizeof(*reader));
	struct input_info *info = &context->info;

	reader->context = context;
	reader->blocks.stream = &context->stream;
	reader->time_in_run = NAN;
	if (!read_first_blocks(reader, err) ||
	    !perf_model_choose(context->options.model, &reader->blocks, &reader->block,
			       &reader->layout, err) ||
	    !check_is_perf(reader, err)) {
		perf_stat_close(reader);
		return NULL;
	}
	info->kind = INPUT_PERF_STAT;
	info->catalog = reader->layout.catalog;
	info->command = keep_text(&context->texts, buffer_text(&reader->blocks.command));
	info->credit = keep_text(&context->texts, perf_file_says(&reader->blocks, "credit") ?: "");
	info->start = reader->frame.time = reader->blocks.started;
	return reader;
}

const struct reader perf_stat_reader = { perf_stat_open, perf_stat_next, perf_stat_close };
