"""Cloud guests, whose PMUs offer a part of the events and say nothing about the rest."""

import pytest

from harness.sim import Simulation, served
from harness.sim_work import Profile
from sim.checks import SOFTWARE, WEB, absent, assert_sound, assert_true, measure

GUEST = {"cpus": 2, "uncore": False, "perf_metrics": False}
ARCHITECTURAL = {"cycles", "instructions", "ref-cycles", "BR_INST_RETIRED.ALL_BRANCHES",
                 "BR_MISP_RETIRED.ALL_BRANCHES", "TOPDOWN.SLOTS_P"}
OFF_CORE = {"LONGEST_LAT_CACHE.MISS", "LONGEST_LAT_CACHE.REFERENCE"}
LAST_LEVEL = {"cache_misses/llc", "estimated_dram_read_bytes"}


def serve_service(sim):
    sim.start(WEB)
    sim.serve()
    sim.run(180)
    scrape = sim.scrape()
    assert_sound(scrape)
    assert_true(served(scrape, cgroup=WEB), sim.truth(WEB))
    assert served(scrape).keys() == served(scrape, cgroup=WEB).keys()
    return scrape


def on_bare_metal(model):
    with Simulation(model, cpus=2) as sim:
        return served(serve_service(sim)).keys()


@pytest.mark.parametrize("tier", ["architectural", "standard", "enhanced"])
def test_gcp_tiers_serve_exactly_what_they_count(tier):
    """An event outside the tier opens, runs, and reads zero."""
    everything = on_bare_metal("emeraldrapids")
    with Simulation("emeraldrapids", hypervisor="Google", **GUEST) as sim:
        events = {"other", *sim.machine.codes(sim.machine.core_of(0))}
        silent, expected = {
            "architectural": (events - ARCHITECTURAL,
                              {"cycles", "instructions", "branch_misses", *SOFTWARE}),
            "standard": (OFF_CORE, everything - LAST_LEVEL),
            "enhanced": (set(), everything)}[tier]
        sim.set_gain(0, *silent)
        scrape = serve_service(sim)
    assert served(scrape).keys() == expected
    for metric in everything - expected - {"topdown", "estimated_dram_read_bytes"}:
        assert scrape.reason(metric) in ("unproven", "reads_zero"), metric
    assert absent(scrape, "socket")["dram_bytes/read"] == "no_uncore_pmu"


@pytest.mark.parametrize("model, counters", [("sapphirerapids", 8), ("zen4", 5)])
def test_an_aws_guest_without_fixed_counters_or_uncore_serves_all_core_metrics(model, counters):
    with Simulation(model, hypervisor="Amazon EC2", fixed_counters=False, counters=counters,
                    watchdog=True, **GUEST) as sim:
        scrape = serve_service(sim)
    assert served(scrape).keys() == on_bare_metal(model)
    assert not scrape.select("pmu_dram_bytes_total")
    assert absent(scrape, "socket")["dram_bytes/read"] == "no_uncore_pmu"


def test_a_guest_without_a_pmu_serves_the_software_metrics():
    with Simulation("zen5", hypervisor="Google", pmu=False, **GUEST) as sim:
        scrape = serve_service(sim)
    assert served(scrape).keys() == SOFTWARE
    assert set(absent(scrape).values()) == {"no_pmu"}
    assert scrape.value("pmu_exporter_info", source="software") == 1


@pytest.mark.parametrize("hypervisor", ["", "Google"], ids=["bare metal", "guest"])
def test_a_rare_events_zero_is_served_once_it_is_known_to_count(hypervisor):
    hitm = "coherence_events/hitm"
    with Simulation("emeraldrapids", hypervisor=hypervisor, **GUEST) as sim:
        sim.start(WEB, Profile(pki={"hitm": 0}))
        sim.serve()
        sim.run(60)
        scrape = sim.scrape()
        assert served(scrape, cgroup=WEB).get(hitm) == (None if hypervisor else 0)
        assert scrape.reason(hitm) == ("unproven" if hypervisor else None)
        sim.start("/sharing", cpus=[1])
        sim.run(60)
        got, _ = measure(sim, 30, WEB)
        assert got[hitm] == 0 and sim.scrape().reason(hitm) is None
