#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "exporter/commands/commands.h"
#include "exporter/commands/daemon.h"
#include "exporter/commands/options.h"
#include "exporter/commands/replay.h"
#include "exporter/counting/collector.h"
#include "exporter/host/access.h"
#include "exporter/host/log.h"
#include "exporter/host/privileges.h"

static const char usage[] =
	"Usage: pmu_exporter [FLAGS]        Serve CPU performance counters to Prometheus\n"
	"       pmu_exporter probe          Say what this machine can measure, and why not more\n"
	"       pmu_exporter check-config   Check a configuration file\n"
	"       pmu_exporter record         Save raw readings to a file\n"
	"       pmu_exporter report         Explain or compare recordings and perf stat output\n"
	"Each command has its own --help.\n"
	"\n"
	"  --web.listen-address ADDR   Where to serve (" DEFAULT_LISTEN_ADDRESS ")\n"
	"  --web.config.file FILE      TLS and passwords, in the exporter-toolkit's format\n"
	"  --replay FILE               Serve a recording or perf stat output, and count nothing\n"
	"  --cpu MODEL                 With --replay: the CPU that perf stat ran on\n"
	"  --version                   Print the version\n";

struct serve_options {
	struct counting_options counting;
	const char *listen_address, *web_config_file;
	const char *replay, *model;
};

struct service {
	const struct serve_options *options;
	struct host host;
	struct config *config;
	struct daemon daemon;
	struct pods *pods;
	struct collector *collector;
	bool reload_failed;
};

static void publish(struct service *service, const struct frame *frame)
{
	static const struct vital_family reloaded = {
		"pmu_exporter_config_last_reload_successful", VITAL_GAUGE,
		"0 while older settings are in force because a reload failed."
	};
	struct snapshot *snapshot = daemon_advance(&service->daemon, service->config, frame);

	collector_describe(service->collector, snapshot);
	if (service->pods)
		pods_describe(service->pods, snapshot);
	snapshot_add_vital(snapshot, &reloaded, !service->reload_failed);
	daemon_publish(&service->daemon, snapshot, service->config->interval_seconds);
}

static void reload(struct service *service)
{
	struct error err;
	struct config *config = counting_options_load(&service->options->counting, &err);

	service->reload_failed =
		!config || !collector_reconfigure(service->collector, config, &err);
	if (service->reload_failed) {
		log_error("keeping the old configuration: %s", err.text);
		config_free(config);
		return;
	}
	config_free(service->config);
	service->config = config;
	log_info("reloaded the configuration");
}

static void run(struct service *service)
{
	for (;;) {
		const struct frame *frame =
			collector_next(service->collector, service->daemon.signal_fd);

		if (frame) {
			publish(service, frame);
			continue;
		}
		int signal = daemon_take_signal(&service->daemon);

		if (signal == SIGTERM || signal == SIGINT)
			return;
		if (!signal)
			continue;
		publish(service, collector_cut(service->collector));
		if (signal == SIGHUP) {
			reload(service);
		} else {
			collector_pause(service->collector, signal == SIGUSR1);
			log_info("counting is %s", signal == SIGUSR1 ? "paused" : "resumed");
		}
	}
}

static int serve(const struct serve_options *options)
{
	struct service service = { .options = options, .daemon.signal_fd = -1 };
	struct error err;

	host_inspect(&service.host, &options->counting.paths);
	access_raise_descriptor_limit();
	bool started = (service.config = counting_options_load(&options->counting, &err)) &&
		       privileges_drop(&service.host, options->listen_address, &err) &&
		       daemon_open(&service.daemon, options->listen_address,
				   options->web_config_file, &err) &&
		       pods_start(&service.pods, &err) &&
		       (service.collector =
				collector_new(&service.host, service.config, service.pods, &err));

	if (started)
		run(&service);
	else
		log_error("%s", err.text);
	daemon_close(&service.daemon);
	collector_free(service.collector);
	pods_stop(service.pods);
	config_free(service.config);
	return started ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Returns the exit status, or -1 to go on. */
static int parse(struct serve_options *options, int argc, char **argv)
{
	enum {
		LISTEN_ADDRESS = OPTION_FIRST_FREE,
		WEB_CONFIG_FILE,
		REPLAY,
		MODEL,
		SHOW_VERSION
	};
	static const struct option flags[] = {
		COUNTING_OPTIONS,
		{ "web.listen-address", required_argument, NULL, LISTEN_ADDRESS },
		{ "web.config.file", required_argument, NULL, WEB_CONFIG_FILE },
		{ "replay", required_argument, NULL, REPLAY },
		{ "cpu", required_argument, NULL, MODEL },
		{ "version", no_argument, NULL, SHOW_VERSION },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};

	for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
		if (flag == 'h')
			return printf("%s%s", usage, counting_options_help) < 0;
		if (flag == SHOW_VERSION)
			return puts("pmu_exporter " VERSION) < 0;
		if (flag == LISTEN_ADDRESS)
			options->listen_address = optarg;
		else if (flag == WEB_CONFIG_FILE)
			options->web_config_file = optarg;
		else if (flag == REPLAY)
			options->replay = optarg;
		else if (flag == MODEL)
			options->model = optarg;
		else if (!counting_options_take(&options->counting, flag, optarg))
			return EXIT_USAGE;
	}
	if (options->model && !options->replay) {
		log_error("--cpu goes with --replay; for live counting, set cpu.model");
		return EXIT_USAGE;
	}
	if (optind == argc)
		return -1;
	log_error("unknown command \"%s\"; --help lists them, and a command comes before its flags",
		  argv[optind]);
	return EXIT_USAGE;
}

int command_serve(int argc, char **argv)
{
	struct serve_options options = { .counting.paths = HOST_PATHS_DEFAULT,
					 .listen_address = DEFAULT_LISTEN_ADDRESS };
	int status = parse(&options, argc, argv);

	if (status < 0 && options.replay)
		status = replay_serve(&(struct replay_options){
			options.replay, options.model, options.listen_address,
			options.web_config_file, &options.counting });
	else if (status < 0)
		status = serve(&options);
	counting_options_free(&options.counting);
	return status;
}
