#include "exporter/files/perf_model.h"

#include <stdlib.h>

#include "exporter/files/notes.h"
#include "exporter/files/perf_command.h"
#include "support/alloc.h"

#define GENERIC "generic"

const char *perf_file_says(const struct perf_blocks *blocks, const char *key)
{
	const char *rest;

	for (size_t i = 0; i < blocks->comments.count; i++)
		if ((rest = after_prefix(blocks->comments.items[i], key)) && *rest == ':')
			return skip_blanks(rest + 1);
	for (size_t i = 0; i < blocks->column_count; i++)
		if ((rest = after_prefix(blocks->columns[i].name, PERF_COMMAND_MARK)) &&
		    (rest = after_prefix(rest, key)) && *rest == '.')
			return rest + 1;
	return NULL;
}

static bool lay_out(const char *model, bool smt, const struct perf_blocks *blocks,
		    const struct perf_block *block, struct perf_layout *out, struct error *err)
{
	const char *revision = perf_file_says(blocks, "revision");
	struct catalog_options options = {
		.model = model,
		.identity = { .revision = -1, .smt = smt },
		.all_sets = true,
	};

	if (revision && is_digit(*revision))
		options.identity.revision = (int)(strtoul(revision, NULL, 0) & 0xffff);
	*out = (struct perf_layout){ .catalog = catalog_new(&options, err) };
	if (out->catalog)
		perf_layout_update(out, blocks, block);
	return out->catalog;
}

static size_t metrics_served(const struct perf_layout *layout)
{
	size_t count = 0;

	for (size_t i = 0; i < layout->catalog->metric_count; i++)
		count += layout->plan->bindings[i].reason == REASON_NONE;
	return count;
}

/* Formulas for SMT need further events, and hold without it too. */
static bool lay_out_with_smt_guessed(const char *model, const struct perf_blocks *blocks,
				     const struct perf_block *block, struct perf_layout *out,
				     struct error *err)
{
	const char *said = perf_file_says(blocks, "smt");
	struct perf_layout without;

	if (!lay_out(model, !said || !after_prefix(said, "off"), blocks, block, out, err))
		return false;
	if (said)
		return true;
	if (!lay_out(model, false, blocks, block, &without, err))
		return false;
	if (metrics_served(&without) > metrics_served(out)) {
		struct perf_layout with = *out;

		*out = without;
		without = with;
		note_add(&out->notes, "SMT is taken to be off, since the file lacks the events "
				      "that this CPU's formulas need with it.");
	}
	perf_layout_free(&without);
	return true;
}

static bool has_tree(const struct perf_layout *layout)
{
	for (size_t i = 0; i < layout->catalog->metric_count; i++)
		if (layout->catalog->metrics[i].level &&
		    layout->plan->bindings[i].reason == REASON_NONE)
			return true;
	return false;
}

/* A table has only the events that it needs, so knowing the most names does not single a model
 * out while another can make a tree of the same counts, with its own width. */
static bool list_candidates(const struct perf_blocks *blocks, const struct perf_block *block,
			    struct strings *candidates, struct error *err)
{
	struct strings models = { 0 };
	size_t most = 0, generic = 0, i;

	catalog_list_models(&models);
	struct {
		size_t named_events;
		bool tree;
	} *fits = xcalloc(models.count, sizeof(*fits));

	for (i = 0; i < models.count; i++) {
		struct perf_layout layout;

		if (!lay_out(models.items[i], false, blocks, block, &layout, err))
			break;
		fits[i].named_events = layout.named_events;
		fits[i].tree = has_tree(&layout);
		most = layout.named_events > most ? layout.named_events : most;
		if (strcmp(models.items[i], GENERIC) == 0)
			generic = layout.named_events;
		perf_layout_free(&layout);
	}
	bool all_read = i == models.count;

	for (i = 0; most > generic && i < models.count; i++)
		if (fits[i].named_events == most || fits[i].tree)
			strings_add(candidates, models.items[i]);
	free(fits);
	strings_free(&models);
	return all_read;
}

static void explain(struct perf_layout *layout, const struct strings *candidates)
{
	struct buffer list = { 0 };

	for (size_t i = 0; i < candidates->count; i++)
		buffer_printf(&list, "%s%s", i ? ", " : "", candidates->items[i]);
	if (candidates->count == 1)
		note_add(&layout->notes,
			 "The CPU is taken to be %s, the only model that has these events; "
			 "--cpu MODEL overrides that.",
			 list.data);
	else if (candidates->count)
		note_add(&layout->notes,
			 "The file does not say which CPU it is from, so only the portable events "
			 "are read; --cpu MODEL gives more. Its events fit %s.",
			 list.data);
	else if (layout->unknown_events.count)
		note_add(&layout->notes, "The file does not say which CPU it is from; with --cpu "
					 "MODEL, raw event codes are read too.");
	buffer_free(&list);
}

static void mark_unconfirmed(struct perf_layout *layout)
{
	for (size_t i = 0; i < layout->catalog->metric_count; i++) {
		const struct metric *metric = &layout->catalog->metrics[i];

		if (layout->plan->bindings[i].reason == REASON_NONE && metric->set &&
		    strcmp(metric->set, "unconfirmed") == 0)
			note_add(&layout->notes,
				 "No primary source confirms the byte size behind %s.", metric->id);
	}
}

static bool generic_knows_all(const struct perf_blocks *blocks, const struct perf_block *block,
			      struct error *err)
{
	struct perf_layout layout;
	bool all = lay_out(GENERIC, false, blocks, block, &layout, err) &&
		   !layout.unknown_events.count;

	perf_layout_free(&layout);
	return all;
}

bool perf_model_choose(const char *model, const struct perf_blocks *blocks,
		       const struct perf_block *block, struct perf_layout *out, struct error *err)
{
	struct strings candidates = { 0 };

	bool named = model || (model = perf_file_says(blocks, "model"));
	bool chosen = named || generic_knows_all(blocks, block, err) ||
		      list_candidates(blocks, block, &candidates, err);

	if (!named)
		model = candidates.count == 1 ? candidates.items[0] : GENERIC;
	chosen = chosen && lay_out_with_smt_guessed(model, blocks, block, out, err);
	if (chosen && !named)
		explain(out, &candidates);
	if (chosen)
		mark_unconfirmed(out);
	strings_free(&candidates);
	return chosen;
}
