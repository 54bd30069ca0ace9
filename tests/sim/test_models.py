"""Each model through the whole daemon, with all of its counters and with fewer."""

import pytest
import yaml

from harness import ROOT
from harness.sim import Simulation, served
from harness.sim_pmus import EARLY_N2, MODELS
from harness.sim_work import COMPUTE, MEMORY_BOUND, steady
from sim.checks import (BATCH, DATABASE, EVERY_DETAIL, SOFTWARE, WEB, absent, assert_sound,
                        assert_true, is_level_1)

SETS = yaml.safe_load((ROOT / "metrics/families.yaml").read_text())["sets"]
ALL_SETS = yaml.dump({"sets": dict.fromkeys(SETS, True)})
WITHOUT_SLOTS = {"zen2", "zen3", "neoverse-n1", "generic"}
# The models for which sim_cores.py defines every event of the default sets.
FULLY_SIMULATED = {"zen4", "zen5", "sapphirerapids", "emeraldrapids", "neoverse-n1", "ampereone",
                   "ampereonex", "generic"}


def serve(model, config="", seconds=90, **options):
    """The scrape, and the truth of the one service."""
    with Simulation(model, cpus=2, **options) as sim:
        sim.start(WEB, pattern=steady(.8, run=.02))
        sim.serve(config=config)
        sim.run(seconds)
        return sim.scrape(), sim.truth(WEB)


def assert_true_as_far_as_simulated(model, got, truth):
    known = got.keys() if model in FULLY_SIMULATED else {
        "cycles", "instructions", "branch_misses", *SOFTWARE, *filter(is_level_1, got)}
    assert_true(got, truth, known & got.keys() & truth.keys() - {"instructions"}, percent=3)
    # Where groups have no room for instructions, their total trails by up to a turn.
    assert_true(got, truth, ["instructions"], percent=10)


@pytest.mark.parametrize("watchdog", [False, True], ids=["all counters", "watchdog"])
@pytest.mark.parametrize("model", MODELS)
def test_every_metric_is_served(model, watchdog):
    scrape, truth = serve(model, ALL_SETS, watchdog=watchdog)
    got = served(scrape, cgroup=WEB)
    assert scrape.value("pmu_exporter_info", cpu_model=model, source="hardware") == 1
    for scope in ("node", "cpu", "cgroup", "socket"):
        assert absent(scrape, scope) == {}
    assert got.keys() >= {"cache_misses/l1i", "branch_misses", "kernel_cycles",
                          "stall_cycles/backend" if model in WITHOUT_SLOTS else "topdown/retiring"}
    assert ("topdown" in got) != (model in WITHOUT_SLOTS)
    assert bool(scrape.select("pmu_dram_bytes_total")) == (model != "generic")
    assert_sound(scrape)
    assert_true_as_far_as_simulated(model, got, truth)


@pytest.mark.parametrize("model", MODELS)
def test_with_two_counters_each_metric_is_true_or_explained(model):
    plenty, _ = serve(model, seconds=20)
    scrape, truth = serve(model, counters=2, fixed_counters=False, perf_metrics=False)
    got, reasons = served(scrape, cgroup=WEB), absent(scrape, "cgroup")
    assert got.keys() >= {"cycles", "instructions", "branch_misses", "cache_misses/l1i"}
    # Intel's tree is explained by its first choice of events, which such a guest lacks.
    assert set(reasons.values()) <= {"too_few_counters", "not_supported"}
    assert served(plenty, cgroup=WEB).keys() - got.keys() <= reasons.keys() | {"topdown"}
    assert model == "alderlake" or not got.keys() & reasons.keys()  # its core types differ
    assert scrape.by("pmu_cgroup_instructions_per_cycle", "cgroup")[WEB] == pytest.approx(
        truth.ipc, rel=.01)
    assert_sound(scrape)
    assert_true_as_far_as_simulated(model, got, truth)


@pytest.mark.parametrize("base, identity, model", [
    ("zen5", ("AuthenticAMD", 26, 0x4f, 0), "zen5"),
    ("zen5", ("AuthenticAMD", 26, 0x50, 0), "generic"),  # Zen 6
    ("zen5", ("AuthenticAMD", 26, 0x80, 0), "generic"),  # Zen 6
    ("zen5", ("AuthenticAMD", 26, 0xd0, 0), "zen5"),
    ("zen3", ("AuthenticAMD", 25, 0x0f, 0), "zen3"),
    ("zen4", ("AuthenticAMD", 25, 0x10, 0), "zen4"),
    ("zen2", ("AuthenticAMD", 23, 0x01, 0), "generic"),  # Zen 1
    ("cascadelakex", ("GenuineIntel", 6, 0x55, 5), "cascadelakex"),
    ("neoverse-v3", ("arm", 0x41, 0xd83, 0), "neoverse-v3"),
    ("neoverse-n1", ("arm", 0x48, 0xd0c, 0), "generic"),  # another maker's part of that number
])
def test_identity_at_the_edges(base, identity, model):
    scrape, truth = serve(base, seconds=20, identity=identity)
    got = served(scrape, cgroup=WEB)
    assert scrape.value("pmu_exporter_info", cpu_model=model) == 1
    assert got.ipc == pytest.approx(truth.ipc, rel=.01)
    assert model != "generic" or "topdown" not in got


@pytest.mark.parametrize("identity", [("arm", 0x41, 0xd49, 2), ("arm", 0x6d, 0xd49, 0)],
                         ids=["r0p2", "Cobalt 100"])
def test_early_neoverse_n2_overcounts_stall_slots(identity):
    scrape, truth = serve(EARLY_N2, seconds=20, identity=identity)
    got = served(scrape, cgroup=WEB)
    assert_true(got, truth, ["topdown/frontend_bound", "topdown/retiring"])


def test_a_hybrid_counts_each_core_type_with_its_own_events():
    with Simulation("alderlake") as sim:
        sim.start(BATCH, COMPUTE, cpus=[0, 1, 2], pattern=steady(.5))
        sim.start(DATABASE, MEMORY_BOUND, cpus=[1, 2, 3], pattern=steady(.5))
        sim.serve(config=EVERY_DETAIL)
        sim.run(200)
        scrape = sim.scrape()
        for core_type, cpu in (("performance", 1), ("efficient", 3)):
            for subject in ({}, {"cpu": cpu}, {"cgroup": BATCH}, {"cgroup": DATABASE}):
                got = served(scrape, core_type=core_type, **subject)
                assert_true(got, sim.truth(core_type=core_type, **subject),
                            ["cycles", "instructions", "topdown/retiring", "topdown/backend_bound"])
        assert not scrape.select("pmu_cpu_cycles_total", cpu=3, core_type="performance")
