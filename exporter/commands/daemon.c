#include "exporter/commands/daemon.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "exporter/host/log.h"
#include "exporter/host/process.h"
#include "exporter/kernel/kernel.h"
#include "exporter/report/page.h"
#include "support/alloc.h"

/* A snapshot is stale once two intervals and this much more have passed. */
static const double grace_seconds = 2;

bool daemon_open(struct daemon *daemon, const char *listen_address, const char *web_config_file,
		 struct error *err)
{
	static const int handled[] = { SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2 };
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_LEN(handled); i++)
		sigaddset(&signals, handled[i]);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	*daemon = (struct daemon){ .ledger = ledger_new(1),
				   .signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC),
				   .start_time = kernel_calendar_time() };
	if (daemon->signal_fd < 0)
		return FAIL(err, "cannot wait for signals: %s; raise the limit on open files",
			    strerror(errno));
	daemon->server = http_server_start(
		&(struct http_options){ listen_address, web_config_file, page_routes }, err);
	return daemon->server;
}

void daemon_close(struct daemon *daemon)
{
	http_server_stop(daemon->server);
	ledger_free(daemon->ledger);
	if (daemon->signal_fd >= 0)
		close(daemon->signal_fd);
}

int daemon_take_signal(struct daemon *daemon)
{
	struct signalfd_siginfo info;

	return read(daemon->signal_fd, &info, sizeof(info)) == sizeof(info) ? (int)info.ssi_signo
									    : 0;
}

struct snapshot *daemon_advance(struct daemon *daemon, const struct config *config,
				const struct frame *frame)
{
	ledger_set_window(daemon->ledger, config->window_seconds);
	ledger_advance(daemon->ledger, frame);
	struct snapshot *snapshot = ledger_snapshot(daemon->ledger);

	memcpy(snapshot->detail, config->detail, sizeof(snapshot->detail));
	return snapshot;
}

void daemon_publish(struct daemon *daemon, struct snapshot *snapshot, double interval_seconds)
{
	static const struct vital_family taken = { "pmu_exporter_snapshot_timestamp_seconds",
						   VITAL_GAUGE,
						   "When these values were read, since 1970." };

	snapshot_add_vital(snapshot, &taken, snapshot->time);
	http_server_describe(daemon->server, snapshot);
	process_describe(snapshot, daemon->start_time);
	http_server_publish(daemon->server, snapshot,
			    kernel_now() + 2 * interval_seconds + grace_seconds);
	if (!daemon->announced)
		log_info("serving %s/metrics (CPU table %s, source %s, cgroup method %s)",
			 http_server_url(daemon->server), snapshot->catalog->model,
			 snapshot->source, cgroup_method_name(snapshot->cgroup_method));
	daemon->announced = true;
	snapshot_release(snapshot);
}
