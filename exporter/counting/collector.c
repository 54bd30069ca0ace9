#include "exporter/counting/collector.h"

#include <math.h>
#include <stdlib.h>

#include "exporter/cgroups/usage.h"
#include "exporter/counting/rig.h"
#include "exporter/host/process.h"
#include "exporter/kernel/kernel.h"
#include "support/alloc.h"

/* The first frame comes early, so that the exporter is soon ready whatever the interval. */
static const double longest_first_interval = 0.3;
/* While other users hold counters, the room is measured again, less and less often. */
static const double first_resurvey_seconds = 15, last_resurvey_seconds = 900;
/* Before Linux 6.16, AMD's memory controllers stop for good at 2^48, which can take under a week.
 * New events start from zero. */
static const double longest_unrenewed_seconds = 6 * 3600;

struct collector {
	struct rig rig;
	struct frame frame;
	double interval_started, interval_ends;
	bool frame_taken;
	bool renewal_wanted; /* the next frame is to be cut, */
	bool renewal_ready;  /* and after it the rig set up again */
	bool cut_wanted;
	double renewed_at, resurvey_seconds;
	double process_seconds, process_share;
};

static void note_renewal(struct collector *collector)
{
	collector->renewed_at = kernel_now();
	collector->renewal_wanted = collector->renewal_ready = false;
}

struct collector *collector_new(const struct host *host, const struct config *config,
				struct pods *pods, struct error *err)
{
	struct collector *collector = xcalloc(1, sizeof(*collector));

	if (!rig_open(&collector->rig, host, pods, err) ||
	    !rig_configure(&collector->rig, config, err)) {
		collector_free(collector);
		return NULL;
	}
	/* Busy time starts when the counters do. */
	cpu_times_read(&collector->rig.times);
	usage_read(&collector->rig.roster, 0, true);
	collector->interval_started = kernel_now();
	collector->interval_ends = collector->interval_started +
				   fmin(config->interval_seconds, longest_first_interval);
	collector->process_seconds = process_cpu_seconds();
	collector->resurvey_seconds = first_resurvey_seconds;
	collector->cut_wanted = true;
	note_renewal(collector);
	return collector;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	rig_close(&collector->rig);
	free(collector->frame.readings);
	free(collector);
}

struct rig *collector_rig(struct collector *collector)
{
	return &collector->rig;
}

static void start_interval(struct collector *collector)
{
	struct rig *rig = &collector->rig;

	if (!collector->frame_taken)
		return;
	collector->frame_taken = false;
	rotation_start_interval(&rig->rotation);
	roster_start_interval(&rig->roster);
	if (rig->observer && rig->observer->methods->start_interval)
		rig->observer->methods->start_interval(rig->observer);
	if (collector->renewal_ready) {
		rig_renew(rig);
		note_renewal(collector);
	}
}

static void add_reading(struct frame *frame, const struct meter *meter)
{
	frame->readings[frame->count++] = meter->reading;
}

/* Where a domain spans every CPU, a cgroup's time in it is its busy time, which is known exactly.
 * Elsewhere what the windows suggest stands. */
static void add_cgroups(struct collector *collector, double node_busy_seconds)
{
	struct rig *rig = &collector->rig;
	struct roster *roster = &rig->roster;
	int online = number_set_count(&rig->online);
	bool spans[MAX_DOMAINS];
	double others = 0;

	for (size_t d = 0; d < MAX_DOMAINS; d++)
		spans[d] = number_set_count(&rig->survey->cpus[d]) == online;
	bool timed = spans[SOFTWARE_DOMAIN] && roster->hierarchy.usage_fd >= 0;

	usage_read(roster, node_busy_seconds, timed);
	for (size_t i = roster->count; i-- > 0;) {
		struct reading *reading = &roster->members[i]->meter.reading;

		/* "/" has all the other time, since idle tasks are in it. */
		for (size_t d = 0; d < MAX_DOMAINS; d++)
			if (spans[d] && timed)
				reading->seconds[d] =
					i ? reading->busy_seconds
					  : fmax(online * collector->frame.seconds - others, 0);
		others += reading->busy_seconds;
		if (!timed && collector->frame.cgroup_method == CGROUP_METHOD_NONE)
			reading->busy_seconds = NAN;
	}
	for (size_t i = 0; i < roster->count; i++)
		if (roster->members[i]->served)
			add_reading(&collector->frame, &roster->members[i]->meter);
}

static void gather_readings(struct collector *collector)
{
	struct rig *rig = &collector->rig;
	struct frame *frame = &collector->frame;
	double node_busy_seconds = 0;

	frame->readings = xreallocarray(frame->readings,
					(size_t)rig->rotation.lane_count + rig->roster.count +
						rig->uncore.socket_count,
					sizeof(*frame->readings));
	frame->count = 0;
	for (int cpu = 0; cpu < rig->rotation.lane_count; cpu++) {
		const struct lane *lane = &rig->rotation.lanes[cpu];

		if (lane->running && number_set_has(&rig->times.online, cpu)) {
			add_reading(frame, &lane->meter);
			node_busy_seconds += lane->meter.reading.busy_seconds;
		}
	}
	if (rig->config->detail[SCOPE_CGROUP].enabled)
		add_cgroups(collector, node_busy_seconds);
	uncore_read(&rig->uncore, frame->plan);
	for (size_t i = 0; i < rig->uncore.socket_count; i++)
		if (rig->uncore.sockets[i].counted)
			add_reading(frame, &rig->uncore.sockets[i].meter);
}

/* A group that starves is attended to at once, the first time. */
static bool wants_resurvey(struct collector *collector, double now)
{
	const struct rig *rig = &collector->rig;
	bool starved = number_set_next(&rig->rotation.starved, 0) >= 0;

	if (!starved && !rig->survey->contended) {
		collector->resurvey_seconds = first_resurvey_seconds;
		return false;
	}
	if (now - collector->renewed_at <
	    (starved ? collector->resurvey_seconds / 8 : collector->resurvey_seconds))
		return false;
	collector->resurvey_seconds = fmin(2 * collector->resurvey_seconds, last_resurvey_seconds);
	return true;
}

static const struct frame *take_frame(struct collector *collector, bool cut)
{
	struct rig *rig = &collector->rig;
	const struct config *config = rig->config;
	struct frame *frame = &collector->frame;

	cpu_times_read(&rig->times);
	double now = rig->times.read_at, process_seconds = process_cpu_seconds();

	collector->renewal_wanted |=
		memcmp(&rig->online, &rig->times.online, sizeof(rig->online)) != 0 ||
		now - collector->renewed_at > longest_unrenewed_seconds ||
		(!collector->renewal_wanted && wants_resurvey(collector, now));
	if (cut || collector->renewal_wanted)
		rotation_cut(&rig->rotation);
	collector->renewal_ready = collector->renewal_wanted;
	frame->plan = rig->survey->plan;
	frame->time = kernel_calendar_time();
	frame->seconds = fmax(now - collector->interval_started, 1e-6);
	rotation_end_interval(&rig->rotation, &rig->times, frame->seconds, config->window_seconds);
	frame->turn_seconds = rotation_turn_seconds(&rig->rotation);
	size_t removed = rig->roster.removed_by_id.count;

	roster_discover(&rig->roster, frame->cgroup_method == CGROUP_METHOD_BPF);
	/* A removed cgroup's own events are about to be closed, with its last counts in them. */
	if (frame->cgroup_method == CGROUP_METHOD_PERF && rig->roster.removed_by_id.count > removed)
		rotation_cut(&rig->rotation);
	if (rig->observer && rig->observer->methods->end_interval)
		rig->observer->methods->end_interval(rig->observer);
	frame->cgroup_method = rig_cgroup_method(rig);
	gather_readings(collector);
	collector->renewal_wanted |= judge_frame(rig->judge, frame);

	double kept = exp(-3 * frame->seconds / config->window_seconds);

	collector->process_share =
		collector->process_share * kept +
		(1 - kept) * (process_seconds - collector->process_seconds) / frame->seconds;
	collector->process_seconds = process_seconds;
	collector->interval_started = now;
	collector->interval_ends += config->interval_seconds;
	/* After a cut or a stall, intervals are not hurried to catch up. */
	if (cut || collector->interval_ends < now + config->interval_seconds / 2)
		collector->interval_ends = now + config->interval_seconds;
	collector->cut_wanted = false;
	collector->frame_taken = true;
	return frame;
}

const struct frame *collector_next(struct collector *collector, int wake_fd)
{
	start_interval(collector);
	/* Even a frame that is late waits once, or overload would keep signals from being seen. */
	for (bool waited = false;; waited = true) {
		double due = rotation_advance(&collector->rig.rotation);
		const struct observer *observer = collector->rig.observer;

		if (waited && kernel_now() >= collector->interval_ends)
			return take_frame(collector, collector->cut_wanted);
		if (kernel_wait(fmin(due, collector->interval_ends), wake_fd,
				observer ? observer->alarm_fd : -1))
			return NULL;
	}
}

void collector_cut_at(struct collector *collector, double deadline)
{
	collector->interval_ends = deadline;
	collector->cut_wanted = true;
}

const struct frame *collector_cut(struct collector *collector)
{
	start_interval(collector);
	return take_frame(collector, true);
}

bool collector_reconfigure(struct collector *collector, const struct config *config,
			   struct error *err)
{
	start_interval(collector);
	if (!rig_configure(&collector->rig, config, err))
		return false;
	note_renewal(collector);
	collector->interval_ends = collector->interval_started + fmin(config->interval_seconds, 1);
	return true;
}

void collector_pause(struct collector *collector, bool paused)
{
	collector->rig.paused = paused;
	collector->renewal_ready = true;
	start_interval(collector);
}

void collector_describe(struct collector *collector, struct snapshot *snapshot)
{
	static const struct vital_family families[] = {
		{ "pmu_exporter_overhead_ratio", VITAL_GAUGE,
		  "Share of the counted CPUs' time that the exporter and its cgroup method take." },
		{ "pmu_exporter_hook_overhead_ratio", VITAL_GAUGE,
		  "Share of its time that the cgroup method takes on the CPU where that is "
		  "highest." },
		{ "pmu_exporter_slice_seconds", VITAL_GAUGE,
		  "Mean time for which a group of events is on." },
		{ "pmu_exporter_paused", VITAL_GAUGE, "1 while counting is paused." },
		{ "pmu_exporter_dropped_readings", VITAL_COUNTER,
		  "Readings of a CPU's counters that failed or had fallen, and were left out." },
	};
	const struct rig *rig = &collector->rig;
	double total = collector->process_share, worst = 0, cpus = 0;

	for (int cpu = 0; cpu < rig->rotation.lane_count; cpu++) {
		const struct lane *lane = &rig->rotation.lanes[cpu];

		cpus += lane->running;
		total += lane->running ? lane->hook_share : 0;
		worst = fmax(worst, lane->running ? lane->hook_share : 0);
	}
	const double values[] = { total / cpus, worst, rig->rotation.slice_seconds,
				  rig->paused || rig->config->paused,
				  (double)rig->rotation.dropped_readings };

	for (size_t i = 0; i < ARRAY_LEN(values); i++)
		snapshot_add_vital(snapshot, &families[i], values[i]);
	for (size_t i = 0;
	     rig->config->dram_peak_bytes_per_second > 0 && i < rig->uncore.socket_count; i++)
		snapshot_add_dram_peak(snapshot, rig->uncore.sockets[i].meter.reading.subject,
				       rig->config->dram_peak_bytes_per_second);
	roster_describe(&rig->roster, snapshot);
	for (size_t i = 0; i < rig->advice.count; i++)
		strings_add(&snapshot->advice, rig->advice.items[i]);
	snapshot->source = rig_has_hardware(rig) ? "hardware" : "software";
}
