/* config.h - the settings: defaults, then the optional YAML file, then flags. */
#pragma once

#include "metrics/snapshot.h"
#include "support/error.h"
#include "support/text.h"

enum method_choice {
	METHOD_AUTO, /* BPF, else the kernel's cgroup events */
	METHOD_BPF,
	METHOD_PERF,
	METHOD_NONE,
};

struct config {
	double interval_seconds; /* interval: 1s */
	double window_seconds;	 /* window: 15s */
	bool paused;		 /* paused: false */

	char *cpu_model;		 /* cpu.model; NULL detects it */
	char *table_name, *table_text;	 /* cpu.table: a file; NULL for none */
	struct number_set cpus;		 /* cpu.include less cpu.exclude; all by default */
	struct number_set excluded_cpus; /* cpu.exclude */
	long reserved_counters;		 /* cpu.reserved_counters: 0 */
	double slice_seconds;		 /* cpu.slice: 250ms */

	struct strings cgroup_include;	  /* cgroups.include: globs; none for the default choice */
	struct strings cgroup_exclude;	  /* cgroups.exclude: globs */
	long cgroup_limit;		  /* cgroups.limit: 8192 */
	enum method_choice cgroup_method; /* cgroups.method: auto */
	double hook_budget;		  /* cgroups.budget: 0.005 of each CPU */
	long descriptor_budget;		  /* cgroups.descriptors: 16384, for the perf method */

	/* detail.node, .cpu and .cgroup: enabled, topdown_level, gauges. The socket's follows the
	 * node's. */
	struct detail detail[SCOPE_COUNT];

	double dram_peak_bytes_per_second; /* dram.peak_bytes_per_second, a socket's; 0: unknown */
	struct strings pod_labels;	   /* kubernetes.pod_labels */

	/* The file, whose `sets`, `events` and `metrics` the catalog reads; NULL for none. */
	char *name, *text;
};

/* `path` may be NULL, for the defaults. Checks all but `sets`, `events` and `metrics`. */
struct config *config_load(const char *path, struct error *err);
/* The same, but it opens no file, and so leaves table_text NULL. */
struct config *config_parse(const char *name, const char *data, size_t size, struct error *err);
void config_free(struct config *config); /* accepts NULL */

/* The catalog that these settings ask for, which checks the rest of the file. */
struct catalog *config_catalog(const struct config *config, const struct cpu_identity *identity,
			       struct error *err);

/* "250ms", "15s", "1m30s", "2h"; for flags too. */
bool config_parse_duration(const char *text, double *seconds, struct error *err);
/* These apply the file's own checks to a flag's value. */
bool config_set_interval(struct config *config, const char *text, struct error *err);
bool config_set_cgroups(struct config *config, const struct strings *globs, struct error *err);
bool config_set_cpus(struct config *config, const char *list, struct error *err);
