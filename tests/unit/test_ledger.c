#include "tests/unit/planning.h"

#include "metrics/exposition.h"
#include "metrics/ledger.h"
#include "metrics/meter.h"

enum {
	CPU,
	ROOT,
	FIRST,
	SECOND,
	SUBJECT_COUNT
};

/* One CPU and three cgroups. */
struct bench {
	struct plan *plan;
	struct ledger *ledger;
	struct meter meters[SUBJECT_COUNT];
};

static void bench_open(struct bench *bench, struct plan *plan)
{
	static const char *const names[SUBJECT_COUNT] = { "0", "/", "/first", "/second" };

	*bench = (struct bench){ .plan = plan, .ledger = ledger_new(15) };
	for (int i = 0; i < SUBJECT_COUNT; i++) {
		bench->meters[i].reading.subject =
			subject_new(i == CPU ? SCOPE_CPU : SCOPE_CGROUP, names[i], NULL, NULL);
		meter_reset(&bench->meters[i]);
	}
}

static void bench_close(struct bench *bench)
{
	for (int i = 0; i < SUBJECT_COUNT; i++)
		meter_free(&bench->meters[i]);
	ledger_free(bench->ledger);
	plan_release(bench->plan);
}

/* Series 0 is the node's, and subject i's is i + 1. */
static struct snapshot *end_second(struct bench *bench)
{
	struct reading readings[SUBJECT_COUNT];

	for (int i = 0; i < SUBJECT_COUNT; i++)
		readings[i] = bench->meters[i].reading;
	ledger_advance(bench->ledger,
		       &(struct frame){ bench->plan, .seconds = 1, .turn_seconds = 3,
					.cgroup_method = CGROUP_METHOD_BPF, .readings = readings,
					.count = SUBJECT_COUNT });
	for (int i = 0; i < SUBJECT_COUNT; i++)
		meter_reset(&bench->meters[i]);
	return ledger_snapshot(bench->ledger);
}

static struct value value_of(const struct snapshot *snapshot, int subject, const char *id)
{
	return snapshot->series[subject + 1].values[metric_of(snapshot->catalog, id)];
}

/* The cgroup has the CPU for a quarter of a second, while that group is on. */
static void run_slice(struct bench *bench, int cgroup, int group, const double *counts)
{
	struct charge charge = { 0.25, 0.25, counts };

	meter_add_scaled(&bench->meters[CPU], bench->plan, group, charge);
	meter_add_window(&bench->meters[cgroup], bench->plan, group, charge, 1, 0);
	bench->meters[CPU].reading.seconds[bench->plan->groups[group].domain] += 0.25;
}

static void check_tree(const struct catalog *catalog, const struct value *values,
		       const struct value *before, int root)
{
	double level_one = 0;

	for (int parent = root; parent == root || (parent < (int)catalog->metric_count &&
						   catalog->metrics[parent].level);
	     parent++) {
		double shares = 0, growth = 0;
		double own_growth = values[parent].total - before[parent].total;

		for (int node = root + 1; node < (int)catalog->metric_count; node++) {
			if (catalog->metrics[node].parent != parent)
				continue;
			assert_false(!isnan(values[node].total) && isnan(values[parent].total));
			assert_false(!isnan(values[node].gauge) && isnan(values[parent].gauge));
			assert_false(values[node].gauge < 0);
			shares += fmax(values[node].gauge, 0);
			growth += fmax(values[node].total - before[node].total, 0);
		}
		assert_false(shares > values[parent].gauge + 1e-6);
		assert_false(growth > own_growth + 1e-9 * values[root].total);
		level_one = parent == root ? shares : level_one;
	}
	if (!isnan(values[root].gauge))
		assert_near("level 1", level_one, 1, 1e-6);
}

/* Returns how many trees there were. */
static int check_rules(const struct snapshot *now, const struct snapshot *before)
{
	const struct catalog *catalog = now->catalog;
	int trees = 0;

	for (size_t s = 0; s < now->series_count; s++) {
		const struct value *values = now->series[s].values,
				   *former = before->series[s].values;

		for (size_t m = 0; m < catalog->metric_count; m++) {
			assert_false(catalog->metrics[m].family->counter &&
				     values[m].total < former[m].total);
			assert_false(isinf(values[m].total) || isinf(values[m].gauge));
		}
		for (size_t d = FIRST_CORE_DOMAIN; d < catalog->domain_count; d++) {
			check_tree(catalog, values, former, catalog->domains[d].topdown);
			trees += !isnan(values[catalog->domains[d].topdown].gauge);
		}
	}
	return trees;
}

UNIT_TEST(the_trees_rules_hold_for_noisy_and_contradictory_counts)
{
	unsigned short seed[3] = { 1, 2, 3 };
	struct strings models = { 0 };
	int trees = 0;

	catalog_list_models(&models);
	for (size_t i = 0; i < models.count; i++) {
		struct bench bench;

		bench_open(&bench,
			   plan_for(catalog_of(models.items[i], NULL), 6 + 4 * (i % 3), NULL));
		struct snapshot *before = end_second(&bench);

		for (int second = 0; second < 300; second++) {
			for (int slice = 0; slice < 4; slice++) {
				size_t g = (size_t)nrand48(seed) % bench.plan->group_count;
				double counts[128];

				/* Anything from nothing to a thousand times another, whatever it
				 * means. */
				for (size_t e = 0; e < ARRAY_LEN(counts); e++)
					counts[e] = erand48(seed) < 0.1
							    ? 0
							    : floor(pow(10, 6 + 3 * erand48(seed)));
				if (bench.plan->groups[g].domain != UNCORE_DOMAIN)
					run_slice(&bench, ROOT + (int)(nrand48(seed) % 3), (int)g,
						  counts);
			}
			struct snapshot *now = end_second(&bench);

			trees += check_rules(now, before);
			snapshot_release(before);
			before = now;
		}
		snapshot_release(before);
		bench_close(&bench);
	}
	assert_true(trees > 10000);
	strings_free(&models);
}

static struct plan *two_groups(void)
{
	const char *config =
		"sets: {software: false, cache: false, tlb: false, branch: false, topdown: false}\n"
		"events: {x: event=1, y: event=2}\n";

	return plan_for(catalog_of("generic", config), 3, NULL);
}

/* Every event of the group but cycles counts `per_cycle` times in each. */
static void work(struct bench *bench, int cgroup, const char *event, double cycles,
		 double per_cycle)
{
	const struct catalog *catalog = bench->plan->catalog;
	int g = bench->plan->bindings[metric_of(catalog, event)].inputs[0].group;
	double counts[MAX_GROUP_EVENTS];

	for (size_t e = 0; e < bench->plan->groups[g].count; e++)
		counts[e] = bench->plan->groups[g].events[e] == event_of(catalog, "cycles")
				    ? cycles
				    : cycles * per_cycle;
	run_slice(bench, cgroup, g, counts);
}

UNIT_TEST(a_burst_that_a_group_missed_waits_for_a_fair_sample)
{
	struct bench bench;

	bench_open(&bench, two_groups());
	/* A burst while y's group is on, and a trickle of another nature while x's is. */
	work(&bench, FIRST, "y", 1e9, 0.01);
	work(&bench, FIRST, "x", 1e3, 0.5);
	struct snapshot *snapshot = end_second(&bench);

	assert_near("cycles", value_of(snapshot, FIRST, "cycles").total, 1e9 + 1e3, 1);
	assert_near("x is not guessed from the trickle", value_of(snapshot, FIRST, "x").total, NAN,
		    0);
	snapshot_release(snapshot);

	work(&bench, FIRST, "x", 1e9, 0.02);
	snapshot = end_second(&bench);
	assert_near("x for both bursts", value_of(snapshot, FIRST, "x").total, 0.02 * 2e9, 1e4);
	assert_near("an idle cgroup has none", value_of(snapshot, SECOND, "x").total, 0, 0);
	snapshot_release(snapshot);
	bench_close(&bench);
}

UNIT_TEST(a_group_that_stops_running_is_absent_and_then_goes_on)
{
	struct snapshot *snapshot = NULL;
	struct bench bench;

	bench_open(&bench, two_groups());
	for (int second = 0; second < 40; second++) {
		for (int slice = 0; slice < 4; slice++)
			work(&bench, FIRST, slice % 2 && (second < 10 || second >= 30) ? "x" : "y",
			     1e9, 0.01);
		snapshot_release(snapshot);
		snapshot = end_second(&bench);
		if (second == 29) {
			assert_near("the CPU's", value_of(snapshot, CPU, "x").total, NAN, 0);
			assert_near("the cgroup's", value_of(snapshot, FIRST, "x").total, NAN, 0);
			assert_int_equal(
				snapshot->absences[SCOPE_NODE][metric_of(snapshot->catalog, "x")]
					.reason,
				REASON_NOT_RUNNING);
		}
	}
	assert_near("its rate", value_of(snapshot, CPU, "y").gauge, 4e7, 1e3);
	assert_true(value_of(snapshot, CPU, "x").total >= 20 * 4e7);
	snapshot_release(snapshot);
	bench_close(&bench);
}

UNIT_TEST(windows_that_the_hook_slowed_are_calibrated_to_the_cpus_total)
{
	struct snapshot *snapshot = NULL;
	struct bench bench;

	bench_open(&bench, plan_for(catalog_of("generic", NULL), 0, NULL));
	for (int second = 0; second < 10; second++) {
		/* 600,000 of each event a second, 2 to 1; the windows see 1%, and 30% too few. */
		meter_add_scaled(&bench.meters[CPU], bench.plan, 0,
				 (struct charge){ 1, 1, (double[]){ 6e5, 6e5, 6e5 } });
		bench.meters[CPU].reading.seconds[SOFTWARE_DOMAIN] = 1;
		meter_add_window(&bench.meters[FIRST], bench.plan, 0,
				 (struct charge){ 0.005, 0.005, (double[]){ 2800, 2800, 2800 } },
				 100, 0);
		meter_add_window(&bench.meters[SECOND], bench.plan, 0,
				 (struct charge){ 0.005, 0.005, (double[]){ 1400, 1400, 1400 } },
				 100, 0);
		snapshot_release(snapshot);
		snapshot = end_second(&bench);
	}
	assert_near("first", value_of(snapshot, FIRST, "context_switches").total, 4e6, 8e4);
	assert_near("second", value_of(snapshot, SECOND, "context_switches").total, 2e6, 8e4);
	assert_near("both",
		    value_of(snapshot, FIRST, "context_switches").total +
			    value_of(snapshot, SECOND, "context_switches").total,
		    6e6, 1);
	assert_near("remainder", value_of(snapshot, ROOT, "context_switches").total, 0, 1);
	snapshot_release(snapshot);
	bench_close(&bench);
}

UNIT_TEST(numbers_are_written_as_they_are)
{
	static const struct vital_family family = { "n", VITAL_GAUGE, "A \"number\" \\ here." };
	static const double numbers[] = { 0,	 1,	      0.5,  0.99999999, 1.0 / 3, 1e-5,
					  3e-14, 1234567.891, 1e19, -2.5,	NAN,	 INFINITY };
	struct catalog *catalog = catalog_of("generic", NULL);
	struct snapshot *snapshot = snapshot_new(catalog, 0);
	struct buffer body = { 0 };

	for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
		snapshot_add_vital(snapshot, &family, numbers[i]);
	exposition_write(&body, snapshot, EXPOSITION_OPENMETRICS);
	assert_contains(buffer_text(&body), "# HELP n A \\\"number\\\" \\\\ here.\n# TYPE n gauge\n"
					    "n 0\nn 1\nn 0.5\nn 1\nn 0.3333333\nn 0.00001\nn "
					    "3e-14\nn 1234567.891\nn 1e+19\nn -2.5\n# EOF\n");
	buffer_free(&body);
	snapshot_release(snapshot);
	catalog_release(catalog);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_trees_rules_hold_for_noisy_and_contradictory_counts),
		cmocka_unit_test(a_burst_that_a_group_missed_waits_for_a_fair_sample),
		cmocka_unit_test(a_group_that_stops_running_is_absent_and_then_goes_on),
		cmocka_unit_test(windows_that_the_hook_slowed_are_calibrated_to_the_cpus_total),
		cmocka_unit_test(numbers_are_written_as_they_are),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
