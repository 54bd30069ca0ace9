#include "exporter/probe/summary.h"

#include <stdbool.h>

#include "support/alloc.h"

enum {
	LINE_WIDTH = 96,
	HEADING_WIDTH = 17,
};

static const char *text_of(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static long long number_of(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

/* Adds a word, on a new line indented that far when it does not fit. */
static void add_word(struct buffer *out, const char *word, size_t length, int indent)
{
	const char *newline = memrchr(buffer_text(out), '\n', out->length);
	size_t column = out->length - (newline ? (size_t)(newline + 1 - out->data) : 0);

	if (column + length >= LINE_WIDTH && column > (size_t)indent)
		buffer_printf(out, "\n%*s", indent, "");
	else if (column > (size_t)indent)
		buffer_add_text(out, " ");
	buffer_add(out, word, length);
}

static void add_name(struct buffer *out, const json_t *item, const char *blamed)
{
	struct buffer word = { 0 };

	buffer_add_text(&word, text_of(item, "name"));
	if (*text_of(item, "core_type"))
		buffer_printf(&word, "[%s]", text_of(item, "core_type"));
	if (*blamed)
		buffer_printf(&word, " (%s)", blamed);
	add_word(out, word.data, word.length, 4);
	buffer_free(&word);
}

static bool is_first_with(const json_t *list, size_t index, const char *key)
{
	for (size_t i = 0; i < index; i++)
		if (strcmp(text_of(json_array_get(list, i), key),
			   text_of(json_array_get(list, index), key)) == 0)
			return false;
	return true;
}

/* The names, under a heading for each value of `key`. */
static void add_grouped(struct buffer *out, const json_t *list, const char *key, const char *prefix)
{
	for (size_t first = 0; first < json_array_size(list); first++) {
		const char *value = text_of(json_array_get(list, first), key);
		const char *reason = text_of(json_array_get(list, first), "reason");
		/* Without a PMU, no one event is to blame. */
		bool blame = strcmp(reason, "no_pmu") != 0 && strcmp(reason, "no_permission") != 0;

		if (!is_first_with(list, first, key))
			continue;
		buffer_printf(out, "  %s%s:\n    ", *value ? prefix : "available", value);
		for (size_t i = first; i < json_array_size(list); i++) {
			const json_t *item = json_array_get(list, i);

			if (strcmp(text_of(item, key), value) == 0)
				add_name(out, item, blame ? text_of(item, "event") : "");
		}
		buffer_add_text(out, "\n");
	}
}

static void add_machine(struct buffer *out, const json_t *result)
{
	const json_t *pmus = json_object_get(result, "pmus");

	buffer_printf(out, "CPU              %s; %lld counted\n", text_of(result, "cpu_name"),
		      number_of(result, "cpus"));
	buffer_printf(out, "CPU table        %s: %s\n", text_of(result, "cpu_model"),
		      text_of(result, "cpu_table"));
	buffer_printf(out, "Hypervisor       %s\n",
		      *text_of(result, "hypervisor") ? text_of(result, "hypervisor") : "none");
	buffer_printf(out, "Hardware PMU     %s\n",
		      json_is_true(json_object_get(result, "hardware_pmu")) ? "yes" : "no");
	buffer_add_text(out, "PMUs             ");
	for (size_t i = 0; i < json_array_size(pmus); i++)
		add_word(out, json_string_value(json_array_get(pmus, i)),
			 json_string_length(json_array_get(pmus, i)), HEADING_WIDTH);
	buffer_printf(out, "\nUsable counters  %lld\n", number_of(result, "usable_counters"));
	if (json_is_integer(json_object_get(result, "read_nanoseconds")))
		buffer_printf(out, "One read         %lld ns\n",
			      number_of(result, "read_nanoseconds"));
	buffer_printf(out, "Cgroups          %lld, by the method %s\n",
		      number_of(result, "cgroups"), text_of(result, "cgroup_method"));
	buffer_printf(out,
		      "To expect        %lld descriptors for counting, and about %lld series\n",
		      number_of(result, "descriptors"), number_of(result, "series"));
}

void probe_summarise(struct buffer *out, const json_t *result)
{
	const json_t *advice = json_object_get(result, "advice");

	add_machine(out, result);
	buffer_add_text(out, "\nEvents\n");
	add_grouped(out, json_object_get(result, "events"), "status", "");
	buffer_add_text(out, "\nMetrics\n");
	add_grouped(out, json_object_get(result, "metrics"), "explanation", "absent, as ");
	if (json_array_size(advice))
		buffer_add_text(out, "\nWhat to do\n");
	for (size_t i = 0; i < json_array_size(advice); i++) {
		buffer_add_text(out, "  - ");
		for (const char *word = json_string_value(json_array_get(advice, i)); *word;
		     word += strspn(word, " ")) {
			add_word(out, word, strcspn(word, " "), 4);
			word += strcspn(word, " ");
		}
		buffer_add_text(out, "\n");
	}
}
