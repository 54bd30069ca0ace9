#include "exporter/commands/replay.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

#include "exporter/commands/daemon.h"
#include "exporter/files/input.h"
#include "exporter/host/log.h"
#include "exporter/host/privileges.h"
#include "exporter/kernel/kernel.h"

#define FOR_EVER_SECONDS 1e9

struct replay {
	struct config *config;
	struct input_file *input;
	struct daemon daemon;
};

static void publish(struct replay *replay, double seconds)
{
	const struct input_info *info = input_info(replay->input);
	struct snapshot *snapshot = ledger_snapshot(replay->daemon.ledger);

	snapshot->source = "replay";
	snapshot->time = kernel_calendar_time();
	memcpy(snapshot->detail, replay->config->detail, sizeof(snapshot->detail));
	if (*info->credit)
		strings_addf(&snapshot->advice, "Credit: %s", info->credit);
	for (size_t i = 0; i < info->notes.count; i++)
		strings_add(&snapshot->advice, info->notes.items[i]);
	for (size_t i = 0; i < info->advice.count; i++)
		strings_addf(&snapshot->advice, "Where it was recorded: %s", info->advice.items[i]);
	for (size_t i = 0; info->dram_peak_bytes_per_second > 0 && i < snapshot->series_count; i++)
		if (snapshot->series[i].subject->scope == SCOPE_SOCKET)
			snapshot_add_dram_peak(snapshot, snapshot->series[i].subject,
					       info->dram_peak_bytes_per_second);
	daemon_publish(&replay->daemon, snapshot, seconds);
}

/* False when a signal says to stop. */
static bool wait_until(struct daemon *daemon, double deadline)
{
	while (kernel_wait(deadline, daemon->signal_fd, -1)) {
		int signal = daemon_take_signal(daemon);

		if (signal == SIGTERM || signal == SIGINT)
			return false;
	}
	return true;
}

/* The first frame is served at once, and the last one stays: going round again would make up
 * counts that never were. */
static bool play(struct replay *replay, struct error *err)
{
	struct ledger *ledger = replay->daemon.ledger;
	const struct frame *frame;
	double due = kernel_now();

	ledger_set_window(ledger, replay->config->window_seconds);
	if (!input_next(replay->input, &frame, err))
		return false;
	do {
		ledger_advance(ledger, frame);
		if (!input_next(replay->input, &frame, err))
			return false;
		if (!frame)
			ledger_settle(ledger);
		double seconds = frame ? fmin(frame->seconds, FOR_EVER_SECONDS) : FOR_EVER_SECONDS;

		publish(replay, seconds);
		if (!frame)
			log_info("the replay has ended; its last values stay");
		due += seconds;
	} while (wait_until(&replay->daemon, due) && frame);
	return true;
}

int replay_serve(const struct replay_options *options)
{
	struct replay replay = { .daemon.signal_fd = -1 };
	struct error err;
	struct host host;

	host_inspect(&host, &options->counting->paths);
	if ((replay.config = counting_options_load(options->counting, &err)))
		replay.input =
			input_open(options->path,
				   &(struct input_options){
					   .model = options->model ?: replay.config->cpu_model },
				   &err);
	bool played = replay.input && privileges_drop(&host, options->listen_address, &err) &&
		      daemon_open(&replay.daemon, options->listen_address, options->web_config_file,
				  &err) &&
		      play(&replay, &err);

	if (!played)
		log_error("%s", err.text);
	daemon_close(&replay.daemon);
	input_close(replay.input);
	config_free(replay.config);
	return played ? EXIT_SUCCESS : EXIT_FAILURE;
}
