#include "metrics/subject.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/alloc.h"

const char *scope_name(enum scope scope)
{
	static const char *const names[SCOPE_COUNT] = { "node", "cpu", "cgroup", "socket" };

	return names[scope];
}

void labels_add(struct labels *labels, const char *name, const char *value)
{
	if (*value)
		*ARRAY_PUSH(labels->items, labels->count) =
			(struct label){ xstrdup(name), xstrdup(value) };
}

const char *labels_get(const struct labels *labels, const char *name)
{
	for (size_t i = 0; i < labels->count; i++)
		if (strcmp(labels->items[i].name, name) == 0)
			return labels->items[i].value;
	return NULL;
}

void labels_free(struct labels *labels)
{
	for (size_t i = 0; i < labels->count; i++) {
		free(labels->items[i].name);
		free(labels->items[i].value);
	}
	free(labels->items);
	*labels = (struct labels){ 0 };
}

void label_write(struct buffer *out, const char *name, const char *value)
{
	buffer_printf(out, "%s%s=\"", out->length ? "," : "", name);
	for (;;) {
		size_t plain = strcspn(value, "\\\"\n");

		buffer_add(out, value, plain);
		value += plain;
		if (!*value)
			break;
		buffer_printf(out, "\\%c", *value == '\n' ? 'n' : *value);
		value++;
	}
	buffer_add_text(out, "\"");
}

static void take_labels(struct labels *to, struct buffer *text, const struct labels *from)
{
	for (size_t i = 0; from && i < from->count; i++) {
		labels_add(to, from->items[i].name, from->items[i].value);
		label_write(text, from->items[i].name, from->items[i].value);
	}
	buffer_text(text);
}

struct subject *subject_new(enum scope scope, const char *name, const struct labels *labels,
			    const struct labels *info)
{
	static atomic_uint_fast64_t serials;
	struct subject *subject = xcalloc(1, sizeof(*subject));

	subject->references = 1;
	subject->serial = ++serials;
	subject->scope = scope;
	subject->name = xstrdup(name);
	if (scope != SCOPE_NODE)
		label_write(&subject->label_text, scope_name(scope), name);
	take_labels(&subject->labels, &subject->label_text, labels);
	take_labels(&subject->info, &subject->info_text, info);
	return subject;
}

struct subject *subject_numbered(enum scope scope, int number)
{
	char name[16];

	snprintf(name, sizeof(name), "%d", number);
	return subject_new(scope, name, NULL, NULL);
}

struct subject *subject_with_info(const struct subject *subject, const struct labels *info)
{
	struct subject *same = subject_new(subject->scope, subject->name, &subject->labels, info);

	same->serial = subject->serial;
	return same;
}

struct subject *subject_hold(struct subject *subject)
{
	subject->references++;
	return subject;
}

void subject_release(struct subject *subject)
{
	if (!subject || --subject->references)
		return;
	free(subject->name);
	labels_free(&subject->labels);
	labels_free(&subject->info);
	buffer_free(&subject->label_text);
	buffer_free(&subject->info_text);
	free(subject);
}
