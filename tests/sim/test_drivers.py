"""What real PMU drivers do, in less usual machines and over a long time."""

import signal
from dataclasses import replace

import pytest

from harness.sim import Simulation, served
from harness.sim_machine import write
from harness.sim_pmus import MODELS
from harness.sim_work import steady
from sim.checks import DATABASE, SOFTWARE, WEB, assert_true, measure

DEVICES = "sys/bus/event_source/devices"
GENERIC = MODELS["generic"]
BIG_LITTLE = replace(GENERIC, cores=[replace(GENERIC.cores[0], pmu=name)
                                     for name in ("armv8_cortex_a55", "armv8_cortex_a76")])


def test_one_of_two_arm_clusters_does_not_pass_for_the_node():
    with Simulation(BIG_LITTLE) as sim:
        sim.start(WEB)
        sim.serve()
        sim.run(20)
        assert served(sim.scrape()).keys() == SOFTWARE
        assert "cpu.include" in sim.exporter.log()


def test_the_chosen_arm_cluster_is_counted():
    with Simulation(BIG_LITTLE) as sim:
        sim.start(WEB, cpus=[2, 3])
        sim.serve(config="cpu: {include: 2-3}")
        sim.run(20)
        assert_true(*measure(sim, 60), ["cycles", "instructions"])


def test_under_a_driver_that_does_not_know_the_core_groups_keep_to_four_counters():
    """So the other four of its eight are always free."""
    with Simulation("graniterapids", cpus=2, perf_metrics=False) as sim:
        write(sim.root / DEVICES / "cpu/caps/pmu_name", "generic_arch_v5+")
        sim.start(WEB)
        sim.serve()
        sim.run(20)
        sim.take_counters(4)
        assert_true(*measure(sim, 100), ["cycles", "topdown/retiring", "cache_misses/l1d"])
        enabled, running = sim.state()["rivals"][1]
        assert running == enabled


def test_memory_controllers_are_opened_anew_long_before_they_could_saturate():
    """Taking one's type away shows when it is opened again."""
    with Simulation("zen5", cpus=2, sanitized=False) as sim:
        sim.serve(config="{interval: 60s, window: 120s}")
        sim.run(120)
        write(sim.root / DEVICES / "amd_umc_3/type", 999)
        sim.run(3600)
        assert served(sim.scrape(), socket=0)
        sim.run(6 * 3600)
        assert not served(sim.scrape(), socket=0)


def test_signals_are_seen_when_every_frame_takes_longer_than_the_interval():
    with Simulation("zen5", cpus=2, costs={"statistics_line": .4}) as sim:
        sim.start(WEB)
        sim.serve()
        sim.run(20)
        sim.signal(signal.SIGUSR1)
        sim.run(20)
        assert sim.scrape().value("pmu_exporter_paused") == 1


@pytest.mark.parametrize("neighbours", [[0, 1, 2], [0, 1, 2, 3]], ids=["own CPU", "shared CPU"])
def test_a_guest_that_holds_every_counter_is_absent_while_its_neighbours_are_served(neighbours):
    with Simulation("zen5") as sim:
        sim.start(WEB, cpus=[3], pattern=steady(.4, run=.01))
        sim.start(DATABASE, cpus=neighbours, pattern=steady(.4, run=.01))
        sim.serve()
        sim.run(60)
        rivals = sim.take_counters(6, pinned=True, cgroup=WEB)
        sim.run(40)
        for _ in range(20):
            sim.run(7)
            scrape = sim.scrape()
            assert "instructions" not in served(scrape, cgroup=WEB), sim.time
            assert "instructions" in served(scrape, cgroup=DATABASE)
        sim.release_counters(rivals)
        sim.run(30)
        assert_true(*measure(sim, 200, WEB), ["cycles", "instructions"], percent=3)
