#include "exporter/files/profiler.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "exporter/files/folding.h"
#include "support/alloc.h"
#include "support/clock.h"

enum {
	SAMPLES_PER_SECOND = 10000, /* of all CPUs, within these bounds for each: */
	LEAST_HERTZ = 49,
	MOST_HERTZ = 499,
	CONTROL_FD = 3,
	NOT_FOUND = 127,
};

struct profiler {
	pid_t perf; /* or 0 */
	int samples_fd, messages_fd, control_fd;
	double began;
	double *frame_ends;
	size_t frame_count;
};

/* perf gets a process group of its own, out of the reach of Ctrl-C, and ends with this process.
 * `fds` become its descriptors from 0 on. */
static pid_t run_perf(const char *const *arguments, const int fds[static CONTROL_FD + 1])
{
	pid_t parent = getpid(), child = fork();
	int copies[CONTROL_FD + 1];
	sigset_t none;

	if (child)
		return child;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int i = 0; i <= CONTROL_FD; i++)
		copies[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, CONTROL_FD + 1);
	for (int i = 0; i <= CONTROL_FD; i++)
		dup2(copies[i], i);
	if (getppid() == parent)
		execvp("perf", (char *const *)arguments);
	_exit(NOT_FOUND);
}

/* Waits for perf, and quotes its first words if it failed. */
static bool reap(struct profiler *profiler, const char *task, struct error *err)
{
	char said[400] = "";
	int status = -1;

	if (profiler->perf > 0)
		waitpid(profiler->perf, &status, 0);
	profiler->perf = 0;
	if (status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT))
		return true;
	if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
		return FAIL(err, "cannot run perf, which --profile needs; install it (Debian's "
				 "linux-perf, Fedora's perf)");
	if (pread(profiler->messages_fd, said, sizeof(said) - 1, 0) > 0)
		for (char *c = said; (c = strchr(c, '\n'));)
			*c = ' ';
	return FAIL(err,
		    "perf %s failed: %s; --profile needs perf 5.9 or later, and root "
		    "(sudo) or CAP_PERFMON",
		    task, said);
}

/* The file has no name, so nothing is left of it after kill -9. */
static int open_scratch(const char *beside)
{
	char *copy = xstrdup(beside), *path = xasprintf("%s/.pmu_exporter-XXXXXX", dirname(copy));
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	free(path);
	free(copy);
	return fd;
}

static bool start_sampling(struct profiler *profiler, const struct profiler_options *options,
			   struct error *err)
{
	int hertz = SAMPLES_PER_SECOND / (options->cpu_count ?: 1), control[2];
	char frequency[32], answer[16], *cpus = xasprintf("--cpu=%s", options->cpu_list);

	snprintf(frequency, sizeof(frequency), "--freq=%d",
		 hertz < LEAST_HERTZ  ? LEAST_HERTZ
		 : hertz > MOST_HERTZ ? MOST_HERTZ
				      : hertz | 1);
	const char *arguments[] = { "perf",
				    "record",
				    "-g",
				    "--output=-",
				    "--clockid=monotonic",
				    "--delay=-1",
				    "--control=fd:3,3",
				    frequency,
				    options->has_pmu ? "--event=cycles" : "--event=cpu-clock:I",
				    cpus,
				    NULL };

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) == 0) {
		profiler->control_fd = control[0];
		profiler->perf =
			run_perf(arguments, (int[]){ profiler->messages_fd, profiler->samples_fd,
						     profiler->messages_fd, control[1] });
		close(control[1]);
	}
	free(cpus);
	if (send(profiler->control_fd, "enable\n", strlen("enable\n"), MSG_NOSIGNAL) > 0 &&
	    read(profiler->control_fd, answer, sizeof(answer)) > 0)
		return true;
	return reap(profiler, "record", err) &&
	       FAIL(err, "perf record ended at once; try it alone");
}

struct profiler *profiler_start(const struct profiler_options *options, struct error *err)
{
	struct profiler *profiler = xcalloc(1, sizeof(*profiler));

	profiler->control_fd = -1;
	profiler->messages_fd = memfd_create("perf", MFD_CLOEXEC);
	profiler->samples_fd = open_scratch(options->beside);
	if (profiler->samples_fd < 0)
		error_set(err, "cannot keep the samples beside %s: %s; record to another folder",
			  options->beside, strerror(errno));
	else if (start_sampling(profiler, options, err))
		return profiler;
	profiler_free(profiler);
	return NULL;
}

void profiler_begin(struct profiler *profiler)
{
	profiler->began = clock_now();
}

void profiler_add_frame(struct profiler *profiler, const struct recorder *recorder)
{
	*ARRAY_PUSH(profiler->frame_ends, profiler->frame_count) = recorder_seconds(recorder);
}

bool profiler_finish(struct profiler *profiler, struct recorder *recorder, struct error *err)
{
	static const char *const arguments[] = { "perf",	"script",
						 "--input=-",	"--fields=comm,time,ip,sym,dso",
						 "--no-inline", NULL };
	struct frame_times times = { profiler->began, profiler->frame_ends, profiler->frame_count };
	struct stream script = { .name = "the output of perf script" };
	struct error ignored;
	int ends[2];

	kill(profiler->perf, SIGINT);
	if (!reap(profiler, "record", err))
		return false;
	if (lseek(profiler->samples_fd, 0, SEEK_SET) < 0 ||
	    ftruncate(profiler->messages_fd, 0) < 0 ||
	    lseek(profiler->messages_fd, 0, SEEK_SET) < 0 || pipe2(ends, O_CLOEXEC) < 0)
		return FAIL(err, "cannot run perf script: %s", strerror(errno));
	profiler->perf =
		run_perf(arguments, (int[]){ profiler->samples_fd, ends[1], profiler->messages_fd,
					     profiler->messages_fd });
	close(ends[1]);
	script.file = fdopen(ends[0], "r");
	bool folded = fold_samples(&script, &times, recorder, err);

	fclose(script.file);
	buffer_free(&script.window);
	return reap(profiler, "script", folded ? err : &ignored) && folded;
}

void profiler_free(struct profiler *profiler)
{
	if (!profiler)
		return;
	if (profiler->perf > 0) {
		kill(profiler->perf, SIGKILL);
		waitpid(profiler->perf, NULL, 0);
	}
	close(profiler->samples_fd);
	close(profiler->messages_fd);
	close(profiler->control_fd);
	free(profiler->frame_ends);
	free(profiler);
}
