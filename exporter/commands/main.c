#include <string.h>

#include "exporter/commands/commands.h"
#include "support/alloc.h"

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "check-config", command_check_config },
	{ "probe", command_probe },
	{ "record", command_record },
	{ "report", command_report },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < ARRAY_LEN(commands); i++)
		if (strcmp(argv[1], commands[i].name) == 0)
			return commands[i].run(argc - 1, argv + 1);
	return command_serve(argc, argv);
}
