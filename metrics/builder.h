/* builder.h - a catalog in the making. catalog.c reads the tables, and user_metrics.c the user's
 * own definitions. */
#pragma once

#include "metrics/table.h"

struct builder {
	struct catalog *catalog;
	const struct node *shared; /* families.yaml */
	const struct node *config; /* or NULL */
	struct cpu_table tables[MAX_DOMAINS];
	bool all_sets;
	struct error *err;
};

/* Adds the event that the map's entry defines, unless it belongs to another core domain. */
bool builder_add_event(struct builder *builder, int core_domain, const struct node *entry);

struct family *builder_add_family(struct builder *builder, const char *id);

/* Appends the metric for that core domain; `member`, `value` and `per` may be NULL. Its events
 * decide the domain that it ends up in. It stays in the catalog after a failure too. */
bool builder_add_metric(struct builder *builder, const struct family *family, const char *member,
			int core_domain, const struct node *value, const struct node *per);
void builder_drop_last_metric(struct builder *builder);

bool alternatives_parse(struct alternatives *out, const struct node *node, struct error *err);
void alternatives_free(struct alternatives *alternatives);
void metric_free(struct metric *metric);

bool builder_add_user_events(struct builder *builder);
bool builder_add_user_metrics(struct builder *builder);
