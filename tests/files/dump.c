/* dump FILE [MODEL]: a line of JSON about the file, then its totals as OpenMetrics. */
#include "exporter/files/input.h"
#include "exporter/report/json.h"
#include "tests/files/totals.h"

static void take_stack(void *stacks, const struct stack_samples *samples)
{
	json_array_append_new(stacks,
			      json_pack("[sff]", samples->stack, samples->time, samples->count));
}

static void print_info(const struct input_info *info, json_t *lengths, json_t *stacks)
{
	json_t *json = json_pack(
		"{ss ss ss ss sf sb so so so sO sO}", "model", info->catalog->model, "host",
		info->host, "command", info->command, "credit", info->credit, "start", info->start,
		"cut_short", info->cut_short, "notes", json_of_strings(&info->notes), "unknown",
		json_of_strings(&info->unknown_events), "advice", json_of_strings(&info->advice),
		"lengths", lengths, "stacks", stacks);

	json_dumpf(json, stdout, 0);
	putchar('\n');
	json_decref(json);
}

int main(int argc, char **argv)
{
	json_t *lengths = json_array(), *stacks = json_array();
	struct input_options options = { argc > 2 ? argv[2] : NULL, take_stack, stacks };
	struct ledger *ledger = ledger_new(WHOLE_FILE_SECONDS);
	const struct frame *frame;
	struct error err;
	struct input_file *input = input_open(argv[1], &options, &err);
	bool good = input;

	while (good && (good = input_next(input, &frame, &err)) && frame) {
		ledger_advance(ledger, frame);
		json_array_append_new(lengths, json_real(frame->seconds));
	}
	if (good) {
		print_info(input_info(input), lengths, stacks);
		print_totals(ledger);
	} else {
		fprintf(stderr, "%s\n", err.text);
	}
	ledger_free(ledger);
	input_close(input);
	json_decref(lengths);
	json_decref(stacks);
	return good ? 0 : 3;
}
