"""The committed dashboards' queries, on a real Prometheus that holds what the daemon served for
fleet.py. Expected values are the planted ones."""

import json
import re
from itertools import combinations

import pytest
from pytest import approx

from dashboards.fleet import DEPLOY, END, PEAK, WEB, service
from dashboards.grafana import DASHBOARDS
from dashboards.promtool import RULES, expect_alerts

HOUR, EARLY, LATE = (0, END), (5, DEPLOY - 1), (DEPLOY + 2, END)
LEVEL_1 = "frontend_bound", "bad_speculation", "retiring", "backend_bound"
PLAIN = dict(zip(LEVEL_1, [.51, .103, .309, .078]))
PGO = dict(zip(LEVEL_1, [.379, .095, .366, .16]))
PERF_METRICS_STEP = 1 / 255
REDPANDA = {"workload": "redpanda", "namespace": "shop"}
FSU = ["backend_bound", "backend_bound/core_bound", "backend_bound/core_bound/resource_bound",
       "backend_bound/core_bound/resource_bound/fsu_full"]


def shares(expected):
    """To a tenth of a point, as the published figures are."""
    return approx(expected, abs=.001)


def near(expected):
    return approx(expected, rel=.02)


def pick(values, keys):
    return {key: values[key] for key in keys}


def level_1(dashboard, title="Sunburst"):
    return {path: share for path, share in dashboard.values(title, "category").items()
            if "/" not in path}


def sides(dashboard):
    return (dashboard.values("Changes", "metric", column=side) for side in ("Before", "After"))


def test_only_the_planted_faults_alert(recording):
    """So the improvement, the neighbour, the padded controls, DGEMM and the remainder do not."""
    read = set(re.findall(r"\w+", RULES.read_text()))
    series = json.loads((recording / "series.json").read_text())
    rollback = {"namespace": "staging", "workload": "redpanda"}
    expect_alerts(
        {name: values for name, values in series.items() if name.partition("{")[0] in read},
        ("PMUFrontendBoundSpike", rollback, DEPLOY, DEPLOY + 15),
        ("PMUIPCRegression", {**rollback, "revision": "plain"}, DEPLOY, DEPLOY + 15),
        ("PMUFrontendBoundSpike", {"workload": WEB}, DEPLOY, DEPLOY + 15),
        ("PMUFalseSharingSuspected", {"workload": service("sharing")}, 9, 15),
        ("PMUFalseSharingSuspected", {"namespace": "shop", "workload": "counter"}, 9, 15),
        ("PMUDRAMSaturation", {"instance": "llm", "socket": "0"}, 9, 15))


@pytest.mark.parametrize("name, selections", {
    "fleet": [{}],
    "topdown": [{}, REDPANDA],
    "compare": [REDPANDA, {"workload": WEB, "shift": "15m"}],
    "memory": [{"instance": node} for node in ("intel", "amd", "llm")],
    "health": [{}],
}.items())
def test_every_query_has_results_and_all_are_numbers(view, name, selections):
    answered = {}
    for picks in selections:
        dashboard = view(name, (30, END), **picks)
        for title in dashboard.panels:
            for index, result in enumerate(dashboard.results(title)):
                answered[title, index] = answered.get((title, index)) or bool(result)
                assert not re.search("NaN|Inf", json.dumps(result)), title
    assert [query for query, found in answered.items() if not found] == []


# Fleet

def test_fleet_ranks_workloads_by_cores_lost(view):
    fleet = view("fleet", LATE)

    def lost(title):
        return fleet.values(f"{title}: cores lost", "namespace", "workload")

    frontend = lost("Frontend bound")
    assert pick(frontend, ["shop redpanda", "staging redpanda", WEB]) == near(
        {"shop redpanda": 2 * .379 + .24, "staging redpanda": .51, WEB: 2 * .45})
    assert "/" not in frontend and service("batch") not in frontend
    assert lost("Bad speculation")["staging redpanda"] == near(.103)
    assert WEB not in lost("Bad speculation")
    assert lost("Backend bound")[WEB] == near(2 * .25)
    memory, core = lost("Memory bound"), lost("Core bound")
    assert (max(memory, key=memory.get), max(memory.values())) == (service("llm"), near(2 * .66))
    assert (max(core, key=core.get), max(core.values())) == (service("dgemm"), near(2 * .49))


def test_fleet_weighs_a_hybrid_s_core_types_by_their_time(view):
    lost = view("fleet", LATE, instance="hybrid").values("Frontend bound: cores lost", "workload")
    assert lost == near({service("build"): 2 * .07 + .52})


def test_fleet_counts_pods_that_are_gone(view):
    lost = view("fleet", (30, END)).values("Frontend bound: cores lost", "namespace", "workload")
    assert lost["staging redpanda"] == approx((.379 + .51) / 2, rel=.06)


def test_fleet_splits_busy_cores(view):
    cores = view("fleet", LATE, instance=["amd", "graviton"]).lines("Where CPU time goes", END)
    assert cores == near({"frontend_bound": .24 + 2 * .45, "backend_bound": .12 + 2 * .25,
                          "bad_speculation": .06, "retiring": .18, "smt_contention": .4})


def test_fleet_finds_contention_dram_and_missing_pmus(view):
    fleet = view("fleet", LATE)
    contended = fleet.values("Contended cache lines", "namespace", "workload")
    assert {name: rate for name, rate in contended.items() if rate > 1} == near(
        {"shop counter": 5, service("sharing"): 6.74})
    sockets = fleet.values("DRAM bandwidth", "node", "socket")
    assert pick(sockets, ["dgemm 0", "llm 0", "intel 1"]) == near(
        {"dgemm 0": 117e9, "llm 0": 250e9, "intel 1": 3 * 5.5e8})
    assert fleet.values("DRAM bandwidth", "node", column="Of peak") == near(
        {"dgemm": 117 / 252, "llm": 250 / 252})
    assert fleet.values("Where the PMU is missing", "node", "reason") == {"guest no_pmu": 1}


# Top-down

def test_the_variables_offer_what_exists(view):
    everything = view("topdown", HOUR)
    assert {"redpanda", "counter", WEB} < set(everything.offered["workload"])
    assert "/" not in everything.offered["workload"]
    assert everything.offered["pod"] == everything.offered["namespace"] == []
    redpanda = view("topdown", HOUR, workload="redpanda")
    assert redpanda.offered["namespace"] == ["shop", "staging"]
    assert redpanda.offered["instance"] == ["intel", "amd"]
    assert redpanda.offered["cpu_model"] == ["sapphirerapids", "zen5"]
    assert len(redpanda.offered["pod"]) == 6
    assert redpanda.offered["cpu"] == redpanda.offered["core_type"] == []


@pytest.mark.parametrize("minutes, picks, expected", [
    (EARLY, REDPANDA, PLAIN),
    (LATE, REDPANDA, PGO),
    (LATE, {**REDPANDA, "namespace": "staging"}, PLAIN),
    (HOUR, {**REDPANDA, "pod": "redpanda-plain-b", "container": "app"}, PLAIN),
    (LATE, {"instance": "intel", "cpu": "2"}, PLAIN),
    (LATE, {"instance": "intel", "cpu": ["1", "2"]},
     {path: (PLAIN[path] + PGO[path]) / 2 for path in LEVEL_1}),
    (LATE, {**REDPANDA, "cpu_model": "zen5"},
     {**dict(zip(LEVEL_1, [.24, .06, .18, .12])), "smt_contention": .4}),
    (LATE, {"workload": WEB}, {"frontend_stalls": .45, "backend_stalls": .25}),
    (EARLY, {"instance": "graviton"}, {"frontend_stalls": .2, "backend_stalls": .3}),
    (LATE, {"instance": "guest"}, {}),
])
def test_level_1_is_that_of_the_selection(view, minutes, picks, expected):
    dashboard = view("topdown", minutes, **picks)
    assert level_1(dashboard) == shares(expected)
    last_minute = DEPLOY if "pod" in picks else minutes[1]
    assert dashboard.lines("Level 1 over time", last_minute) == shares(expected)


def test_a_hybrid_s_core_types_are_kept_apart(view):
    first = view("topdown", LATE, workload=service("build"))
    assert first.offered["core_type"] == ["performance", "efficient"]
    second = view("topdown", LATE, workload=service("build"), core_type="efficient")
    assert [level_1(each)["frontend_bound"] for each in (first, second)] == approx(
        [.07, .52], abs=PERF_METRICS_STEP)
    assert [each.lines("IPC", END)["IPC"] for each in (first, second)] == near([2.9, .9])


@pytest.mark.parametrize("picks", [{"workload": service("dgemm")}, {"instance": "dgemm"}])
def test_dgemm_is_bound_by_the_fsu(view, picks):
    dashboard = view("topdown", HOUR, **picks)
    planted = dict(zip(FSU, [.58, .49, .45, .38]))
    assert pick(dashboard.values("Sunburst", "category"), FSU) == shares(planted)
    assert dashboard.values("What to try", "category") == shares(planted)
    assert dashboard.values("Icicle", "path")[f"all/{FSU[-1]}"] == shares(.38)


@pytest.mark.parametrize("picks, path", [
    ({"workload": service("llm")}, "backend_bound/memory_bound/dram_bound"),
    ({**REDPANDA, "namespace": "staging"}, "frontend_bound/fetch_latency/icache_misses"),
    ({**REDPANDA, "cpu_model": "zen5"}, "frontend_bound/fetch_latency"),
    ({"workload": WEB}, "frontend_stalls"),
])
def test_the_advice_follows_the_dominant_path(view, picks, path):
    steps = path.split("/")
    assert sorted(view("topdown", LATE, **picks).values("What to try", "category")) == [
        "/".join(steps[:depth + 1]) for depth in range(len(steps))]


def test_topdown_graphs_show_the_deploy(view):
    dashboard = view("topdown", (5, END), **REDPANDA)
    for minute, ipc, l1i, itlb, branch in (DEPLOY - 1, 1.1, 42, 1.2, 4), (END, 1.35, 25, .5, 3.6):
        assert dashboard.lines("IPC", minute) == near({"IPC": ipc})
        assert dashboard.lines("Busy cores", minute) == near({"Cores": 2})
        assert dashboard.lines("Cache MPKI", minute)["cache_misses/l1i"] == near(l1i)
        assert dashboard.lines("TLB MPKI", minute)["tlb_misses/itlb"] == near(itlb)
        assert dashboard.lines("Branch MPKI", minute) == near({"branch_misses": branch})
    assert dashboard.marks() == {"pgo": [DEPLOY + 1]}


# Before and after

@pytest.mark.parametrize("namespace, old, new, revisions", [
    ("shop", PLAIN, PGO, ["plain", "pgo"]), ("staging", PGO, PLAIN, ["pgo", "plain"])])
def test_the_last_two_revisions_are_compared_by_default(view, namespace, old, new, revisions):
    dashboard = view("compare", HOUR, workload="redpanda", namespace=namespace)
    assert [dashboard.chosen["before"], dashboard.chosen["after"]] == revisions
    assert level_1(dashboard, "Before $before") == shares(old)
    assert level_1(dashboard, "After $after") == shares(new)
    for side, expected in zip(sides(dashboard), (old, new)):
        assert {path: side[path] / 100 for path in LEVEL_1} == shares(expected)


def test_the_table_has_ipc_misses_and_coherence(view):
    dashboard = view("compare", HOUR, **REDPANDA)
    before, after = sides(dashboard)
    rows = ["instructions", "cache_misses/l1i", "tlb_misses/itlb", "branch_misses",
            "coherence_events/snoop", "invalidations_per_snoop"]
    assert [before[row] for row in rows] == near([1.1, 42, 1.2, 4, .9, .2 / .9])
    assert [after[row] for row in rows] == near([1.35, 25, .5, 3.6, .9, .2 / .9])
    assert dashboard.lines("IPC by revision", 30) == near({"IPC plain": 1.1})
    assert dashboard.lines("IPC by revision", END) == near({"IPC pgo": 1.35})
    assert dashboard.lines("Level 1 over time", END) == shares(PGO)


@pytest.mark.parametrize("picks", [{"workload": service("padded")}, {"cpu_model": "ampereone"}])
def test_a_withdrawn_metric_is_not_diluted(view, picks):
    dashboard = view("compare", HOUR, **picks)
    assert dashboard.values("Changes", "metric", column="After")["tlb_misses/dtlb"] == near(.7)
    assert dashboard.lines("TLB MPKI", END).get("tlb_misses/dtlb") == (
        None if "workload" in picks else near(.7))


def test_a_neighbour_moves_no_comparison(view):
    dashboard = view("compare", HOUR, **REDPANDA, cpu_model="zen5")
    for side in sides(dashboard):
        assert "smt_contention" not in side and "instructions" not in side
        assert [side[row] for row in (*LEVEL_1, "own_ipc")] == near([40, 10, 30, 20, 1.6])


@pytest.mark.parametrize("picks", [{"workload": WEB}, {"instance": "graviton"}])
def test_plain_hosts_compare_two_time_ranges(view, picks):
    before, after = sides(view("compare", LATE, shift="30m", **picks))
    rows = ["frontend_stalls", "backend_stalls", "instructions"]
    assert [before[row] for row in rows] == near([20, 30, 1.4])
    assert [after[row] for row in rows] == near([45, 25, 1])


# Memory and coherence

@pytest.mark.parametrize("node, total, directions", [
    ("dgemm", 117e9, {}), ("llm", 250e9, {"Socket 0 read": 244e9, "Socket 0 write": 6e9})])
def test_dram_is_shown_against_its_peak(view, node, total, directions):
    dashboard = view("memory", LATE, instance=node)
    assert dashboard.lines("DRAM bandwidth", END) == near(
        {**directions, "Socket 0 total": total, "Peak": PEAK})
    assert dashboard.lines("DRAM share of peak", END) == near({"Socket 0": total / PEAK})


@pytest.mark.parametrize("node, workloads, columns", [
    ("ampere", [service("sharing"), service("padded")], {
        "IPC": [.47, 1.17], "Invalidations": [6.74, .01], "Snoops": [6.85, .06],
        "Invalidations per snoop": [6.74 / 6.85, 1 / 6], "Contention": [6.74, .01],
        "Busy cores": [1, 1]}),
    ("intel", ["shop counter", "shop padded-counter"], {
        "IPC": [.47, 1.17], "HITM loads": [5, .01], "Contention": [5, .01],
        "Memory-ordering clears": [.9, .002]}),
])
def test_false_sharing_stands_out_from_its_control(view, node, workloads, columns):
    dashboard = view("memory", LATE, instance=node)
    for column, expected in columns.items():
        found = dashboard.values("False-sharing signature", "namespace", "workload", column=column)
        assert [found[workload] for workload in workloads] == near(expected), column


def test_the_heat_maps_have_a_row_for_each_busy_cpu(view):
    dashboard = view("memory", LATE, workload=service("sharing"))
    assert dashboard.offered["instance"] == ["ampere"]
    assert dashboard.lines("Coherence events", END) == near(
        {"coherence_events/invalidation": 6.74, "coherence_events/snoop": 6.85})
    assert dashboard.lines("Contention by CPU", END) == near({"0": 6.74, "1": .01})
    assert dashboard.lines("Backend bound by CPU", END) == shares({"0": .74, "1": .38})
    assert dashboard.lines("L2 MPKI by CPU", END) == near({"0": 6, "1": 6})
    assert view("memory", LATE, instance="graviton").lines("Backend bound by CPU", END) == shares(
        {"0": .25, "1": .25})


# Exporter health

def test_health_describes_the_fleet(view):
    dashboard = view("health", LATE)
    counts = {"Serving": 8, "Down": 0, "Stalled": 0, "Paused": 0, "Failed reloads": 0}
    assert {title: dashboard.values(title)[""] for title in counts} == counts
    assert {"intel sapphirerapids hardware bpf", "graviton neoverse-n1 hardware bpf"} < set(
        dashboard.values("Exporters", "node", "cpu_model", "source", "cgroup_method"))
    absent = dashboard.values("Absent metrics", "metric", "scope", "reason")
    assert absent["cycles node no_pmu"] == absent["topdown node not_defined"] == 1
    assert all(0 < share <= 1 for share in dashboard.lines("Coverage", END).values())
    assert all(0 < share < .01 for share in dashboard.lines("Overhead", END).values())


# What needs no data

@pytest.mark.parametrize("name", DASHBOARDS)
def test_panels_are_described_and_do_not_overlap(name):
    panels = DASHBOARDS[name]["panels"]
    assert len({panel["title"] for panel in panels}) == len(panels)
    for panel in panels:
        assert panel["description"] and panel["datasource"]["uid"] == "${datasource}"
        assert panel["type"] == "table" or panel["fieldConfig"]["defaults"]["unit"]
        assert panel["gridPos"]["x"] + panel["gridPos"]["w"] <= 24
    for first, second in combinations((panel["gridPos"] for panel in panels), 2):
        assert any(a[at] + a[size] <= b[at] for a, b in ((first, second), (second, first))
                   for at, size in ("xw", "yh")), (first, second)


def test_links_lead_to_dashboards_and_variables_that_exist():
    variables = {model["uid"]: {variable["name"] for variable in model["templating"]["list"]}
                 for model in DASHBOARDS.values()}
    links = [(model["uid"], *link) for model in DASHBOARDS.values()
             for link in re.findall(r'"/d/([\w-]+)\?([^"]*)"', json.dumps(model))]
    assert links
    for source, target, parameters in links:
        kept = set(re.findall(r"(\w+):queryparam", parameters))
        assert kept <= variables[source]
        assert kept | set(re.findall(r"var-(\w+)=", parameters)) <= variables[target]
