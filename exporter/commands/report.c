#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "config/config.h"
#include "exporter/commands/commands.h"
#include "exporter/host/log.h"
#include "exporter/report/report.h"
#include "support/alloc.h"

enum {
	EXIT_GATE_FAILED = 3
};

static const char help[] =
	"Usage: pmu_exporter report [OPTION]... FILE [AFTER]\n"
	"Explains a recording or the output of perf stat. Given two, compares them.\n"
	"\n"
	"  --format FORMAT      text, json, html or openmetrics; by default it goes by\n"
	"                       the ending of --output, and is text otherwise\n"
	"  -o, --output FILE    write there, not to standard output\n"
	"  --cpu MODEL          the CPU that a perf stat file is from, such as zen5\n"
	"  --from TIME          start this far into the file, as in 10, 2.5s or 1m30s\n"
	"  --to TIME            end this far into the file. Give either twice to set it\n"
	"                       for FILE and for AFTER, which may be the same file\n"
	"  --cgroup GLOB        report on these cgroups together (repeatable): by\n"
	"                       path, or by labels, as in namespace=shop,workload=cart\n"
	"  --dram-peak RATE     a socket's peak bandwidth in bytes, as in 252GB/s\n"
	"  --fail-if CONDITION  exit with 3 if it holds (repeatable), as in\n"
	"                       'frontend_bound > +5', 'ipc < -10%' or 'llc > 2'\n";

static void write_openmetrics(struct buffer *out, const struct report *report)
{
	run_write_openmetrics(out, report->after);
}

static const struct format {
	const char *name;
	void (*write)(struct buffer *out, const struct report *report);
} formats[] = {
	{ "text", report_write_text },
	{ "json", report_write_json },
	{ "html", report_write_html },
	{ "openmetrics", write_openmetrics },
};

/* --from or --to: one value serves both files. */
struct bounds {
	double seconds[2];
	size_t count;
};

struct request {
	const struct format *format;
	const char *output;
	struct run_options options;
	struct bounds from, to;
	struct gate *gates;
	size_t gate_count;
	char **files;
	size_t file_count;
	bool wants_help;
};

static const struct format *format_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
		if (strcasecmp(name, formats[i].name) == 0)
			return &formats[i];
	}
	return NULL;
}

static bool add_bound(struct bounds *bounds, const char *text, struct error *err)
{
	char *end;
	double seconds = strtod(text, &end);

	if (bounds->count == ARRAY_LEN(bounds->seconds))
		return FAIL(err, "give it once, or once for each of two files");
	if ((end == text || *end || !isfinite(seconds) || seconds < 0) &&
	    !config_parse_duration(text, &seconds, err))
		return false;
	bounds->seconds[1] = bounds->seconds[bounds->count++] = seconds;
	return true;
}

static bool parse_bandwidth(const char *text, double *out, struct error *err)
{
	static const struct {
		const char *name;
		double bytes;
	} units[] = { { "", 1 },	{ "MB/s", 1e6 },      { "GB/s", 1e9 },
		      { "TB/s", 1e12 }, { "MiB/s", 1 << 20 }, { "GiB/s", 1 << 30 } };
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; i < ARRAY_LEN(units); i++) {
		*out = number * units[i].bytes;
		/* A bare 252 was meant in GB/s, and would make every run look saturated. */
		if (strcmp(unit + (*unit == ' '), units[i].name) == 0 && *out >= 1e6 && *out < 1e15)
			return true;
	}
	return FAIL(err, "\"%s\" is no DRAM bandwidth; write it like 252GB/s", text);
}

static bool take_option(struct request *request, int option, const char *value, struct error *err)
{
	switch (option) {
	case 'f':
		return (request->format = format_named(value)) ||
		       FAIL(err, "\"%s\" is not one of text, json, html and openmetrics", value);
	case 'F':
		return add_bound(&request->from, value, err);
	case 'T':
		return add_bound(&request->to, value, err);
	case 'd':
		return parse_bandwidth(value, &request->options.dram_peak, err);
	case 'i':
		return gate_parse(ARRAY_PUSH(request->gates, request->gate_count), value, err);
	case 'g':
		strings_add(&request->options.cgroups, value);
		return true;
	case 'c':
		request->options.model = value;
		return true;
	case 'o':
		request->output = strcmp(value, "-") == 0 ? NULL : value;
		return true;
	default:
		request->wants_help = true;
		return true;
	}
}

static bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;

	return stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool check_request(const struct request *request, struct error *err)
{
	bool two = request->file_count == 2;

	if (request->file_count != 1 && !two)
		return FAIL(err, "give one file, or two to compare; see report --help");
	if (two && strcmp(request->files[0], "-") == 0 && strcmp(request->files[1], "-") == 0)
		return FAIL(err, "only one of the files can be standard input");
	if (!two && (request->from.count > 1 || request->to.count > 1))
		return FAIL(err, "two of --from or --to need two files; name the same file twice");
	if (request->format->write == write_openmetrics && (two || request->options.cgroups.count))
		return FAIL(err, "openmetrics has the node of one file; use --format json");
	for (size_t i = 0; i < request->gate_count; i++) {
		if (request->gates[i].on_change && !two)
			return FAIL(err, "'%s' is about a change, and so needs two files",
				    request->gates[i].text);
	}
	for (size_t i = 0; i < request->file_count; i++) {
		const char *file = request->files[i];

		if (request->from.seconds[i] >= request->to.seconds[i])
			return FAIL(err, "--from must be before --to");
		if (request->output &&
		    is_same_file(request->output, strcmp(file, "-") == 0 ? "/dev/stdin" : file))
			return FAIL(err, "the report would replace %s; choose another --output",
				    request->output);
	}
	return true;
}

static bool parse_request(struct request *request, int argc, char **argv, struct error *err)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		{ "cpu", required_argument, NULL, 'c' },
		{ "from", required_argument, NULL, 'F' },
		{ "to", required_argument, NULL, 'T' },
		{ "cgroup", required_argument, NULL, 'g' },
		{ "dram-peak", required_argument, NULL, 'd' },
		{ "fail-if", required_argument, NULL, 'i' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};

	for (int option, index = 0;
	     (option = getopt_long(argc, argv, "o:h", options, &index)) > 0;) {
		if (option == '?')
			return FAIL(err, "see pmu_exporter report --help");
		if (!take_option(request, option, optarg, err)) {
			error_prefix(err, "--%s", options[index].name);
			return false;
		}
	}
	const char *ending = request->output ? strrchr(request->output, '.') : NULL;

	if (!request->format && ending)
		request->format = format_named(ending + 1);
	if (!request->format)
		request->format = &formats[0];
	request->options.with_profile = request->format->write != write_openmetrics;
	request->files = argv + optind;
	request->file_count = argc - optind;
	return request->wants_help || check_request(request, err);
}

static bool write_out(const char *path, const struct buffer *text, struct error *err)
{
	FILE *file = path ? fopen(path, "we") : stdout;
	bool written = file && fwrite(text->data, 1, text->length, file) == text->length;

	if (file && (path ? fclose(file) : fflush(file)) != 0)
		written = false;
	return written ||
	       FAIL(err, "cannot write %s: %s", path ? path : "the report", strerror(errno));
}

/* Sets *failed when a gate fails. */
static bool publish(struct request *request, const struct run *before, const struct run *after,
		    bool *failed, struct error *err)
{
	struct comparison *comparison = comparison_new(before, after);
	struct report report = { before, after, comparison, request->gates, request->gate_count };
	struct buffer text = { 0 };
	bool ok = true;

	for (size_t i = 0; i < request->gate_count && ok; i++)
		ok = gate_check(&request->gates[i], comparison, err);
	if (ok) {
		request->format->write(&text, &report);
		ok = write_out(request->output, &text, err);
	}
	for (size_t i = 0; i < request->gate_count && ok; i++) {
		if (request->gates[i].failed)
			log_error("'%s' holds: %s", request->gates[i].text,
				  request->gates[i].outcome);
		*failed |= request->gates[i].failed;
	}
	/* The other formats carry these notes themselves. */
	for (size_t i = 0;
	     ok && request->format->write == write_openmetrics && i < after->info->notes.count; i++)
		log_warn("%s", after->info->notes.items[i]);
	buffer_free(&text);
	comparison_free(comparison);
	return ok;
}

static int carry_out(struct request *request)
{
	struct run_options options[2] = { request->options, request->options };
	struct run *runs[2] = { NULL, NULL };
	bool two = request->file_count == 2, ok = true, failed = false;
	struct error err;

	for (size_t i = 0; i < 1U + two && ok; i++) {
		options[i].from = request->from.seconds[i];
		options[i].to = request->to.seconds[i];
		ok = (runs[i] = run_read(request->files[i], &options[i], &err)) != NULL;
	}
	ok = ok && publish(request, two ? runs[0] : NULL, runs[two], &failed, &err);
	if (!ok)
		log_error("%s", err.text);
	run_free(runs[0]);
	run_free(runs[1]);
	return !ok ? EXIT_FAILURE : failed ? EXIT_GATE_FAILED : EXIT_SUCCESS;
}

int command_report(int argc, char **argv)
{
	struct request request = { .to.seconds = { INFINITY, INFINITY } };
	int status = EXIT_SUCCESS;
	struct error err;

	if (!parse_request(&request, argc, argv, &err)) {
		log_error("%s", err.text);
		status = EXIT_USAGE;
	} else if (request.wants_help) {
		fputs(help, stdout);
	} else {
		status = carry_out(&request);
	}
	for (size_t i = 0; i < request.gate_count; i++)
		gate_free(&request.gates[i]);
	free(request.gates);
	strings_free(&request.options.cgroups);
	return status;
}
