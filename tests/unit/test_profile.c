#include "exporter/report/profile.h"

#include <stdio.h>

#include "support/buffer.h"
#include "tests/unit/unit.h"

UNIT_TEST(a_recursive_function_counts_once_in_its_total)
{
	struct profile profile = { 0 };

	profile_add(&profile, "job;walk;walk;visit", 3);
	profile_add(&profile, "job;walk", 5);
	profile_add(&profile, "job;visit", 1);
	profile_finish(&profile);
	assert_string_equal(profile.functions[0]->name, "walk");
	assert_near("self", profile.functions[0]->self, 5, 0);
	assert_near("total", profile.functions[0]->total, 8, 0);
	assert_near("self of a function with two callers", profile.functions[1]->self, 4, 0);
	assert_string_equal(profile.root.child->child->function->name, "visit");
	assert_near("its sibling", profile.root.child->child->sibling->samples, 8, 0);
	profile_free(&profile);
}

UNIT_TEST(past_its_limits_the_tree_is_cut_but_functions_stay_whole)
{
	struct profile profile = { 0 };
	struct buffer stack = { 0 };
	size_t stacks = PROFILE_MAX_CALLS / PROFILE_MAX_DEPTH + 10;

	buffer_add_text(&stack, "00000");
	for (int depth = 0; depth < PROFILE_MAX_DEPTH + 10; depth++)
		buffer_add_text(&stack, ";f");
	buffer_add_text(&stack, ";leaf");
	for (size_t i = 0; i < stacks; i++) {
		char command[32];

		snprintf(command, sizeof(command), "%05zu", i);
		memcpy(stack.data, command, 5);
		profile_add(&profile, buffer_text(&stack), 1);
	}
	profile_finish(&profile);
	assert_int_equal(profile.call_count, PROFILE_MAX_CALLS);
	assert_string_equal(profile.functions[0]->name, "leaf");
	assert_near("self", profile.functions[0]->self, stacks, 0);
	profile_free(&profile);
	buffer_free(&stack);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_recursive_function_counts_once_in_its_total),
		cmocka_unit_test(past_its_limits_the_tree_is_cut_but_functions_stay_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
