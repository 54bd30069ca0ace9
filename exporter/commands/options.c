#include "exporter/commands/options.h"

#include <stdio.h>

#include "exporter/host/log.h"

const char counting_options_help[] =
	"  --config.file FILE          Settings in YAML; none is needed\n"
	"  --cgroup GLOB               Count these cgroups in place of the usual ones; repeatable\n"
	"  --interval DURATION         Time between readings (1s)\n"
	"  --path.sysfs FOLDER         Where sysfs is (/sys)\n"
	"  --path.procfs FOLDER        Where procfs is (/proc)\n"
	"  --path.cgroupfs FOLDER      Where the host's /sys/fs/cgroup is (found among the "
	"mounts)\n"
	"  --log.level LEVEL           debug, info, warn or error (info)\n";

bool counting_options_take(struct counting_options *options, int option, const char *value)
{
	switch (option) {
	case OPTION_CONFIG_FILE:
		options->config_file = value;
		return true;
	case OPTION_CGROUP:
		strings_add(&options->cgroups, value);
		return true;
	case OPTION_INTERVAL:
		options->interval = value;
		return true;
	case OPTION_SYSFS:
		options->paths.sysfs = value;
		return true;
	case OPTION_PROCFS:
		options->paths.procfs = value;
		return true;
	case OPTION_CGROUPFS:
		options->paths.cgroupfs = value;
		return true;
	case OPTION_LOG_LEVEL:
		if (log_set_level(value))
			return true;
		log_error("--log.level: no level \"%s\"; use debug, info, warn or error", value);
		return false;
	default:
		fputs("--help lists the flags\n", stderr); /* getopt has said what is wrong */
		return false;
	}
}

struct config *counting_options_load(const struct counting_options *options, struct error *err)
{
	struct config *config = config_load(options->config_file, err);

	if (config && options->interval && !config_set_interval(config, options->interval, err))
		error_prefix(err, "--interval");
	else if (config && options->cgroups.count &&
		 !config_set_cgroups(config, &options->cgroups, err))
		error_prefix(err, "--cgroup");
	else
		return config;
	config_free(config);
	return NULL;
}

void counting_options_free(struct counting_options *options)
{
	strings_free(&options->cgroups);
}
