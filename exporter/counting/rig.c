#include "exporter/counting/rig.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "exporter/host/access.h"
#include "exporter/host/log.h"
#include "exporter/http/limits.h"
#include "exporter/kernel/kernel.h"

enum {
	/* For scrapes, the Kubernetes API, scanning and the uncore, however low the limit is. */
	SPARE_DESCRIPTORS = 48
};

bool rig_open(struct rig *rig, const struct host *host, struct pods *pods, struct error *err)
{
	*rig = (struct rig){ .host = *host, .judge = judge_new() };
	rotation_init(&rig->rotation, host->possible_cpus);
	roster_open(&rig->roster, host, pods, &rig->lasting_advice);
	if (!cpu_times_open(&rig->times, host, err))
		return false;
	cpu_times_read(&rig->times);
	return true;
}

static void stop_counting(struct rig *rig)
{
	rotation_stop(&rig->rotation);
	if (rig->observer)
		rig->observer->methods->free(rig->observer);
	rig->observer = rig->rotation.observer = NULL;
}

void rig_close(struct rig *rig)
{
	stop_counting(rig);
	rotation_free(&rig->rotation);
	uncore_free(&rig->uncore);
	roster_close(&rig->roster);
	cpu_times_close(&rig->times);
	survey_free(rig->survey);
	judge_free(rig->judge);
	catalog_release(rig->catalog);
	strings_free(&rig->lasting_advice);
	strings_free(&rig->hook_advice);
	strings_free(&rig->advice);
}

static enum cgroup_method wanted_method(const struct rig *rig)
{
	enum method_choice choice = rig->config->cgroup_method;

	if (choice == METHOD_NONE || rig->roster.hierarchy.root_fd < 0 ||
	    !rig->config->detail[SCOPE_CGROUP].enabled)
		return CGROUP_METHOD_NONE;
	if (choice != METHOD_PERF && !rig->hook_refused && !rig->roster.hierarchy.v1)
		return CGROUP_METHOD_BPF;
	return choice == METHOD_BPF ? CGROUP_METHOD_NONE : CGROUP_METHOD_PERF;
}

static void vacate(void *rotation, int cpu)
{
	rotation_vacate(rotation, cpu);
}

static struct survey *make_survey(struct rig *rig, long limit)
{
	struct survey_request request = {
		.host = &rig->host,
		.catalog = rig->catalog,
		.judge = rig->judge,
		.cpus = rig->online,
		.starved = rig->rotation.starved,
		.reserved_counters = rig->config->reserved_counters,
		.paused = rig->paused || rig->config->paused,
		.reference_group = wanted_method(rig) == CGROUP_METHOD_PERF,
		.vacate = vacate,
		.context = &rig->rotation,
	};

	number_set_keep(&request.cpus, &rig->config->cpus);
	/* Either observer has one event of its own on each CPU. */
	request.descriptors = limit - SPARE_DESCRIPTORS - number_set_count(&request.cpus);
	request.descriptors = request.descriptors > 0 ? request.descriptors : 0;
	return survey_make(&request);
}

static bool counts_on_cpus(const struct survey *survey)
{
	return survey_descriptors(survey) > 0;
}

/* False when the hook was refused, so that the plan must be made for the other method. */
static bool start_observer(struct rig *rig)
{
	enum cgroup_method method =
		counts_on_cpus(rig->survey) ? wanted_method(rig) : CGROUP_METHOD_NONE;
	struct error err;

	if (method == CGROUP_METHOD_PERF)
		rig->observer = perf_observer_new(&rig->host, rig->survey, &rig->roster);
	if (method != CGROUP_METHOD_BPF ||
	    (rig->observer = hook_observer_new(&rig->host, rig->survey, &rig->roster, &err)))
		return true;
	access_explain_bpf(&rig->host, err.text, &rig->hook_advice);
	rig->hook_refused = true;
	return false;
}

static void take_survey(struct rig *rig, long limit)
{
	struct survey *survey = make_survey(rig, limit);
	enum cgroup_method method =
		rig->observer ? rig->observer->methods->method : CGROUP_METHOD_NONE;
	bool alike = rig->survey && surveys_count_alike(rig->survey, survey) &&
		     method == wanted_method(rig);

	if (!alike)
		stop_counting(rig);
	/* The same plan keeps the ledger's windows and evidence. */
	if (alike && rig->survey->plan->catalog == rig->catalog &&
	    memcmp(rig->survey->plan->event_reasons, survey->plan->event_reasons,
		   rig->catalog->event_count * sizeof(enum reason)) == 0) {
		plan_release(survey->plan);
		survey->plan = plan_hold(rig->survey->plan);
	}
	survey_free(rig->survey);
	rig->rotation.survey = rig->survey = survey;
	if (rig->observer)
		rig->observer->survey = survey;
	else if (!start_observer(rig))
		take_survey(rig, limit);
}

/* What the CPUs' counters leave goes to the cgroups' events, and then to their usage files. */
static void configure_roster(struct rig *rig, long limit, struct strings *advice)
{
	const struct config *config = rig->config;
	long left = limit - SPARE_DESCRIPTORS - rig->host.possible_cpus -
		    survey_descriptors(rig->survey) - rig->uncore.descriptors;
	long capacity = config->cgroup_limit;

	left -= left / 2 < HTTP_MAX_CONNECTIONS ? left / 2 : HTTP_MAX_CONNECTIONS;
	left = left > 0 ? left : 0;
	if (rig->observer && rig->observer->methods->method == CGROUP_METHOD_PERF) {
		long each = perf_observer_descriptors(rig->survey);
		long budget = config->descriptor_budget < left ? config->descriptor_budget : left;

		capacity = each && budget / each < capacity ? budget / each : capacity;
		left -= capacity * each;
		if (rig->roster.hierarchy.v1 && config->cgroup_method != METHOD_PERF)
			strings_addf(advice,
				     "the perf_event controller is on cgroup v1, so only the "
				     "busiest %ld cgroups are counted, "
				     "for level 1, IPC and the software metrics; boot with cgroup "
				     "v2 for all of them",
				     capacity);
	} else if (rig->roster.hierarchy.v1 && config->cgroup_method == METHOD_BPF) {
		strings_add(advice, "the BPF hook cannot follow cgroup v1; set cgroups.method to "
				    "auto, or boot with cgroup v2");
	}
	roster_configure(&rig->roster, config, (size_t)capacity, left);
}

static void give_advice(struct rig *rig, const struct strings *former, const struct strings *advice)
{
	for (size_t i = 0; i < advice->count; i++) {
		if (strings_contain(&rig->advice, advice->items[i]))
			continue;
		strings_add(&rig->advice, advice->items[i]);
		if (!strings_contain(former, advice->items[i]))
			log_warn("%s", advice->items[i]);
	}
}

static void set_up(struct rig *rig)
{
	long limit = access_raise_descriptor_limit();
	struct strings former = rig->advice, fresh = { 0 };

	rig->online = rig->times.online;
	rig->rotation.shortest_slice_seconds = rig->config->slice_seconds;
	rig->rotation.budget_share = rig->config->hook_budget;
	take_survey(rig, limit);
	uncore_stop(&rig->uncore);
	uncore_start(&rig->uncore, &rig->host, rig->survey->plan, &rig->config->cpus, &fresh);
	configure_roster(rig, limit, &fresh);
	if (rig->observer && rig->observer->methods->start_interval)
		rig->observer->methods->start_interval(rig->observer);
	rotation_start(&rig->rotation, rig->survey, rig->observer);

	rig->advice = (struct strings){ 0 };
	give_advice(rig, &former, &rig->survey->advice);
	give_advice(rig, &former, &rig->lasting_advice);
	give_advice(rig, &former, &rig->hook_advice);
	give_advice(rig, &former, &fresh);
	strings_free(&former);
	strings_free(&fresh);
}

static bool load_catalog(struct rig *rig, const struct config *config, struct error *err)
{
	struct catalog *catalog = config_catalog(config, &rig->host.identity, err);

	if (!catalog)
		return false;
	catalog_release(rig->catalog);
	rig->catalog = catalog;
	judge_use_catalog(rig->judge, catalog);
	return true;
}

bool rig_configure(struct rig *rig, const struct config *config, struct error *err)
{
	struct number_set cpus = rig->times.online;

	number_set_keep(&cpus, &config->cpus);
	if (!number_set_count(&cpus))
		return FAIL(err, "none of the chosen CPUs is online; see lscpu for their numbers");
	if (!load_catalog(rig, config, err))
		return false;
	rig->config = config;
	rig->hook_refused = false;
	strings_free(&rig->hook_advice);
	set_up(rig);
	return true;
}

void rig_renew(struct rig *rig)
{
	struct error ignored; /* the same settings made a catalog before */
	struct host now;

	/* Taking CPUs offline is how SMT is switched off, and some formulas depend on that. */
	if (memcmp(&rig->online, &rig->times.online, sizeof(rig->online)) != 0) {
		host_inspect(&now, &rig->host.paths);
		rig->host.identity.smt = now.identity.smt;
		if (now.identity.smt != rig->catalog->identity.smt)
			load_catalog(rig, rig->config, &ignored);
	}
	set_up(rig);
}

/* On a v2 tree where no controller has ever been enabled, the kernel gives new cgroups no
 * perf_event state. Their events then fail to open, and the hook does not fire between them. */
enum cgroup_method rig_cgroup_method(struct rig *rig)
{
	const struct cgroup_tree *tree = &rig->roster.tree;

	if (!rig->observer)
		return CGROUP_METHOD_NONE;
	if (rig->cgroups_told_apart || tree->count < 2)
		return rig->observer->methods->method;
	int fd = hierarchy_open_cgroup(&rig->roster.hierarchy, tree->cgroups[1]->path);
	int cpu = number_set_next(&rig->survey->cpus[SOFTWARE_DOMAIN], 0);
	int result = fd < 0 ? -ENODEV : survey_try_software(PERF_COUNT_SW_DUMMY, cpu, fd);
	/* A cgroup that is being removed fails in the same way. */
	bool untracked = (result == -ENOENT || result == -EINVAL) &&
			 faccessat(fd, "cgroup.procs", F_OK, 0) == 0;
	struct strings former = { 0 }, advice = { 0 };

	if (fd >= 0)
		close(fd);
	rig->cgroups_told_apart = !result;
	if (!untracked)
		return rig->observer->methods->method;
	strings_add(&advice, "the kernel does not follow these cgroups for perf events, so they "
			     "have only busy time; "
			     "it needs CONFIG_CGROUP_PERF, and on cgroup v2 some controller in the "
			     "root's cgroup.subtree_control");
	give_advice(rig, &former, &advice);
	strings_free(&advice);
	return CGROUP_METHOD_NONE;
}

bool rig_has_hardware(const struct rig *rig)
{
	const struct survey *survey = rig->survey;

	for (size_t d = FIRST_CORE_DOMAIN; d < rig->catalog->domain_count; d++)
		if (survey->permitted && survey->pmus[d] &&
		    strcmp(survey->pmus[d], "software") != 0 &&
		    survey->plan->event_reasons[rig->catalog->domains[d].cycles] != REASON_NO_PMU)
			return true;
	return false;
}
