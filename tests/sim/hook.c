/* Runs the real BPF program as ordinary C, on stand-ins for the maps and helpers that it uses. */
#include <errno.h>
#include <linux/bpf.h>
#include <stdlib.h>

#include "exporter/counting/hook_shared.h"
#include "tests/sim/machine.h"

struct kernel_hook {
	struct hook_memory memory;
	uint64_t *tags;
	struct event **table;
};

static struct kernel_hook *loaded;
static struct cpu *this_cpu;

static void *bpf_map_lookup_elem(const void *map, const __u32 *key);
static long bpf_perf_event_read_value(const void *map, __u64 index,
				      struct bpf_perf_event_value *value, __u32 size);
static long bpf_probe_read_kernel(void *into, __u32 size, const void *from);

/* Time stands still on the CPU while the hook runs; what it used passes afterwards. */
static void spend(int64_t cost)
{
	this_cpu->stall += cost;
	this_cpu->hook_time += cost;
}

static __u64 bpf_ktime_get_ns(void)
{
	spend(machine.costs.hook_helper);
	return this_cpu->time + this_cpu->stall;
}

static __u32 bpf_get_smp_processor_id(void)
{
	return this_cpu->number;
}

/* Simulated threads never change their cgroup, so nothing looks at this. */
static __u64 bpf_get_current_task(void)
{
	return 0;
}

static __u64 bpf_get_current_cgroup_id(void)
{
	return cpu_cgroup(this_cpu)->id;
}

static __u64 bpf_get_current_ancestor_cgroup_id(int level)
{
	const struct cgroup *cgroup = cpu_cgroup(this_cpu);

	while (cgroup->level > level)
		cgroup = cgroup->parent;
	return cgroup->level == level ? cgroup->id : 0;
}

static void bpf_ringbuf_output(const void *map __attribute__((unused)),
			       const void *data __attribute__((unused)),
			       __u64 size __attribute__((unused)),
			       __u64 flags __attribute__((unused)))
{
	spend(machine.costs.hook_helper);
}

/* In place of bpf/bpf_helpers.h. Without `const`, the loader's settings can be written. */
#define __BPF_HELPERS__
#define SEC(name)
#define __noinline
#define __uint(name, value) int(*(name))[value]
#define __type(name, type) type *name /* NOLINT(bugprone-macro-parentheses) */
#define const
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#include "exporter/counting/hook.bpf.c" /* NOLINT(bugprone-suspicious-include) */
#undef const

static void *bpf_map_lookup_elem(const void *map, const __u32 *key)
{
	const struct hook_memory *memory = &loaded->memory;
	__u32 row_count = memory->cpu_count * memory->rows_per_cpu;

	if (map == &cpus)
		return *key < memory->cpu_count ? &memory->cpus[*key] : NULL;
	if (map == &rows)
		return *key < row_count ? &memory->rows[*key] : NULL;
	return *key < row_count * HOOK_TAGS_PER_ROW ? &loaded->tags[*key] : NULL;
}

static long bpf_perf_event_read_value(const void *map __attribute__((unused)), __u64 index,
				      struct bpf_perf_event_value *value, __u32 size)
{
	memset(value, 0, size);
	if (index >= loaded->memory.event_count)
		return -E2BIG;
	struct event *event = loaded->table[index];

	if (!event)
		return -ENOENT;
	if (event->cpu != this_cpu)
		return -EINVAL;
	spend(event->pmu->kind == PMU_CORE && event->leader->active
		      ? machine.costs.hardware_read
		      : 2 * machine.costs.hook_helper);
	counters_update(event);
	*value = (struct bpf_perf_event_value){ event->count, event->leader->enabled,
						event->leader->running };
	return 0;
}

/* The table of events seems to lie at table_offset from its map, where nothing else does. */
static long bpf_probe_read_kernel(void *into, __u32 size, const void *from)
{
	size_t index = ((uintptr_t)from - (uintptr_t)&perf_events - table_offset) / sizeof(void *);
	struct event **entry = index < loaded->memory.event_count ? &loaded->table[index] : NULL;

	spend(machine.costs.hook_helper);
	if (entry && !*entry)
		memset(into, 0, size);
	else
		memcpy(into, entry ? (const void *)&entry : from, size);
	return 0;
}

struct kernel_hook *kernel_hook_load(struct hook_memory *memory, struct error *err)
{
	size_t row_count = (size_t)memory->cpu_count * memory->rows_per_cpu;
	int error = loaded ? EBUSY : machine.bpf_error;

	charge_call(machine.costs.local_call);
	if (error) {
		error_set(err, "cannot load the BPF program: %s", strerror(error));
		errno = error;
		return NULL;
	}
	size_t cpus_size = memory->cpu_count * sizeof(*memory->cpus);

	memory->cpus = memset(aligned_alloc(_Alignof(struct hook_cpu), cpus_size), 0, cpus_size);
	memory->rows = xcalloc(row_count, sizeof(*memory->rows));
	memory->alarm_fd = -1;
	rows_per_cpu = memory->rows_per_cpu;
	table_offset = 0xf0000000;
	count_offset = offsetof(struct event, count);
	loaded = xcalloc(1, sizeof(*loaded));
	loaded->memory = *memory;
	loaded->tags = xcalloc(row_count * HOOK_TAGS_PER_ROW, sizeof(*loaded->tags));
	loaded->table = xcalloc(memory->event_count, sizeof(*loaded->table));
	return loaded;
}

void kernel_hook_unload(struct kernel_hook *hook)
{
	if (!hook)
		return;
	machine_advance();
	loaded = NULL;
	for (size_t i = 0; i < hook->memory.event_count; i++)
		event_release(hook->table[i]);
	free(hook->table);
	free(hook->tags);
	free(hook->memory.rows);
	free(hook->memory.cpus);
	free(hook);
}

int kernel_hook_set_event(struct kernel_hook *hook, uint32_t index, int perf_fd)
{
	SIMULATING;
	struct event *event = event_of_descriptor(perf_fd);

	charge_call(machine.costs.local_call);
	if (index >= hook->memory.event_count)
		return -E2BIG;
	if (perf_fd >= 0 && !event)
		return -EBADF;
	struct event *old = hook->table[index];

	if (old)
		cpu_advance(old->cpu);
	if (event) {
		cpu_advance(event->cpu);
		event->references++;
	}
	hook->table[index] = event;
	event_release(old);
	return 0;
}

int kernel_hook_attach(struct kernel_hook *hook __attribute__((unused)), int trigger_fd)
{
	struct event *trigger = event_of_descriptor(trigger_fd);

	charge_call(machine.costs.local_call);
	if (!trigger)
		return -EBADF;
	if (trigger->terms[0].signal != SIGNAL_CGROUP_SWITCHES || trigger->attr.sample_period != 1)
		return -EINVAL;
	cpu_advance(trigger->cpu);
	trigger->runs_hook = true;
	return 0;
}

void kernel_hook_clear_alarm(struct kernel_hook *hook __attribute__((unused)))
{
}

int kernel_hook_flush(struct kernel_hook *hook __attribute__((unused)), int cpu)
{
	SIMULATING;

	if (cpu < 0 || cpu >= machine.cpu_count || !machine.cpus[cpu].online) {
		charge_call(machine.costs.local_call);
		return -ENXIO;
	}
	charge_interrupt(&machine.cpus[cpu]);
	this_cpu = &machine.cpus[cpu];
	hook_flush(NULL);
	return 0;
}

void hook_run_at_switch(struct cpu *cpu)
{
	if (!loaded)
		return;
	this_cpu = cpu;
	cpu->hook_runs++;
	spend(machine.costs.hook_entry);
	hook_switch(NULL);
}
