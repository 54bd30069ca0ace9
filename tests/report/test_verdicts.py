import json
import re

import pytest
import yaml

from harness import ROOT
from harness.exporter import Exporter
from harness.sim import Simulation
from harness.sim_work import COMPUTE, CONTENDED, FRONTEND_BOUND, MEMORY_BOUND, Profile
from report.reporting import (REDPANDA_AFTER, REDPANDA_BEFORE, output, record, report,
                              write_perf_stat, zen4_counts)

# Two CPUs read 117 GB/s, or 245, of a socket's 252.
DGEMM = Profile(ipc=1.6, dram_read_bytes=50e9, dram_write_bytes=8.5e9, topdown={
    "frontend_bound": .02, "bad_speculation": .01, "backend_bound": .57, "core_bound": .5,
    "resource_bound": .47, "fsu_full": .42})
TOKEN_GENERATION = MEMORY_BOUND.but(dram_read_bytes=120e9, dram_write_bytes=2.5e9)
MISPREDICTS = Profile(topdown={"bad_speculation": .45}, pki={"branch": 40})


def verdict_of(*arguments):
    [verdict] = report(*arguments)["node"]["verdicts"]
    return verdict


@pytest.mark.parametrize("model, profile, peak, category, cause", [
    ("ampereone", DGEMM, "252GB/s", "backend_bound/core_bound/resource_bound/fsu_full", None),
    ("ampereone", TOKEN_GENERATION, "252GB/s", "backend_bound/memory_bound", "memory_bandwidth"),
    ("sapphirerapids", MEMORY_BOUND, "252GB/s", "backend_bound/memory_bound", "cache_capacity"),
    ("zen5", TOKEN_GENERATION, None, "backend_bound/memory_bound", "cache_misses"),
    ("sapphirerapids", CONTENDED, "252GB/s", "backend_bound/memory_bound", "false_sharing"),
    ("zen4", CONTENDED, None, "backend_bound/memory_bound", "false_sharing"),
    ("neoverse-n1", CONTENDED, None, "backend_bound", "false_sharing"),
    ("neoverse-n1", FRONTEND_BOUND, None, "frontend_bound", None),
    ("zen5", MISPREDICTS, None, "bad_speculation/branch_mispredicts", None),
    ("neoverse-v2", COMPUTE.but(topdown={"retiring": .75}), None, "retiring", None),
])
def test_a_planted_bottleneck_gets_its_verdict(tmp_path, model, profile, peak, category, cause):
    path = record(tmp_path / "job", model, profile)
    verdict = verdict_of(path, *["--dram-peak", peak] * bool(peak))
    assert verdict["category"].startswith(category)
    assert verdict.get("cause") == cause
    assert verdict["fix"] and verdict["evidence"]


@pytest.mark.parametrize("shares", [REDPANDA_BEFORE, REDPANDA_AFTER])
def test_redpanda_is_frontend_bound_and_is_sent_to_pgo(tmp_path, shares):
    text = output("--cpu=zen4", write_perf_stat(tmp_path / "stat", zen4_counts(shares)))
    assert "Verdict: Frontend bound\n" in text
    assert f"Frontend bound {100 * shares['frontend_bound']:.1f}%" in text
    assert "PGO" in text and "BOLT" in text


@pytest.mark.parametrize("ipc, invalidations, snoops, cause", [
    (.47, 6.74, 6.85, "false_sharing"),  # as Ampere published them, and their padded control
    (1.17, .01, .06, None),
    (.47, 1.5, 20, None),  # lines that many cores only read
])
def test_only_lines_that_cores_fight_over_are_false_sharing(tmp_path, ipc, invalidations, snoops,
                                                            cause):
    path = write_perf_stat(tmp_path / "stat", {
        "cycles": 1e10 / ipc, "instructions": 1e10, "l2d_cache_inval": invalidations * 1e7,
        "l2c_snoop": snoops * 1e7})
    verdict = verdict_of("--cpu=ampereone", path)
    assert verdict.get("cause") == cause
    assert ("withheld" in verdict) == (cause is None)


def level_1(frontend, speculation, backend, sibling=0):
    return {"frontend_bound": frontend, "bad_speculation": speculation, "backend_bound": backend,
            "smt_contention": sibling, "retiring": 1 - frontend - speculation - backend - sibling}


@pytest.mark.parametrize("counts, why", [
    (zen4_counts(REDPANDA_BEFORE, cycles=1.4e6), "too little work"),
    (zen4_counts(level_1(.35, .05, .345)), "no category stands out"),
    (zen4_counts(level_1(.19, .17, .18)), "no category stands out"),
    ({"cycles": 3e10, "instructions": 6e9}, "no top-down or stall shares"),
    ({"page-faults": 1e6}, "no top-down or stall shares"),
])
def test_thin_data_gets_no_verdict(tmp_path, counts, why):
    verdict = verdict_of("--cpu=zen4", write_perf_stat(tmp_path / "stat", counts))
    assert list(verdict) == ["withheld"] and why in verdict["withheld"]


def test_the_sibling_thread_is_never_the_bottleneck(tmp_path):
    path = write_perf_stat(tmp_path / "stat", zen4_counts(level_1(.03, .02, .18, sibling=.6)))
    assert verdict_of("--cpu=zen4", path)["category"] == "backend_bound"


def test_a_small_stall_beside_much_useful_work_is_no_bottleneck(tmp_path):
    path = write_perf_stat(tmp_path / "stat", zen4_counts(level_1(.07, .04, .22)))
    assert verdict_of("--cpu=zen4", path)["category"] == "retiring"


def test_a_neighbours_traffic_does_not_make_a_cgroup_bandwidth_bound(tmp_path):
    solver = Profile(topdown={"backend_bound": .7}, pki={"l1d": .5, "l2": .1, "llc": .02})
    with Simulation("ampereone", cpus=3) as sim:
        sim.start("/llm", TOKEN_GENERATION, cpus=[0, 1])
        sim.start("/solver", solver, cpus=[2])
        sim.execute("record", "-n", 20, "-o", tmp_path / "job")
    verdicts = {cgroup["name"]: cgroup["verdicts"][0]
                for cgroup in report("--dram-peak=252GB/s", tmp_path / "job")["cgroups"]}
    assert verdicts["/llm"]["cause"] == "memory_bandwidth"
    assert verdicts["/solver"]["category"].startswith("backend_bound/memory_bound")
    assert "cause" not in verdicts["/solver"]


def test_a_replay_gets_the_reports_verdict_without_busy_time(tmp_path):
    path = write_perf_stat(tmp_path / "stat", zen4_counts(REDPANDA_BEFORE))
    path.write_text("# model: zen4\n" + path.read_text())
    with Exporter("--replay", path) as exporter:
        [verdict] = json.loads(exporter.get("/page.json"))["node"]["verdicts"]
    assert verdict["title"] == verdict_of(path)["title"] == "Frontend bound"


def test_each_core_type_of_a_hybrid_gets_its_own_verdict(tmp_path):
    verdicts = report(record(tmp_path / "job", "alderlake", FRONTEND_BOUND, cpus=4))
    assert {verdict["core_type"]: verdict["category"].split("/")[0]
            for verdict in verdicts["node"]["verdicts"]} == {
                "performance": "frontend_bound", "efficient": "frontend_bound"}


def test_the_advice_covers_every_metric_and_names_no_other():
    families, advice = (yaml.safe_load((ROOT / f"metrics/{name}.yaml").read_text())
                        for name in ("families", "advice"))
    families = families["families"]
    metrics = {"dram_utilisation", *families} | {
        f"{name}/{member}" for name, family in families.items()
        for member in family.get("members", ())}
    assert advice["categories"].keys() == families["topdown"]["members"].keys()
    assert families.keys() <= advice["metrics"].keys() <= metrics
    assert all(entry.keys() <= {"title", "total", "better"} for entry in advice["metrics"].values())
    assert advice["stalls"].keys() <= metrics
    for entry in [*advice["categories"].values(), *advice["causes"].values()]:
        assert entry["title"]
        assert set(entry.get("evidence", [])) <= metrics
        assert {*entry.get("under", []), *entry.get("not_under", [])} <= advice["categories"].keys()
        for name in re.findall(r"[a-z][\w.]*", " ".join(entry.get("when", []))):
            assert name.removeprefix("measured.").replace(".", "/") in metrics
