#include "exporter/probe/examination.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "exporter/counting/collector.h"
#include "exporter/counting/encoding.h"
#include "exporter/counting/rig.h"
#include "exporter/counting/trial.h"
#include "exporter/kernel/kernel.h"
#include "exporter/probe/load.h"
#include "metrics/exposition.h"
#include "metrics/ledger.h"
#include "support/alloc.h"
#include "support/json.h"

static const double counting_seconds = 2.5, counting_seconds_without_pmu = 0.3;

enum {
	TIMED_READS = 200
};

static struct snapshot *count_under_load(struct collector *collector)
{
	const struct rig *rig = collector_rig(collector);
	struct ledger *ledger = ledger_new(2 * counting_seconds);
	struct load *load = load_start(&rig->survey->cpus[SOFTWARE_DOMAIN]);
	double end = kernel_now() +
		     (rig_has_hardware(rig) ? counting_seconds : counting_seconds_without_pmu);

	while (kernel_now() < end)
		ledger_advance(ledger, collector_next(collector, -1));
	ledger_advance(ledger, collector_cut(collector));
	load_stop(load);
	ledger_settle(ledger);
	struct snapshot *snapshot = ledger_snapshot(ledger);

	collector_describe(collector, snapshot);
	memcpy(snapshot->detail, rig->config->detail, sizeof(snapshot->detail));
	ledger_free(ledger);
	return snapshot;
}

/* NULL for an event that was neither tried nor missed. */
static const char *event_status(const struct rig *rig, int event, bool blamed)
{
	enum reason reason = rig->survey->plan->event_reasons[event];

	if (judge_reason(rig->judge, event) != REASON_NONE)
		return "zero";
	if (reason == REASON_NONE)
		return judge_has_counted(rig->judge, event) ? "non_zero" : "zero";
	if (!blamed && !*rig->survey->failures.items[event])
		return NULL;
	if (reason == REASON_NO_PMU || reason == REASON_NO_UNCORE_PMU ||
	    reason == REASON_NOT_SUPPORTED)
		return "not_supported";
	return "error";
}

static json_t *list_events(const struct rig *rig)
{
	const struct plan *plan = rig->survey->plan;
	const struct catalog *catalog = plan->catalog;
	json_t *events = json_array();

	for (int e = 0; e < (int)catalog->event_count; e++) {
		const struct event *event = &catalog->events[e];
		enum reason reason = plan->event_reasons[e];
		const char *failure = rig->survey->failures.items[e];
		bool blamed = false;

		for (size_t m = 0; m < catalog->metric_count; m++)
			blamed |= plan->bindings[m].blamed == e;
		const char *status = event_status(rig, e, blamed);

		if (status)
			json_array_append_new(
				events,
				json_pack("{ss ss ss* ss ss* ss*}", "name", event->name, "code",
					  event->code, "core_type",
					  catalog->domains[event->domain].core_type, "status",
					  status, "reason",
					  reason == REASON_NONE ? NULL : reason_name(reason),
					  "detail", *failure ? failure : NULL));
	}
	return events;
}

static json_t *list_metrics(const struct snapshot *snapshot)
{
	const struct catalog *catalog = snapshot->catalog;
	json_t *metrics = json_array();

	for (size_t m = 0; m < catalog->metric_count; m++) {
		const struct metric *metric = &catalog->metrics[m];
		bool uncore = metric->domain == UNCORE_DOMAIN;
		struct absence absence = snapshot->absences[uncore ? SCOPE_SOCKET : SCOPE_NODE][m];
		bool available = absence.reason == REASON_NONE;

		if (!metric_is_expected(catalog, (int)m, absence.reason))
			continue;
		json_array_append_new(
			metrics,
			json_pack("{ss ss* sb sb ss* ss* ss*}", "name", metric->id, "core_type",
				  catalog->domains[metric->domain].core_type, "available",
				  available, "per_cgroup",
				  available && !uncore &&
					  snapshot->absences[SCOPE_CGROUP][m].reason == REASON_NONE,
				  "reason", available ? NULL : reason_name(absence.reason),
				  "explanation", available ? NULL : reason_meaning(absence.reason),
				  "event",
				  available || absence.blamed == NO_INDEX
					  ? NULL
					  : catalog->events[absence.blamed].name));
	}
	return metrics;
}

static long count_series(const struct snapshot *snapshot)
{
	struct buffer body = { 0 };
	long count = 0;

	exposition_write(&body, snapshot, EXPOSITION_TEXT);
	for (const char *line = buffer_text(&body); *line; line = strchr(line, '\n') + 1)
		count += *line != '#';
	buffer_free(&body);
	return count;
}

/* From user space and on the reader's own CPU; null when nothing can be opened. */
static json_t *time_one_read(const struct perf_event_attr *attr, int cpu)
{
	struct counters counters = { 0 };
	struct counted counted;

	if (counters_add(&counters, attr, cpu, -1))
		return json_null();
	counters_turn(&counters, true);
	double started = kernel_thread_seconds();

	for (int i = 0; i < TIMED_READS; i++)
		counters_read(&counters, &counted);
	double seconds = (kernel_thread_seconds() - started) / TIMED_READS;

	counters_close(&counters);
	return json_integer(llround(1e9 * seconds));
}

/* These need the PMU to themselves, so the rotation's groups are taken off it. */
static void measure_counters(json_t *result, struct rig *rig)
{
	const struct survey *survey = rig->survey;
	struct perf_event_attr timed = { .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_PAGE_FAULTS };
	int here = sched_getcpu();
	long usable = 0;

	if (!number_set_has(&survey->cpus[SOFTWARE_DOMAIN], here))
		here = number_set_next(&survey->cpus[SOFTWARE_DOMAIN], 0);
	for (size_t d = FIRST_CORE_DOMAIN; d < rig->catalog->domain_count; d++) {
		int cycles = rig->catalog->domains[d].cycles;
		struct trials trials = { rig->catalog, survey->attrs,
					 .cpu = number_set_next(&survey->cpus[d], 0) };
		long count = 0;

		if (survey->plan->event_reasons[cycles] != REASON_NONE)
			continue;
		rotation_vacate(&rig->rotation, trials.cpu);
		while (trials_run(&trials, &cycles, 1, count))
			count++;
		usable = usable && usable < count ? usable : count;
		if (number_set_has(&survey->cpus[d], here))
			timed = survey->attrs[cycles];
	}
	rotation_vacate(&rig->rotation, here);
	json_object_set_new(result, "usable_counters", json_integer(usable));
	json_object_set_new(result, "read_nanoseconds", time_one_read(&timed, here));
}

static long count_descriptors(const struct rig *rig)
{
	long cgroups = rig->roster.served_count ? (long)rig->roster.served_count - 1 : 0;
	long count = survey_descriptors(rig->survey) + rig->uncore.descriptors + cgroups;

	if (rig->observer)
		count += number_set_count(&rig->survey->cpus[SOFTWARE_DOMAIN]);
	if (rig->observer && rig->observer->methods->method == CGROUP_METHOD_PERF)
		count += cgroups * perf_observer_descriptors(rig->survey);
	return count;
}

json_t *examine_machine(const struct host *host, struct config *config, struct error *err)
{
	config->interval_seconds = 0.15;
	config->slice_seconds = 0.02;
	config->paused = false;
	struct collector *collector = collector_new(host, config, NULL, err);

	if (!collector)
		return NULL;
	struct snapshot *snapshot = count_under_load(collector);
	struct rig *rig = collector_rig(collector);
	struct strings pmus = { 0 };
	bool offered = false;

	for (size_t d = FIRST_CORE_DOMAIN; d < rig->catalog->domain_count; d++)
		offered |= !rig->survey->permitted && rig->survey->pmus[d];
	pmus_matching(host, "*", &pmus);
	json_t *result = json_pack(
		"{ss so ss sb so? si sb sb so ss si sI sI}", "cpu_model", rig->catalog->model,
		"cpu_name", json_of_bytes(host->cpu_name), "cpu_table", rig->catalog->title,
		"guest", host->identity.guest, "hypervisor",
		host->identity.guest ? json_of_bytes(host->hypervisor) : NULL, "cpus",
		number_set_count(&rig->survey->cpus[SOFTWARE_DOMAIN]), "hardware_pmu",
		rig_has_hardware(rig) || offered, "permitted", rig->survey->permitted, "pmus",
		json_of_byte_strings(&pmus), "cgroup_method",
		cgroup_method_name(snapshot->cgroup_method), "cgroups",
		(int)rig->roster.served_count, "descriptors", (json_int_t)count_descriptors(rig),
		"series", (json_int_t)count_series(snapshot));

	measure_counters(result, rig);
	json_object_set_new(result, "events", list_events(rig));
	json_object_set_new(result, "metrics", list_metrics(snapshot));
	json_object_set_new(result, "advice", json_of_byte_strings(&snapshot->advice));
	strings_free(&pmus);
	snapshot_release(snapshot);
	collector_free(collector);
	return result;
}
