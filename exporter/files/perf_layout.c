#include "exporter/files/perf_layout.h"

#include <math.h>
#include <stdlib.h>

#include "exporter/files/notes.h"
#include "exporter/files/perf_command.h"
#include "support/alloc.h"

enum {
	MAX_GROUPS = 256,
	CACHE_LINE_BYTES = 64, /* of the events that perf prints as an amount of data */
};

/* The groups while they are put together. */
struct draft {
	struct group *groups; /* with room for MAX_GROUPS */
	size_t group_count;
	int *events; /* for each column, or NO_INDEX */
	enum reason *reasons;
};

static void identify(struct perf_layout *layout, const struct perf_column *column,
		     struct column_use *use)
{
	struct event_name name;
	const char *unit = column->unit;

	event_name_parse(column->name, &name);
	use->match = event_matcher_find(layout->matcher, column->name);
	use->factor = strcasecmp(unit, "msec") == 0	      ? 1e-3
		      : !*unit || strcasecmp(unit, "ns") == 0 ? 1e-9
							      : 0;
	if (use->factor && strcasecmp(name.body, "task-clock") == 0) {
		use->role = COLUMN_TASK_CLOCK;
	} else if (use->factor && strcasecmp(name.body, "cpu-clock") == 0) {
		use->role = COLUMN_CPU_CLOCK;
	} else if (use->factor && strcasecmp(name.body, "duration_time") == 0) {
		use->role = COLUMN_DURATION;
	} else {
		use->factor = !*unit			   ? 1
			      : strcmp(unit, "MiB") == 0   ? (double)(1 << 20) / CACHE_LINE_BYTES
			      : strcmp(unit, "Bytes") == 0 ? 1.0 / CACHE_LINE_BYTES
							   : 0;
		if (!use->factor)
			use->match.event = use->match.event_in_mode = NO_INDEX;
		if (use->match.event != NO_INDEX || use->match.event_in_mode != NO_INDEX)
			layout->named_events += use->match.by_name;
		else if (!after_prefix(column->name, PERF_COMMAND_MARK))
			note_add(&layout->unknown_events, "%s", column->name);
		if (use->match.ambiguous)
			note_add(&layout->notes, "Events without their PMU (cpu_core/cycles/) are "
						 "left out: they may "
						 "be sums over both core types.");
	}
	event_name_free(&name);
}

/* True if a column is new to the run, or has its first count. */
static bool survey(struct perf_layout *layout, const struct perf_blocks *blocks,
		   const struct perf_block *block)
{
	bool news = false;

	for (size_t i = 0; block->run != layout->run && i < layout->order_count; i++) {
		struct column_use *use = &layout->uses[layout->order[i]];

		use->listed = use->counted = use->unsupported = false;
		use->percent_sum = use->percent_rows = 0;
	}
	if (block->run != layout->run)
		layout->order_count = 0;
	layout->run = block->run;
	for (const struct perf_row *row = block->rows; row < block->rows + block->count; row++) {
		struct column_use *use = &layout->uses[row->column];

		if (use->counted)
			continue;
		if (!use->listed) {
			*ARRAY_PUSH(layout->order, layout->order_count) = row->column;
			use->on_cpus = blocks->places[row->place].kind == PLACE_CPU;
			use->listed = news = true;
		}
		use->unsupported |= row->state == COUNT_UNSUPPORTED;
		if (row->state == COUNT_MEASURED) {
			use->percent_sum += row->running_percent;
			use->percent_rows++;
			news = true;
		}
	}
	for (size_t i = 0; news && i < layout->order_count; i++)
		layout->uses[layout->order[i]].counted =
			layout->uses[layout->order[i]].percent_rows;
	return news;
}

static int domain_of(const struct perf_layout *layout, int event)
{
	return event == NO_INDEX ? NO_INDEX : layout->catalog->events[event].domain;
}

/* A file's metrics all cover one mode: that of most core events, or else of most software ones. */
static void choose_mode(struct perf_layout *layout)
{
	size_t votes[MODE_COUNT] = { 0 };

	if (layout->mode_chosen)
		return;
	for (size_t i = 0; i < layout->order_count; i++) {
		const struct column_use *use = &layout->uses[layout->order[i]];
		int domain = domain_of(layout, use->match.event);

		if (use->counted && domain != NO_INDEX && domain != UNCORE_DOMAIN) {
			votes[use->match.mode] += domain == SOFTWARE_DOMAIN ? 1 : PERF_MAX_COLUMNS;
			layout->mode_chosen = true;
		}
	}
	for (unsigned mode = 0; mode < MODE_COUNT; mode++)
		if (votes[mode] > votes[layout->mode])
			layout->mode = mode;
	if (layout->mode)
		note_add(&layout->notes, "The counts cover %s mode only (:%s).",
			 layout->mode & MODE_GUEST    ? "guest"
			 : layout->mode & MODE_USER   ? "user"
			 : layout->mode & MODE_KERNEL ? "kernel"
						      : "hypervisor",
			 mode_modifier(layout->mode));
}

/* The scheduler runs in the kernel, so in any other mode its events read a false zero. */
static bool is_blind(const struct event *event, unsigned mode)
{
	return mode && mode != MODE_KERNEL &&
	       (strcmp(event->name, "context_switches") == 0 ||
		strcmp(event->name, "migrations") == 0);
}

static int usable_event(struct perf_layout *layout, const struct perf_column *column,
			const struct column_use *use)
{
	const struct event_match *match = &use->match;

	if (domain_of(layout, match->event) == UNCORE_DOMAIN)
		return match->event;
	if (match->mode == layout->mode && match->event != NO_INDEX)
		return is_blind(&layout->catalog->events[match->event], match->mode) ? NO_INDEX
										     : match->event;
	if (!layout->mode && match->event_in_mode != NO_INDEX)
		return match->event_in_mode;
	if (match->event != NO_INDEX && use->counted)
		note_add(&layout->notes,
			 "%s is left out: it counts in another mode than the other events.",
			 column->name);
	return NO_INDEX;
}

/* Makes a group of the columns' events, and leaves its number in their `slot`. */
static void add_group(struct perf_layout *layout, struct draft *draft, const uint32_t *columns,
		      size_t count)
{
	if (!count || draft->group_count == MAX_GROUPS)
		return;
	struct group *group = &draft->groups[draft->group_count];

	group->domain = domain_of(layout, draft->events[columns[0]]);
	for (size_t i = 0; i < count; i++) {
		struct column_use *use = &layout->uses[columns[i]];
		int event = draft->events[columns[i]];

		if (group_position(group, event) == NO_INDEX)
			*ARRAY_PUSH(group->events, group->count) = event;
		use->role = COLUMN_EVENT;
		use->domain = group->domain;
		use->slot = draft->group_count;
	}
	draft->group_count++;
}

static size_t find_event(const struct draft *draft, const uint32_t *columns, size_t from, size_t to)
{
	while (from < to && draft->events[columns[from]] != draft->events[columns[to]])
		from++;
	return from;
}

/* Whether the column at `at` ran for the same share of the time as the one before it. */
static bool ran_with_previous(const struct perf_layout *layout, const uint32_t *columns,
			      size_t count, size_t at)
{
	if (at == 0 || at >= count)
		return false;
	const struct column_use *a = &layout->uses[columns[at - 1]],
				*b = &layout->uses[columns[at]];

	return fabs(a->percent_sum / a->percent_rows - b->percent_sum / b->percent_rows) < 0.005;
}

/* perf does not print its groups, which matter only where an event is listed more than once. A
 * group's events stand together, and ran for the same share of the time. Where that does not tell
 * them apart, as with events that were not grouped, the repeated event is taken to stand at the
 * same place in each. */
static void add_core_groups(struct perf_layout *layout, struct draft *draft,
			    const uint32_t *columns, size_t count)
{
	size_t start = 0, repeat = 0;

	while (repeat < count && find_event(draft, columns, 0, repeat) == repeat)
		repeat++;
	for (size_t i = 1; repeat < count && i < count; i++) {
		size_t earlier = find_event(draft, columns, start, i), end = i;

		if (ran_with_previous(layout, columns, count, i) ||
		    !(ran_with_previous(layout, columns, count, i - 1) ||
		      ran_with_previous(layout, columns, count, i + 1))) {
			if (earlier == i)
				continue;
			end = i - (earlier - start) > earlier ? i - (earlier - start) : earlier + 1;
		}
		add_group(layout, draft, columns + start, end - start);
		start = end;
	}
	add_group(layout, draft, columns + start, count - start);
}

/* An event's first column is used, and those of the PMU's other instances add to it. */
static size_t drop_repeats(struct perf_layout *layout, const struct perf_blocks *blocks,
			   const struct draft *draft, uint32_t *columns, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		const char *instance = layout->uses[columns[i]].match.instance;
		bool repeat = blocks->columns[columns[i]].repeated;

		for (size_t j = 0; j < kept && !repeat; j++) {
			const char *other = layout->uses[columns[j]].match.instance;

			repeat = draft->events[columns[j]] == draft->events[columns[i]] &&
				 (!*instance || !*other || strcmp(instance, other) == 0);
		}
		if (!repeat)
			columns[kept++] = columns[i];
	}
	return kept;
}

/* With -A, older versions of perf print each memory controller on a line of its own under one
 * name, just as they print an event that was asked for twice. */
static void drop_ambiguous_uncore(struct perf_layout *layout, const struct perf_blocks *blocks,
				  struct draft *draft)
{
	for (size_t i = 0; i < layout->order_count; i++) {
		uint32_t column = layout->order[i];
		const struct column_use *use = &layout->uses[column];
		int event = draft->events[column];

		if (domain_of(layout, event) != UNCORE_DOMAIN || !use->on_cpus ||
		    !blocks->columns[column].repeated || *use->match.instance)
			continue;
		note_add(&layout->notes,
			 "%s is left out: it is listed several times for one CPU, and those may be "
			 "parts or repeats. Use --per-socket in place of -A.",
			 blocks->columns[column].name);
		for (size_t j = 0; j < layout->order_count; j++)
			if (draft->events[layout->order[j]] == event)
				draft->events[layout->order[j]] = NO_INDEX;
	}
}

static void choose_events(struct perf_layout *layout, const struct perf_blocks *blocks,
			  struct draft *draft)
{
	for (size_t i = 0; i < layout->catalog->event_count; i++)
		draft->reasons[i] = REASON_NOT_IN_FILE;
	for (size_t i = 0; i < layout->order_count; i++) {
		uint32_t column = layout->order[i];
		struct column_use *use = &layout->uses[column];
		int event = usable_event(layout, &blocks->columns[column], use);

		if (use->role == COLUMN_EVENT)
			use->role = COLUMN_UNUSED;
		if (event != NO_INDEX && !use->counted)
			draft->reasons[event] =
				use->unsupported ? REASON_NOT_SUPPORTED : REASON_NOT_RUNNING;
		draft->events[column] = use->counted ? event : NO_INDEX;
	}
	drop_ambiguous_uncore(layout, blocks, draft);
}

static bool has_groups(const struct plan *plan, const struct draft *draft)
{
	if (!plan || plan->group_count != draft->group_count)
		return false;
	for (size_t i = 0; i < plan->group_count; i++)
		if (plan->groups[i].count != draft->groups[i].count ||
		    memcmp(plan->groups[i].events, draft->groups[i].events,
			   plan->groups[i].count * sizeof(int)) != 0)
			return false;
	return true;
}

static void adopt(struct perf_layout *layout, struct draft *draft)
{
	for (size_t i = 0; i < draft->group_count; i++)
		for (size_t j = 0; j < draft->groups[i].count; j++)
			draft->reasons[draft->groups[i].events[j]] = REASON_NONE;
	if (!has_groups(layout->plan, draft)) {
		plan_release(layout->plan);
		layout->plan = plan_new(layout->catalog, draft->groups, draft->group_count,
					draft->reasons, true);
	}
	for (size_t i = 0; i < layout->order_count; i++) {
		struct column_use *use = &layout->uses[layout->order[i]];

		if (use->role == COLUMN_EVENT) {
			const struct group *group = &layout->plan->groups[use->slot];

			use->slot = group->offset + 1 +
				    group_position(group, draft->events[layout->order[i]]);
		}
	}
}

static void make_plan(struct perf_layout *layout, const struct perf_blocks *blocks)
{
	struct draft draft = {
		.groups = xcalloc(MAX_GROUPS, sizeof(struct group)),
		.events = xcalloc(layout->count, sizeof(int)),
		.reasons = xcalloc(layout->catalog->event_count, sizeof(enum reason)),
	};
	uint32_t *columns = xcalloc(layout->order_count, sizeof(*columns));

	choose_events(layout, blocks, &draft);
	for (int domain = 0; domain < (int)layout->catalog->domain_count; domain++) {
		size_t count = 0;

		for (size_t i = 0; i < layout->order_count; i++)
			if (domain_of(layout, draft.events[layout->order[i]]) == domain)
				columns[count++] = layout->order[i];
		if (domain >= FIRST_CORE_DOMAIN)
			add_core_groups(layout, &draft, columns, count);
		else
			add_group(layout, &draft, columns,
				  drop_repeats(layout, blocks, &draft, columns, count));
	}
	adopt(layout, &draft);
	for (size_t i = 0; i < draft.group_count; i++)
		free(draft.groups[i].events);
	free(draft.groups);
	free(draft.events);
	free(draft.reasons);
	free(columns);
}

void perf_layout_update(struct perf_layout *layout, const struct perf_blocks *blocks,
			const struct perf_block *block)
{
	if (!layout->matcher)
		layout->matcher = event_matcher_new(layout->catalog);
	while (layout->count < blocks->column_count) {
		const struct perf_column *column = &blocks->columns[layout->count];

		identify(layout, column, ARRAY_PUSH(layout->uses, layout->count));
	}
	if (survey(layout, blocks, block)) {
		choose_mode(layout);
		make_plan(layout, blocks);
	}
}

const struct perf_column *perf_layout_stranger(const struct perf_layout *layout,
					       const struct perf_blocks *blocks,
					       const struct perf_block *block)
{
	for (size_t i = 0; block->run == layout->run && i < block->count; i++)
		if (block->rows[i].column >= layout->count ||
		    !layout->uses[block->rows[i].column].listed)
			return &blocks->columns[block->rows[i].column];
	return NULL;
}

void perf_layout_free(struct perf_layout *layout)
{
	event_matcher_free(layout->matcher);
	plan_release(layout->plan);
	catalog_release(layout->catalog);
	strings_free(&layout->notes);
	strings_free(&layout->unknown_events);
	free(layout->uses);
	free(layout->order);
	*layout = (struct perf_layout){ 0 };
}
