/* replay.h - serves a recording or a perf stat file as if it were being counted. */
#pragma once

#include "exporter/commands/options.h"

struct replay_options {
	const char *path;
	const char *model; /* NULL takes the configuration's, and then the file's */
	const char *listen_address, *web_config_file;
	const struct counting_options *counting;
};

/* Returns the exit status. */
int replay_serve(const struct replay_options *options);
