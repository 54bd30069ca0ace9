#include "tests/unit/unit.h"

#include "support/text.h"

#define MARK "\xef\xbf\xbd"

UNIT_TEST(invalid_utf8_is_replaced_one_to_one)
{
	static const char *const cases[][2] = {
		{ "caf\xc3\xa9 \xf0\x9f\x98\x80", "caf\xc3\xa9 \xf0\x9f\x98\x80" },
		{ "\xff", MARK "ff" },
		{ "\xfe", MARK "fe" },
		{ MARK "ff",
		  MARK "ef" MARK "bf" MARK "bdff" }, /* not to be taken for the byte 0xff */
		{ "\xc0\xaf", MARK "c0" MARK "af" }, /* overlong */
		{ "\xed\xa0\x80", MARK "ed" MARK "a0" MARK "80" },		 /* a surrogate */
		{ "\xf4\x90\x80\x80", MARK "f4" MARK "90" MARK "80" MARK "80" }, /* past U+10FFFF */
		{ "\xe2\x82", MARK "e2" MARK "82" },				 /* cut short */
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct buffer out = { 0 };

		text_add_valid_utf8(&out, cases[i][0]);
		assert_string_equal(buffer_text(&out), cases[i][1]);
		buffer_free(&out);
	}
}

UNIT_TEST(number_lists_have_gaps_and_limits)
{
	static const char *const refused[] = {
		"3-1", "1;2", "-1", "1-", "a", "8192", "0-99999999999999999999"
	};
	struct number_set set = { 0 };

	assert_true(number_set_parse(&set, "0-2, 010,0x40-0x41,8191\n"));
	assert_int_equal(number_set_count(&set), 7);
	assert_int_equal(number_set_next(&set, 3), 10);
	assert_int_equal(number_set_next(&set, 11), 64);
	assert_int_equal(number_set_next(&set, 66), 8191);
	assert_int_equal(number_set_next(&set, 8192), -1);
	for (size_t i = 0; i < ARRAY_LEN(refused); i++)
		assert_false(number_set_parse(&set, refused[i]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(invalid_utf8_is_replaced_one_to_one),
		cmocka_unit_test(number_lists_have_gaps_and_limits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
