/* catalog.h - all that one CPU model could serve: the families of metrics/families.yaml, filled in
 * from the model's table and the user's own definitions. Immutable and reference-counted.
 * docs/cpu-tables.md describes the files. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "metrics/formula.h"
#include "metrics/identity.h"
#include "support/document.h"
#include "support/embedded.h"

#define TABLE_FOLDER "metrics/cpus/"

/* Events that are counted alike, and that a formula may combine. */
enum domain_kind {
	DOMAIN_SOFTWARE, /* per CPU, always on */
	DOMAIN_CORE,	 /* per CPU, in rotating groups; a hybrid processor has two */
	DOMAIN_UNCORE,	 /* per socket, always on */
};

enum {
	/* The domains' indexes: these two, then each core type's. */
	SOFTWARE_DOMAIN,
	UNCORE_DOMAIN,
	FIRST_CORE_DOMAIN,
	MAX_DOMAINS = FIRST_CORE_DOMAIN + 2,
	NO_INDEX = -1,
};

struct domain {
	enum domain_kind kind;
	const char *core_type;	  /* the label's value; NULL but on hybrid processors */
	struct strings pmus;	  /* globs for the core PMU's name in sysfs */
	int cycles, instructions; /* events, or NO_INDEX */
	int topdown;		  /* the metric at the tree's root, or NO_INDEX */
	long max_group_size;	  /* the table's limit; 0 leaves it to the PMU */
};

struct event {
	const char *name;
	const char *code;	/* see exporter/counting/encoding.h */
	struct strings aliases; /* other names in perf stat files */
	int domain;
	int leader;	 /* the event that must lead its group, or NO_INDEX */
	bool busy;	 /* it cannot be zero on a busy CPU */
	bool correction; /* it only corrects other counts, so a zero does no harm */
};

/* Metrics that are served under one name. */
struct family {
	const char *id;
	/* Names after "pmu_<scope>_", or after "pmu_" for a socket's; either may be NULL. The
	 * counter's lacks "_total". */
	const char *counter, *counter_help, *gauge, *gauge_help;
	const char *label; /* that tells its members apart, or NULL */
	double scale;	   /* gauge = scale * count / per */
	bool main;	   /* the gauge is served at the default detail of every scope */
	bool per_socket;
	struct strings owned; /* text that no document holds */
};

/* One formula, or several of which the first whose events are there is used. */
struct alternatives {
	struct formula *formulas; /* as parsed */
	const char **texts;
	size_t count;
};

struct metric {
	/* "family" or "family/member": cycles, cache_misses/l1d, topdown/backend_bound/core_bound.
	 * "topdown" itself counts all slots, and has no series. */
	char *id;
	const struct family *family;
	const char *member;  /* the value of the family's label, or NULL */
	const char *meaning; /* one sentence, the same on every CPU; may be NULL */
	const char *set;
	int domain;
	int level;  /* in the top-down tree, from 1; 0 for its root and outside it */
	int parent; /* in the tree, or NO_INDEX. A tree is stored depth first */
	int unless; /* an earlier metric that replaces it where served, or NO_INDEX */
	bool enabled;
	bool optional;		   /* a CPU that lacks it need not say so */
	bool first_class;	   /* level 1 or a stall share: it gets half of the slices */
	struct alternatives value; /* none where the CPU has no such thing */
	struct alternatives per;   /* the gauge's divisor; none when `value` is a ratio already */
};

struct term {
	const char *name;
	int domain; /* the core domain whose table defines it */
	struct alternatives value;
};

struct catalog {
	atomic_int references;
	const char *model; /* the cpu_model label */
	const char *title;
	struct cpu_identity identity;
	struct domain domains[MAX_DOMAINS];
	size_t domain_count;
	struct event *events;
	size_t event_count;
	int context_switches; /* among the events */
	struct term *terms;
	size_t term_count;
	struct family **families;
	size_t family_count;
	struct metric *metrics; /* a family's members stand together, in the families' order */
	size_t metric_count;
	struct node **documents; /* which the borrowed strings above point into */
	size_t document_count;
	const struct embedded_file *tables; /* while it is being made */
};

struct catalog_options {
	/* NULL picks by identity, and `generic` for an unknown CPU. */
	const char *model;
	/* With a model but no vendor, as for a perf stat file, only revision and smt are used; a
	 * revision of -1 stands for the table's `usual_revision`. */
	struct cpu_identity identity;
	/* The text of a user's table, which replaces the model's, and its name for errors. */
	const char *table_text, *table_name;
	/* The text of the configuration file, for its `sets`, `events` and `metrics`. */
	const char *config_text, *config_name;
	/* Tables in place of the shipped ones, as a recording has them, ending with a NULL path.
	 * They need a `model`. */
	const struct embedded_file *tables;
	bool all_sets; /* for reports, which give what the file's events allow */
};

struct catalog *catalog_new(const struct catalog_options *options, struct error *err);
struct catalog *catalog_hold(struct catalog *catalog);
void catalog_release(struct catalog *catalog); /* accepts NULL */

/* The glob before the first slash, or "software" for such an event's name, for the caller to free.
 * NULL when the code is the core PMU's. */
char *event_code_pmu(const char *code);

void catalog_list_models(struct strings *out);

/* By name or alias, in any case. `domain` is a core domain; software and uncore events are found
 * too. NO_INDEX when there is none. */
int catalog_find_event(const struct catalog *catalog, int domain, const char *name);
/* `core_type` picks among a hybrid's metrics; NULL takes the first. NO_INDEX when there is none. */
int catalog_find_metric(const struct catalog *catalog, const char *id, const char *core_type);
