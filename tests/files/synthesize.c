/* synthesize FILE MODEL CPUS CGROUPS SECONDS [live]: records made-up readings of a busy machine
 * with the real writer. With `live`, prints the totals of those frames as they were in memory. */
#include <math.h>
#include <stdlib.h>

#include "exporter/files/recorder.h"
#include "metrics/planner.h"
#include "support/alloc.h"
#include "tests/files/totals.h"

enum {
	SOCKETS = 2,
	SLICES = 4, /* in a frame */
	COUNTERS = 8,
	SECONDS_BETWEEN_REPLACED_CGROUPS = 5,
};

struct machine {
	struct frame frame;
	size_t cpus, cgroups;
	unsigned short random[3];
	int cgroups_made;
};

static bool fits(void *catalog, int domain, const int *events, size_t count)
{
	size_t counters = 0;

	for (size_t i = 0; i < count; i++)
		counters += ((struct catalog *)catalog)->events[events[i]].leader == NO_INDEX;
	return domain >= FIRST_CORE_DOMAIN && counters <= COUNTERS;
}

static struct subject *new_cgroup(struct machine *machine)
{
	struct labels labels = { 0 }, info = { 0 };
	int number = machine->cgroups_made++;
	char *pod = xasprintf("web-%d", number), *path = xasprintf("/kubepods/\"%s\"", pod);

	labels_add(&labels, "pod", pod);
	labels_add(&info, "qos_class", "burstable");
	struct subject *subject = subject_new(SCOPE_CGROUP, number ? path : "/", &labels, &info);

	labels_free(&labels);
	labels_free(&info);
	free(pod);
	free(path);
	return subject;
}

static void observe(struct machine *machine, struct reading *reading, const struct group *group,
		    double seconds)
{
	const struct catalog *catalog = machine->frame.plan->catalog;
	double *values = reading->values + group->offset;

	values[0] += seconds;
	for (size_t i = 0; i < group->count; i++) {
		int event = group->events[i];
		double rate = group->domain == SOFTWARE_DOMAIN ? 1e3
			      : catalog->events[event].busy    ? 3e9
							       : 1e7 * (1 + event % 17);
		double count = seconds * rate * (0.9 + 0.2 * erand48(machine->random));

		/* Shed windows leave cgroups with estimates. */
		values[1 + i] += reading->extrapolated ? count : round(count);
	}
}

/* A CPU sees a few groups in a frame. A cgroup runs on many CPUs, and so sees them all. */
static void fill(struct machine *machine, struct reading *reading, size_t turn)
{
	const struct plan *plan = machine->frame.plan;
	enum scope scope = reading->subject->scope;
	double seconds = scope == SCOPE_CGROUP ? 0.3 * erand48(machine->random) : 1;

	memset(reading->values, 0, plan->width * sizeof(double));
	reading->busy_seconds = scope == SCOPE_SOCKET ? NAN : 0.9 * seconds;
	reading->user_seconds = scope == SCOPE_CPU ? 0.7 : NAN;
	reading->system_seconds = scope == SCOPE_CPU ? 0.2 : NAN;
	for (size_t g = 0; g < plan->group_count; g++) {
		const struct group *group = &plan->groups[g];
		bool core = group->domain >= FIRST_CORE_DOMAIN;

		if ((scope == SCOPE_SOCKET) != (group->domain == UNCORE_DOMAIN))
			continue;
		reading->seconds[group->domain] = seconds;
		if (!core || scope == SCOPE_CGROUP)
			observe(machine, reading, group,
				core ? seconds / plan->group_count : seconds);
		else if ((g + turn * SLICES) % plan->group_count < SLICES)
			observe(machine, reading, group, seconds / SLICES);
	}
	for (size_t i = 0; reading->extrapolated && i < plan->width; i++)
		reading->extrapolated[i] = reading->values[i] / 3;
}

static void build(struct machine *machine, struct catalog *catalog)
{
	enum reason *usable = xcalloc(catalog->event_count, sizeof(*usable));
	struct frame *frame = &machine->frame;

	*frame = (struct frame){ .plan = planner_make(catalog, usable, fits, catalog, false),
				 .time = 1.7e9,
				 .seconds = 1,
				 .cgroup_method = CGROUP_METHOD_BPF,
				 .count = machine->cpus + SOCKETS + machine->cgroups };
	frame->turn_seconds = (double)frame->plan->group_count / SLICES;
	frame->readings = xcalloc(frame->count, sizeof(*frame->readings));
	for (size_t i = 0; i < frame->count; i++) {
		struct reading *reading = &frame->readings[i];

		reading->subject = i < machine->cpus ? subject_numbered(SCOPE_CPU, i)
				   : i < machine->cpus + SOCKETS
					   ? subject_numbered(SCOPE_SOCKET, i - machine->cpus)
					   : new_cgroup(machine);
		reading->values = xcalloc(frame->plan->width, sizeof(double));
		if (reading->subject->scope == SCOPE_CGROUP && i % 10 == 0)
			reading->extrapolated = xcalloc(frame->plan->width, sizeof(double));
	}
	free(usable);
}

static void advance(struct machine *machine, size_t second)
{
	struct frame *frame = &machine->frame;

	frame->time += frame->seconds;
	if (machine->cgroups > 1 && second % SECONDS_BETWEEN_REPLACED_CGROUPS == 0) {
		struct reading *old =
			&frame->readings[frame->count - 1 - second % (machine->cgroups - 1)];

		subject_release(old->subject);
		old->subject = new_cgroup(machine);
	}
	for (size_t i = 0; i < frame->count; i++)
		fill(machine, &frame->readings[i], second + i);
}

static void dismantle(struct frame *frame)
{
	for (size_t i = 0; i < frame->count; i++) {
		subject_release(frame->readings[i].subject);
		free(frame->readings[i].values);
		free(frame->readings[i].extrapolated);
	}
	free(frame->readings);
	plan_release(frame->plan);
}

int main(int argc, char **argv)
{
	struct error err = { "usage: synthesize FILE MODEL CPUS CGROUPS SECONDS [live]" };
	struct config config = { 0 };
	struct recording_origin origin = { .config = &config, .host = "synthetic" };
	struct catalog *catalog =
		argc > 5 ? catalog_new(&(struct catalog_options){ .model = argv[2] }, &err) : NULL;
	struct recorder *recorder = catalog ? recorder_open(argv[1], true, &origin, &err) : NULL;
	bool good = recorder;

	if (good) {
		struct machine machine = { .cpus = strtoul(argv[3], NULL, 10),
					   .cgroups = strtoul(argv[4], NULL, 10) };
		struct ledger *ledger = argc > 6 ? ledger_new(WHOLE_FILE_SECONDS) : NULL;

		build(&machine, catalog);
		for (size_t second = 1; good && second <= strtoul(argv[5], NULL, 10); second++) {
			advance(&machine, second);
			good = recorder_add_frame(recorder, &machine.frame, NULL, &err);
			if (ledger)
				ledger_advance(ledger, &machine.frame);
		}
		if ((good = good && recorder_finish(recorder, &err)) && ledger)
			print_totals(ledger);
		ledger_free(ledger);
		dismantle(&machine.frame);
	}
	if (!good)
		fprintf(stderr, "%s\n", err.text);
	recorder_free(recorder);
	catalog_release(catalog);
	return !good;
}
