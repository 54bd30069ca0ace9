/* The test's commands that build and change the machine, and the truth that it may ask for.
 * Simulation in tests/harness/sim.py is their only sender. Lengths of time are nanoseconds. */
#include <err.h>
#include <stdlib.h>
#include <time.h>

#include "tests/sim/machine.h"

#define UNPACK(json, ...)                                            \
	do {                                                         \
		json_error_t error_;                                 \
		if (json_unpack_ex((json), &error_, 0, __VA_ARGS__)) \
			errx(1, "simulator: %s", error_.text);       \
	} while (0)

/* Other users' groups. */
static struct event **rivals;
static size_t rival_count;

static json_int_t integer_at(json_t *array, size_t index)
{
	return json_integer_value(json_array_get(array, index));
}

static void build_machine(json_t *arguments)
{
	struct costs *costs = &machine.costs;
	json_t *sockets;
	int profiling;

	UNPACK(arguments, "{so sF sI sI sI sb s{sI sI sI sI sI sI sI}}", "sockets", &sockets,
	       "epoch", &machine.epoch, "seed", &machine.seed, "quantum", &machine.quantum,
	       "proc_stat", &machine.proc_stat_inode, "profiling", &profiling, "costs",
	       "local_call", &costs->local_call, "busy_call", &costs->busy_call, "idle_call",
	       &costs->idle_call, "statistics_line", &costs->statistics_line, "hook_entry",
	       &costs->hook_entry, "hook_helper", &costs->hook_helper, "hardware_read",
	       &costs->hardware_read);
	machine.profiling = profiling;
	machine.cpu_count = json_array_size(sockets);
	machine.cpus = xcalloc(machine.cpu_count, sizeof(*machine.cpus));
	for (int i = 0; i < machine.cpu_count; i++)
		machine.cpus[i] = (struct cpu){ .number = i,
						.socket = integer_at(sockets, i),
						.online = true,
						.time = BOOT_TIME,
						.idle = BOOT_TIME,
						.rotates_at = NEVER };
	for (size_t i = 0; i < MAX_SIGNALS; i++)
		machine.gains[i] = 1;
}

static void add_pmu(json_t *arguments)
{
	struct pmu *pmu = xcalloc(1, sizeof(*pmu));
	json_t *rules, *portable, *item;
	const char *cpus;
	int ignores_disabled;
	size_t i;

	UNPACK(arguments, "{si si ss si sI sb si so so}", "type", &pmu->type, "kind", &pmu->kind,
	       "cpus", &cpus, "socket", &pmu->socket, "counters", &pmu->counters,
	       "ignores_disabled", &ignores_disabled, "other", &pmu->other_signal, "rules", &rules,
	       "portable", &portable);
	pmu->ignores_disabled = ignores_disabled;
	number_set_parse(&pmu->cpus, cpus);
	json_array_foreach(rules, i, item) {
		struct rule *rule = ARRAY_PUSH(pmu->rules, pmu->rule_count);

		UNPACK(item, "[[III] [III] i F I i]", &rule->value[0], &rule->value[1],
		       &rule->value[2], &rule->mask[0], &rule->mask[1], &rule->mask[2],
		       &rule->signal, &rule->weight, &rule->counters, &rule->error);
	}
	json_array_foreach(portable, i, item) {
		uint64_t raw = integer_at(item, 1);

		idmap_put(&pmu->portable, integer_at(item, 0), xmemdup(&raw, sizeof(raw)));
	}
	*ARRAY_PUSH(machine.pmus, machine.pmu_count) = pmu;
}

static void add_cgroup(json_t *arguments)
{
	struct cgroup *cgroup = xcalloc(1, sizeof(*cgroup));
	json_int_t parent, statistics;

	UNPACK(arguments, "[III]", &cgroup->id, &statistics, &parent);
	cgroup->parent = idmap_get(&machine.cgroups, parent);
	if (cgroup->parent)
		cgroup->level = cgroup->parent->level + 1;
	else
		machine.root = cgroup;
	idmap_put(&machine.cgroups, cgroup->id, cgroup);
	idmap_put(&machine.cgroups, statistics, cgroup);
}

static void remove_cgroup(json_t *id)
{
	struct cgroup *cgroup = idmap_get(&machine.cgroups, json_integer_value(id));

	cgroup->removed = true;
}

static void start_workload(json_t *arguments)
{
	struct workload *workload = xcalloc(1, sizeof(*workload));
	json_t *phases, *cpus, *item, *rates, *rate;
	json_int_t cgroup;
	size_t i, signal;

	UNPACK(arguments, "{sI so so sI sI sI sF}", "cgroup", &cgroup, "phases", &phases, "cpus",
	       &cpus, "run", &workload->run, "sleep", &workload->sleep, "period", &workload->period,
	       "spread", &workload->spread);
	workload->cgroup = idmap_get(&machine.cgroups, cgroup);
	json_array_foreach(phases, i, item) {
		struct phase *phase = ARRAY_PUSH(workload->phases, workload->phase_count);

		UNPACK(item, "[Io]", &phase->length, &rates);
		phase->rates = xcalloc(json_array_size(rates), sizeof(*phase->rates));
		json_array_foreach(rates, signal, rate)
			phase->rates[signal] = json_number_value(rate) / SECOND;
	}
	json_array_foreach(cpus, i, item)
		ARRAY_PUSH(workload->threads, workload->thread_count)->cpu =
			&machine.cpus[json_integer_value(item)];
	*ARRAY_PUSH(machine.workloads, machine.workload_count) = workload;
	workload_start(workload);
}

static void stop_workload(json_t *number)
{
	workload_stop(machine.workloads[json_integer_value(number)]);
}

static void set_online(json_t *arguments)
{
	struct cpu *cpu = &machine.cpus[integer_at(arguments, 0)];

	cpu->online = json_is_true(json_array_get(arguments, 1));
	if (!cpu->online)
		events_kill(cpu);
}

static void set_gain(json_t *arguments)
{
	machine.gains[integer_at(arguments, 0)] = json_number_value(json_array_get(arguments, 1));
}

static void set_refusals(json_t *arguments)
{
	UNPACK(arguments, "{si si}", "perf", &machine.perf_error, "bpf", &machine.bpf_error);
}

static void add_rival(json_t *arguments)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_RAW };
	struct event *leader = NULL, *event;
	json_t *configs, *config;
	json_int_t cgroup;
	int cpu, pinned;
	size_t i;

	UNPACK(arguments, "{sI si si so sb}", "cgroup", &cgroup, "cpu", &cpu, "type", &attr.type,
	       "configs", &configs, "pinned", &pinned);
	json_array_foreach(configs, i, config) {
		attr.config = json_integer_value(config);
		attr.pinned = pinned && !leader;
		if (event_open(&attr, idmap_get(&machine.cgroups, cgroup), cpu, leader, &event))
			errx(1, "simulator: CPU %d refuses another user's group", cpu);
		leader = event->leader;
	}
	*ARRAY_PUSH(rivals, rival_count) = leader;
}

static void stop_rival(json_t *number)
{
	counters_enable(rivals[json_integer_value(number)], false);
}

void scenario_apply(json_t *command)
{
	static const struct {
		const char *name;
		void (*apply)(json_t *arguments);
	} commands[] = {
		{ "machine", build_machine }, { "pmu", add_pmu },
		{ "cgroup", add_cgroup },     { "remove_cgroup", remove_cgroup },
		{ "start", start_workload },  { "stop", stop_workload },
		{ "online", set_online },     { "gain", set_gain },
		{ "refuse", set_refusals },   { "rival", add_rival },
		{ "stop_rival", stop_rival },
	};

	machine_advance();
	for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
		json_t *arguments = json_object_get(command, commands[i].name);

		if (arguments) {
			commands[i].apply(arguments);
			return;
		}
	}
	errx(1, "simulator: unknown command");
}

static json_t *workload_truth(const struct workload *workload)
{
	json_t *threads = json_array();

	for (size_t i = 0; i < workload->thread_count; i++) {
		const struct thread *thread = &workload->threads[i];
		json_t *worked = json_array();

		for (size_t phase = 0; phase < workload->phase_count; phase++)
			json_array_append_new(worked, json_integer(thread->worked[phase]));
		json_array_append_new(threads,
				      json_pack("[iIIo]", thread->cpu->number, thread->switches,
						thread->stalled, worked));
	}
	return threads;
}

static json_t *cpu_truth(const struct cpu *cpu)
{
	return json_pack("{sI sI sI sI sI sI sI}", "idle_switches", cpu->idle_switches,
			 "interrupts", cpu->interrupts, "opened", cpu->opened, "hook_runs",
			 cpu->hook_runs, "hook_time", cpu->hook_time, "rotations", cpu->rotations,
			 "enabled_groups", (json_int_t)cpu->group_count);
}

json_t *scenario_truth(void)
{
	json_t *workloads = json_array(), *cpus = json_array(), *others = json_array();

	machine_advance();
	for (size_t i = 0; i < machine.workload_count; i++)
		json_array_append_new(workloads, workload_truth(machine.workloads[i]));
	for (int i = 0; i < machine.cpu_count; i++)
		json_array_append_new(cpus, cpu_truth(&machine.cpus[i]));
	for (size_t i = 0; i < rival_count; i++)
		json_array_append_new(others,
				      json_pack("[II]", rivals[i]->enabled, rivals[i]->running));
	return json_pack("{sI so so so sI sI sI sI sI sI}", "time", machine.now - BOOT_TIME,
			 "workloads", workloads, "cpus", cpus, "rivals", others, "calls",
			 machine.calls, "charged", machine.charged, "pinned_opens",
			 machine.pinned_opens, "own_time", machine.own_time, "descriptors",
			 (json_int_t)machine.descriptor_count, "event_bytes",
			 (json_int_t)machine.event_count * (json_int_t)sizeof(struct event));
}
