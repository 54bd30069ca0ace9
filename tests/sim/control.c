/* The line to the test. Commands are JSON objects, one a line: first those of the file that
 * PMU_SIM_SCENARIO names, then those from the socket PMU_SIM_SOCKET. "run" is answered when its
 * time has passed, "truth" at once, and the truth is sent once more when the program ends. */
#include <err.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/sim/machine.h"

/* The daemon says where it serves once it has its first frame, and only then can the test speak. */
#define LEAD_IN (SECOND / 2)

static int line = -1;
static int64_t holds_at;
static bool answer_owed;
static struct buffer received;

static void answer(json_t *message)
{
	char *text = json_dumps(message, JSON_COMPACT);

	/* A test that has hung up wants no answer. */
	if (send(line, text, strlen(text), MSG_NOSIGNAL) > 0)
		send(line, "\n", 1, MSG_NOSIGNAL);
	free(text);
	json_decref(message);
}

static void obey(const char *text, size_t length)
{
	json_error_t error;
	json_t *command = json_loadb(text, length, 0, &error);
	json_int_t until;

	if (!command)
		errx(1, "simulator: %s", error.text);
	if (!json_unpack(command, "{sI}", "run", &until)) {
		holds_at = BOOT_TIME + until;
		answer_owed = true;
	} else if (json_object_get(command, "truth")) {
		answer(scenario_truth());
	} else {
		scenario_apply(command);
	}
	json_decref(command);
}

/* False at the end of the input. */
static bool receive(int fd)
{
	enum {
		CHUNK = 1 << 16
	};
	ssize_t size = read(fd, buffer_reserve(&received, CHUNK), CHUNK);
	char *start = received.data, *newline;

	if (size <= 0)
		return false;
	char *end = start + received.length + size;

	for (; (newline = memchr(start, '\n', end - start)); start = newline + 1)
		obey(start, newline - start);
	received.length = end - start;
	memmove(received.data, start, received.length);
	return true;
}

bool control_allows(int64_t until, int wake_fd)
{
	struct pollfd watched[] = { { wake_fd, POLLIN, 0 }, { line, POLLIN, 0 } };

	if (!holds_at)
		holds_at = machine.now + LEAD_IN;
	for (;;) {
		if (poll(watched, 1, 0) > 0)
			return false;
		if (until <= holds_at)
			return true;
		if (machine.now < holds_at)
			machine.now = holds_at;
		if (answer_owed)
			answer(json_object());
		answer_owed = false;
		if (poll(watched, 2, -1) > 0 && !watched[0].revents && !receive(line))
			errx(1, "simulator: the test has gone");
	}
}

__attribute__((constructor)) static void boot(void)
{
	const char *path = getenv("PMU_SIM_SCENARIO"), *socket = getenv("PMU_SIM_SOCKET");
	FILE *scenario = path && socket ? fopen(path, "re") : NULL;

	if (!scenario)
		errx(1,
		     "this build runs on a simulated kernel; start it with tests/harness/sim.py");
	line = (int)strtol(socket, NULL, 10);
	while (receive(fileno(scenario)))
		continue;
	fclose(scenario);
}

__attribute__((destructor)) static void report_last_truth(void)
{
	if (line >= 0)
		answer(json_pack("{so}", "ended", scenario_truth()));
}
