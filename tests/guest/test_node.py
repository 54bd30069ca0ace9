"""What needs a whole node to itself, or a change to its settings."""

from pytest import approx

from e2e.watching import History, by_both_methods, growth, info, taken_at
from guest.machine import GuestExporter

FAULTS = "pmu_cgroup_page_faults_total"


@by_both_methods
def test_an_idle_node_without_a_pmu_shows_next_to_no_busy_time(boot, method):
    guest = boot(pmu=False)
    cgroup = guest.make_cgroup("service")
    with GuestExporter(guest, f"cgroups: {{method: {method}}}") as exporter:
        before = exporter.scrape_later()
        idle = exporter.scrape_later(2)
        guest.run(f"workload -g{cgroup} faults 10000")
        after = exporter.scrape_later(1)
        log = exporter.log()

    elapsed = taken_at(idle) - taken_at(before)
    assert growth(before, idle, "pmu_node_busy_seconds_total") < 0.02 * elapsed
    assert growth(before, idle, "pmu_cgroup_busy_seconds_total", cgroup="/") < 0.02 * elapsed
    assert info(after)["source"] == "software"
    assert after.value(FAULTS, cgroup="/service") == approx(10000, rel=0.02)
    assert after.reason("instructions") == after.reason("cache_misses/l1d") == "no_pmu"
    assert not [name for name in after.samples if "instructions" in name or "cycles" in name]
    assert len([line for line in log.splitlines() if "PMU" in line]) == 1


def test_a_stepped_clock_disturbs_no_count(boot):
    guest = boot(cpus=1)
    cgroup = guest.make_cgroup("loop")
    with GuestExporter(guest) as exporter:
        scrape, busy = exporter.scrape_later(), 0
        for date in 2_000_000_000, 1_000_000_000:
            guest.run(f"date -s @{date}")
            busy += guest.counts(f"workload -g{cgroup} loop 2e9")["main"]["busy_seconds"]
            earlier, scrape = scrape, exporter.scrape_later()
            assert date < taken_at(scrape) < date + 60
            assert 1.95 < growth(earlier, scrape, "pmu_node_busy_seconds_total") < 2.2
            assert scrape.value("pmu_cgroup_instructions_per_cycle", cgroup="/loop") == approx(
                1, rel=0.01)
    assert scrape.value("pmu_cgroup_instructions_total", cgroup="/loop") == approx(4e9, rel=0.02)
    assert scrape.value("pmu_cgroup_busy_seconds_total", cgroup="/loop") == approx(busy, rel=0.02)


def test_confinement_and_low_limits_lose_no_cpu(boot):
    guest = boot()
    cgroup, cell = guest.make_cgroup("service"), guest.make_cgroup("cell")
    guest.run(f"echo 0 >{cell}/cpuset.cpus")
    confined = f"sh -c 'echo 0 >{cell}/cgroup.procs; ulimit -Sn 16; exec \"$@\"' sh"
    with GuestExporter(guest, prefix=confined) as exporter:
        history = History(exporter.scrape_later())
        guest.run(f"workload -c1 -g{cgroup} faults 10000")
        scrape = history.add(exporter.scrape_later(1))
    assert info(scrape)["cgroup_method"] == "bpf"
    # The test's own commands fault on that CPU too.
    assert 10000 <= scrape.value("pmu_cpu_page_faults_total", cpu=1) < 15000
    assert scrape.value(FAULTS, cgroup="/service") == approx(10000, rel=0.02)
    history.assert_cgroups_add_up()

    with GuestExporter(guest, prefix="sh -c 'ulimit -n 24; exec \"$@\"' sh") as exporter:
        scrape = exporter.scrape_later()
        assert "ulimit -n" in exporter.log()
    assert scrape.select("pmu_exporter_metric_status", reason="no_descriptors")


def test_it_is_ready_in_2_seconds(boot):
    assert boot().seconds_for(
        "pmu_exporter 2>/dev/null & for _ in $(seq 200); do "
        "wget -qO/dev/null http://127.0.0.1:10180/-/ready 2>/dev/null && break; "
        "sleep 0.02; done") < 2
