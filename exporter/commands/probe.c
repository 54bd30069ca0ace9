#include <stdio.h>
#include <stdlib.h>

#include "exporter/commands/commands.h"
#include "exporter/commands/options.h"
#include "exporter/counting/collector.h"
#include "exporter/counting/rig.h"
#include "exporter/files/perf_command.h"
#include "exporter/host/access.h"
#include "exporter/host/log.h"
#include "exporter/probe/examination.h"
#include "exporter/probe/summary.h"

static const char usage[] =
	"Usage: pmu_exporter probe [FLAGS]\n"
	"Counts for up to 3 seconds under a load of its own, and says what "
	"this machine can measure,\n"
	"what it cannot, why, and what to do about it.\n"
	"\n"
	"  --json                      For programs\n"
	"  --perf-command              Print the perf stat line whose output `report` explains\n"
	"  --cpu MODEL                 Print it for that CPU, and not for this machine\n";

struct probe_options {
	struct counting_options counting;
	const char *model;
	bool json, perf_command;
};

static bool print_examination(const struct host *host, struct config *config, bool json,
			      struct error *err)
{
	json_t *result = examine_machine(host, config, err);
	struct buffer text = { 0 };

	if (!result)
		return false;
	if (json) {
		json_dumpf(result, stdout, JSON_INDENT(2));
		putchar('\n');
	} else {
		probe_summarise(&text, result);
		fputs(buffer_text(&text), stdout);
	}
	buffer_free(&text);
	json_decref(result);
	return true;
}

static bool perf_command_for_host(const struct host *host, const struct config *config,
				  struct buffer *line, struct error *err)
{
	access_raise_descriptor_limit();
	struct collector *collector = collector_new(host, config, NULL, err);

	if (!collector)
		return false;
	const struct survey *survey = collector_rig(collector)->survey;
	bool permitted = survey->permitted;

	if (permitted)
		perf_stat_command(collector_cut(collector)->plan, line);
	else
		error_set(err, "%s. Or name the CPU with --cpu %s", survey->advice.items[0],
			  survey->plan->catalog->model);
	collector_free(collector);
	return permitted;
}

static bool print_perf_command(const struct host *host, const struct config *config,
			       const char *model, struct error *err)
{
	struct buffer line = { 0 };
	bool ok = model ? perf_stat_command_for_model(model, &line, err)
			: perf_command_for_host(host, config, &line, err);

	if (ok)
		puts(buffer_text(&line));
	buffer_free(&line);
	return ok;
}

static int probe(const struct probe_options *options)
{
	struct error err;
	struct host host;
	struct config *config = counting_options_load(&options->counting, &err);

	host_inspect(&host, &options->counting.paths);
	bool ok = config &&
		  (options->perf_command ? print_perf_command(&host, config, options->model, &err)
					 : print_examination(&host, config, options->json, &err));

	if (!ok)
		log_error("%s", err.text);
	config_free(config);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Returns the exit status, or -1 to go on. */
static int parse(struct probe_options *options, int argc, char **argv)
{
	enum {
		AS_JSON = OPTION_FIRST_FREE,
		PERF_COMMAND,
		MODEL
	};
	static const struct option flags[] = {
		COUNTING_OPTIONS,
		{ "json", no_argument, NULL, AS_JSON },
		{ "perf-command", no_argument, NULL, PERF_COMMAND },
		{ "cpu", required_argument, NULL, MODEL },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};

	log_set_level("error"); /* the warnings are part of the output */
	for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
		if (flag == 'h')
			return printf("%s%s", usage, counting_options_help) < 0;
		if (flag == AS_JSON)
			options->json = true;
		else if (flag == PERF_COMMAND)
			options->perf_command = true;
		else if (flag == MODEL)
			options->model = optarg;
		else if (!counting_options_take(&options->counting, flag, optarg))
			return EXIT_USAGE;
	}
	if (options->model && !options->perf_command) {
		log_error("--cpu goes with --perf-command; add that, or set cpu.model");
		return EXIT_USAGE;
	}
	if (optind == argc)
		return -1;
	log_error("probe takes no argument such as \"%s\"; --help lists its flags", argv[optind]);
	return EXIT_USAGE;
}

int command_probe(int argc, char **argv)
{
	struct probe_options options = { .counting.paths = HOST_PATHS_DEFAULT };
	int status = parse(&options, argc, argv);

	if (status < 0)
		status = probe(&options);
	counting_options_free(&options.counting);
	return status;
}
