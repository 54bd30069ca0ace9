#include "exporter/commands/record_child.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNALLED = 128,
};

void child_prepare(struct child *child, char **arguments)
{
	*child = (struct child){ .arguments = *arguments ? arguments : NULL };
	sigprocmask(SIG_SETMASK, NULL, &child->mask);
	getrlimit(RLIMIT_NOFILE, &child->open_files);
	/* Ignored, it would take the command's status with it. */
	signal(SIGCHLD, SIG_DFL);
}

bool child_start(struct child *child, struct error *err)
{
	posix_spawnattr_t attributes;
	struct rlimit raised;

	if (!child->arguments)
		return true;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &child->mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	getrlimit(RLIMIT_NOFILE, &raised);
	setrlimit(RLIMIT_NOFILE, &child->open_files);
	int failure = posix_spawnp(&child->pid, child->arguments[0], NULL, &attributes,
				   child->arguments, environ);

	setrlimit(RLIMIT_NOFILE, &raised);
	posix_spawnattr_destroy(&attributes);
	child->running = !failure;
	if (!failure)
		return true;
	child->status = failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return FAIL(err, "cannot run %s: %s; check the command after --", child->arguments[0],
		    strerror(failure));
}

void child_take_signal(struct child *child, const struct signalfd_siginfo *signal)
{
	int status;

	if (!child->running)
		return;
	if (signal->ssi_signo != SIGCHLD) {
		/* Ctrl-C goes to the whole process group. */
		if (signal->ssi_signo != SIGINT || signal->ssi_code != SI_KERNEL)
			kill(child->pid, (int)signal->ssi_signo);
	} else if (waitpid(child->pid, &status, WNOHANG) == child->pid) {
		child->running = false;
		child->status = WIFEXITED(status) ? WEXITSTATUS(status)
						  : STATUS_SIGNALLED + WTERMSIG(status);
	}
}
