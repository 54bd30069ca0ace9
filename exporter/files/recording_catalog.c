#include "exporter/files/recording_catalog.h"

#include <stdlib.h>

#include "exporter/files/notes.h"
#include "support/alloc.h"
#include "support/embedded.h"

const char *domain_name(const struct domain *domain)
{
	return domain->kind == DOMAIN_SOFTWARE ? "software"
	       : domain->kind == DOMAIN_UNCORE ? "uncore"
					       : domain->core_type ?: "core";
}

static struct catalog *from_recorded_tables(struct catalog_options options, json_t *tables,
					    struct error *err)
{
	struct embedded_file *files = xcalloc(json_object_size(tables) + 1, sizeof(*files));
	size_t count = 0;
	const char *path;
	json_t *text;

	json_object_foreach(tables, path, text) {
		if (json_is_string(text))
			files[count++] = (struct embedded_file){ path, json_string_value(text),
								 json_string_value(text) +
									 json_string_length(text) };
	}
	options.tables = files;
	struct catalog *catalog = catalog_new(&options, err);

	free(files);
	return catalog;
}

struct catalog *recorded_catalog(const json_t *header, const char *model, struct strings *notes,
				 struct error *err)
{
	struct catalog_options options = { .table_name = "the recorded table",
					   .config_name = "the recorded configuration" };
	struct cpu_identity *cpu = &options.identity;
	struct catalog *catalog;
	const char *vendor;
	json_t *tables;
	int smt, guest;

	if (json_unpack((json_t *)header, "{ss s{ss si si si sb sb} so s?s s?s}", "model",
			&options.model, "identity", "vendor", &vendor, "family", &cpu->family,
			"model", &cpu->model, "revision", &cpu->revision, "smt", &smt, "guest",
			&guest, "tables", &tables, "own_table", &options.table_text, "config",
			&options.config_text) < 0) {
		error_set(err, "its header does not describe a CPU; record again");
		return NULL;
	}
	snprintf(cpu->vendor, sizeof(cpu->vendor), "%s", vendor);
	cpu->smt = smt;
	cpu->guest = guest;
	if (!model) {
		if ((catalog = from_recorded_tables(options, tables, err)))
			return catalog;
		note_add(notes,
			 "This release cannot load the recorded tables, and uses its own (%s).",
			 err->text);
	}
	options.model = model ?: options.model;
	options.table_text = NULL;
	if ((catalog = catalog_new(&options, err)) || !options.config_text)
		return catalog;
	note_add(notes, "The recorded configuration's own metrics are left out (%s).", err->text);
	options.config_text = NULL;
	options.all_sets = true;
	return catalog_new(&options, err);
}

static enum reason reason_named(const char *name)
{
	for (enum reason reason = REASON_OFF; name && reason < REASON_COUNT; reason++)
		if (strcmp(reason_name(reason), name) == 0)
			return reason;
	return REASON_NOT_IN_FILE;
}

static bool read_domains(struct recorded_plan *out, const json_t *names,
			 const struct catalog *catalog)
{
	out->domain_count = json_array_size(names);
	if (out->domain_count > MAX_DOMAINS)
		return false;
	for (size_t i = 0; i < out->domain_count; i++) {
		const char *name = json_string_value(json_array_get(names, i));

		out->domains[i] = NO_INDEX;
		for (size_t j = 0; name && j < catalog->domain_count; j++)
			if (strcmp(domain_name(&catalog->domains[j]), name) == 0)
				out->domains[i] = j;
	}
	return true;
}

/* What was counted is the code. Names change from release to release, and only break ties. */
static bool read_events(struct recorded_plan *out, const json_t *events,
			const struct event_matcher *matcher, struct input_info *info,
			enum reason *reasons)
{
	out->event_count = json_array_size(events);
	if (out->event_count > RECORDING_MAX_EVENTS)
		return false;
	out->events = xcalloc(out->event_count, sizeof(*out->events));
	for (size_t i = 0; i < out->event_count; i++) {
		const char *name, *code, *absent = NULL;
		int domain, event = NO_INDEX;

		if (json_unpack(json_array_get(events, i), "{ss ss si s?s}", "name", &name, "code",
				&code, "domain", &domain, "absent", &absent) < 0 ||
		    domain < 0 || domain >= (int)out->domain_count)
			return false;
		if (out->domains[domain] != NO_INDEX)
			event = event_matcher_find_code(matcher, out->domains[domain], name, code);
		if (event != NO_INDEX)
			reasons[event] = reason_named(absent);
		else if (!absent)
			note_add(&info->unknown_events, "%s", name);
		out->events[i] = event;
	}
	return true;
}

/* Leaves out the events that the catalog lacks. `width` is that of the groups before. */
static bool read_group(struct recorded_plan *out, const json_t *members,
		       const struct catalog *catalog, size_t width, struct group *group)
{
	size_t first = out->width;

	if (out->width + 1 + json_array_size(members) > RECORDING_MAX_WIDTH)
		return false;
	*ARRAY_PUSH(out->slots, out->width) = width;
	for (size_t i = 0; i < json_array_size(members); i++) {
		size_t number = json_integer_value(json_array_get(members, i));
		int *slot = ARRAY_PUSH(out->slots, out->width);

		if (number >= out->event_count)
			return false;
		int event = out->events[number];

		*slot = NO_INDEX;
		if (event == NO_INDEX || group_position(group, event) != NO_INDEX)
			continue;
		if (group->count && catalog->events[event].domain != group->domain)
			return false;
		group->domain = catalog->events[event].domain;
		*slot = width + 1 + group->count;
		*ARRAY_PUSH(group->events, group->count) = event;
	}
	/* Estimates go by a group's cycles. */
	if (group->domain >= FIRST_CORE_DOMAIN &&
	    group_position(group, catalog->domains[group->domain].cycles) == NO_INDEX)
		group->count = 0;
	while (!group->count && first < out->width)
		out->slots[first++] = NO_INDEX;
	return true;
}

static bool read_groups(struct recorded_plan *out, const json_t *lists, struct catalog *catalog,
			const enum reason *reasons)
{
	struct group *groups = xcalloc(RECORDING_MAX_GROUPS + 1, sizeof(*groups));
	bool valid = json_array_size(lists) <= RECORDING_MAX_GROUPS;
	size_t count = 0, width = 0;

	for (size_t i = 0; valid && i < json_array_size(lists); i++) {
		valid = read_group(out, json_array_get(lists, i), catalog, width, &groups[count]);
		if (groups[count].count)
			width += 1 + groups[count++].count;
	}
	if (valid)
		out->plan = plan_new(catalog, groups, count, reasons, false);
	for (size_t i = 0; i <= count; i++)
		free(groups[i].events);
	free(groups);
	return valid;
}

bool recorded_plan_read(struct recorded_plan *out, const json_t *record,
			const struct event_matcher *matcher, struct input_info *info)
{
	enum reason *reasons = xcalloc(info->catalog->event_count, sizeof(*reasons));
	struct recorded_plan fresh = { 0 };
	bool valid =
		read_domains(&fresh, json_object_get(record, "domains"), info->catalog) &&
		read_events(&fresh, json_object_get(record, "events"), matcher, info, reasons) &&
		read_groups(&fresh, json_object_get(record, "groups"), info->catalog, reasons);

	recorded_plan_free(out);
	*out = fresh;
	free(reasons);
	return valid;
}

void recorded_plan_free(struct recorded_plan *plan)
{
	plan_release(plan->plan);
	free(plan->events);
	free(plan->slots);
	*plan = (struct recorded_plan){ 0 };
}
