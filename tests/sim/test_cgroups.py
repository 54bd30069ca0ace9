"""Both ways of counting per cgroup."""

import errno
import random
from pathlib import Path

import pytest

from harness.sim import Simulation, served
from harness.sim_work import COMPUTE, MEMORY_BOUND, Pattern, Profile, Totals, steady
from sim.checks import (BATCH, DATABASE, SOFTWARE, WEB, absent, assert_never_fell, assert_sound,
                        assert_true, is_level_1, measure, plant_services)

METHODS = pytest.mark.parametrize("method", ["bpf", "perf"])


def using(method, **more):
    return "cgroups: {%s}" % ", ".join(
        f"{key}: {value}" for key, value in {"method": method, **more}.items())


@pytest.mark.parametrize("model", ["zen5", "sapphirerapids", "neoverse-n1"])
def test_without_bpf_the_kernels_cgroup_events_give_level_1_and_ipc(model):
    with Simulation(model, watchdog=True) as sim:
        sim.refuse(bpf=errno.EINVAL)
        plant_services(sim)
        sim.serve()
        sim.run(300)
        scrape = sim.scrape()
        assert scrape.value("pmu_exporter_info", cgroup_method="perf") == 1
        assert absent(scrape) == {}
        assert absent(scrape, "cgroup")["cache_misses/l1d"] == "cgroup_method"
        assert_sound(scrape)
        assert_true(served(scrape), sim.truth())
        for cgroup in (WEB, DATABASE, BATCH):
            got = served(scrape, cgroup=cgroup)
            assert got.keys() >= {"instructions", *SOFTWARE}
            assert any(map(is_level_1, got)) or "stall_cycles/backend" in got
            assert_true(got, sim.truth(cgroup))


@METHODS
def test_a_count_goes_to_the_nearest_selected_cgroup_alone(method):
    with Simulation("zen5") as sim:
        sim.start("/top", COMPUTE, cpus=[0, 1], pattern=steady(.5))
        sim.start("/top/unselected/deep", COMPUTE, cpus=[2], pattern=steady(.5))
        sim.start("/top/chosen", MEMORY_BOUND, cpus=[1, 2], pattern=steady(.5))
        sim.start("/elsewhere", Profile(), cpus=[0, 3], pattern=steady(.5))
        sim.serve("--cgroup=/top", "--cgroup=/top/chosen", config=using(method))
        sim.run(300)
        scrape, top, chosen = sim.scrape(), sim.truth("/top"), sim.truth("/top/chosen")
        truths = {"/top": top - chosen, "/top/chosen": chosen, "/": sim.truth() - top}
        assert scrape.by("pmu_cgroup_cycles_total", "cgroup").keys() == truths.keys()
        for cgroup, truth in truths.items():
            assert_true(served(scrape, cgroup=cgroup), truth)


@METHODS
def test_cgroups_add_up_to_the_node_and_nothing_falls_through_churn(method):
    dice = random.Random(7)
    with Simulation("zen5") as sim:
        sim.start(WEB, pattern=steady(.3, run=.01))
        sim.serve(config=using(method))
        sim.run(1)
        scrape, last_seen, living = sim.scrape(), {}, []
        for number in range(40):
            living.append(f"/system.slice/job{number}.service")
            sim.start(living[-1], dice.choice([COMPUTE, MEMORY_BOUND]),
                      cpus=dice.sample(range(4), 2), pattern=steady(.5, run=.01))
            sim.run(dice.choice([.05, .7, 3, 15]))
            if len(living) > 3:
                sim.remove_cgroup(living.pop(dice.randrange(4)))
            if number % 2:
                earlier, scrape = scrape, sim.scrape()
                assert_never_fell(earlier, scrape)
                last_seen |= {cgroup: served(scrape, cgroup=cgroup)
                              for cgroup in scrape.by("pmu_cgroup_busy_seconds_total", "cgroup")}
        total = Totals()
        for totals in last_seen.values():
            total.add(totals)
        metrics = ["busy_seconds", "page_faults", "context_switches", "cycles", "instructions"]
        assert_true(total, served(scrape), metrics, percent=1)
        assert_true(total, sim.truth(), metrics)


@METHODS
def test_a_restarted_service_has_one_series_that_goes_on_rising(method):
    with Simulation("zen5", cpus=2) as sim:
        sim.start(WEB)
        sim.serve(config=using(method))
        sim.run(100)
        before = sim.scrape()
        sim.remove_cgroup(WEB)
        sim.start(WEB)
        sim.run(100)
        assert_never_fell(before, sim.scrape())
        assert_true(served(sim.scrape(), cgroup=WEB), sim.truth(WEB), percent=3)


def test_cgroups_that_live_for_less_than_an_interval_are_charged_to_their_ancestor():
    with Simulation("zen5", cpus=2) as sim:
        sim.make_cgroup("/jobs")
        sim.serve("--cgroup=/jobs")
        sim.run(2)
        for number in range(600):
            sim.start(f"/jobs/{number}", cpus=[number % 2])
            sim.run(.13)
            sim.remove_cgroup(f"/jobs/{number}")
        sim.run(20)
        assert_true(served(sim.scrape(), cgroup="/jobs"), sim.truth("/jobs"),
                    ["cycles", "instructions", "page_faults", "busy_seconds"])


@METHODS
def test_descriptors_and_series_are_flat_after_endless_churn(method):
    with Simulation("zen5", cpus=2) as sim:
        sim.start(WEB, pattern=steady(.2, run=.05))
        daemon = sim.serve(config=using(method))

        def holdings():
            sim.run(60)
            return (len(list(Path(f"/proc/{daemon.process.pid}/fd").iterdir())),
                    sim.scrape().by("pmu_cgroup_busy_seconds_total", "cgroup").keys())

        descriptors, cgroups = holdings()
        for number in range(100):
            sim.start(f"/system.slice/job{number}.service", cpus=[1])
            sim.run(2)
            sim.remove_cgroup(f"/system.slice/job{number}.service")
        assert holdings() == (pytest.approx(descriptors, abs=2), cgroups)


def test_perf_descriptors_do_not_grow_with_the_cgroups_under_bpf():
    counts = []
    for cgroups in (2, 200):
        with Simulation("zen5") as sim:
            for number in range(cgroups):
                sim.start(f"/job{number}", cpus=[number % 4], pattern=steady(.01))
            sim.serve()
            sim.run(5)
            counts.append(sim.state()["descriptors"])
    assert counts[0] == counts[1]


def test_the_fallback_spends_its_descriptors_on_the_busiest_cgroups():
    with Simulation("zen5", cpus=2) as sim:
        for number in range(30):
            sim.start(f"/job{number}", cpus=[number % 2], pattern=steady(.002))
        sim.start("/work", MEMORY_BOUND, pattern=steady(.7))
        sim.serve(config=using("perf", descriptors=100))
        sim.run(60)
        assert sim.state()["descriptors"] <= 100 + 2 * 60
        assert_true(*measure(sim, 200, "/work"), percent=3)
        assert sim.scrape().value("pmu_exporter_cgroups", state="over_limit") > 0


@pytest.mark.parametrize("read_seconds, unsampled", [
    # The windows see only a handful of the 20 migrations a second.
    (550e-9, {"migrations"}),
    # They cover 1% of the time, and in them the hook takes most of each turn.
    (5e-6, {"migrations", "page_faults", "context_switches"}),
], ids=["bare metal", "trapped reads"])
def test_in_a_storm_the_hook_keeps_its_budget_and_totals_stay_true(read_seconds, unsampled):
    """Two cgroups hand a CPU back and forth 20,000 times a second. The hook slows the windows
    that it samples."""
    with Simulation("zen5", cpus=2, quantum=50e-6, sanitized=False,
                    hypervisor="QEMU" if read_seconds > 1e-6 else "",
                    costs={"hardware_read": read_seconds}) as sim:
        sim.start("/ping", COMPUTE, cpus=[0])
        sim.start("/pong", MEMORY_BOUND, cpus=[0], pattern=Pattern(run=25e-6, sleep=1e-6))
        sim.start(BATCH, cpus=[1])
        sim.serve()
        sim.run(100)
        scrape, stormy = sim.scrape(), sim.state()["cpus"][0]
        assert stormy["hook_time"] / 1e9 / sim.time < .005 * 1.25
        assert scrape.value("pmu_exporter_hook_overhead_ratio") == pytest.approx(
            stormy["hook_time"] / 1e9 / sim.time, rel=.35)
        assert scrape.value("pmu_exporter_coverage_ratio", group="software", scope="cgroup") < .7
        assert_true(served(scrape, cpu=0), sim.truth(cpu=0))
        for cgroup in ("/ping", "/pong", BATCH):
            # With trapped reads, a group may go unseen and its counts unbooked for seconds.
            got, truth = measure(sim, 60 if read_seconds < 1e-6 else 300, cgroup)
            assert_true(got, truth, got.keys() - unsampled, percent=5)


@pytest.mark.parametrize("cpus", [2, 16])
def test_sleeping_cpus_take_nothing_from_a_service_that_is_sampled(cpus):
    with Simulation("zen5", cpus=cpus, sanitized=False) as sim:
        sim.start(WEB, cpus=[0], pattern=Pattern(run=20e-6, sleep=30e-6))
        sim.serve()
        sim.run(10)
        got, truth = measure(sim, 30, WEB)
        assert sim.scrape().value("pmu_exporter_hook_overhead_ratio") > .004
        assert_true(got, truth, ["context_switches", "cycles", "instructions"], percent=5)


@pytest.mark.parametrize("method", ["bpf", "perf"])
@pytest.mark.parametrize("seed", range(1, 5))
def test_a_cgroup_that_works_between_windows_is_absent_and_not_zero(method, seed):
    with Simulation("zen5", cpus=1, quantum=50e-6, sanitized=False, seed=seed) as sim:
        sim.start("/ping", COMPUTE, cpus=[0])
        sim.start("/pong", MEMORY_BOUND, cpus=[0], pattern=Pattern(run=25e-6, sleep=1e-6))
        sim.serve(config=f"cgroups: {{method: {method}}}")
        sim.run(20)
        sim.start("/rare", cpus=[0], pattern=Pattern(run=.03, sleep=3))
        sim.run(9)
        for _ in range(30):
            sim.run(10)
            got = served(sim.scrape(), cgroup="/rare")
            assert got["busy_seconds"] > .05
            assert all(got[metric] > 0 for metric in got.keys() & {
                "cycles", "instructions", "context_switches", "topdown"})
        assert {"cycles", "context_switches"} <= got.keys()


def test_below_the_budget_nothing_is_shed():
    with Simulation("zen5") as sim:
        plant_services(sim)
        sim.serve()
        sim.run(30)
        assert sim.scrape().value("pmu_exporter_coverage_ratio", group="software",
                                  scope="cgroup") > .99


def test_level_1_has_half_of_a_busy_cpus_time():
    with Simulation("sapphirerapids", cpus=1) as sim:
        sim.start(BATCH, cpus=[0])
        sim.serve(config="window: 1m")
        sim.run(60)
        shares = sim.scrape().by("pmu_exporter_coverage_ratio", "group", scope="node")
        assert len(shares) > 4 and shares["0"] == pytest.approx(.5, abs=.05)


def test_switches_within_a_cgroup_do_not_run_the_hook():
    with Simulation("zen5", cpus=1) as sim:
        sim.start(WEB, cpus=[0, 0])
        sim.serve()
        sim.run(30)
        assert sim.truth()["context_switches"] > 5000 and sim.state()["cpus"][0]["hook_runs"] <= 1


def test_cgroups_past_the_limit_are_charged_to_an_ancestor():
    with Simulation("zen5") as sim:
        for number in range(12):
            sim.start(f"/job{number}", cpus=[number % 4], pattern=steady(.2, run=.02))
        sim.serve(config=using("bpf", limit=5))
        sim.run(100)
        scrape = sim.scrape()
        cycles = scrape.by("pmu_cgroup_cycles_total", "cgroup")
        assert len(cycles.keys() - {"/"}) <= 5
        assert scrape.value("pmu_exporter_cgroups", state="over_limit") == 13 - len(cycles)
        assert sum(cycles.values()) == pytest.approx(sim.truth()["cycles"], rel=.02)


def test_long_slices_delay_counts_but_misplace_none():
    """As on a machine with some 200 CPUs."""
    with Simulation("sapphirerapids") as sim:
        plant_services(sim)
        sim.serve(config="cpu: {slice: 10s}")
        sim.run(300)
        for cgroup in (WEB, DATABASE):
            assert_true(*measure(sim, 600, cgroup), percent=5)
