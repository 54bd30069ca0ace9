"""The daemon's counts on this machine's kernel, against what the loads counted themselves."""

import csv
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from e2e.watching import (CPUS, QUICK, History, by_both_methods, descriptors, growth, info, later,
                          serving, unsampled)
from harness.exporter import Exporter, wait_for
from workloads import PROGRAMS, churn, counts_by_role, workload

FAULTS = "pmu_cgroup_page_faults_total"
SWITCHES = "pmu_cgroup_context_switches_total"
BUSY = "pmu_cgroup_busy_seconds_total"


def counting(cgroups, method, config="", *flags):
    return Exporter(QUICK, f"--cgroup={cgroups.label('*')}", *flags,
                    config=unsampled(method) + config)


def under_perf_stat(cgroups, name, *words):
    """The counts of a workload in that cgroup, by its own account and by perf stat's."""
    run = subprocess.run(
        ["perf", "stat", "-x,", "-a", "-e", "page-faults,cpu-clock", "--for-each-cgroup",
         cgroups.label(name)[1:], PROGRAMS / "workload", f"-g{cgroups.root / name}", *words],
        check=True, capture_output=True, text=True, env={"PATH": "/usr/bin:/bin"})
    perf = {row[2]: float(row[0]) for row in csv.reader(run.stderr.splitlines())}
    return counts_by_role(run.stdout)["main"], perf


@by_both_methods
def test_faults_and_time_land_on_their_cgroup_and_cpu(cgroups, method):
    names = faulting, spinning, empty = [cgroups.label(cgroups.make(name).name)
                                         for name in ("faulting", "spinning", "empty")]
    with counting(cgroups, method) as exporter:
        before = serving(exporter, *names)
        faults, faults_by_perf = under_perf_stat(cgroups, "faulting", f"-c{CPUS[-1]}", "faults",
                                                 "400000")
        spin, spin_by_perf = under_perf_stat(cgroups, "spinning", "spin", "1")
        after = later(exporter)

    assert info(after)["cgroup_method"] == method
    for truth in faults["page_faults"], faults_by_perf["page-faults"]:
        assert after.value(FAULTS, cgroup=faulting) == approx(truth, rel=0.02)
    assert after.value(BUSY, cgroup=faulting) == approx(faults["busy_seconds"], rel=0.02)
    assert after.value(BUSY, cgroup=spinning) == approx(spin["busy_seconds"], rel=0.02)
    # perf's clock also runs while a hypervisor has taken the CPU away.
    stolen = max(spin_by_perf["cpu-clock"] / 1000 - spin["busy_seconds"], 0)
    assert after.value(BUSY, cgroup=spinning) == approx(spin_by_perf["cpu-clock"] / 1000,
                                                        abs=0.02 + stolen)
    assert after.value(FAULTS, cgroup=spinning) < 0.02 * faults["page_faults"]
    assert after.value(FAULTS, cgroup=empty) == after.value(BUSY, cgroup=empty) == 0
    assert growth(before, after, "pmu_cpu_page_faults_total", cpu=CPUS[-1]) >= 400000


@by_both_methods
def test_each_count_goes_to_the_nearest_selected_ancestor_only(cgroups, method):
    loads = {"outer/own": 30000, "outer/inner": 50000, "outer/inner/deep/deeper": 70000}
    folders = {name: cgroups.make(name) for name in loads}
    outer, inner = cgroups.label("outer"), cgroups.label("outer/inner")
    with counting(cgroups, method, "", f"--cgroup={inner}") as exporter:
        serving(exporter, outer, inner)
        for name, count in loads.items():
            workload("faults", count, folders[name]).wait()
        faults = later(exporter).by(FAULTS, "cgroup")
    assert set(faults) == {"/", outer, inner}
    assert faults[outer] == approx(30000, rel=0.02)
    assert faults[inner] == approx(120000, rel=0.02)


@by_both_methods
def test_cgroups_add_up_to_the_node_through_churn(cgroups, method):
    parent = cgroups.make("jobs")
    with counting(cgroups, method, "window: 1s", f"--cgroup={cgroups.label('jobs/*')}") as exporter:
        history = History(serving(exporter, cgroups.label("jobs")))
        jobs = churn(parent, count=600, per_second=200, linger=200)
        own = {}

        def follow():
            scrape = history.add(exporter.scrape())
            own.update(scrape.by(FAULTS, "cgroup"))
            return scrape

        wait_for(lambda: follow() and jobs.process.poll() is not None, "the churn to end", 120)
        wait_for(lambda: len(follow().select(FAULTS)) == 2, "the jobs' series to go")

    history.assert_cgroups_add_up()
    del own["/"]
    assert len(own) > 50, "no job was seen while it lived"
    assert sum(own.values()) == approx(jobs.wait()["page_faults"], rel=0.02)


@by_both_methods
def test_a_restarted_service_keeps_one_rising_series(cgroups, method):
    label = cgroups.label("service")
    service = cgroups.make("service")
    with counting(cgroups, method) as exporter:
        history = History(serving(exporter, label))
        for _ in range(2):
            workload("faults", 50000, service).wait()
            service.rmdir()
            service.mkdir()
            history.add(later(exporter))
    assert history.last.value(FAULTS, cgroup=label) == approx(100000, rel=0.02)


@pytest.mark.parametrize("occupied", [False, True], ids=["empty", "occupied"])
def test_a_task_that_moves_itself_brings_no_counts_along(cgroups, occupied):
    label = cgroups.label(cgroups.make("joined").name)
    if occupied:
        sleeper = subprocess.Popen(["sleep", "600"])
        (cgroups.root / "joined/cgroup.procs").write_text(str(sleeper.pid))
    work_then_move = (f"{PROGRAMS}/workload -c{CPUS[-1]} faults 20000; "
                      f"{PROGRAMS}/workload -c{CPUS[-1]} -g{cgroups.root}/joined faults 1000; ")
    with counting(cgroups, "bpf") as exporter:
        serving(exporter, label)
        subprocess.run(["sh", "-ec", work_then_move * 10], check=True, stdout=subprocess.DEVNULL)
        assert later(exporter).value(FAULTS, cgroup=label) == approx(10000, rel=0.02)


def test_a_task_that_never_leaves_its_cpu_is_counted_as_it_runs(cgroups):
    label = cgroups.label(cgroups.make("hog").name)
    with counting(cgroups, "bpf") as exporter:
        serving(exporter, label)
        hog = workload("faults", 1e12, cgroups.root / "hog", CPUS[-1])
        exporter.scrape_until(lambda scrape: (scrape.value(FAULTS, cgroup=label) or 0) > 10000,
                              "faults")
        faults_so_far = int(Path(f"/proc/{hog.process.pid}/stat").read_text().split()[9])
        assert later(exporter).value(FAULTS, cgroup=label) >= 0.98 * faults_so_far


@pytest.mark.alone
@by_both_methods
def test_switches_land_on_their_cgroups_and_cpu(cgroups, method):
    folders = {role: cgroups.make(role) for role in ("main", "peer")}
    with counting(cgroups, method) as exporter:
        before = serving(exporter, *map(cgroups.label, folders))
        own = workload("pingpong", 1, folders["main"], CPUS[-1], folders["peer"]).wait_for_all()
        after = later(exporter)

    for role in folders:
        assert after.value(SWITCHES, cgroup=cgroups.label(role)) == approx(
            own[role]["context_switches"], rel=0.02)
    assert growth(before, after, "pmu_cpu_context_switches_total", cpu=CPUS[-1]) >= sum(
        counts["context_switches"] for counts in own.values())


@pytest.mark.alone
def test_a_storm_in_a_long_slice_has_the_hook_turned_off(cgroups):
    """The exporter books over 450 ns for a switch that calls the hook, and 100 for another."""
    folders = cgroups.make("main"), cgroups.make("peer")
    with Exporter("--interval=1s", f"--cgroup={cgroups.label('*')}",
                  config="{cpu: {slice: 4s}, window: 10m, cgroups: {method: bpf}}") as exporter:
        serving(exporter, cgroups.label("main"), cgroups.label("peer"))
        own = workload("pingpong", 2, folders[0], CPUS[-1], folders[1]).wait_for_all()
        switches = sum(counts["context_switches"] for counts in own.values())
        after = exporter.scrape_until(lambda scrape: (scrape.value(
            "pmu_cpu_context_switches_total", cpu=CPUS[-1]) or 0) >= switches, "the slice's end")

    # The ratio is an average that fades over a third of the window.
    seconds = after.value("pmu_exporter_hook_overhead_ratio") * 600 / 3
    assert 0 < seconds < 0.05 + switches * 200e-9


def test_the_hook_needs_no_perf_descriptor_for_a_cgroup(cgroups):
    held = []
    with counting(cgroups, "bpf") as exporter:
        for first, end in (0, 5), (5, 2000):
            for number in range(first, end):
                last = cgroups.make(f"pod{number}")
            serving(exporter, cgroups.label(last.name))
            workload("faults", 50000, last).wait()
            faults = later(exporter).by(FAULTS, "cgroup")
            assert len(faults) == end + 1
            assert faults[cgroups.label(last.name)] == approx(50000, rel=0.02)
            held.append(descriptors(exporter.process.pid, "perf_event"))
    assert 0 < held[0] == held[1]


def test_the_fallback_keeps_to_its_descriptors_and_counts_the_busiest(cgroups):
    folders = [cgroups.make(f"pod{number}") for number in range(100)]
    busiest, budget = cgroups.label(folders[70].name), 20 * len(CPUS)
    load = workload("steady", 120, folders[70])
    with Exporter(QUICK, config="cgroups: {method: none}") as exporter:
        later(exporter, 0.1)
        for_the_cpus = descriptors(exporter.process.pid, "perf_event")
    with Exporter(QUICK, f"--cgroup={cgroups.label('*')}",
                  config=f"cgroups: {{method: perf, descriptors: {budget}}}") as exporter:
        scrape = exporter.scrape_until(lambda scrape: scrape.value(FAULTS, cgroup=busiest),
                                       "the busiest cgroup's faults")
        assert descriptors(exporter.process.pid, "perf_event") <= for_the_cpus + budget
    assert len(scrape.select(FAULTS)) < 20, "a cgroup without counters got a value"
    assert scrape.value(FAULTS, cgroup=busiest) <= load.stop()["page_faults"]


def test_an_excluded_cpu_is_left_alone(cgroups):
    if len(CPUS) < 2:
        pytest.skip("needs two CPUs")
    label = cgroups.label(cgroups.make("roaming").name)
    with counting(cgroups, "bpf", f"cpu: {{exclude: '{CPUS[0]}'}}") as exporter:
        serving(exporter, label)
        workload("faults", 80000, cgroups.root / "roaming", CPUS[0]).wait()
        workload("faults", 50000, cgroups.root / "roaming", CPUS[1]).wait()
        scrape = later(exporter)
    assert str(CPUS[0]) not in scrape.by("pmu_cpu_page_faults_total", "cpu")
    assert scrape.value(FAULTS, cgroup=label) == approx(50000, rel=0.02)
