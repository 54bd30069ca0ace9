#include "exporter/http/negotiation.h"
#include "tests/unit/unit.h"

#define OM "application/openmetrics-text"

UNIT_TEST(openmetrics_goes_to_those_who_prefer_it)
{
	static const struct {
		const char *accept;
		bool openmetrics;
	} cases[] = {
		/* Prometheus 2.42, 3, and 3 with native histograms */
		{ OM ";version=1.0.0," OM
		     ";version=0.0.1;q=0.75,text/plain;version=0.0.4;q=0.5,*/*;q=0.1",
		  true },
		{ OM ";version=1.0.0;escaping=allow-utf-8;q=0.6," OM ";version=0.0.1;q=0.5,"
		     "text/plain;version=1.0.0;escaping=allow-utf-8;q=0.4,text/"
		     "plain;version=0.0.4;q=0.3,*/*;q=0.2",
		  true },
		{ "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;"
		  "encoding=delimited;q=0.6," OM ";version=1.0.0;q=0.5,*/*;q=0.2",
		  true },
		{ "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", false },
		{ NULL, false },
		{ "", false },
		{ "*/*", false },
		{ "image/png", false },
		{ OM, true },
		{ OM ", */*", true },
		{ " Application/OpenMetrics-Text ; Version=\"1.0.0\" ; Q=0.9 , text/plain;q=0.8",
		  true },
		{ OM ";q=0", false },
		{ OM ";q=0.5,text/plain", false },
		{ OM ";q=0.5,text/*;q=0.6", false },
		{ OM ";q=0.5,text/plain;q=0.1,*/*", true },
		{ OM ";q=0.5,text/plain;version=1.0.0", true },
		{ OM ";version=2.0.0,text/plain;q=0.1", false },
		{ OM "-x", false },
		{ "a/b;c=\"\\\"," OM ",\"", false },
		{ ",,;;=," OM ";;x;=", true },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		if ((negotiate_format(cases[i].accept) == EXPOSITION_OPENMETRICS) !=
		    cases[i].openmetrics)
			fail_msg("Accept: %s", cases[i].accept);
}

UNIT_TEST(gzip_goes_to_those_who_take_it)
{
	static const struct {
		const char *accept;
		bool gzip;
	} cases[] = {
		{ "gzip", true },
		{ "br, GZIP;q=0.1", true },
		{ "*", true },
		{ NULL, false },
		{ "identity", false },
		{ "gzip;q=0", false },
		{ "gzip;q=0, *", false },
		{ "gzip;q=0.5, identity", false },
		{ "gzipped", false },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		if (negotiate_gzip(cases[i].accept) != cases[i].gzip)
			fail_msg("Accept-Encoding: %s", cases[i].accept);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(openmetrics_goes_to_those_who_prefer_it),
		cmocka_unit_test(gzip_goes_to_those_who_take_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
