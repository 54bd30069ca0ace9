/* pmu_exporter record: saves raw readings. */
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "exporter/commands/commands.h"
#include "exporter/commands/options.h"
#include "exporter/commands/record_child.h"
#include "exporter/counting/collector.h"
#include "exporter/files/profiler.h"
#include "exporter/files/shell.h"
#include "exporter/host/access.h"
#include "exporter/host/log.h"
#include "exporter/kernel/kernel.h"

/* The last interval may be this much longer, rather than leave a sliver after it. */
#define LONGEST_LAST_INTERVAL 1.25
#define MAX_DURATION_SECONDS 1e8

static const char usage[] =
	"Usage: pmu_exporter record -o FILE [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
	"Saves this machine's raw readings, for `report` and `--replay`: for a time, while\n"
	"COMMAND runs, or until Ctrl-C. Exits with COMMAND's status.\n\n"
	"  -o, --output FILE           The recording to create; - is standard output\n"
	"  -f, --force                 Replace FILE if it exists\n"
	"  -n, --duration SECONDS      Stop after this long; also 90s, 5m, 1h\n"
	"  -D, --delay SECONDS         Start this much later, as after COMMAND's warm-up\n"
	"  -c, --cpus LIST             Count on these CPUs only, such as 0-3,8\n"
	"  --profile                   Also sample call stacks with perf, for a flame graph\n";

struct settings {
	struct counting_options counting;
	const char *output, *cpus;
	double duration, delay;
	bool force, profile;
};

struct session {
	struct settings settings;
	struct child child;
	struct host host;
	struct config *config;
	struct pods *pods;
	struct collector *collector;
	struct recorder *recorder;
	struct profiler *profiler;
	struct utsname system;
	struct buffer command;
	int signal_fd;
	bool ending; /* the command has ended, or, without one, a signal has come */
	bool shows_progress;
};

static bool take_seconds(const char *flag, const char *text, double least, double *seconds)
{
	struct error err;
	char *end;

	*seconds = strtod(text, &end);
	if (((end > text && !*end) || config_parse_duration(text, seconds, &err)) &&
	    *seconds >= least && *seconds <= MAX_DURATION_SECONDS)
		return true;
	log_error("%s cannot be \"%s\"; give %g seconds or more, such as 30, 2.5 or 5m", flag, text,
		  least);
	return false;
}

/* Returns -1 to go on, or else the exit status. */
static int parse_arguments(int argc, char **argv, struct settings *settings)
{
	enum {
		OPTION_PROFILE = OPTION_FIRST_FREE
	};
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "force", no_argument, NULL, 'f' },
		{ "duration", required_argument, NULL, 'n' },
		{ "delay", required_argument, NULL, 'D' },
		{ "cpus", required_argument, NULL, 'c' },
		{ "profile", no_argument, NULL, OPTION_PROFILE },
		{ "help", no_argument, NULL, 'h' },
		COUNTING_OPTIONS,
		{ 0 },
	};
	bool valid = true;

	for (int option;
	     valid && (option = getopt_long(argc, argv, "+o:fn:D:c:h", options, NULL)) != -1;) {
		if (option == 'h') {
			printf("%s%s", usage, counting_options_help);
			return EXIT_SUCCESS;
		}
		if (option == 'o')
			settings->output = optarg;
		else if (option == 'c')
			settings->cpus = optarg;
		else if (option == 'f')
			settings->force = true;
		else if (option == OPTION_PROFILE)
			settings->profile = true;
		else if (option == 'n')
			valid = take_seconds("-n", optarg, 0.01, &settings->duration);
		else if (option == 'D')
			valid = take_seconds("--delay", optarg, 0, &settings->delay);
		else
			valid = counting_options_take(&settings->counting, option, optarg);
	}
	if (!valid)
		return EXIT_USAGE;
	if (!settings->output)
		log_error("record has no file to write; add -o FILE");
	else if (strcmp(settings->output, "-") == 0 && (optind < argc || isatty(STDOUT_FILENO)))
		log_error("-o - cannot share standard output with a terminal or a command; name a "
			  "file");
	else
		return -1;
	return EXIT_USAGE;
}

static bool watch_signals(struct session *session, struct error *err)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN) { /* as under nohup */
		signal(SIGHUP, SIG_DFL);
		sigaddset(&signals, SIGHUP);
	}
	session->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	/* Blocked, these two leave a failed write to be reported as any other. */
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return session->signal_fd >= 0 ||
	       FAIL(err, "cannot wait for signals: %s; raise ulimit -n", strerror(errno));
}

static void take_signals(struct session *session)
{
	struct signalfd_siginfo signal;

	while (read(session->signal_fd, &signal, sizeof(signal)) > 0) {
		child_take_signal(&session->child, &signal);
		session->ending |= session->child.arguments ? !session->child.running
							    : signal.ssi_signo != SIGCHLD;
	}
}

/* The caller releases it. */
static struct snapshot *describe(struct session *session, const struct frame *frame)
{
	struct snapshot *snapshot = snapshot_new(frame->plan->catalog, 0);

	collector_describe(session->collector, snapshot);
	return snapshot;
}

static bool has_pmu(struct session *session)
{
	struct snapshot *snapshot = describe(session, collector_cut(session->collector));
	bool hardware = strcmp(snapshot->source, "hardware") == 0;

	snapshot_release(snapshot);
	return hardware;
}

static bool start_profiler(struct session *session, struct error *err)
{
	struct profiler_options options = { .has_pmu = has_pmu(session),
					    .beside = session->settings.output };
	struct number_set online = { 0 };
	struct buffer list = { 0 };

	host_online_cpus(&session->host, &online);
	for (int cpu = 0; (cpu = number_set_next(&online, cpu)) >= 0; cpu++)
		if (number_set_has(&session->config->cpus, cpu))
			buffer_printf(&list, "%s%d", options.cpu_count++ ? "," : "", cpu);
	options.cpu_list = buffer_text(&list);
	session->profiler = profiler_start(&options, err);
	buffer_free(&list);
	return session->profiler;
}

static bool set_up(struct session *session, struct error *err)
{
	const struct settings *settings = &session->settings;

	if (!watch_signals(session, err) ||
	    !(session->config = counting_options_load(&settings->counting, err)) ||
	    (settings->cpus && !config_set_cpus(session->config, settings->cpus, err)))
		return false;
	session->config->paused = false;
	session->config->reserved_counters += settings->profile; /* for perf's sampling */
	host_inspect(&session->host, &settings->counting.paths);
	access_raise_descriptor_limit();
	uname(&session->system);
	for (char **word = session->child.arguments; word && *word; word++) {
		buffer_add_text(&session->command, session->command.length ? " " : "");
		shell_add_word(&session->command, *word);
	}
	struct recording_origin origin = { session->config, session->system.nodename,
					   session->host.cpu_name, session->system.release,
					   buffer_text(&session->command) };

	if (!(session->recorder = recorder_open(settings->output, settings->force, &origin, err)) ||
	    !pods_start(&session->pods, err) ||
	    !(session->collector =
		      collector_new(&session->host, session->config, session->pods, err)))
		return false;
	/* A line that is written again and again would garble a command's output. */
	session->shows_progress =
		isatty(STDERR_FILENO) && !(session->child.arguments && isatty(STDOUT_FILENO));
	return !settings->profile || start_profiler(session, err);
}

static bool save(struct session *session, const struct frame *frame, struct error *err)
{
	struct snapshot *snapshot = describe(session, frame);
	bool saved = recorder_add_frame(session->recorder, frame, &snapshot->advice, err);

	snapshot_release(snapshot);
	if (session->profiler)
		profiler_add_frame(session->profiler, session->recorder);
	if (session->shows_progress)
		fprintf(stderr, "recorded %.0f s, %.1f MB; Ctrl-C stops\033[K\r",
			recorder_seconds(session->recorder),
			recorder_bytes(session->recorder) / 1e6);
	return saved;
}

/* Counts for that long at most, and cuts the last interval there. */
static bool count(struct session *session, double seconds, bool saving, struct error *err)
{
	double deadline = kernel_now() + seconds;

	for (bool ended = false; !ended;) {
		bool last = deadline - kernel_now() <=
			    LONGEST_LAST_INTERVAL * session->config->interval_seconds;

		if (last)
			collector_cut_at(session->collector, deadline);
		const struct frame *frame = collector_next(session->collector, session->signal_fd);

		if (!frame) {
			take_signals(session);
			if (!session->ending)
				continue;
			frame = collector_cut(session->collector);
		}
		ended = session->ending || (last && kernel_now() >= deadline);
		if (saving && !save(session, frame, err))
			return false;
	}
	return true;
}

static bool record(struct session *session, struct error *err)
{
	const struct settings *settings = &session->settings;

	collector_cut(session->collector);
	if (session->profiler)
		profiler_begin(session->profiler);
	if (!child_start(&session->child, err))
		return false;
	if (settings->delay > 0) {
		count(session, settings->delay, false, err);
		if (session->ending)
			return FAIL(err, "the delay outlasted the run, so nothing was recorded; "
					 "shorten --delay");
		if (session->profiler)
			profiler_begin(session->profiler);
	}
	bool counted = count(session, settings->duration, true, err);

	if (session->shows_progress)
		fputs("\033[K", stderr);
	return counted;
}

static bool finish(struct session *session, struct error *err)
{
	bool profiled = true;
	sigset_t interrupt;

	if (session->profiler) {
		/* This can take long, and the file is valid wherever a second Ctrl-C stops it. */
		sigemptyset(&interrupt);
		sigaddset(&interrupt, SIGINT);
		if (!session->child.running)
			sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
		log_info("looking up the profile's symbols");
		profiled = profiler_finish(session->profiler, session->recorder, err);
	}
	if (!recorder_finish(session->recorder, err))
		return false;
	log_info("recorded %.1f s in %s", recorder_seconds(session->recorder),
		 session->settings.output);
	return profiled;
}

static void tear_down(struct session *session)
{
	profiler_free(session->profiler);
	recorder_free(session->recorder);
	pods_stop(session->pods);
	config_free(session->config);
	buffer_free(&session->command);
	if (session->child.running)
		log_info("waiting for %s to end", session->child.arguments[0]);
	while (session->child.running) {
		poll(&(struct pollfd){ .fd = session->signal_fd, .events = POLLIN }, 1, -1);
		take_signals(session);
	}
}

int command_record(int argc, char **argv)
{
	struct session session = { .settings = { .counting.paths = HOST_PATHS_DEFAULT,
						 .duration = INFINITY } };
	int status = parse_arguments(argc, argv, &session.settings);
	struct error err;

	if (status < 0) {
		child_prepare(&session.child, argv + optind);
		bool done = set_up(&session, &err) && record(&session, &err);

		collector_free(session.collector);
		if (!(done = done && finish(&session, &err)))
			log_error("%s", err.text);
		tear_down(&session);
		status = session.child.status ?: done ? EXIT_SUCCESS : EXIT_FAILURE;
	}
	counting_options_free(&session.settings.counting);
	return status;
}
