#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "exporter/counting/hook_shared.h"
#include "exporter/host/log.h"
#include "exporter/kernel/kernel.h"
#include "support/alloc.h"

#ifdef __clang_analyzer__
/* The analyser takes a system header's functions to free nothing, and so sees a leak in the
 * generated code. */
#define bpf_object__destroy_skeleton(skeleton) free(skeleton)
#endif
#include "hook.skel.h"

struct mapping {
	void *address;
	size_t size;
};

struct kernel_hook {
	struct hook_bpf *program;
	struct mapping cpus, rows;
	struct ring_buffer *alarms;
};

static int print_for_debugging(enum libbpf_print_level level, const char *format, va_list arguments)
{
	char text[1024];

	if (level == LIBBPF_DEBUG)
		return 0;
	vsnprintf(text, sizeof(text), format, arguments);
	log_debug("%s", text);
	return 0;
}

/* In bytes, also through nameless structs and unions; negative when there is no such member. */
static int member_offset(const struct btf *btf, int type_id, const char *name)
{
	const struct btf_type *type = type_id > 0 ? btf__type_by_id(btf, (__u32)type_id) : NULL;

	for (int i = 0; type && btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const char *own = btf__name_by_offset(btf, member->name_off);
		int inner = *own ? -(strcmp(own, name) != 0)
				 : member_offset(btf, (int)member->type, name);

		if (inner >= 0)
			return (int)btf_member_bit_offset(type, (__u32)i) / 8 + inner;
	}
	return -1;
}

/* Where the hook finds an event's count without calling its driver, and the scheduler's clock and
 * count of switches. BTF takes a while to read, and stays the same, so it is read once. The hook
 * works without it. */
static void set_offsets(struct hook_bpf *program)
{
	enum {
		TABLE,
		ENTRY,
		COUNT,
		ENTITY,
		QUEUE,
		CPU_QUEUE,
		CLOCK,
		SWITCHES,
		MEMBER_COUNT
	};
	static const char *const members[MEMBER_COUNT][2] = {
		[TABLE] = { "bpf_array", "ptrs" },	[ENTRY] = { "bpf_event_entry", "event" },
		[COUNT] = { "perf_event", "count" },	[ENTITY] = { "task_struct", "se" },
		[QUEUE] = { "sched_entity", "cfs_rq" }, [CPU_QUEUE] = { "cfs_rq", "rq" },
		[CLOCK] = { "rq", "clock_task" },	[SWITCHES] = { "rq", "nr_switches" },
	};
	static int offsets[MEMBER_COUNT];
	static bool tried;

	if (!tried) {
		struct btf *btf = btf__parse_raw("/sys/kernel/btf/vmlinux");

		for (size_t i = 0; i < MEMBER_COUNT; i++) {
			int type = btf ? btf__find_by_name_kind(btf, members[i][0], BTF_KIND_STRUCT)
				       : -1;

			offsets[i] = member_offset(btf, type, members[i][1]);
		}
		btf__free(btf);
		tried = true;
	}
	if (offsets[TABLE] >= 0 && offsets[ENTRY] >= 0 && offsets[COUNT] >= 0) {
		program->rodata->table_offset = (__u32)offsets[TABLE];
		program->rodata->entry_offset = (__u32)offsets[ENTRY];
		program->rodata->count_offset = (__u32)offsets[COUNT];
	}
	if (offsets[ENTITY] >= 0 && offsets[QUEUE] >= 0 && offsets[CPU_QUEUE] >= 0 &&
	    offsets[CLOCK] >= 0 && offsets[SWITCHES] >= 0) {
		program->rodata->queue_offset = (__u32)(offsets[ENTITY] + offsets[QUEUE]);
		program->rodata->cpu_queue_offset = (__u32)offsets[CPU_QUEUE];
		program->rodata->clock_offset = (__u32)offsets[CLOCK];
		program->rodata->switches_offset = (__u32)offsets[SWITCHES];
	}
}

static void *map_memory(struct mapping *mapping, const struct bpf_map *map)
{
	size_t size = (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map);
	void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(map), 0);

	if (address != MAP_FAILED)
		*mapping = (struct mapping){ address, size };
	return mapping->address;
}

static int discard_alarm(void *context __attribute__((unused)), void *data __attribute__((unused)),
			 size_t size __attribute__((unused)))
{
	return 0;
}

struct kernel_hook *kernel_hook_load(struct hook_memory *memory, struct error *err)
{
	struct kernel_hook *hook = xcalloc(1, sizeof(*hook));
	__u32 rows = memory->cpu_count * memory->rows_per_cpu;

	libbpf_set_print(print_for_debugging);
	struct hook_bpf *program = hook->program = hook_bpf__open();

	if (!program)
		goto fail;
	program->rodata->rows_per_cpu = memory->rows_per_cpu;
	set_offsets(program);
	if (bpf_map__set_max_entries(program->maps.perf_events, memory->event_count) ||
	    bpf_map__set_max_entries(program->maps.cpus, memory->cpu_count) ||
	    bpf_map__set_max_entries(program->maps.rows, rows) ||
	    bpf_map__set_max_entries(program->maps.tags, rows * HOOK_TAGS_PER_ROW) ||
	    bpf_map__set_max_entries(program->maps.alarms, (__u32)getpagesize()) ||
	    hook_bpf__load(program))
		goto fail;
	/* A kernel without tracepoints still gets the rest of the hook. */
	hook_bpf__attach(program);
	memory->cpus = map_memory(&hook->cpus, program->maps.cpus);
	memory->rows = map_memory(&hook->rows, program->maps.rows);
	memory->alarm_fd = bpf_map__fd(program->maps.alarms);
	if (memory->cpus && memory->rows &&
	    (hook->alarms = ring_buffer__new(memory->alarm_fd, discard_alarm, NULL, NULL)))
		return hook;
fail:
	error_set(err, "%s", strerror(errno));
	kernel_hook_unload(hook);
	return NULL;
}

void kernel_hook_unload(struct kernel_hook *hook)
{
	if (!hook)
		return;
	if (hook->cpus.address)
		munmap(hook->cpus.address, hook->cpus.size);
	if (hook->rows.address)
		munmap(hook->rows.address, hook->rows.size);
	ring_buffer__free(hook->alarms);
	hook_bpf__destroy(hook->program);
	free(hook);
}

int kernel_hook_set_event(struct kernel_hook *hook, uint32_t index, int perf_fd)
{
	int table = bpf_map__fd(hook->program->maps.perf_events);

	return perf_fd < 0 ? bpf_map_delete_elem(table, &index)
			   : bpf_map_update_elem(table, &index, &perf_fd, BPF_ANY);
}

int kernel_hook_attach(struct kernel_hook *hook, int trigger_fd)
{
	int program = bpf_program__fd(hook->program->progs.hook_switch);

	/* libbpf's own call would enable the event, and take a second descriptor for a link. */
	return ioctl(trigger_fd, PERF_EVENT_IOC_SET_BPF, program) < 0 ? -errno : 0;
}

void kernel_hook_clear_alarm(struct kernel_hook *hook)
{
	ring_buffer__consume(hook->alarms);
}

int kernel_hook_flush(struct kernel_hook *hook, int cpu)
{
	LIBBPF_OPTS(bpf_test_run_opts, options, .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = (__u32)cpu);

	return bpf_prog_test_run_opts(bpf_program__fd(hook->program->progs.hook_flush), &options);
}
