/* commands.h - the subcommands. Each gets the arguments from its own name on, and returns the
 * exit status. */
#pragma once

enum {
	EXIT_USAGE = 2
};

int command_serve(int argc, char **argv);
int command_probe(int argc, char **argv);
int command_check_config(int argc, char **argv);
int command_record(int argc, char **argv);
int command_report(int argc, char **argv);
