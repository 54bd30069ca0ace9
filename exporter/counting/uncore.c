#include "exporter/counting/uncore.h"

#include <math.h>
#include <stdlib.h>

#include "exporter/counting/counters.h"
#include "exporter/counting/encoding.h"
#include "exporter/kernel/kernel.h"
#include "support/alloc.h"

/* Every uncore PMU has four counters or more, though not every driver checks a group's size. */
enum {
	MAX_BOX_EVENTS = 4
};

/* Some events of one PMU instance, read in one call. With none open, it stands for an instance
 * that could not be counted, and without which a socket's sum would be too low. */
struct uncore_box {
	char *pmu;
	int cpu;
	size_t socket;
	struct counters counters;
	size_t places[MAX_BOX_EVENTS]; /* in the plan's group */
	size_t count;
};

static int uncore_group(const struct plan *plan)
{
	for (size_t g = 0; g < plan->group_count; g++)
		if (plan->groups[g].domain == UNCORE_DOMAIN)
			return (int)g;
	return NO_INDEX;
}

static size_t find_socket(struct uncore *uncore, int number)
{
	size_t at = 0;

	while (at < uncore->socket_count && uncore->sockets[at].number != number)
		at++;
	if (at == uncore->socket_count)
		*ARRAY_PUSH(uncore->sockets, uncore->socket_count) = (struct uncore_socket){
			number, .meter.reading.subject = subject_numbered(SCOPE_SOCKET, number)
		};
	uncore->sockets[at].counted = true;
	return at;
}

/* A NULL `attr` leaves the instance uncounted. */
static void add_event(struct uncore *uncore, const struct host *host, const char *pmu, int cpu,
		      const struct perf_event_attr *attr, size_t place)
{
	struct uncore_box *box = NULL;

	for (size_t i = 0; attr && !box && i < uncore->box_count; i++) {
		struct uncore_box *other = &uncore->boxes[i];

		if (other->cpu == cpu && strcmp(other->pmu, pmu) == 0 && other->counters.count &&
		    other->count < MAX_BOX_EVENTS &&
		    counters_add(&other->counters, attr, cpu, -1) == 0)
			box = other;
	}
	if (!box) {
		box = ARRAY_PUSH(uncore->boxes, uncore->box_count);
		*box = (struct uncore_box){
			xstrdup(pmu), cpu, .socket = find_socket(uncore, host_socket_of(host, cpu))
		};
		if (attr)
			counters_add(&box->counters, attr, cpu, -1);
	}
	box->places[box->count++] = place;
	uncore->descriptors += box->counters.count > 0;
}

void uncore_start(struct uncore *uncore, const struct host *host, const struct plan *plan,
		  const struct number_set *allowed, struct strings *advice)
{
	int group = uncore_group(plan);

	for (size_t place = 0; group != NO_INDEX && place < plan->groups[group].count; place++) {
		const char *code = plan->catalog->events[plan->groups[group].events[place]].code;
		char *glob = event_code_pmu(code);
		struct strings pmus = { 0 };

		pmus_matching(host, glob, &pmus);
		for (size_t i = 0; i < pmus.count; i++) {
			struct perf_event_attr attr;
			struct number_set cpus;
			struct error ignored;
			bool encoded = event_encode(host, pmus.items[i], code, &attr, &ignored) ==
				       REASON_NONE;

			pmu_cpus(host, pmus.items[i], &cpus);
			for (int cpu = 0; (cpu = number_set_next(&cpus, cpu)) >= 0; cpu++) {
				if (!number_set_has(allowed, cpu))
					strings_addf(advice,
						     "the kernel reads a socket's uncore counters "
						     "on CPU %d, which is "
						     "left out, so they are absent; include that "
						     "CPU to get them",
						     cpu);
				add_event(uncore, host, pmus.items[i], cpu,
					  encoded && number_set_has(allowed, cpu) ? &attr : NULL,
					  place);
			}
		}
		strings_free(&pmus);
		free(glob);
	}
	for (size_t i = 0; i < uncore->box_count; i++)
		counters_turn(&uncore->boxes[i].counters, true);
	uncore->read_at = kernel_now();
}

void uncore_stop(struct uncore *uncore)
{
	for (size_t i = 0; i < uncore->box_count; i++) {
		counters_close(&uncore->boxes[i].counters);
		free(uncore->boxes[i].pmu);
	}
	free(uncore->boxes);
	for (size_t i = 0; i < uncore->socket_count; i++)
		uncore->sockets[i].counted = false;
	*uncore =
		(struct uncore){ .sockets = uncore->sockets, .socket_count = uncore->socket_count };
}

void uncore_free(struct uncore *uncore)
{
	uncore_stop(uncore);
	for (size_t i = 0; i < uncore->socket_count; i++)
		meter_free(&uncore->sockets[i].meter);
	free(uncore->sockets);
}

static void read_socket(struct uncore *uncore, size_t socket, const struct plan *plan, int group,
			double elapsed)
{
	size_t count = plan->groups[group].count;
	double *sums = xcalloc(count, sizeof(*sums));
	bool *present = xcalloc(count, sizeof(*present));
	struct meter *meter = &uncore->sockets[socket].meter;

	for (struct uncore_box *box = uncore->boxes; box < uncore->boxes + uncore->box_count;
	     box++) {
		struct counted counted;

		if (box->socket != socket)
			continue;
		bool ran = counters_read(&box->counters, &counted) &&
			   counted.charge.running_seconds > 0;
		/* In a very short interval the kernel may not have got round to it. */
		double scale = ran ? counted.charge.seconds / counted.charge.running_seconds : NAN;

		for (size_t i = 0; i < box->count; i++) {
			sums[box->places[i]] += counted.counts[i] * scale;
			present[box->places[i]] = true;
		}
	}
	for (size_t place = 0; place < count; place++)
		sums[place] = present[place] ? sums[place] : NAN;
	meter_reset(meter);
	meter->reading.busy_seconds = NAN;
	meter->reading.seconds[UNCORE_DOMAIN] = elapsed;
	meter_add_scaled(meter, plan, group, (struct charge){ elapsed, elapsed, sums });
	free(sums);
	free(present);
}

void uncore_read(struct uncore *uncore, const struct plan *plan)
{
	double now = kernel_now();

	for (size_t socket = 0; socket < uncore->socket_count; socket++)
		if (uncore->sockets[socket].counted)
			read_socket(uncore, socket, plan, uncore_group(plan),
				    now - uncore->read_at);
	uncore->read_at = now;
}
