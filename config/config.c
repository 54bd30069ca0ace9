#include "config/config.h"

#include <iconv.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "config/duration.h"
#include "config/values.h"
#include "support/alloc.h"
#include "support/file.h"

#define SHORTEST_SECONDS 0.01
#define LONGEST_SECONDS 3600.0
#define USUAL_CGROUP_MOUNT "/sys/fs/cgroup/"

enum {
	DEEPEST_TOPDOWN_LEVEL = 6,
	MAX_GLOBS = 1024,
	MAX_POD_LABELS = 64,
};

static struct config *config_new(void)
{
	struct config *config = xcalloc(1, sizeof(*config));

	*config = (struct config){
		.interval_seconds = 1,
		.window_seconds = 15,
		.slice_seconds = 0.25,
		.cgroup_limit = 8192,
		.hook_budget = 0.005,
		.descriptor_budget = 16384,
		.detail = {
			[SCOPE_NODE] = { true, 4, GAUGES_ALL },
			[SCOPE_CPU] = { true, 1, GAUGES_MAIN },
			[SCOPE_CGROUP] = { true, 4, GAUGES_MAIN },
			[SCOPE_SOCKET] = { true, 4, GAUGES_ALL },
		},
	};
	memset(&config->cpus, 0xff, sizeof(config->cpus));
	return config;
}

void config_free(struct config *config)
{
	if (!config)
		return;
	free(config->cpu_model);
	free(config->table_name);
	free(config->table_text);
	strings_free(&config->cgroup_include);
	strings_free(&config->cgroup_exclude);
	strings_free(&config->pod_labels);
	free(config->name);
	free(config->text);
	free(config);
}

/* Takes one item of a list. Its error has no place yet, so that flags can share it. */
typedef bool item_reader(void *into, const char *text, struct error *err);

static bool read_items(const struct node *list, item_reader *read, void *into, struct error *err)
{
	for (size_t i = 0; i < node_item_count(list); i++) {
		const struct node *item = node_item(list, i);
		const char *text = NULL;
		struct error cause;

		if (!node_text(item, &text, err))
			return false;
		if (text && !read(into, text, &cause))
			return NODE_FAIL(item, err, "%s", cause.text);
	}
	return true;
}

static bool add_cpus(void *set, const char *text, struct error *err)
{
	return number_set_parse(set, text) ||
	       FAIL(err, "\"%.80s\" is not a list of CPUs; write numbers below %d, such as 0-3,8",
		    text, NUMBER_SET_LIMIT);
}

static bool add_glob(void *list, const char *text, struct error *err)
{
	struct strings *globs = list;
	size_t length = strlen(text);

	if (globs->count == MAX_GLOBS || length >= PATH_MAX)
		return FAIL(err,
			    "the limit is %d cgroup globs of under %d bytes; use wildcards to "
			    "write fewer",
			    MAX_GLOBS, PATH_MAX);
	if (*text != '/')
		return FAIL(err,
			    "the cgroup glob \"%.200s\" does not start with /; write the path from "
			    "the hierarchy's root, such as /system.slice/*.service",
			    text);
	if (strncmp(text, USUAL_CGROUP_MOUNT, strlen(USUAL_CGROUP_MOUNT)) == 0)
		return FAIL(err,
			    "the cgroup glob \"%.200s\" includes the mount point; write the path "
			    "from the hierarchy's root, as /proc/PID/cgroup shows it",
			    text);
	while (length > 1 && text[length - 1] == '/')
		length--;
	*ARRAY_PUSH(globs->items, globs->count) = xstrndup(text, length);
	return true;
}

static bool add_pod_label(void *list, const char *text, struct error *err)
{
	static const char allowed[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./";
	struct strings *labels = list;

	if (!*text || text[strspn(text, allowed)])
		return FAIL(err,
			    "\"%.200s\" is not the key of a pod label; list each in full, such as "
			    "[team, app.kubernetes.io/name]",
			    text);
	if (strings_contain(labels, text))
		return true;
	if (labels->count == MAX_POD_LABELS)
		return FAIL(err, "the limit is %d pod labels; list fewer", MAX_POD_LABELS);
	strings_add(labels, text);
	return true;
}

static void set_interval(struct config *config, double seconds)
{
	config->interval_seconds = seconds;
	config->window_seconds = fmax(config->window_seconds, seconds);
}

static bool read_times(struct config *config, const struct node *root, struct error *err)
{
	double interval = config->interval_seconds;

	if (!node_duration(node_get(root, "interval"), SHORTEST_SECONDS, LONGEST_SECONDS, &interval,
			   err) ||
	    !node_duration(node_get(root, "window"), SHORTEST_SECONDS, LONGEST_SECONDS,
			   &config->window_seconds, err))
		return false;
	set_interval(config, interval);
	return true;
}

static bool read_model(struct config *config, const struct node *node, struct error *err)
{
	struct strings models = { 0 };
	int chosen = NO_INDEX;

	if (!node)
		return true;
	catalog_list_models(&models);
	*ARRAY_PUSH(models.items, models.count) = NULL;
	bool ok = node_choice(node, (const char *const *)models.items, &chosen, err);

	if (chosen != NO_INDEX)
		config->cpu_model = xstrdup(models.items[chosen]);
	strings_free(&models);
	return ok;
}

/* The excluded CPUs are never touched, whatever a flag includes. */
static bool include_cpus(struct config *config, const struct number_set *cpus, struct error *err)
{
	for (size_t i = 0; i < ARRAY_LEN(cpus->words); i++)
		config->cpus.words[i] = cpus->words[i] & ~config->excluded_cpus.words[i];
	return number_set_count(&config->cpus) ||
	       FAIL(err, "no CPU is left to count; include more, or shorten cpu.exclude");
}

static bool read_cpus(struct config *config, const struct node *cpu, struct error *err)
{
	const struct node *exclude = node_get(cpu, "exclude");
	struct number_set included = { 0 };
	struct error cause;

	return read_items(node_get(cpu, "include"), add_cpus, &included, err) &&
	       read_items(exclude, add_cpus, &config->excluded_cpus, err) &&
	       (include_cpus(config, number_set_count(&included) ? &included : &config->cpus,
			     &cause) ||
		NODE_FAIL(exclude, err, "%s", cause.text));
}

static bool read_cpu(struct config *config, const struct node *cpu, struct error *err)
{
	return node_check_map(
		       cpu,
		       NAMES("model", "table", "include", "exclude", "reserved_counters", "slice"),
		       err) &&
	       read_model(config, node_get(cpu, "model"), err) &&
	       node_path(node_get(cpu, "table"), &config->table_name, err) &&
	       read_cpus(config, cpu, err) &&
	       node_integer(node_get(cpu, "reserved_counters"), 0, 32, &config->reserved_counters,
			    err) &&
	       node_duration(node_get(cpu, "slice"), SHORTEST_SECONDS, 60, &config->slice_seconds,
			     err);
}

static bool read_cgroups(struct config *config, const struct node *cgroups, struct error *err)
{
	int method = config->cgroup_method;
	bool ok =
		node_check_map(
			cgroups,
			NAMES("include", "exclude", "limit", "method", "budget", "descriptors"),
			err) &&
		read_items(node_get(cgroups, "include"), add_glob, &config->cgroup_include, err) &&
		read_items(node_get(cgroups, "exclude"), add_glob, &config->cgroup_exclude, err) &&
		node_integer(node_get(cgroups, "limit"), 1, 100000, &config->cgroup_limit, err) &&
		node_choice(node_get(cgroups, "method"), NAMES("auto", "bpf", "perf", "none"),
			    &method, err) &&
		node_number(node_get(cgroups, "budget"), 0.0001, 1, &config->hook_budget, err) &&
		node_integer(node_get(cgroups, "descriptors"), 1, 1000000,
			     &config->descriptor_budget, err);

	config->cgroup_method = method;
	return ok;
}

static bool read_scope(struct detail *detail, const struct node *scope, struct error *err)
{
	long level = detail->topdown_level;
	int gauges = detail->gauges;
	bool ok =
		node_check_map(scope, NAMES("enabled", "topdown_level", "gauges"), err) &&
		node_bool(node_get(scope, "enabled"), &detail->enabled, err) &&
		node_integer(node_get(scope, "topdown_level"), 0, DEEPEST_TOPDOWN_LEVEL, &level,
			     err) &&
		node_choice(node_get(scope, "gauges"), NAMES("none", "main", "all"), &gauges, err);

	detail->topdown_level = (int)level;
	detail->gauges = gauges;
	return ok;
}

static bool read_detail(struct config *config, const struct node *detail, struct error *err)
{
	bool ok = node_check_map(detail, NAMES("node", "cpu", "cgroup"), err) &&
		  read_scope(&config->detail[SCOPE_NODE], node_get(detail, "node"), err) &&
		  read_scope(&config->detail[SCOPE_CPU], node_get(detail, "cpu"), err) &&
		  read_scope(&config->detail[SCOPE_CGROUP], node_get(detail, "cgroup"), err);

	config->detail[SCOPE_SOCKET] = config->detail[SCOPE_NODE];
	return ok;
}

static bool read_settings(struct config *config, const struct node *root, struct error *err)
{
	const struct node *dram = node_get(root, "dram");
	const struct node *kubernetes = node_get(root, "kubernetes");

	return node_check_map(root,
			      NAMES("interval", "window", "paused", "cpu", "cgroups", "detail",
				    "dram", "kubernetes", "sets", "events", "metrics"),
			      err) &&
	       read_times(config, root, err) &&
	       node_bool(node_get(root, "paused"), &config->paused, err) &&
	       read_cpu(config, node_get(root, "cpu"), err) &&
	       read_cgroups(config, node_get(root, "cgroups"), err) &&
	       read_detail(config, node_get(root, "detail"), err) &&
	       node_check_map(dram, NAMES("peak_bytes_per_second"), err) &&
	       node_number(node_get(dram, "peak_bytes_per_second"), 0, 1e15,
			   &config->dram_peak_bytes_per_second, err) &&
	       node_check_map(kubernetes, NAMES("pod_labels"), err) &&
	       read_items(node_get(kubernetes, "pod_labels"), add_pod_label, &config->pod_labels,
			  err);
}

/* The catalog and recordings take C strings. A file that libyaml accepts has NULs only if it is
 * UTF-16, as PowerShell writes it. */
static char *as_utf8(const char *name, const char *data, size_t size, struct error *err)
{
	if (!size || !memchr(data, '\0', size))
		return xstrndup(data, size);
	size_t room = 2 * size;
	char *text = xcalloc(room + 1, 1), *end = text;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	bool opened = converter != (iconv_t)-1;

	if (!opened || iconv(converter, (char **)&data, &size, &end, &room) != 0) {
		error_set(err, "%s is not UTF-8; save it as that", name);
		free(text);
		text = NULL;
	}
	if (opened)
		iconv_close(converter);
	return text;
}

struct config *config_parse(const char *name, const char *data, size_t size, struct error *err)
{
	struct node *root = document_parse(name, data, size, err);
	struct config *config = config_new();

	config->name = xstrdup(name);
	if (root && read_settings(config, root, err))
		config->text = as_utf8(name, data, size, err);
	document_free(root);
	if (config->text)
		return config;
	config_free(config);
	return NULL;
}

static bool load_table(struct config *config, struct error *err)
{
	struct buffer text = { 0 };
	struct node *root = NULL;

	if (file_read(config->table_name, DOCUMENT_MAX_BYTES, &text, err))
		root = document_parse(config->table_name, text.data, text.length, err);
	else
		error_prefix(err, "%s: cpu.table", config->name);
	if (root)
		config->table_text = as_utf8(config->table_name, text.data, text.length, err);
	document_free(root);
	buffer_free(&text);
	return config->table_text;
}

struct config *config_load(const char *path, struct error *err)
{
	struct buffer text = { 0 };
	struct config *config = NULL;

	if (!path)
		return config_new();
	if (file_read(path, DOCUMENT_MAX_BYTES, &text, err))
		config = config_parse(path, text.data, text.length, err);
	buffer_free(&text);
	if (!config || !config->table_name || load_table(config, err))
		return config;
	config_free(config);
	return NULL;
}

struct catalog *config_catalog(const struct config *config, const struct cpu_identity *identity,
			       struct error *err)
{
	return catalog_new(&(struct catalog_options){ .model = config->cpu_model,
						      .identity = *identity,
						      .table_text = config->table_text,
						      .table_name = config->table_name,
						      .config_text = config->text,
						      .config_name = config->name },
			   err);
}

bool config_set_interval(struct config *config, const char *text, struct error *err)
{
	double seconds;

	if (!duration_parse_within(text, SHORTEST_SECONDS, LONGEST_SECONDS, &seconds, err))
		return false;
	set_interval(config, seconds);
	return true;
}

bool config_set_cgroups(struct config *config, const struct strings *globs, struct error *err)
{
	strings_free(&config->cgroup_include);
	for (size_t i = 0; i < globs->count; i++)
		if (!add_glob(&config->cgroup_include, globs->items[i], err))
			return false;
	return true;
}

bool config_set_cpus(struct config *config, const char *list, struct error *err)
{
	struct number_set cpus = { 0 };

	return add_cpus(&cpus, list, err) && include_cpus(config, &cpus, err);
}
