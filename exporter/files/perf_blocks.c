#include "exporter/files/perf_blocks.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "exporter/files/perf_number.h"
#include "support/alloc.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
	MAX_COMMENTS = 32,
	MAX_LOOSE_ROWS = 2048, /* beyond which they are taken for a program's output */
	REPETITION_BITS = 16,
};

static bool over_limit(const struct perf_blocks *blocks, int limit, const char *what,
		       struct error *err)
{
	return FAIL(err, "%s:%zu: over the limit of %d %s; have perf stat print less at a time",
		    blocks->stream->name, blocks->stream->line + 1, limit, what);
}

static size_t place_of(struct perf_blocks *blocks, const struct perf_line *line)
{
	struct span cgroup = line->cgroup;
	struct buffer *key = &blocks->key;

	for (; cgroup.length && *cgroup.at == '/'; cgroup.length--)
		cgroup.at++;
	while (cgroup.length && cgroup.at[cgroup.length - 1] == '/')
		cgroup.length--;
	if (span_is(cgroup, "."))
		cgroup.length = 0;
	key->length = 0;
	buffer_add(key, line->place.at, line->place.length);
	buffer_add(key, "\n", 1);
	buffer_add(key, cgroup.at, cgroup.length);
	size_t place = dictionary_add(&blocks->place_keys, key->data, key->length);

	if (place == blocks->place_count)
		*ARRAY_PUSH(blocks->places, blocks->place_count) =
			(struct perf_place){ line->place_kind, line->place_number,
					     blocks->place_keys.texts.items[place] +
						     line->place.length + 1 };
	return place;
}

/* How often the block has listed this name for this place before. An entry that bears an older
 * block's serial number counts as none, which saves clearing them. */
static uintptr_t repetition_of(struct perf_blocks *blocks, uint64_t place, uint64_t name)
{
	uintptr_t first = blocks->serial << REPETITION_BITS;
	uintptr_t entry = (uintptr_t)idmap_get(&blocks->repetitions, place << 32 | name);
	uintptr_t repetition = entry - first <= PERF_MAX_COLUMNS ? entry - first : 0;

	idmap_put(&blocks->repetitions, place << 32 | name, (void *)(first + repetition + 1));
	return repetition;
}

/* A name's number. Case matters only in its modifiers. */
static size_t name_of(struct perf_blocks *blocks, size_t spelling)
{
	if (spelling == blocks->spelling_count) {
		char *name = xstrdup(blocks->spellings.texts.items[spelling]);
		const char *modifiers = strchr(name, ':') ?: strrchr(name, '/');

		for (char *c = name; *c && c != modifiers; c++)
			*c = (char)tolower((unsigned char)*c);
		*ARRAY_PUSH(blocks->names_of_spellings, blocks->spelling_count) =
			dictionary_add(&blocks->names, name, strlen(name));
		free(name);
	}
	return blocks->names_of_spellings[spelling];
}

static size_t column_of(struct perf_blocks *blocks, size_t place, const struct perf_line *line)
{
	size_t spelling = dictionary_add(&blocks->spellings, line->event.at, line->event.length);
	uint64_t name = name_of(blocks, spelling);
	uint64_t repetition = repetition_of(blocks, place, name);
	uint64_t key = name << REPETITION_BITS | repetition;
	uintptr_t found = (uintptr_t)idmap_get(&blocks->column_numbers, key);

	if (found)
		return found - 1;
	struct perf_column *column = ARRAY_PUSH(blocks->columns, blocks->column_count);

	column->name = blocks->spellings.texts.items[spelling];
	column->repeated = repetition > 0;
	snprintf(column->unit, sizeof(column->unit), "%.*s", (int)line->unit.length, line->unit.at);
	/* Without a unit, a clock is in old perf's milliseconds or in new perf's whole nanoseconds.
	 */
	if (!*column->unit && strcasestr(column->name, "-clock") &&
	    line->value != floor(line->value) && blocks->dialect.format != PERF_FORMAT_JSON)
		snprintf(column->unit, sizeof(column->unit), "msec");
	idmap_put(&blocks->column_numbers, key, (void *)(uintptr_t)blocks->column_count);
	return blocks->column_count - 1;
}

static bool add_row(struct perf_blocks *blocks, struct perf_block *block,
		    const struct perf_line *line, struct error *err)
{
	if (line->event.length > PERF_MAX_NAME_BYTES ||
	    line->place.length + line->cgroup.length > PERF_MAX_NAME_BYTES)
		return over_limit(blocks, PERF_MAX_NAME_BYTES, "bytes in a name", err);
	size_t place = place_of(blocks, line), column = column_of(blocks, place, line);

	if (blocks->column_count > PERF_MAX_COLUMNS || blocks->spelling_count > PERF_MAX_COLUMNS)
		return over_limit(blocks, PERF_MAX_COLUMNS, "events", err);
	if (blocks->place_count > PERF_MAX_PLACES)
		return over_limit(blocks, PERF_MAX_PLACES, "CPUs, threads and cgroups", err);
	if (block->count == PERF_MAX_ROWS || blocks->repetitions.count > PERF_MAX_ROWS)
		return over_limit(blocks, PERF_MAX_ROWS, "counts in an interval", err);
	if (!block->count) {
		block->run = blocks->run;
		block->time = line->time;
		block->target = blocks->target;
	}
	if (isnan(block->cpus_utilized))
		block->cpus_utilized = line->cpus_utilized;
	*ARRAY_PUSH(block->rows, block->count) =
		(struct perf_row){ place, column, line->state, line->running_percent, line->value };
	blocks->run_rows++;
	return true;
}

static void forget_names(struct perf_blocks *blocks)
{
	dictionary_clear(&blocks->spellings);
	dictionary_clear(&blocks->names);
	dictionary_clear(&blocks->place_keys);
	idmap_clear(&blocks->column_numbers);
	idmap_clear(&blocks->repetitions);
	blocks->column_count = blocks->place_count = blocks->spelling_count = 0;
}

/* Rows that came before anything that is surely perf's were the program's own output. */
static void drop_loose_rows(struct perf_blocks *blocks, struct perf_block *block)
{
	if (blocks->dialect.format || !block->count)
		return;
	if (!blocks->run)
		forget_names(blocks);
	block->count = blocks->run_rows = 0;
	blocks->serial++;
}

static void start_run(struct perf_blocks *blocks)
{
	blocks->run += blocks->run_rows > 0;
	blocks->run_rows = 0;
	blocks->dialect.format = PERF_FORMAT_UNKNOWN;
	blocks->target = TARGET_UNKNOWN;
	blocks->timed = blocks->after_footer = false;
}

static void take_heading(struct perf_blocks *blocks, struct perf_block *block, const char *subject)
{
	const char *end = strrchr(subject, '\'');
	bool quoted = *subject == '\'' && end > subject;

	/* --summary repeats the intervals' counts under a heading. */
	if (blocks->timed)
		return;
	drop_loose_rows(blocks, block);
	start_run(blocks);
	blocks->dialect.format = PERF_FORMAT_TABLE;
	blocks->target = after_prefix(subject, "'system wide'") || after_prefix(subject, "'CPU(s) ")
				 ? TARGET_CPUS
				 : TARGET_TASKS;
	if (!blocks->command.length && end && blocks->target == TARGET_TASKS)
		buffer_add(&blocks->command, subject + quoted, end - subject + (quoted ? -1 : 1));
}

static void take_comment(struct perf_blocks *blocks, const char *comment)
{
	const char *date = after_prefix(comment, "started on ");
	struct tm local = { .tm_isdst = -1 };

	if (date) {
		if (!blocks->started && strptime(date, "%a %b %d %T %Y", &local))
			blocks->started = fmax(mktime(&local), 0);
		start_run(blocks);
	} else if (blocks->comments.count < MAX_COMMENTS) {
		strings_add(&blocks->comments, comment);
	}
}

/* False for a line that may hold a count. */
static bool take_prose(struct perf_blocks *blocks, struct perf_block *block, const char *text)
{
	static const char heading[] = "Performance counter stats for ";
	const char *found;

	if (*text == '#') {
		take_comment(blocks, skip_blanks(text + 1));
	} else if (blocks->timed) {
		return false;
	} else if ((found = strstr(text, heading))) {
		take_heading(blocks, block, found + strlen(heading));
	} else if (is_digit(*text) && strstr(text, " seconds time elapsed")) {
		if (block->count && !blocks->after_footer) {
			block->elapsed =
				perf_number(span_between(text, perf_number_end(text)), true);
			blocks->after_footer = true;
			blocks->dialect.format = PERF_FORMAT_TABLE;
		}
	} else {
		return blocks->after_footer;
	}
	return true;
}

/* Leaves a line of counts in `held`, unless the line is of no use. */
static bool take_line(struct perf_blocks *blocks, struct perf_block *block, const char *text,
		      struct error *err)
{
	struct stream *stream = blocks->stream;
	struct perf_dialect dialect = blocks->dialect;
	struct perf_line *line = &blocks->held;

	text = skip_blanks(after_prefix(text, BYTE_ORDER_MARK) ?: text);
	if (!*text || take_prose(blocks, block, text))
		return true;
	enum perf_line_kind kind = perf_line_parse(text, &dialect, line);
	bool unfinished = !stream->line_ended && stream->ended && !stream_available(stream);

	/* A cut may have shortened the event's name to another's. */
	if (unfinished && blocks->dialect.format &&
	    (kind != PERF_LINE_COUNT || (line->loose && dialect.format == PERF_FORMAT_CSV) ||
	     (dialect.format == PERF_FORMAT_JSON && !strchr(text, '}')))) {
		blocks->cut_mid_line = is_digit(*text) || *text == '{' || *text == 'C';
		return true;
	}
	if (kind == PERF_LINE_DAMAGED && !unfinished)
		return FAIL(err,
			    "%s:%zu: the numbers in \"%.80s\" are not as perf prints them; give "
			    "what perf stat -o wrote, and not a spreadsheet's or an editor's copy",
			    stream->name, stream->line + 1, text);
	if (kind != PERF_LINE_COUNT || (blocks->timed && isnan(line->time)))
		return true;
	if (!line->loose || !isnan(line->time)) {
		drop_loose_rows(blocks, block);
		blocks->dialect = dialect;
	} else if (blocks->dialect.format == PERF_FORMAT_CSV) {
		return true;
	} else if (block->count >= MAX_LOOSE_ROWS) {
		drop_loose_rows(blocks, block);
	}
	blocks->timed = !isnan(line->time);
	blocks->holding = true;
	if (blocks->dialect.format)
		blocks->last_count_offset = stream->offset;
	return true;
}

/* Sets `holding` or `ended`. */
static bool find_count(struct perf_blocks *blocks, struct perf_block *block, struct error *err)
{
	while (!blocks->holding && !blocks->ended) {
		char *text;

		if (!stream_line(blocks->stream, &text, err))
			return false;
		blocks->ended = !text;
		if (text && !take_line(blocks, block, text, err))
			return false;
		if (blocks->stream->offset - blocks->last_count_offset > PERF_MAX_GAP_BYTES)
			return FAIL(err,
				    "%s has no count from perf stat in %d MiB, which is the limit; "
				    "keep the program's output apart with perf stat -o FILE",
				    blocks->stream->name, PERF_MAX_GAP_BYTES >> 20);
	}
	return true;
}

bool perf_blocks_read(struct perf_blocks *blocks, struct perf_block *block, struct error *err)
{
	const struct perf_line *line = &blocks->held;

	*block = (struct perf_block){ .rows = block->rows, .elapsed = NAN, .cpus_utilized = NAN };
	blocks->serial++;
	while (find_count(blocks, block, err)) {
		if (blocks->ended)
			return true;
		if (block->count && block->run == blocks->run && line->time < block->time)
			blocks->run++;
		if (block->count &&
		    (block->run != blocks->run || (blocks->timed && line->time != block->time)))
			return true;
		blocks->holding = false;
		if (!add_row(blocks, block, line, err))
			break;
	}
	return false;
}

void perf_blocks_free(struct perf_blocks *blocks)
{
	forget_names(blocks);
	free(blocks->names_of_spellings);
	free(blocks->places);
	free(blocks->columns);
	strings_free(&blocks->comments);
	buffer_free(&blocks->command);
	buffer_free(&blocks->key);
}
