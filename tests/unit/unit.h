/* unit.h - cmocka, with the headers that it wants first. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "support/alloc.h"

#define UNIT_TEST(name) static void name(void **state __attribute__((unused)))

/* Two NaNs count as equal: both mean "not measured". */
static inline void assert_near(const char *what, double got, double want, double tolerance)
{
	if (isnan(want) ? !isnan(got) : !(fabs(got - want) <= tolerance))
		fail_msg("%s: got %.10g, want %.10g", what, got, want);
}

static inline void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" lacks \"%s\"", text, part);
}
