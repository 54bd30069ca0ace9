/* daemon.h - what serving live counters and serving a replay share: signals, the HTTP server, and
 * turning frames into published snapshots. */
#pragma once

#include "config/config.h"
#include "exporter/http/server.h"
#include "metrics/ledger.h"

struct daemon {
	struct http_server *server;
	struct ledger *ledger;
	int signal_fd; /* readable when daemon_take_signal has one */
	double start_time;
	bool announced;
};

/* Call it before any thread exists, as it blocks the signals. Close it after a failure too. */
bool daemon_open(struct daemon *daemon, const char *listen_address, const char *web_config_file,
		 struct error *err);
void daemon_close(struct daemon *daemon);

/* SIGTERM, SIGINT, SIGHUP, SIGUSR1 or SIGUSR2; 0 when none is waiting. */
int daemon_take_signal(struct daemon *daemon);

/* The snapshot after the frame, for the caller to add to and then pass to daemon_publish. */
struct snapshot *daemon_advance(struct daemon *daemon, const struct config *config,
				const struct frame *frame);

/* Takes over the snapshot, which is served until a few times `interval_seconds` have passed. The
 * first call logs the URL. */
void daemon_publish(struct daemon *daemon, struct snapshot *snapshot, double interval_seconds);
