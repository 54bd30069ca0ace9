/* record_child.h - the command that `record` runs. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include "support/error.h"

struct child {
	char **arguments; /* NULL for no command */
	bool running;
	int status; /* as a shell would give it */
	/* The rest is private. */
	pid_t pid;
	sigset_t mask;
	struct rlimit open_files;
};

/* Call this first: the command gets the signal mask and the limits of this moment. */
void child_prepare(struct child *child, char **arguments);
bool child_start(struct child *child, struct error *err);

/* Collects the command's status, or passes on a signal that it did not get itself. */
void child_take_signal(struct child *child, const struct signalfd_siginfo *signal);
