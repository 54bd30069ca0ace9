"""The verdicts of `probe` on machines that this one is not."""

import errno
import json

import pytest

from harness.sim import Simulation
from harness.sim_work import steady

CAP_PERFMON, CAP_BPF = 1 << 38, 1 << 39


def probe(model="sapphirerapids", silent=(), refusals=None, **options):
    with Simulation(model, cpus=2, **options) as sim:
        sim.start("/probe", pattern=steady(.9))  # stands for the probe's own load
        sim.set_gain(0, *silent)
        sim.refuse(**refusals or {})
        done = sim.execute("probe", "--json")
        assert done.returncode == 0, done.stderr
        assert sim.state()["time"] < 5e9
    result = json.loads(done.stdout)
    return result | {key: {item["name"]: item for item in result[key]}
                     for key in ("events", "metrics")} | {"advice": " ".join(result["advice"])}


@pytest.mark.parametrize("model, options, counters", [
    ("sapphirerapids", {}, 9), ("zen5", {}, 6), ("zen5", {"watchdog": True}, 5),
    ("neoverse-v2", {"counters": 2}, 3), ("ampereone", {"watchdog": True}, 10)])
def test_it_finds_the_usable_counters_by_trying(model, options, counters):
    """A fixed cycle counter is one of them."""
    result = probe(model, **options)
    assert (result["cpu_model"], result["hardware_pmu"], result["cgroup_method"]) == (
        model, True, "bpf")
    assert result["usable_counters"] == counters
    assert result["metrics"]["instructions"]["available"]


def test_on_a_healthy_server_every_event_moves_and_every_metric_is_available():
    result = probe()
    assert {event["status"] for event in result["events"].values()} == {"non_zero"}
    assert {metric.get("reason") for metric in result["metrics"].values()} <= {None, "not_defined"}
    assert result["metrics"]["dram_bytes/read"]["available"]
    assert not result["guest"] and not result["advice"]


def test_an_event_outside_a_guests_tier_is_zero_and_blamed():
    result = probe("emeraldrapids", ["LONGEST_LAT_CACHE.MISS", "UOPS_RETIRED.SLOTS"],
                   hypervisor="Google", uncore=False, perf_metrics=False)
    events, metrics = result["events"], result["metrics"]
    assert result["guest"] and "Google" in result["hypervisor"]
    assert events["LONGEST_LAT_CACHE.MISS"]["status"] == "zero"
    assert events["UOPS_RETIRED.SLOTS"]["status"] == "zero"
    assert metrics["cache_misses/llc"]["event"] == "LONGEST_LAT_CACHE.MISS"
    assert not metrics["topdown/retiring"]["available"]
    assert metrics["cache_misses/l1d"]["available"]
    assert "tier" in result["advice"] and "too few counters" not in result["advice"]


@pytest.mark.parametrize("options, reason, words", [
    ({"pmu": False, "uncore": False, "hypervisor": "Google"}, "no_pmu",
     ["--performance-monitoring-unit"]),
    ({"pmu": False, "uncore": False, "hypervisor": "Amazon EC2"}, "no_pmu", ["instance type"]),
    ({"pmu": False, "uncore": False}, "no_pmu", ["firmware"]),
    ({"paranoid": 3, "capabilities": CAP_PERFMON, "refusals": {"perf": errno.EACCES}},
     "no_permission", ["perf_event_paranoid is 3", "CAP_SYS_ADMIN", "only CAP_PERFMON"]),
    ({"paranoid": 4, "capabilities": 0, "refusals": {"perf": errno.EACCES}},
     "no_permission", ["perf_event_paranoid is 4", "CAP_SYS_ADMIN"]),
    ({"capabilities": CAP_BPF, "refusals": {"perf": errno.EACCES}},
     "no_permission", ["lacks CAP_PERFMON"]),
    ({"seccomp": True, "refusals": {"perf": errno.EPERM}}, "no_permission", ["seccomp"]),
    ({"seccomp": True, "refusals": {"perf": errno.ENOSYS}}, "no_permission", ["seccomp"]),
])
def test_it_tells_the_causes_apart_and_gives_the_remedy(options, reason, words):
    result = probe(**options)
    assert result["hardware_pmu"] == options.get("pmu", True)
    assert result["metrics"]["instructions"]["reason"] == reason
    assert all(word in result["advice"] for word in words), result["advice"]
    assert ("seccomp" in result["advice"]) == ("seccomp" in options)


@pytest.mark.parametrize("options, error, words", [
    ({}, errno.EINVAL, "the kernel refused"),
    ({"capabilities": CAP_PERFMON}, errno.EPERM, "lacks CAP_BPF")])
def test_a_refused_hook_leaves_the_perf_method(options, error, words):
    result = probe(refusals={"bpf": error}, **options)
    assert result["cgroup_method"] == "perf" and words in result["advice"]
    assert result["metrics"]["topdown/retiring"]["per_cgroup"]
    assert not result["metrics"]["cache_misses/l2"]["per_cgroup"]


@pytest.mark.parametrize("model, module", [("zen5", "amd-uncore"), ("icelakex", "intel-uncore")])
def test_a_missing_uncore_module_is_named_and_costs_no_core_metric(model, module):
    result = probe(model, uncore=False)
    assert result["metrics"]["dram_bytes/read"]["reason"] == "no_uncore_pmu"
    assert result["metrics"]["topdown/retiring"]["available"]
    assert f"modprobe {module}" in result["advice"]


def test_without_permission_there_is_a_remedy_and_no_perf_command_that_counts_nothing():
    with Simulation("zen5", cpus=2, capabilities=0) as sim:
        sim.refuse(perf=errno.EACCES)
        done = sim.execute("probe", "--perf-command")
    assert (done.returncode, done.stdout) == (1, "")
    assert "sudo" in done.stderr and "--cpu zen5" in done.stderr
