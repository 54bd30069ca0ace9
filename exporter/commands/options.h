/* options.h - the flags that every command that counts has in common. */
#pragma once

#include <getopt.h>

#include "config/config.h"
#include "exporter/host/host.h"

struct counting_options {
	const char *config_file;
	const char *interval;
	struct strings cgroups;
	struct host_paths paths;
};

enum {
	OPTION_CONFIG_FILE = 256,
	OPTION_CGROUP,
	OPTION_INTERVAL,
	OPTION_SYSFS,
	OPTION_PROCFS,
	OPTION_CGROUPFS,
	OPTION_LOG_LEVEL,
	OPTION_FIRST_FREE, /* for a command's own long options */
};

/* Rows for a command's getopt_long table. */
/* clang-format off */
#define COUNTING_OPTIONS \
	{ "config.file", required_argument, NULL, OPTION_CONFIG_FILE }, \
	{ "cgroup", required_argument, NULL, OPTION_CGROUP }, \
	{ "interval", required_argument, NULL, OPTION_INTERVAL }, \
	{ "path.sysfs", required_argument, NULL, OPTION_SYSFS }, \
	{ "path.procfs", required_argument, NULL, OPTION_PROCFS }, \
	{ "path.cgroupfs", required_argument, NULL, OPTION_CGROUPFS }, \
	{ "log.level", required_argument, NULL, OPTION_LOG_LEVEL }
/* clang-format on */

extern const char counting_options_help[];

/* Start with { .paths = HOST_PATHS_DEFAULT }. Takes what getopt_long returned. False, after
 * printing why, for a bad value and for an option that is not one of the above. */
bool counting_options_take(struct counting_options *options, int option, const char *value);

/* Reads the file afresh, and applies the flags over it. */
struct config *counting_options_load(const struct counting_options *options, struct error *err);
void counting_options_free(struct counting_options *options);
