/* subject.h - what a reading is about: the node, a CPU, a cgroup or a socket, with its labels.
 * Immutable and reference-counted, so snapshots share it across threads. A new subject starts new
 * counters. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "support/buffer.h"

enum scope {
	SCOPE_NODE,
	SCOPE_CPU,
	SCOPE_CGROUP,
	SCOPE_SOCKET,
	SCOPE_COUNT,
};

const char *scope_name(enum scope scope);

struct label {
	char *name, *value;
};

/* Owns its strings. A zeroed struct is an empty list. */
struct labels {
	struct label *items;
	size_t count;
};

void labels_add(struct labels *labels, const char *name, const char *value); /* skips "" */
const char *labels_get(const struct labels *labels, const char *name);	     /* or NULL */
void labels_free(struct labels *labels);
/* Appends name="value", escaped, after a comma unless `out` is empty. `value` is valid UTF-8. */
void label_write(struct buffer *out, const char *name, const char *value);

struct subject {
	atomic_int references;
	uint64_t serial; /* its identity */
	enum scope scope;
	/* A CPU's or socket's number, or a cgroup's path as valid UTF-8; "" for the node. It is
	 * the value of the label that has the scope's name. */
	char *name;
	struct labels labels;		     /* more labels of each series: namespace, pod, ... */
	struct labels info;		     /* those that only pmu_cgroup_info has */
	struct buffer label_text, info_text; /* the above, ready for the exposition */
};

/* Copies its arguments. All text is valid UTF-8 (see text_add_valid_utf8). The lists may be
 * NULL. */
struct subject *subject_new(enum scope scope, const char *name, const struct labels *labels,
			    const struct labels *info);
struct subject *subject_numbered(enum scope scope, int number);
/* The same subject, whose counters go on, with other `info`. */
struct subject *subject_with_info(const struct subject *subject, const struct labels *info);
struct subject *subject_hold(struct subject *subject);
void subject_release(struct subject *subject); /* accepts NULL */
