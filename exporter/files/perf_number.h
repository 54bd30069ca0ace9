/* perf_number.h - numbers as perf prints them, in whichever locale it ran. */
#pragma once

#include "exporter/files/span.h"

/* Where the digits that start at `text` end, with the marks between them. */
const char *perf_number_end(const char *text);

/* NaN unless all of `text` is a number. A point or comma before the last three or four digits
 * groups them, unless perf always prints this figure `with_decimals`. */
double perf_number(struct span text, bool with_decimals);
