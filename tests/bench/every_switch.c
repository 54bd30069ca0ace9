/* Runs every_switch.bpf.c, given its object file, from the line "ready" until standard input ends.
 * Then prints the context switches that it charged, as proof that it did its work. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/bench/every_switch.h"

static void open_events(int table)
{
	/* The cheapest events to read, which favours the baseline. */
	static const __u64 codes[EVENTS] = { PERF_COUNT_SW_CONTEXT_SWITCHES,
					     PERF_COUNT_SW_PAGE_FAULTS };

	for (int index = 0; index < libbpf_num_possible_cpus() * EVENTS; index++) {
		struct perf_event_attr attr = { .size = sizeof(attr),
						.type = PERF_TYPE_SOFTWARE,
						.config = codes[index % EVENTS] };
		int fd = syscall(SYS_perf_event_open, &attr, -1, index / EVENTS, -1, 0);

		if (fd < 0 && errno == ENODEV)
			continue;
		if (fd < 0 || bpf_map_update_elem(table, &index, &fd, BPF_ANY))
			err(1, "cannot count on CPU %d", index / EVENTS);
	}
}

int main(int argc, char **argv)
{
	struct bpf_object *object = argc == 2 ? bpf_object__open(argv[1]) : NULL;
	struct counts total;
	__u64 switches = 0;

	if (!object || bpf_object__load(object))
		errx(1, "cannot load the program; usage: every_switch every_switch.bpf.o");
	open_events(bpf_object__find_map_fd_by_name(object, "events"));
	if (!bpf_program__attach(bpf_object__find_program_by_name(object, "charge")))
		err(1, "cannot attach the program");
	puts("ready");
	fflush(stdout);
	while (getchar() != EOF)
		;
	for (int row = 0; row < CGROUP_ROWS; row++)
		if (!bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, "totals"), &row,
					 &total))
			switches += total.of[0];
	printf("%llu\n", switches);
	return 0;
}
