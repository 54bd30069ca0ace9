"""Each alert's firing and silent cases, on counters made up here. Times are minutes."""

import re
import subprocess
from itertools import accumulate

import pytest
import yaml

from dashboards.promtool import RULES, check_rules, expect_alerts, selector
from harness import ROOT

CHANGE, END = 60, 125
CYCLES = 3e9  # a second of busy time
HOST = {"job": "pmu-exporter", "instance": "a:10180"}
NODE = {"job": "pmu-exporter", "instance": "10.0.0.1:10180", "node": "a"}
OTHER_NODE = {"job": "pmu-exporter", "instance": "10.0.0.2:10180", "node": "b"}
API = {"namespace": "shop", "workload": "api"}
SERVICE = "/system.slice/api.service"


def step(before, after, at=CHANGE):
    return lambda minute: before if minute < at else after


def at(value, minute):
    return value(minute) if callable(value) else value


def gauge(name, labels, value=1, start=0, end=END):
    return {selector(name, labels): [at(value, minute) if start <= minute <= end else None
                                     for minute in range(END + 1)]}


def counter(name, labels, per_second, start=0, end=END):
    totals = [0, *accumulate(60 * at(per_second, minute) for minute in range(start, end))]
    return gauge(name, labels, lambda minute: totals[minute - start], start, end)


def pod(name, revision="r1", node=NODE):
    return {**node, **API, "pod": name, "container": "app", "workload_kind": "Deployment",
            "revision": revision, "cgroup": f"/kubepods/{name}"}


def cgroup(labels, cores=2, frontend=None, smt=None, stalls=None, ipc=None, pki=None, **life):
    """Only the counters that the arguments call for. `frontend` is a share of the thread's own
    slots, and `ipc` is per cycle of its own."""
    series = counter("pmu_cgroup_busy_seconds_total",
                     {key: text for key, text in labels.items() if key != "core_type"},
                     cores, **life)

    def add(name, per_cycle, **more):
        series.update(counter(f"pmu_cgroup_{name}_total", {**labels, **more},
                              lambda m: at(per_cycle, m) * at(cores, m) * CYCLES, **life))

    def own(minute):
        return 1 - at(smt or 0, minute)

    if frontend is not None:
        add("topdown_slots", lambda m: 6 * own(m) * at(frontend, m),
            level="1", category="frontend_bound")
        add("topdown_slots", lambda m: 6 * own(m) * (1 - at(frontend, m)),
            level="1", category="retiring")
        add("topdown_slots", lambda m: 6 * own(m) * at(frontend, m),
            level="2", category="frontend_bound/fetch_latency")
    if smt is not None:
        add("topdown_slots", lambda m: 6 * at(smt, m), level="1", category="smt_contention")
    if stalls is not None:
        add("stall_cycles", stalls, stage="frontend")
    if stalls is not None or ipc is not None:
        add("cycles", 1)
    if ipc is not None:
        add("instructions", lambda m: own(m) * at(ipc, m))
    for kind, rate in (pki or {}).items():
        add("coherence_events", lambda m: at(ipc, m) * at(rate, m) / 1000, kind=kind)
    return series


def rollout(before, after, node=NODE):
    return (cgroup(pod("old-1"), end=CHANGE, **before) | cgroup(pod("old-2"), end=CHANGE, **before)
            | cgroup(pod("new-1", "r2", node), start=CHANGE, **after)
            | cgroup(pod("new-2", "r2", node), start=CHANGE, **after))


def restarted(series, gap, instance=None):
    """The exporter stops at CHANGE, and counts from zero `gap` minutes later."""
    result = {}
    for name, values in series.items():
        rest = [value - values[CHANGE + gap] for value in values[CHANGE + gap:]]
        if instance:
            result[name] = values[:CHANGE] + [None] * (gap + len(rest))
            result[name.replace(NODE["instance"], instance)] = [None] * (CHANGE + gap) + rest
        else:
            result[name] = values[:CHANGE] + [None] * gap + rest
    return result


def model(node, name):
    return gauge("pmu_exporter_info", {**node, "cpu_model": name})


def status(reason, metric="topdown", **life):
    return gauge("pmu_exporter_metric_status",
                 {**NODE, "metric": metric, "scope": "node", "reason": reason}, **life)


def dram(read, write, peak=252e9, socket="0"):
    labels = {**NODE, "socket": socket}
    return (counter("pmu_dram_bytes_total", {**labels, "direction": "read"}, read)
            | counter("pmu_dram_bytes_total", {**labels, "direction": "write"}, write)
            | (gauge("pmu_dram_peak_bytes_per_second", labels, peak) if peak else {}))


UP = gauge("up", NODE)
RISE = step(0.379, 0.51)
WHERE = {"instance": NODE["instance"], "node": "a"}
SPIKE = ("PMUFrontendBoundSpike", API, CHANGE, CHANGE + 15)
SERVICE_SPIKE = ("PMUFrontendBoundSpike", {"workload": SERVICE}, CHANGE, CHANGE + 15)
REGRESSION = ("PMUIPCRegression", {**API, "revision": "r2"}, CHANGE + 9, CHANGE + 15)
SHARING = ("PMUFalseSharingSuspected", API, 9, 15)
SHARED = {"ipc": 0.47, "pki": {"invalidation": 6.74, "snoop": 6.85}}


def withdrawn(reason, start=CHANGE):
    return "PMUMetricsWithdrawn", {**WHERE, "reason": reason}, start + 14, start + 16


FIRING = {
    "spike: once for many pods on many nodes": (
        cgroup(pod("1"), frontend=RISE) | cgroup(pod("2", node=OTHER_NODE), frontend=RISE), SPIKE),
    "spike: a rollout replaced every pod": (
        rollout({"frontend": 0.379}, {"frontend": 0.51}), SPIKE),
    "spike: just over the threshold": (cgroup(pod("1"), frontend=step(0.2, 0.285)), SPIKE),
    "spike: a systemd service on plain hosts": (
        cgroup({**HOST, "cgroup": SERVICE}, frontend=RISE)
        | cgroup({**HOST, "instance": "b:10180", "cgroup": SERVICE}, frontend=RISE), SERVICE_SPIKE),
    "spike: stall shares only": (cgroup(pod("1"), stalls=RISE), SPIKE),
    "spike: once for slots on one CPU model and stalls on another": (
        cgroup(pod("1"), frontend=RISE) | model(NODE, "zen5")
        | cgroup(pod("2", node=OTHER_NODE), stalls=RISE) | model(OTHER_NODE, "zen3"), SPIKE),
    "spike: on the stall-only nodes alone": (
        cgroup(pod("1"), frontend=0.2) | cgroup(pod("2", node=OTHER_NODE), stalls=RISE), SPIKE),
    "spike: once for both core types": (
        cgroup({**pod("1"), "core_type": "performance"}, frontend=RISE)
        | cgroup({**pod("1"), "core_type": "efficient"}, frontend=RISE), SPIKE),
    "spike: not hidden by a neighbour that came with it": (
        cgroup(pod("1"), frontend=RISE, smt=step(0, 0.3)), SPIKE),
    "spike: not lost in an exporter restart": (
        restarted(cgroup(pod("1"), frontend=RISE), 1, "10.0.0.9:10180"), SPIKE),
    "spike: the exporter changed its idea of the CPU long before": (
        cgroup(pod("1"), frontend=RISE)
        | gauge("pmu_exporter_info", {**NODE, "cpu_model": "generic"}, end=9)
        | gauge("pmu_exporter_info", {**NODE, "cpu_model": "zen5"}, start=10), SPIKE),
    "IPC: a rollout": (rollout({"ipc": 1.5}, {"ipc": 1.2}), REGRESSION),
    "IPC: a canary": (
        cgroup(pod("old"), cores=40, ipc=1.5) | cgroup(pod("new", "r2"), ipc=1.2, start=CHANGE),
        REGRESSION),
    "sharing: invalidations and snoops": (cgroup(pod("1"), **SHARED), SHARING),
    "sharing: not diluted by nodes that lack the events": (
        cgroup(pod("1"), **SHARED) | cgroup(pod("2", node=OTHER_NODE), cores=50, ipc=2), SHARING),
    "sharing: invalidations on a CPU that counts no snoops": (
        cgroup(pod("1"), ipc=0.47, pki={"invalidation": 6.74}), SHARING),
    "sharing: HITM loads and clears, in a service": (
        cgroup({**HOST, "cgroup": SERVICE}, ipc=0.47, pki={"hitm": 5, "memory_ordering_clear": 1}),
        ("PMUFalseSharingSuspected", {"workload": SERVICE}, 9, 15)),
    "DRAM: reads and writes of one socket together": (
        dram(step(50e9, 170e9), 70e9) | dram(10e9, 1e9, socket="1"),
        ("PMUDRAMSaturation", {**WHERE, "socket": "0"}, CHANGE + 9, CHANGE + 15)),
    "down: no answer": (
        gauge("up", NODE, step(1, 0)), ("PMUExporterDown", WHERE, CHANGE + 4, CHANGE + 6)),
    "down: no targets": (
        gauge("up", NODE, end=CHANGE), ("PMUExporterDown", {}, CHANGE + 4, CHANGE + 7)),
    "stalled": (
        gauge("pmu_exporter_snapshot_timestamp_seconds", NODE, lambda m: 60 * min(m, CHANGE)),
        ("PMUExporterStalled", WHERE, CHANGE + 9, CHANGE + 16)),
    "withdrawn: once for many metrics": (
        status("not_running", start=CHANGE) | status("not_running", "cycles", start=CHANGE),
        withdrawn("not_running")),
    "withdrawn: a fault from the start": (status("no_permission"), withdrawn("no_permission", 0)),
    "withdrawn: a served metric now reads zero": (
        model(NODE, "zen5") | status("reads_zero", start=CHANGE), withdrawn("reads_zero")),
    "withdrawn: through retries": (
        status("stuck", value=lambda m: 1 if m % 7 else None, start=CHANGE), withdrawn("stuck")),
}

SILENT = {
    "spike: always high": cgroup(pod("1"), frontend=0.7),
    "spike: always high, through a rollout": rollout({"frontend": 0.7}, {"frontend": 0.7}),
    "spike: an improvement": rollout({"frontend": 0.51}, {"frontend": 0.379}),
    "spike: a small rise": cgroup(pod("1"), frontend=step(0.05, 0.1)),
    "spike: small beside a high level": cgroup(pod("1"), frontend=step(0.6, 0.7)),
    "spike: a burst of two minutes": cgroup(
        pod("1"), frontend=lambda m: 0.9 if CHANGE <= m < CHANGE + 2 else 0.1),
    "spike: nearly idle": cgroup(pod("1"), cores=0.02, frontend=step(0.2, 0.8)),
    "spike: it fell idle": cgroup(pod("1"), cores=step(2, 0.02), frontend=step(0.2, 0.8)),
    "spike: it woke up": cgroup(pod("1"), cores=step(0.02, 2), frontend=step(0.2, 0.8)),
    "spike: no work at all": cgroup(pod("1"), cores=step(2, 0), frontend=0.3),
    "spike: a nearly idle pod beside a busy one": (
        cgroup(pod("1"), frontend=0.2) | cgroup(pod("2"), cores=0.02, frontend=step(0.2, 0.9))),
    "spike: a new workload": cgroup(pod("1"), frontend=0.7, start=CHANGE),
    "spike: the remainder is no workload": cgroup({**HOST, "cgroup": "/"}, frontend=RISE),
    "spike: a neighbour left": cgroup(pod("1"), frontend=0.5, smt=step(0.45, 0)),
    "spike: it moved to another CPU model": (
        rollout({"frontend": 0.2, "ipc": 2}, {"frontend": 0.5, "ipc": 1}, OTHER_NODE)
        | model(NODE, "zen5") | model(OTHER_NODE, "icelakex")),
    "spike: it moved to the other core type": (
        cgroup({**pod("1"), "core_type": "performance"}, cores=step(2, 0), frontend=0.2)
        | cgroup({**pod("1"), "core_type": "efficient"}, cores=step(0, 2), frontend=0.5)),
    "spike: the exporter restarted": restarted(cgroup(pod("1"), frontend=0.5, ipc=1), 0),
    "spike: the exporter was away": restarted(cgroup(pod("1"), stalls=0.5, ipc=1), 20),
    "spike: the exporter's pod was replaced": restarted(
        cgroup(pod("1"), frontend=0.5, ipc=1), 2, "10.0.0.9:10180"),
    "IPC: an improvement": rollout({"ipc": 1.2}, {"ipc": 1.5}),
    "IPC: a small loss": rollout({"ipc": 1.5}, {"ipc": 1.4}),
    "IPC: no deploy": cgroup(pod("1"), ipc=step(1.5, 1)),
    "IPC: a warm-up": rollout({"ipc": 1.5}, {"ipc": step(0.7, 1.5, CHANGE + 4)}),
    "IPC: nearly idle": rollout({"ipc": 1.5}, {"ipc": 0.5, "cores": 0.02}),
    "IPC: the new pods have a neighbour": rollout(
        {"ipc": 1.5, "frontend": 0.3, "smt": 0}, {"ipc": 1.5, "frontend": 0.3, "smt": 0.4}),
    "sharing: padded": cgroup(pod("1"), ipc=1.17, pki={"invalidation": 0.01, "snoop": 0.06}),
    "sharing: mostly reads": cgroup(pod("1"), ipc=1, pki={"invalidation": 2, "snoop": 9}),
    "sharing: a queue between threads": cgroup(
        pod("1"), ipc=1, pki={"hitm": 2, "memory_ordering_clear": 0.01}),
    "sharing: nearly idle": cgroup(pod("1"), cores=0.02, **SHARED),
    "DRAM: under half": dram(100e9, 17e9),
    "DRAM: two sockets do not add up": dram(100e9, 17e9) | dram(100e9, 17e9, socket="1"),
    "DRAM: no peak is known": dram(200e9, 50e9, peak=None),
    "DRAM: a burst": dram(lambda m: 250e9 if CHANGE <= m < CHANGE + 5 else 50e9, 0),
    "down: for two minutes": gauge("up", NODE, lambda m: not CHANGE <= m < CHANGE + 2),
    "down: another job": gauge("up", {**NODE, "job": "node"}, 0),
    "stalled: it collects": gauge("pmu_exporter_snapshot_timestamp_seconds", NODE, lambda m: m),
    "withdrawn: this machine never had them": (
        model(NODE, "zen5") | status("reads_zero") | status("no_uncore_pmu", "dram_bytes/read")
        | status("not_defined", "cache_misses/llc")),
    "withdrawn: paused on purpose": model(NODE, "zen5") | status("paused", start=CHANGE),
    "withdrawn: someone ran perf": status("not_running", start=CHANGE, end=CHANGE + 5),
}


@pytest.mark.parametrize("case", FIRING)
def test_fires(case):
    series, alert = FIRING[case]
    expect_alerts(UP | series, alert)


@pytest.mark.parametrize("case", SILENT)
def test_is_silent(case):
    expect_alerts(UP | SILENT[case])


@pytest.mark.parametrize("case, text", [
    ("spike: stall shares only", "The frontend-bound share of shop/api is above its level of the "
     "last hour by 13.1% of the pipeline."),
    ("IPC: a rollout",
     "The IPC of revision r2 of shop/api is 20% below that of the revisions before it."),
    ("sharing: HITM loads and clears, in a service",
     f"{SERVICE} moves a contended cache line 5.0 times per 1,000 instructions."),
    ("DRAM: reads and writes of one socket together",
     "Socket 0 of a runs at 95.24% of its peak DRAM bandwidth."),
    ("down: no answer", "The exporter on a does not answer."),
    ("down: no targets", "The scrape job pmu-exporter has no targets."),
    ("stalled", "The exporter on a answers, but has stopped collecting."),
    ("withdrawn: once for many metrics",
     "a does not serve 2 of its metrics, for the reason not_running."),
])
def test_the_message_names_the_subject_and_the_figure(case, text):
    series, (name, labels, _, deadline) = FIRING[case]
    rule = alert_rules()[name]
    job = {} if "workload" in labels else {"job": NODE["job"]}
    check_rules(UP | series, alert_rule_test=[{
        "eval_time": f"{deadline}m", "alertname": name,
        "exp_alerts": [{"exp_labels": {**labels, **job, **rule["labels"]},
                        "exp_annotations": {**rule["annotations"], "description": text}}]}])


def alert_rules():
    return {rule["alert"]: rule for group in yaml.safe_load(RULES.read_text())["groups"]
            for rule in group["rules"] if "alert" in rule}


def test_promtool_finds_no_fault():
    assert subprocess.call(["promtool", "check", "rules", "--lint-fatal", RULES]) == 0


def test_each_alert_has_a_firing_case_and_a_runbook():
    headings = re.findall(r"^## (PMU\w+)$", (ROOT / "docs" / "runbooks.md").read_text(), re.M)
    assert set(headings) == set(alert_rules()) == {alert[0] for _, alert in FIRING.values()}
    for name, rule in alert_rules().items():
        assert rule["annotations"]["runbook"] == f"docs/runbooks.md#{name.lower()}"
