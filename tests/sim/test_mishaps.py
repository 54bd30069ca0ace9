"""Counters that fail, CPUs that go, and other users of the PMU."""

import errno
import os
import re
import resource
import signal

import pytest

from harness.sim import Simulation, served
from harness.sim_work import MEMORY_BOUND, Profile, steady
from sim.checks import (BATCH, DATABASE, SOFTWARE, WEB, absent, assert_never_fell, assert_sound,
                        assert_true, gauges, measure, plant_services)

CALM = steady(.8, run=.02)
RETRY_SECONDS = 700


def started(sim, config=None, **options):
    sim.start(WEB, pattern=CALM)
    sim.serve(config=config, **options)
    sim.run(30)
    return sim.scrape()


def assert_recovers(sim, before):
    sim.run(RETRY_SECONDS)
    assert absent(sim.scrape()) == {}
    assert_never_fell(before, sim.scrape())
    assert_true(*measure(sim, 200, WEB), percent=3)


@pytest.mark.parametrize("event, gain, reason, lost, kept", [
    ("ex_ret_ops", 0, "reads_zero", "topdown/retiring", "cache_misses/l1d"),
    ("instructions", 0, "reads_zero", "instructions", "topdown/retiring"),
    ("instructions", 7e-7, "stuck", "instructions", "topdown/retiring"),
    ("cycles", 7e-7, "stuck", "cycles", "page_faults"),
])
def test_a_failing_event_withdraws_its_metrics_until_it_works_again(event, gain, reason, lost,
                                                                    kept):
    """With a gain of 7e-7, a busy core shows some 3,000 instructions a second."""
    with Simulation("zen5", cpus=2) as sim:
        before = started(sim)
        sim.set_gain(gain, event)
        sim.run(30)
        scrape = sim.scrape()
        assert scrape.reason(lost) == reason
        assert lost not in served(scrape) and lost not in served(scrape, cgroup=WEB)
        assert scrape.reason(kept) is None and served(scrape)[kept] > served(before)[kept]
        sim.set_gain(1, event)
        assert_recovers(sim, before)


@pytest.mark.parametrize("event", ["ex_ret_ops", "instructions"])
def test_an_event_that_is_zero_from_the_start_never_gives_a_wrong_ratio(event):
    """Nor when it is tried again."""
    with Simulation("zen5", cpus=2) as sim:
        sim.set_gain(0, event)
        sim.start(WEB, pattern=CALM)
        sim.serve()
        for step in [1.05] * 12 + [11] * 30:
            sim.run(step)
            text = sim.exporter.get("/metrics").decode()
            for name in ["topdown"] if event == "ex_ret_ops" else ["instructions", "cache_mpki"]:
                assert f"\npmu_node_{name}" not in text, sim.time


def test_an_idle_machine_casts_no_doubt_on_its_counters():
    with Simulation("zen5", cpus=2) as sim:
        sim.serve()
        sim.run(120)
        assert set(absent(sim.scrape()).values()) <= {"not_sampled", "unproven"}
        assert sim.scrape().value("pmu_node_busy_seconds_total") < 1
        sim.start(WEB, pattern=CALM)
        sim.run(30)
        assert_true(*measure(sim, 200, WEB))


@pytest.mark.parametrize("from_the_start", [False, True])
def test_groups_that_never_run_give_no_samples_and_are_tried_again(from_the_start):
    with Simulation("zen5", cpus=2) as sim:
        before = None if from_the_start else started(sim)
        rivals = sim.take_counters(6, pinned=True)
        before = before or started(sim)
        sim.run(60)
        scrape = sim.scrape()
        assert served(scrape).keys() == SOFTWARE
        assert scrape.reason("instructions") == scrape.reason("topdown/retiring") == "not_running"
        sim.release_counters(rivals)
        assert_recovers(sim, before)


def test_the_plan_is_redone_around_counters_that_another_user_pins():
    with Simulation("zen5", cpus=2) as sim:
        before = started(sim)
        sim.take_counters(2, pinned=True)
        sim.run(60)
        assert absent(sim.scrape()) == {}
        assert_true(*measure(sim, 200, WEB), percent=3)
        assert_never_fell(before, sim.scrape())


@pytest.mark.parametrize("model", ["zen5", "sapphirerapids"])
def test_totals_stay_true_while_another_user_forces_the_kernel_to_multiplex(model):
    """Scaling by the times since the start, and not by each slice's, would go wrong afterwards."""
    with Simulation(model) as sim:
        plant_services(sim)
        sim.serve()
        sim.run(20)
        rivals = sim.take_counters(6)
        assert_true(*measure(sim, 150, DATABASE), percent=5)
        assert absent(sim.scrape()) == {}
        enabled, running = sim.state()["rivals"][0]
        assert .4 < running / enabled < .9
        sim.release_counters(rivals)
        assert_true(*measure(sim, 150, DATABASE), percent=3)


def test_totals_stay_true_when_another_user_counts_one_cgroup():
    """As cAdvisor does. The exporter's groups are then off the PMU only while the CPU is busy."""
    with Simulation("zen5", cpus=2) as sim:
        sim.start(WEB, pattern=steady(.4, run=.01))
        sim.serve()
        sim.take_counters(6, cgroup=WEB)
        sim.run(20)
        assert_true(*measure(sim, 200))
        assert_true(*measure(sim, 200, WEB))


def test_work_that_a_pinned_user_hides_entirely_is_absent():
    """A guest's counters are pinned, and on only while it runs. The groups still run while idle."""
    with Simulation("zen5", cpus=2) as sim:
        sim.start(WEB, pattern=steady(.3, run=.01))
        sim.serve()
        sim.run(20)
        sim.take_counters(6, pinned=True, cgroup=WEB)
        sim.run(30)
        for _ in range(10):
            sim.run(13)
            scrape = sim.scrape()
            assert served(scrape).keys() == served(scrape, cgroup=WEB).keys() == SOFTWARE


def test_the_node_is_absent_while_it_lacks_a_working_cpu():
    with Simulation("zen5", cpus=2) as sim:
        sim.start(WEB, cpus=[0])
        sim.start("/other", cpus=[1])
        sim.serve()
        sim.run(20)
        rivals = sim.take_counters(6, pinned=True, cgroup=WEB)
        sim.run(30)
        scrape = sim.scrape()
        assert served(scrape).keys() == SOFTWARE and scrape.reason("cycles") == "not_running"
        assert "cycles" in served(scrape, cpu=1) and "cycles" in served(scrape, cgroup="/other")
        sim.release_counters(rivals)
        sim.run(30)
        assert_true(*measure(sim, 60))


def test_a_tree_stays_whole_when_events_contradict_each_other():
    with Simulation("zen5", cpus=2) as sim:
        sim.set_gain(3, "backend_stalls", "no_ops_from_frontend:full")
        scrape = started(sim)
        assert_sound(scrape)
        assert sum(scrape.by("pmu_node_topdown_ratio", "category", level=1).values()) == (
            pytest.approx(1, abs=1e-5))
        corrections = scrape.by("pmu_exporter_corrections_total", "kind")
        assert corrections["level_sum"] > 0 and corrections["overflow"] > 0


def test_a_reading_below_the_last_is_dropped():
    with Simulation("zen5", cpus=2) as sim:
        before = started(sim)
        sim.set_gain(-1, "instructions")
        sim.run(1)
        sim.set_gain(1, "instructions")
        sim.run(200)
        assert_never_fell(before, sim.scrape())
        assert before.value("pmu_exporter_dropped_readings_total") == 0
        assert sim.scrape().value("pmu_exporter_dropped_readings_total") > 0
        assert_true(served(sim.scrape()), sim.truth(), ["cycles", "instructions"], percent=3)


def test_an_event_that_fails_to_open_is_named_and_costs_only_its_metric():
    with Simulation("neoverse-n1", cpus=2, refused={"DTLB_WALK": errno.EIO}) as sim:
        assert absent(started(sim)) == {"tlb_misses/dtlb": "error"}
        assert re.search("DTLB_WALK.*CPU 0.*Input/output error", sim.exporter.log())


def test_one_unusable_memory_controller_costs_only_its_sockets_bandwidth():
    with Simulation("zen5", sockets=2) as sim:
        (sim.root / "sys/bus/event_source/devices/amd_umc_15/type").write_text("999\n")
        scrape = started(sim)
        assert absent(scrape) == {} and not served(scrape, socket=1)
        assert_true(served(scrape, socket=0), sim.truth(socket=0), percent=5)


def test_an_exporter_confined_to_one_cpu_counts_them_all():
    with Simulation("zen5", cpus=8) as sim:
        scrape = started(sim, prefix=["taskset", "-c", min(os.sched_getaffinity(0))])
        assert len(scrape.select("pmu_cpu_cycles_total")) == 8


@pytest.mark.parametrize("model", ["zen5", "sapphirerapids", "neoverse-n1"])
def test_reserved_counters_are_free_for_another_user(model):
    with Simulation(model, cpus=2, watchdog=True) as sim:
        started(sim, "cpu: {reserved_counters: 2}")
        rivals = sim.take_counters(2)
        assert_true(*measure(sim, 200, WEB), percent=3)
        assert absent(sim.scrape()) == {}
        # Now and then a trial on CPU 0 checks the room, for some milliseconds.
        for rival, least in zip(rivals, (.99, 1)):
            enabled, running = sim.state()["rivals"][rival]
            assert running >= least * enabled


def test_a_pause_frees_the_counters_and_counting_resumes_without_a_jump():
    with Simulation("zen5", cpus=2) as sim:
        before = started(sim)
        sim.signal(signal.SIGUSR1)
        sim.run(3)
        rivals = sim.take_counters(6)
        interrupts = sim.state()["cpus"][0]["interrupts"]
        sim.run(100)
        scrape, state = sim.scrape(), sim.state()
        assert scrape.value("pmu_exporter_paused") == 1
        assert scrape.reason("instructions") == "paused" and "instructions" not in served(scrape)
        assert all(running == enabled for enabled, running in state["rivals"])
        assert state["cpus"][0]["interrupts"] == interrupts
        sim.release_counters(rivals)
        sim.signal(signal.SIGUSR2)
        sim.run(30)
        assert_never_fell(before, sim.scrape())
        assert served(sim.scrape())["cycles"] == pytest.approx(2 * served(before)["cycles"], rel=.1)
        assert_true(*measure(sim, 200, WEB))


@pytest.mark.parametrize("method", ["bpf", "perf"])
@pytest.mark.parametrize("offline_seconds", [20, 0], ids=["for a while", "unnoticed"])
def test_a_cpu_that_returns_is_counted_again(method, offline_seconds):
    """Its old events are dead, and give no error."""
    with Simulation("zen5", cpus=2) as sim:
        sim.start(DATABASE, MEMORY_BOUND, cpus=[1], pattern=steady(.3, run=.02))
        before = started(sim, f"cgroups: {{method: {method}}}")
        sim.set_online(1, False)
        if offline_seconds:
            sim.run(offline_seconds)
            assert not sim.scrape().select("pmu_cpu_cycles_total", cpu=1)
            assert_true(*measure(sim, 200))
        sim.set_online(1, True)
        sim.run(20)
        assert absent(sim.scrape()) == {}
        assert_never_fell(before, sim.scrape())
        assert_true(*measure(sim, 200, cpu=1), ["cycles", "instructions", "busy_seconds"])
        assert_true(*measure(sim, 200, DATABASE), ["cycles", "busy_seconds"], percent=5)


def test_gaps_in_the_cpu_numbers():
    with Simulation("sapphirerapids", cpus=12, offline=[1, 2, 3, 5, 6, 8, 9, 10]) as sim:
        started(sim)
        sim.run(150)
        scrape = sim.scrape()
        assert scrape.by("pmu_cpu_cycles_total", "cpu").keys() == {"0", "4", "7", "11"}
        assert_true(served(scrape, cpu=11), sim.truth(cpu=11))
        assert_true(served(scrape, cgroup=WEB), sim.truth(WEB))


@pytest.mark.parametrize("method", ["bpf", "perf"])
def test_excluded_cpus_are_never_touched(method):
    """CPU 0 is also the one that the uncore's cpumask names."""
    with Simulation("sapphirerapids") as sim:
        started(sim, f"{{cpu: {{exclude: '0,2'}}, cgroups: {{method: {method}}}}}")
        sim.run(150)
        scrape, cpus = sim.scrape(), sim.state()["cpus"]
        for cpu in (0, 2):
            assert [cpus[cpu][key] for key in ("opened", "interrupts", "hook_runs")] == [0, 0, 0]
        assert scrape.by("pmu_cpu_cycles_total", "cpu").keys() == {"1", "3"}
        truth = sim.truth(cpu=1)
        truth.add(sim.truth(cpu=3))
        assert_true(served(scrape), truth)
        assert_true(served(scrape, cgroup=WEB), truth, ["cycles", "page_faults"], percent=5)


def limited(soft, hard):
    return {"prefix": ["prlimit", f"--nofile={soft}:{hard}"]}


def test_a_low_soft_limit_on_descriptors_is_raised():
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 4096:
        pytest.skip("the hard limit on descriptors is under 4,096")
    with Simulation("zen5", cpus=32) as sim:
        assert absent(started(sim, **limited(256, 4096))) == {}
        assert sim.state()["descriptors"] > 256


def test_under_a_low_hard_limit_it_serves_what_fits_and_names_the_need():
    with Simulation("zen5", cpus=32) as sim:
        scrape = started(sim, **limited(512, 512))
        assert set(absent(scrape).values()) == {"no_descriptors"}
        assert re.search(r"needs \d+ descriptors.*leaves \d+.*ulimit", sim.exporter.log())
        assert served(scrape).keys() >= SOFTWARE
        assert_true(*measure(sim, 100))


def test_without_permission_it_stays_up_and_names_the_cause():
    with Simulation("zen5", cpus=2, paranoid=3, capabilities=0) as sim:
        sim.refuse(perf=errno.EACCES, bpf=errno.EPERM)
        scrape = started(sim)
        assert served(scrape).keys() == {"busy_seconds"}
        assert set(absent(scrape).values()) == {"no_permission"}
        assert "perf_event_paranoid" in sim.exporter.log()


def test_a_group_that_opens_on_arm_but_cannot_run_is_split():
    """The driver leaves a disabled leader out when it checks the size."""
    with Simulation("neoverse-v2", cpus=2, fixed_counters=False) as sim:
        assert absent(started(sim)) == {}
        assert_true(*measure(sim, 200, WEB), ["cycles", "topdown/retiring", "cache_misses/l2"])


def test_gauges_follow_a_change_within_the_window():
    with Simulation("sapphirerapids", cpus=2) as sim:
        sim.start(BATCH, [(Profile(), 60), (MEMORY_BOUND, 1000)])
        sim.serve()
        sim.run(60)
        earlier = sim.truth()
        sim.run(30)
        shown = gauges(sim.scrape())
        assert_true(shown, sim.truth() - earlier, shown.keys() - {"cycles", "instructions",
                                                                  "topdown"})
        assert_sound(sim.scrape())
