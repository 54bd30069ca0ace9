#include "tests/unit/planning.h"

static const struct binding *binding_of(const struct plan *plan, const char *id)
{
	return &plan->bindings[metric_of(plan->catalog, id)];
}

static size_t first_class_groups(const struct plan *plan)
{
	size_t count = 0;

	for (size_t g = 0; g < plan->group_count; g++)
		count += plan->groups[g].first_class;
	return count;
}

UNIT_TEST(every_model_keeps_to_the_room_and_carries_cycles_in_every_group)
{
	struct strings models = { 0 };

	catalog_list_models(&models);
	assert_true(models.count >= 21);
	for (size_t i = 0; i < models.count; i++) {
		for (size_t counters = 1; counters <= 12; counters += 1 + counters / 3) {
			struct plan *plan =
				plan_for(catalog_of(models.items[i], NULL), counters, NULL);

			for (size_t g = 0; g < plan->group_count; g++) {
				const struct group *group = &plan->groups[g];

				if (group->domain < FIRST_CORE_DOMAIN)
					continue;
				assert_in_range(group->count, 1, counters);
				assert_int_not_equal(
					group_position(
						group,
						plan->catalog->domains[group->domain].cycles),
					NO_INDEX);
				for (size_t e = 0; e < group->count; e++) {
					int leader = plan->catalog->events[group->events[e]].leader;

					assert_true(leader == NO_INDEX ||
						    leader == group->events[0]);
				}
			}
			plan_release(plan);
		}
	}
	strings_free(&models);
}

UNIT_TEST(level_one_is_one_group_where_it_fits_and_is_given_up_where_it_scatters)
{
	/* AMD's level 1 has five events beside cycles. */
	static const size_t groups_by_counters[] = { [2] = 0, [3] = 3, [4] = 2, [5] = 2, [6] = 1 };

	for (size_t counters = 2; counters <= 6; counters++) {
		struct plan *plan = plan_for(catalog_of("zen5", NULL), counters, NULL);

		assert_int_equal(first_class_groups(plan), groups_by_counters[counters]);
		assert_int_equal(binding_of(plan, "topdown/retiring")->reason,
				 counters == 2 ? REASON_TOO_FEW_COUNTERS : REASON_NONE);
		assert_int_equal(binding_of(plan, "instructions")->reason, REASON_NONE);
		assert_int_equal(binding_of(plan, "branch_misses")->reason, REASON_NONE);
		plan_release(plan);
	}
}

UNIT_TEST(the_inputs_of_a_ratio_share_a_group)
{
	const char *config = "events: {x: event=1, y: event=2, z: event=3}\n"
			     "metrics: {mix: (x + y) / z}\n";
	struct plan *plan = plan_for(catalog_of("zen5", config), 6, NULL);
	const struct binding *binding = binding_of(plan, "mix");

	assert_int_equal(binding->input_count, 3);
	assert_int_equal(binding->inputs[0].group, binding->inputs[1].group);
	assert_int_equal(binding->inputs[0].group, binding->inputs[2].group);
	plan_release(plan);
}

UNIT_TEST(one_missing_event_of_level_one_takes_the_tree_and_nothing_else)
{
	struct plan *plan = plan_for(catalog_of("zen5", NULL), 6, "ex_ret_ops");
	const struct binding *leaf = binding_of(plan, "topdown/backend_bound/memory_bound");

	assert_int_equal(leaf->reason, REASON_NOT_SUPPORTED);
	assert_int_equal(leaf->blamed, event_of(plan->catalog, "ex_ret_ops"));
	assert_int_equal(binding_of(plan, "cache_misses/l1d")->reason, REASON_NONE);
	plan_release(plan);
}

UNIT_TEST(an_alternative_stands_in_for_a_missing_event)
{
	const char *config = "events: {x: event=1, y: event=2}\nmetrics: {either: [x, 2 * y]}\n";
	struct plan *plan = plan_for(catalog_of("generic", config), 6, "x");

	assert_int_equal(binding_of(plan, "either")->inputs[0].event, event_of(plan->catalog, "y"));
	plan_release(plan);
}

UNIT_TEST(faulty_definitions_are_refused_with_their_place)
{
	static const char *const cases[][3] = {
		{ NULL, "metrics:\n  m: cycels * 2",
		  "config:2:6: generic has no event \"cycels\"; did you mean \"cycles\"" },
		{ NULL, "metrics: {m: cycles + page_faults}", "mixes software, core and uncore" },
		{ NULL, "metrics: {m: cycles * cycles}", "neither a count nor a ratio" },
		{ NULL, "metrics: {cache_mpki: cycles}", "exists already" },
		{ NULL, "metrics: {m_total: cycles}", "reserves the ending _total" },
		{ NULL, "events: {cycles: r11}", "defines \"cycles\" already" },
		{ NULL, "events: {a: cs, b: cs, c: cs, d: cs, e: cs, f: cs, g: cs, h: cs}",
		  "config:1:59: more than 10 software events" },
		{ NULL, "sets: {cach: true}", "did you mean \"cache\"" },
		{ "inherits: generic\nterms: {a: b, b: a}\nmetrics: {branch_misses: a}", NULL,
		  "break the circle" },
		{ "inherits: generic\nmetrics: {branch_miss: cycles}", NULL,
		  "did you mean \"branch_misses\"" },
		{ "inherits: nothing", NULL, "table:1:11: no such shipped table" },
		{ "events: {cycles: r11}", NULL, "lacks the core events" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct catalog_options options = { .table_text = cases[i][0],
						   .table_name = "table",
						   .config_text = cases[i][1],
						   .config_name = "config" };
		struct error err;

		assert_null(catalog_new(&options, &err));
		assert_contains(err.text, cases[i][2]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_model_keeps_to_the_room_and_carries_cycles_in_every_group),
		cmocka_unit_test(
			level_one_is_one_group_where_it_fits_and_is_given_up_where_it_scatters),
		cmocka_unit_test(the_inputs_of_a_ratio_share_a_group),
		cmocka_unit_test(one_missing_event_of_level_one_takes_the_tree_and_nothing_else),
		cmocka_unit_test(an_alternative_stands_in_for_a_missing_event),
		cmocka_unit_test(faulty_definitions_are_refused_with_their_place),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
