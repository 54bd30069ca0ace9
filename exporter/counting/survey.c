#include "exporter/counting/survey.h"

#include <errno.h>
#include <stdlib.h>

#include "exporter/counting/counters.h"
#include "exporter/counting/encoding.h"
#include "exporter/counting/trial.h"
#include "exporter/host/access.h"
#include "metrics/linker.h"
#include "support/alloc.h"

/* Many of Intel's events count only on the first four counters. A driver that does not know the
 * core accepts them on any, but fills the lowest first. */
enum {
	COUNTERS_FOR_ANY_EVENT = 4
};

struct surveyor {
	const struct survey_request *request;
	struct survey *survey;
	enum reason *reasons;
	bool *tried;
	struct trials trials[MAX_DOMAINS];
	/* While one event is open, the driver does not set up and tear down for each other one. */
	struct counters held[MAX_DOMAINS];
	bool mixed_cores;
};

static int try_open(const struct perf_event_attr *attr, int cpu, int cgroup_fd)
{
	struct counters counters = { 0 };
	int result = counters_add(&counters, attr, cpu, cgroup_fd);

	counters_close(&counters);
	return result;
}

int survey_try_software(int config, int cpu, int cgroup_fd)
{
	return try_open(
		&(struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE, .config = (__u64)config },
		cpu, cgroup_fd);
}

static enum reason reason_for(int result)
{
	if (!result)
		return REASON_NONE;
	if (access_is_refusal(-result))
		return REASON_NO_PERMISSION;
	if (result == -EMFILE || result == -ENFILE)
		return REASON_NO_DESCRIPTORS;
	if (result == -EBUSY)
		return REASON_NOT_RUNNING;
	return result == -ENOENT || result == -EINVAL || result == -EOPNOTSUPP ||
			       result == -ENODEV || result == -ENXIO
		       ? REASON_NOT_SUPPORTED
		       : REASON_ERROR;
}

/* Arm has a PMU for each type of core. The counts of one would pass for those of the node. */
static void find_core_pmu(struct surveyor *surveyor, int d)
{
	const struct survey_request *request = surveyor->request;
	const struct strings *globs = &request->catalog->domains[d].pmus;
	struct survey *survey = surveyor->survey;
	struct strings found = { 0 };
	size_t chosen = 0, in_use = 0;

	for (size_t i = 0; i < globs->count; i++)
		pmus_matching(request->host, globs->items[i], &found);
	for (size_t i = 0; i < found.count; i++) {
		struct number_set cpus = request->cpus, own;

		if (pmu_cpus(request->host, found.items[i], &own))
			number_set_keep(&cpus, &own);
		if (number_set_count(&cpus)) {
			survey->cpus[d] = cpus;
			chosen = i;
			in_use++;
		}
	}
	if (in_use > 1) {
		survey->cpus[d] = (struct number_set){ 0 };
		surveyor->mixed_cores = true;
	} else if (found.count) {
		survey->pmus[d] = xstrdup(found.items[chosen]);
	}
	strings_free(&found);
}

/* The PMU and CPU to try an event on; NULL when there is none. */
static char *place_to_try(const struct surveyor *surveyor, const struct event *event, int *cpu)
{
	const struct survey_request *request = surveyor->request;
	struct number_set cpus = surveyor->survey->cpus[event->domain];
	struct strings found = { 0 };
	char *pmu = NULL;

	if (event->domain >= FIRST_CORE_DOMAIN) {
		pmu = surveyor->survey->pmus[event->domain];
		pmu = pmu ? xstrdup(pmu) : NULL;
	} else if (event->domain == SOFTWARE_DOMAIN) {
		pmu = event_code_pmu(event->code);
	} else {
		char *glob = event_code_pmu(event->code);

		pmus_matching(request->host, glob, &found);
		for (size_t i = 0; i < found.count && number_set_next(&cpus, 0) < 0; i++) {
			if (!pmu_cpus(request->host, found.items[i], &cpus))
				continue;
			number_set_keep(&cpus, &request->cpus);
			free(pmu);
			pmu = xstrdup(found.items[i]);
		}
		strings_free(&found);
		free(glob);
	}
	*cpu = number_set_next(&cpus, 0);
	return pmu;
}

static enum reason open_event(struct surveyor *surveyor, int e, const char *pmu, int cpu,
			      struct error *err)
{
	const struct catalog *catalog = surveyor->request->catalog;
	const struct event *event = &catalog->events[e];
	struct perf_event_attr *attrs = surveyor->survey->attrs;
	enum reason reason =
		event_encode(surveyor->request->host, pmu, event->code, &attrs[e], err);
	int group[] = { event->leader, e }, led = event->leader != NO_INDEX;
	bool cycles = e == catalog->domains[event->domain].cycles;
	struct counters counters = { 0 };

	/* An uncore event that only excluded CPUs could open is left for uncore_start to explain.
	 */
	if (reason != REASON_NONE || cpu < 0)
		return reason;
	int result = counters_open(cycles ? &surveyor->held[event->domain] : &counters, attrs,
				   group + !led, 1 + led, cpu, -1);

	counters_close(&counters);
	if (result)
		error_set(err, "cannot open it on CPU %d: %s", cpu, strerror(-result));
	reason = reason_for(result);
	return cycles && reason == REASON_NOT_SUPPORTED ? REASON_NO_PMU : reason;
}

static enum reason try_event(struct surveyor *surveyor, int e)
{
	const struct catalog *catalog = surveyor->request->catalog;
	const struct event *event = &catalog->events[e];
	int cycles = catalog->domains[event->domain].cycles, cpu;
	struct survey *survey = surveyor->survey;
	enum reason *reason = &surveyor->reasons[e];
	struct error err = { "" };

	if (surveyor->tried[e])
		return *reason;
	surveyor->tried[e] = true;
	char *pmu = place_to_try(surveyor, event, &cpu);

	if (!pmu)
		*reason = event->domain == UNCORE_DOMAIN ? REASON_NO_UNCORE_PMU : REASON_NO_PMU;
	else if (cpu < 0 && event->domain != UNCORE_DOMAIN)
		*reason = REASON_OFF;
	else if (surveyor->request->paused)
		*reason = REASON_PAUSED;
	else if (!survey->permitted)
		*reason = REASON_NO_PERMISSION;
	if (*reason == REASON_NONE && cycles != NO_INDEX && cycles != e)
		*reason = try_event(surveyor, cycles);
	if (*reason == REASON_NONE && event->leader != NO_INDEX)
		*reason = try_event(surveyor, event->leader);
	if (*reason == REASON_NONE)
		*reason = judge_reason(surveyor->request->judge, e);
	if (*reason == REASON_NONE)
		*reason = open_event(surveyor, e, pmu, cpu, &err);
	free(pmu);
	free(survey->failures.items[e]);
	survey->failures.items[e] = xstrdup(err.text);
	return *reason;
}

/* Only the events that the metrics would use, round by round as alternatives fall away. */
static void try_needed_events(struct surveyor *surveyor)
{
	const struct catalog *catalog = surveyor->request->catalog;

	for (size_t d = FIRST_CORE_DOMAIN; d < catalog->domain_count; d++)
		try_event(surveyor, catalog->domains[d].instructions);
	for (bool failed = true; failed;) {
		struct binding *bindings = linker_bind(catalog, surveyor->reasons);

		failed = false;
		for (int m = 0; m < (int)catalog->metric_count; m++) {
			bool *needed = bindings_events(catalog, bindings, m);

			for (int e = 0; e < (int)catalog->event_count; e++)
				failed |= needed[e] && try_event(surveyor, e) != REASON_NONE;
			free(needed);
		}
		bindings_free(bindings, catalog->metric_count);
	}
}

/* A CPU where counters were lost shows the room that is left everywhere. But one with no room at
 * all is left out, and does not take the others' metrics with it. */
static void choose_trial_cpu(struct surveyor *surveyor, int d)
{
	const struct survey_request *request = surveyor->request;
	const struct domain *domain = &request->catalog->domains[d];
	const struct number_set *cpus = &surveyor->survey->cpus[d];
	int events[] = { domain->cycles, domain->instructions };
	size_t count = surveyor->reasons[domain->instructions] == REASON_NONE ? 2 : 1;

	for (int starved = 1; starved >= 0; starved--) {
		int tries = 2;

		for (int cpu = 0; tries && (cpu = number_set_next(cpus, cpu)) >= 0; cpu++) {
			if (number_set_has(&request->starved, cpu) != starved)
				continue;
			tries--;
			request->vacate(request->context, cpu);
			surveyor->trials[d] = (struct trials){ .catalog = request->catalog,
							       .attrs = surveyor->survey->attrs,
							       .cpu = cpu };
			if (trials_run(&surveyor->trials[d], events, count, 0))
				return;
			surveyor->survey->contended = true;
		}
	}
}

static bool fits(void *context, int d, const int *events, size_t count)
{
	struct surveyor *surveyor = context;
	const struct domain *domain = &surveyor->request->catalog->domains[d];
	size_t general = 0;

	for (size_t i = 0; i < count; i++) {
		if (try_event(surveyor, events[i]) != REASON_NONE)
			return false;
		general += events[i] != domain->cycles && events[i] != domain->instructions;
	}
	if (general > COUNTERS_FOR_ANY_EVENT &&
	    pmu_has_generic_driver(surveyor->request->host, surveyor->survey->pmus[d]))
		return false;
	if (!surveyor->trials[d].catalog)
		choose_trial_cpu(surveyor, d);
	return trials_run(&surveyor->trials[d], events, count,
			  surveyor->request->reserved_counters);
}

long survey_descriptors(const struct survey *survey)
{
	long count = 0;

	for (size_t g = 0; g < survey->plan->group_count; g++)
		count += (long)survey->plan->groups[g].count *
			 number_set_count(&survey->cpus[survey->plan->groups[g].domain]);
	return count;
}

/* Short of descriptors, the core events go first, as they take the most. */
static void make_plan(struct surveyor *surveyor)
{
	const struct survey_request *request = surveyor->request;
	struct catalog *catalog = request->catalog;
	struct survey *survey = surveyor->survey;

	for (int first_dropped = FIRST_CORE_DOMAIN;; first_dropped = SOFTWARE_DOMAIN) {
		survey->plan = planner_make(catalog, surveyor->reasons, fits, surveyor,
					    request->reference_group);
		long needed = survey_descriptors(survey);

		if (!needed || needed <= request->descriptors)
			return;
		if (first_dropped == FIRST_CORE_DOMAIN)
			strings_addf(&survey->advice,
				     "counting needs %ld descriptors, and the limit on open files "
				     "leaves %ld; raise "
				     "it (ulimit -n, LimitNOFILE), or count fewer CPUs or sets",
				     needed, request->descriptors);
		for (size_t e = 0; e < catalog->event_count; e++)
			if (catalog->events[e].domain >= first_dropped &&
			    surveyor->reasons[e] == REASON_NONE)
				surveyor->reasons[e] = REASON_NO_DESCRIPTORS;
		plan_release(survey->plan);
	}
}

static bool is_hybrid(const struct host *host)
{
	struct number_set cpus;

	return pmu_cpus(host, "cpu_core", &cpus);
}

static void advise(const struct surveyor *surveyor)
{
	const struct host *host = surveyor->request->host;
	struct survey *survey = surveyor->survey;
	const struct catalog *catalog = survey->plan->catalog;
	bool no_pmu = true;

	for (size_t d = FIRST_CORE_DOMAIN; d < catalog->domain_count; d++)
		no_pmu = no_pmu && surveyor->reasons[catalog->domains[d].cycles] == REASON_NO_PMU;
	if (surveyor->mixed_cores)
		strings_add(
			&survey->advice,
			"the CPUs are of several types, each with a PMU of its own, so only the "
			"software metrics are served; name those of one type in cpu.include");
	else if (no_pmu && is_hybrid(host))
		strings_add(&survey->advice,
			    "no table is for this hybrid processor, so only the software "
			    "metrics are served; write one, as docs/cpu-tables.md describes");
	else if (no_pmu)
		access_explain_no_pmu(host, &survey->advice);
	for (size_t m = 0; m < catalog->metric_count; m++) {
		const struct binding *binding = &survey->plan->bindings[m];

		if (binding->blamed == NO_INDEX)
			continue;
		const struct event *event = &catalog->events[binding->blamed];
		const char *failure = survey->failures.items[binding->blamed];
		bool users_own = strcmp(catalog->metrics[m].set, "user") == 0;

		if (binding->reason == REASON_NO_UNCORE_PMU && (!no_pmu || users_own)) {
			char *glob = event_code_pmu(event->code);

			access_explain_no_uncore(host, glob, &survey->advice);
			free(glob);
		} else if (binding->reason == REASON_READS_ZERO ||
			   binding->reason == REASON_STUCK) {
			strings_addf(
				&survey->advice,
				"the event %s %s on a busy CPU, so the metrics that need it are "
				"withdrawn until a later try; in a guest, choose a PMU tier or "
				"instance type that offers it",
				event->name,
				binding->reason == REASON_STUCK ? "barely moves" : "reads zero");
		} else if (binding->reason == REASON_NOT_RUNNING ||
			   binding->reason == REASON_TOO_FEW_COUNTERS) {
			strings_add(&survey->advice,
				    "too few counters are free for some metrics; stop other users "
				    "of the "
				    "PMU, lower cpu.reserved_counters, or use a larger instance");
		} else if (*failure && (users_own || binding->reason == REASON_ERROR ||
					binding->reason == REASON_NO_PERMISSION)) {
			strings_addf(&survey->advice, "the event %s is not counted: %s",
				     event->name, failure);
		}
	}
}

struct survey *survey_make(const struct survey_request *request)
{
	const struct catalog *catalog = request->catalog;
	struct survey *survey = xcalloc(1, sizeof(*survey));
	struct surveyor surveyor = {
		.request = request,
		.survey = survey,
		.reasons = xcalloc(catalog->event_count, sizeof(enum reason)),
		.tried = xcalloc(catalog->event_count, sizeof(bool)),
	};
	int result = request->paused ? 0
				     : survey_try_software(PERF_COUNT_SW_DUMMY,
							   number_set_next(&request->cpus, 0), -1);

	survey->permitted = !access_is_refusal(-result);
	if (!survey->permitted)
		access_explain_perf(request->host, -result, &survey->advice);
	survey->attrs = xcalloc(catalog->event_count, sizeof(*survey->attrs));
	for (size_t e = 0; e < catalog->event_count; e++)
		strings_add(&survey->failures, "");
	survey->cpus[SOFTWARE_DOMAIN] = request->cpus;
	for (int d = FIRST_CORE_DOMAIN; d < (int)catalog->domain_count; d++)
		find_core_pmu(&surveyor, d);
	try_needed_events(&surveyor);
	make_plan(&surveyor);
	advise(&surveyor);
	for (size_t d = 0; d < MAX_DOMAINS; d++) {
		counters_close(&surveyor.held[d]);
		survey->contended |= surveyor.trials[d].crowded_size > 0;
	}
	free(surveyor.reasons);
	free(surveyor.tried);
	return survey;
}

void survey_free(struct survey *survey)
{
	if (!survey)
		return;
	plan_release(survey->plan);
	for (size_t d = 0; d < MAX_DOMAINS; d++)
		free(survey->pmus[d]);
	strings_free(&survey->failures);
	strings_free(&survey->advice);
	free(survey->attrs);
	free(survey);
}

bool surveys_count_alike(const struct survey *a, const struct survey *b)
{
	if (a->plan->group_count != b->plan->group_count)
		return false;
	for (size_t g = 0; g < a->plan->group_count; g++) {
		const struct group *left = &a->plan->groups[g], *right = &b->plan->groups[g];

		if (left->domain != right->domain || left->count != right->count ||
		    left->first_class != right->first_class)
			return false;
		for (size_t i = 0; i < left->count; i++)
			if (strcmp(a->plan->catalog->events[left->events[i]].code,
				   b->plan->catalog->events[right->events[i]].code) != 0)
				return false;
	}
	return true;
}
