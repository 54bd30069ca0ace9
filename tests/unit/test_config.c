#include "config/config.h"
#include "tests/unit/unit.h"

static struct config *parse(const char *text)
{
	struct error err;
	struct config *config = config_parse("/etc/pmu/config.yaml", text, strlen(text), &err);

	if (!config)
		fail_msg("%s", err.text);
	return config;
}

static void assert_detail(struct detail detail, bool enabled, int level, enum gauge_detail gauges)
{
	assert_int_equal(detail.enabled, enabled);
	assert_int_equal(detail.topdown_level, level);
	assert_int_equal(detail.gauges, gauges);
}

static void assert_defaults(struct config *config)
{
	assert_true(config->interval_seconds == 1 && config->window_seconds == 15);
	assert_true(config->slice_seconds == 0.25 && config->hook_budget == 0.005);
	assert_true(config->cgroup_limit == 8192 && config->descriptor_budget == 16384);
	assert_true(config->cgroup_method == METHOD_AUTO && !config->reserved_counters);
	assert_false(config->paused || config->cpu_model || config->table_name);
	assert_false(config->cgroup_include.count || config->cgroup_exclude.count);
	assert_int_equal(number_set_count(&config->cpus), NUMBER_SET_LIMIT);
	assert_detail(config->detail[SCOPE_NODE], true, 4, GAUGES_ALL);
	assert_detail(config->detail[SCOPE_SOCKET], true, 4, GAUGES_ALL);
	assert_detail(config->detail[SCOPE_CPU], true, 1, GAUGES_MAIN);
	assert_detail(config->detail[SCOPE_CGROUP], true, 4, GAUGES_MAIN);
	config_free(config);
}

UNIT_TEST(no_file_an_empty_one_and_the_example_give_the_defaults)
{
	struct error err;

	assert_defaults(config_load(NULL, &err));
	assert_defaults(parse(""));
	assert_defaults(parse("---\ncpu:\ncgroups: {include: }\ninterval: ~\n"));
	assert_defaults(config_load("config/example.yaml", &err));
}

UNIT_TEST(every_setting_arrives)
{
	struct config *config = parse(
		"interval: 500ms\nwindow: 1m30s\npaused: yes\n"
		"cpu: {model: Generic, table: t.yaml, include: [0-3, '8,10'], exclude: 2,\n"
		"      reserved_counters: 2, slice: 0.1s}\n"
		"cgroups: {include: [/a/*/, /], exclude: /a/b, limit: 7, method: perf,\n"
		"          budget: 0.02, descriptors: 99}\n"
		"detail: {node: {gauges: none, topdown_level: 2}, cpu: {enabled: false}}\n"
		"dram: {peak_bytes_per_second: 2e11}\nkubernetes: {pod_labels: [a.io/b, c, c]}\n");

	assert_true(config->interval_seconds == 0.5 && config->window_seconds == 90);
	assert_true(config->paused && config->reserved_counters == 2);
	assert_true(config->slice_seconds == 0.1 && config->hook_budget == 0.02);
	assert_string_equal(config->cpu_model, "generic");
	assert_string_equal(config->table_name, "/etc/pmu/t.yaml");
	assert_int_equal(config->cpus.words[0], 1 << 0 | 1 << 1 | 1 << 3 | 1 << 8 | 1 << 10);
	assert_int_equal(number_set_count(&config->cpus), 5);
	assert_string_equal(config->cgroup_include.items[0], "/a/*");
	assert_string_equal(config->cgroup_include.items[1], "/");
	assert_string_equal(config->cgroup_exclude.items[0], "/a/b");
	assert_true(config->cgroup_limit == 7 && config->descriptor_budget == 99);
	assert_int_equal(config->cgroup_method, METHOD_PERF);
	assert_detail(config->detail[SCOPE_SOCKET], true, 2, GAUGES_NONE);
	assert_detail(config->detail[SCOPE_CPU], false, 1, GAUGES_MAIN);
	assert_true(config->dram_peak_bytes_per_second == 2e11 && config->pod_labels.count == 2);
	config_free(config);
}

UNIT_TEST(flags_override_the_file_but_not_its_exclusions)
{
	struct config *config = parse("cpu: {include: 0-1, exclude: 5}\ncgroups: {include: /a}");
	struct strings globs = { 0 };
	struct error err;

	assert_true(config_set_cpus(config, "4-6", &err));
	assert_int_equal(config->cpus.words[0], 1 << 4 | 1 << 6);
	assert_false(config_set_cpus(config, "5", &err));
	assert_true(config_set_interval(config, "1m", &err));
	assert_true(config->interval_seconds == 60 && config->window_seconds == 60);
	assert_false(config_set_interval(config, "0s", &err));
	strings_add(&globs, "/b");
	assert_true(config_set_cgroups(config, &globs, &err));
	assert_int_equal(config->cgroup_include.count, 1);
	assert_string_equal(config->cgroup_include.items[0], "/b");
	strings_free(&globs);
	config_free(config);
}

UNIT_TEST(durations_need_their_units)
{
	static const struct {
		const char *text;
		double seconds;
	} cases[] = {
		{ "250ms", 0.25 }, { "1h2m3s", 3723 }, { "1.5m", 90 },	{ "1m 5 s", 65 },
		{ "500us", 5e-4 }, { "15", NAN },      { "", NAN },	{ "s", NAN },
		{ "-1s", NAN },	   { "1m30", NAN },    { "0x1s", NAN }, { "infs", NAN },
		{ "1,5s", NAN },   { "1.2.3s", NAN },  { "1M", NAN },	{ "1min", NAN },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		double seconds = NAN;
		struct error err;

		assert_int_equal(config_parse_duration(cases[i].text, &seconds, &err),
				 !isnan(cases[i].seconds));
		assert_near(cases[i].text, seconds, cases[i].seconds, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_file_an_empty_one_and_the_example_give_the_defaults),
		cmocka_unit_test(every_setting_arrives),
		cmocka_unit_test(flags_override_the_file_but_not_its_exclusions),
		cmocka_unit_test(durations_need_their_units),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
