"""Counts from the kernel's armv8_pmuv3 driver, against loops of known length."""

import pytest
from pytest import approx

from e2e.watching import History, by_both_methods, growth, info
from guest.machine import CGROUPS, HYBRID, V1, GuestExporter

LOOP = 20_000_000_000
INSTRUCTIONS = "pmu_cgroup_instructions_total"
# The exporter drops the events that read zero here, and with them the need to rotate. In this
# table every event counts, and beside cycles and instructions a group has room for one.
ROTATING = """
model: rotating
title: Events that all count in QEMU
pmu: [armv8_pmuv3*]
max_group_size: 3
events:
  cycles: {code: event=0x11, busy: true}
  instructions: {code: event=0x08, busy: true}
  user_cycles: event=0x11:u
  user_instructions: event=0x08:u
  kernel_instructions: event=0x08:k
metrics:
  stall_cycles/backend: user_cycles
  cache_misses/l1d: user_instructions
  cache_misses/l2: kernel_instructions
"""


def rotating(guest, method, budget=0.005):
    guest.write("/tmp/table.yaml", ROTATING)
    return GuestExporter(guest, "cpu: {table: /tmp/table.yaml}\n"
                                f"cgroups: {{method: {method}, budget: {budget}}}")


def groups_with_turns(scrape):
    coverage = scrape.by("pmu_exporter_coverage_ratio", "group", scope="node")
    return [group for group, share in coverage.items() if group.isdigit() and share > 0]


@by_both_methods
def test_a_known_loop_is_counted_while_groups_rotate(boot, method):
    guest = boot(cpus=1)
    # The perf method may miss a slice at the loop's start, which has to be under 1% of it.
    length = 4 * LOOP
    loop = f"workload -g{guest.make_cgroup('loop')} loop {length}"
    with rotating(guest, method) as exporter:
        before = exporter.scrape()
        guest.run(loop)
        after = exporter.scrape_later()
        others = guest.counts(f"hold_counters shared 6 {loop}")
        contended = exporter.scrape_later()

    assert info(after)["cgroup_method"] == method and info(after)["source"] == "hardware"
    assert len(groups_with_turns(after)) >= 3
    assert 0.2 < others["holder"]["running_share"] < 0.8, "the kernel did not multiplex"
    errors = [growth(first, last, name, **labels) / length - 1
              for first, last in ((before, after), (after, contended))
              for name, labels in (("pmu_cpu_instructions_total", {"cpu": 0}),
                                   (INSTRUCTIONS, {"cgroup": "/loop"}))]
    print("errors of the CPU and the cgroup, alone and contended:", errors)
    assert errors[:2] == approx([0, 0], abs=0.01)
    assert errors[2:] == approx([0, 0], abs=0.05)
    if method == "bpf":
        assert after.value("pmu_cgroup_instructions_per_cycle", cgroup="/loop") == approx(
            1, rel=0.01)
        assert after.value("pmu_cgroup_cache_misses_total", cgroup="/loop", cache="l1d") == approx(
            length, rel=0.01)


@by_both_methods
def test_events_that_open_but_read_zero_give_no_ratio(boot, method):
    guest = boot(cpus=1)
    cgroup = guest.make_cgroup("loop")
    config = (f"cgroups: {{method: {method}}}\n"
              "events: {named_by_libpfm: INST_RETIRED}\nmetrics: {retired: named_by_libpfm}")
    with GuestExporter(guest, config) as exporter:
        guest.run(f"workload -g{cgroup} loop {LOOP} >/dev/null & load=$!")
        scrapes = [exporter.scrape() for _ in range(3)]
        guest.run("wait $load")
        scrapes.append(last := exporter.scrape_later())

    assert info(last)["cpu_model"] == "neoverse-n1"
    # The scrapes are bursts on the loop's CPU, and the perf method sees only every other slice.
    assert last.value(INSTRUCTIONS, cgroup="/loop") == approx(
        LOOP, rel=0.01 if method == "bpf" else 0.05)
    assert last.value("pmu_node_retired_total") == approx(LOOP, rel=0.1)
    for scrape in scrapes:
        assert not [name for name in scrape.samples if any(
            word in name for word in ("stall", "topdown", "mpki", "misses", "coherence", "dram"))]
    for metric in "stall_cycles/frontend", "stall_cycles/backend", "cache_misses/l1d":
        assert last.reason(metric) in ("reads_zero", "unproven"), metric


@by_both_methods
def test_counting_survives_hotplug_and_gaps_in_cpu_numbers(boot, method):
    guest = boot(cpus=3)
    cgroup = guest.make_cgroup("loop")
    switch = "/sys/devices/system/cpu/cpu1/online"

    def read_every_cpu():
        # QEMU runs its CPUs in turn, so calls between them are slow and slices grow to seconds.
        exporter.signal("HUP")
        return history.add(exporter.scrape_later(0.3))

    def count_on(cpu):
        guest.run("sleep 0.5")
        before = read_every_cpu()
        # Each reload ends a slice, so that the fallback's events are sure of a turn.
        load = f"workload -c{cpu} -g{cgroup}"
        guest.run(f"{load} loop 3e9 & for _ in 1 2 3 4 5 6; do sleep 0.4; kill -HUP $daemon; done; "
                  f"wait $!; {load} faults 1e4")
        after = read_every_cpu()
        assert growth(before, after, "pmu_cpu_instructions_total", cpu=cpu) == approx(3e9, rel=0.1)
        # The other CPUs count the loop too, which leaves no true share of it for a cgroup.
        assert growth(before, after, INSTRUCTIONS, cgroup="/loop") > 0.5e9
        assert growth(before, after, "pmu_cgroup_page_faults_total", cgroup="/loop") == approx(
            1e4, rel=0.02)
        return set(after.by("pmu_cpu_instructions_total", "cpu"))

    guest.run(f"echo 0 >{switch}")
    # Those turns also make the hook seem dear, and on its usual budget it could miss the faults.
    with rotating(guest, method, budget=0.5) as exporter:
        history = History(exporter.scrape())
        assert count_on(2) == {"0", "2"}
        guest.run(f"echo 1 >{switch}")
        assert count_on(1) == {"0", "1", "2"}
        # Too brief for the list of online CPUs to show it; the events die all the same.
        guest.run(f"kill -STOP $daemon; echo 0 >{switch}; echo 1 >{switch}; kill -CONT $daemon")
        assert count_on(1) == {"0", "1", "2"}
        guest.run(f"echo 0 >{switch}")
        assert set(exporter.scrape_later().by("pmu_cpu_instructions_total", "cpu")) == {"0", "2"}


@pytest.mark.parametrize("mounts", [V1, HYBRID], ids=["v1", "hybrid"])
def test_perf_event_on_cgroup_v1_is_counted_by_the_fallback(boot, mounts):
    guest = boot(cpus=1, mounts=mounts)
    name = f"docker/{'ab' * 32}"
    counted, accounted = (guest.make_cgroup(name, f"{CGROUPS}/{hierarchy}")
                          for hierarchy in ("perf_event", "cpu,cpuacct"))
    with GuestExporter(guest) as exporter:
        own = guest.counts(f"sh -c 'echo 0 >{accounted}/cgroup.procs; "
                           f"exec workload -g{counted} loop {LOOP}'")["main"]
        scrape = exporter.scrape_later()
    assert info(scrape)["cgroup_method"] == "perf"
    assert scrape.value(INSTRUCTIONS, cgroup=f"/{name}") == approx(LOOP, rel=0.01)
    assert scrape.value("pmu_cgroup_busy_seconds_total", cgroup=f"/{name}") == approx(
        own["busy_seconds"], rel=0.02)


def test_the_counters_are_shared_with_other_users(boot):
    guest = boot(cpus=1)
    cgroup = guest.make_cgroup("loop")
    loop = f"workload -g{cgroup} loop {2e9}"

    def others_share(counters):
        return guest.counts(f"hold_counters shared {counters} {loop}")["holder"]["running_share"]

    with GuestExporter(guest, "cpu: {reserved_counters: 3}") as exporter:
        assert others_share(3) > 0.99

        history = History(exporter.scrape_later())
        exporter.signal("USR1")
        paused = history.add(exporter.scrape_later())
        assert paused.value("pmu_exporter_paused") == 1
        assert paused.reason("instructions") == "paused"
        assert paused.value("pmu_node_instructions_per_cycle") is None
        assert others_share(6) > 0.99

        exporter.signal("USR2")
        resumed = history.add(exporter.scrape_later())
        guest.run(loop)
        after = history.add(exporter.scrape_later())
        assert after.value("pmu_exporter_paused") == 0
        assert after.value(INSTRUCTIONS, cgroup="/loop") == approx(4e9, rel=0.02)
        assert growth(resumed, after, INSTRUCTIONS, cgroup="/loop") == approx(2e9, rel=0.02)


def test_metrics_are_withdrawn_while_another_user_pins_every_counter(boot):
    guest = boot(cpus=1)
    with GuestExporter(guest, "{window: 1s, cpu: {slice: 20ms}}") as exporter:
        history = History(exporter.scrape_until(
            lambda scrape: scrape.value("pmu_node_instructions_per_cycle"), "IPC"))
        guest.run("touch /tmp/hold; hold_counters pinned 6 "
                  "sh -c 'while [ -e /tmp/hold ]; do sleep 0.05; done' >/dev/null & holder=$!")
        starved = exporter.scrape_until(
            lambda scrape: history.add(scrape).reason("instructions") == "not_running", "a reason")
        assert starved.value("pmu_node_instructions_per_cycle") is None
        assert starved.value("pmu_node_page_faults_total")

        guest.run("rm /tmp/hold; wait $holder")
        exporter.scrape_until(
            lambda scrape: history.add(scrape).value("pmu_node_instructions_per_cycle"),
            "IPC to return", 90)
