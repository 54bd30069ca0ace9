"""Steady work: every number that is served is the true one."""

import pytest

from harness.sim import Simulation, served
from harness.sim_work import MEMORY_BOUND, Profile
from sim.checks import (BATCH, DATABASE, EVERY_DETAIL, WEB, absent, assert_sound, assert_true,
                        gauges, measure, plant_services)

MISSES = {"cache_misses/l1i", "cache_misses/l1d", "cache_misses/l2", "tlb_misses/itlb",
          "tlb_misses/dtlb", "branch_misses"}
SNOOPS = {"coherence_events/invalidation", "coherence_events/snoop"}
EXPECTED = {
    "zen5": {"topdown/smt_contention", "topdown/backend_bound/memory_bound",
             "coherence_events/cross_ccx_fill"},
    "sapphirerapids": {"topdown/backend_bound/memory_bound/dram_bound", "cache_misses/llc",
                       "topdown/backend_bound/core_bound/ports_utilization",
                       "coherence_events/hitm", *SNOOPS},
    "neoverse-n1": {"stall_cycles/frontend", "stall_cycles/backend", "cache_misses/llc",
                    "coherence_events/invalidation"},
    "ampereone": {"topdown/backend_bound/core_bound/resource_bound/sob_full", *SNOOPS},
}


@pytest.mark.parametrize("model", EXPECTED)
def test_counters_and_gauges_of_every_scope_are_true(model):
    with Simulation(model, sockets=2) as sim:
        plant_services(sim)
        sim.serve(config=EVERY_DETAIL + "window: 4m")
        sim.run(300)
        scrape = sim.scrape()
        assert_sound(scrape)
        assert not absent(scrape) and not absent(scrape, "cpu") and not absent(scrape, "cgroup")
        for subject in [{}, *({"cpu": cpu} for cpu in range(4)),
                        *({"cgroup": path} for path in (WEB, DATABASE, BATCH))]:
            got, shown, truth = (served(scrape, **subject), gauges(scrape, **subject),
                                 sim.truth(**subject))
            print(subject)
            assert got.keys() & shown.keys() >= MISSES | EXPECTED[model]
            assert_true(got, truth)
            assert_true(shown, truth, shown.keys() - {"cycles", "instructions", "topdown"})
            assert shown.ipc == pytest.approx(truth.ipc, rel=.02)
        assert ("topdown/retiring" in got) == (model != "neoverse-n1")


@pytest.mark.parametrize("model, config, directions", [
    ("zen5", "", {"read", "write"}),
    ("sapphirerapids", "", {"read", "write"}),
    ("graniterapids", "", {"read", "write"}),
    ("neoverse-n1", "", {"total"}),
    ("neoverse-n1", "sets: {altra: true}", {"read", "write"}),
    ("zen3", "", {"total"}),
])
def test_dram_bandwidth_sums_the_channels_of_each_socket(model, config, directions):
    """Zen 3's eight channels, and Altra's sixteen watchpoints, outnumber their counters."""
    with Simulation(model, sockets=2) as sim:
        sim.start(DATABASE, MEMORY_BOUND, cpus=[0, 1])
        sim.start(WEB, Profile(), cpus=[3])
        sim.serve(config=config)
        sim.run(120)
        scrape = sim.scrape()
        for socket in (0, 1):
            truth, got = sim.truth(socket=socket), served(scrape, socket=socket)
            rates = scrape.by("pmu_dram_bandwidth_bytes_per_second", "direction", socket=socket)
            assert rates == {name: pytest.approx(truth[f"dram_bytes/{name}"] / sim.time, rel=.02)
                             for name in directions}
            assert_true(got, truth)


def test_the_fabric_stands_in_for_missing_memory_controllers():
    with Simulation("zen5", without_pmus=["amd_umc_{}"]) as sim:
        sim.start(DATABASE, MEMORY_BOUND)
        sim.serve()
        sim.run(120)
        assert_true(served(sim.scrape(), socket=0), sim.truth(),
                    ["dram_bytes/read", "dram_bytes/write"])


def test_a_task_that_never_switches_is_charged_as_it_goes():
    with Simulation() as sim:
        sim.start(BATCH, cpus=[2])
        sim.serve()
        sim.run(30)
        assert_true(*measure(sim, 5, BATCH), ["instructions", "page_faults"], percent=10)
        assert sim.state()["cpus"][2]["hook_runs"] <= 1


def test_the_kernel_has_nothing_to_multiplex_and_nothing_is_pinned():
    with Simulation("sapphirerapids") as sim:
        plant_services(sim)
        sim.serve()
        sim.run(5)
        before = sim.state()
        sim.run(60)
        after = sim.state()
    assert [cpu["rotations"] for cpu in after["cpus"]] == [
        cpu["rotations"] for cpu in before["cpus"]]
    assert after["pinned_opens"] == 0


def test_scrapes_cause_no_calls_to_the_cpus():
    with Simulation() as sim:
        plant_services(sim)
        sim.serve()
        sim.run(5)
        before = sim.state()["cpus"]
        for _ in range(3):
            sim.scrape()
        assert sim.state()["cpus"] == before
