"""The committed scripts and transformations, run on the fleet's results with ECharts and Grafana's
own libraries in Chromium. `make test-dashboards` runs this, and leaves pictures in build/drawing.
"""

import json
import shutil
import subprocess

import pytest
import yaml
from pytest import approx

from dashboards.fleet import DEPLOY, END, WEB, service
from dashboards.grafana import DASHBOARDS, escaped
from harness import BUILD, ROOT

HOUR, LATE = (0, END), (DEPLOY + 2, END)
REDPANDA = {"workload": "redpanda", "namespace": "shop"}
DRAWN = "volkovlabs-echarts-panel", "flamegraph", "table", "timeseries"


@pytest.fixture(scope="module")
def call():
    """Calls a function of page.tsx."""
    script = ROOT / "tests/dashboards/drawing/node_modules/browser.mjs"
    with subprocess.Popen(["node", script, shutil.which("chromium"), BUILD / "drawing/page"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as browser:
        def ask(name, *parameters, picture=None):
            request = {"call": name, "parameters": parameters,
                       "picture": picture and str(BUILD / f"drawing/{picture}.png")}
            print(json.dumps(request), file=browser.stdin, flush=True)
            return json.loads(browser.stdout.readline())
        yield ask


@pytest.fixture
def draw(call):
    def panels(dashboard, *titles, picture=None, about=""):
        """By default all that can be drawn."""
        chosen = [{**panel, "title": dashboard.expand(title), "results": dashboard.results(title)}
                  for title, panel in dashboard.panels.items()
                  if panel["type"] in DRAWN and (title in titles or not titles)]
        caption = f"Simulated PMU: {about}. Drawn with ECharts and Grafana's libraries."
        return call("draw", {"caption": caption, "panels": chosen}, picture=picture)
    return panels


def widths(slices):
    return {path: drawn["end"] - drawn["start"] for path, drawn in slices.items()}


def assert_nested(slices):
    for path, drawn in slices.items():
        parent = slices.get(path.rpartition("/")[0], {"start": 0, "end": 1})
        assert parent["start"] - 1e-9 <= drawn["start"] < drawn["end"] <= parent["end"] + 1e-9, path


def icicle_paths(rows):
    """Reads the rows as the flame graph does: each hangs under the last one of the level above."""
    assert rows[0][:3] == ["all", 0, 100]
    trail, found = [], {}
    for label, level, value, own in rows[1:]:
        assert 1 <= level <= len(trail) + 1
        trail[level - 1:] = [label]
        found["/".join(trail)] = value, own
    return found


def by(rows, column):
    return {row[column]: row for row in rows}


def test_dgemm_is_drawn_to_level_4(view, draw):
    dashboard = view("topdown", HOUR, workload=service("dgemm"))
    shown = draw(dashboard, "Sunburst", "Icicle", "What to try",
                 picture="topdown", about="DGEMM on AmpereOne")
    fsu = "backend_bound/core_bound/resource_bound/fsu_full"
    served = dashboard.values("Sunburst", "category")
    assert_nested(shown["Sunburst"])
    assert widths(shown["Sunburst"]) == approx(served)
    assert shown["Sunburst"][fsu]["label"].endswith("\n38.0%")
    icicle = icicle_paths(shown["Icicle"])
    assert {path: value / 100 for path, (value, _) in icicle.items()} == approx(served)
    assert icicle[fsu] == approx((38, 38), abs=.1)
    assert icicle["backend_bound/core_bound"] == approx((49, 49 - 45), abs=.1)
    advice = yaml.safe_load((ROOT / "metrics/advice.yaml").read_text())["categories"]
    assert [row["Share"] for row in shown["What to try"]] == ["58.0%", "49.0%", "45.0%", "38.0%"]
    assert shown["What to try"][-1] == {
        "Category": advice[fsu]["title"], "Share": "38.0%", "Kind of fix": advice[fsu]["fix"]}
    colours = draw(dashboard, "Level 1 over time")["Level 1 over time"]
    assert colours["Backend bound"] == advice["backend_bound"]["color"]


def test_stall_shares_are_drawn_as_parts_of_all_cycles(view, draw):
    shown = draw(view("topdown", LATE, workload=WEB), picture="stalls", about="Neoverse N1")
    assert widths(shown["Sunburst"]) == approx(
        {"frontend_stalls": .45, "backend_stalls": .25, "other": .3}, abs=.001)
    assert icicle_paths(shown["Icicle"]).keys() == {"frontend_stalls", "backend_stalls"}
    assert shown["Icicle"][0][3] == approx(30, abs=.1)
    assert [row["Category"] for row in shown["What to try"]] == ["Frontend stalls"]


def test_a_node_without_a_pmu_has_no_tree(view, draw):
    shown = draw(view("topdown", LATE, instance="guest"), "Sunburst", "Icicle", "What to try")
    assert shown == {"Sunburst": {}, "Icicle": [], "What to try": []}


def made_up(name, title, *results):
    """A scene of one panel, whose queries gave these (labels, value) pairs."""
    panel, = (panel for panel in DASHBOARDS[name]["panels"] if panel["title"] == title)
    answers = [[{"metric": labels, "value": [0, str(value)]} for labels, value in result]
               for result in results]
    return {"caption": "", "panels": [{**panel, "results": answers}]}


def test_the_sunburst_fits_overflowing_children_and_drops_orphans(call):
    served = {"retiring": .6, "backend_bound": .4, "backend_bound/memory_bound": .6,
              "backend_bound/a_user_s": .2, "frontend_bound/fetch_latency": .1}
    scene = made_up("topdown", "Sunburst", [({"category": key}, served[key]) for key in served])
    slices = call("draw", scene)["Sunburst"]
    assert_nested(slices)
    assert widths(slices) == approx(
        {"retiring": .6, "backend_bound": .4, "backend_bound/memory_bound": .3,
         "backend_bound/a_user_s": .1})


def test_the_icicle_keeps_every_category_under_its_parent(call):
    families = yaml.safe_load((ROOT / "metrics/families.yaml").read_text())["families"]
    paths = list(families["topdown"]["members"])
    nodes = [({"path": f"all/{path}", "label": path.rpartition("/")[2],
               "level": str(path.count("/") + 1)}, .01) for path in reversed(paths)]
    nodes.append(({"path": "all/", "label": "all", "level": "0"}, 1))
    selves = [({"path": labels["path"]}, 0) for labels, _ in nodes]
    rows = call("draw", made_up("topdown", "Icicle", nodes, selves))["Icicle"]
    assert icicle_paths(rows).keys() == set(paths)


@pytest.mark.parametrize("namespace, gain, loss", [
    ("shop", "better (green)", "worse (red)"), ("staging", "worse (red)", "better (green)")])
def test_pgo_and_its_rollback_are_coloured_the_right_way_round(view, draw, namespace, gain, loss):
    forward = namespace == "shop"
    dashboard = view("compare", HOUR, workload="redpanda", namespace=namespace)
    shown = draw(dashboard, "Before $before", "After $after", "Changes",
                 picture="compare" if forward else None,
                 about="Redpanda's published level 1 before and after PGO; the rest is made up")
    plain, pgo = ("Before", "After") if forward else ("After", "Before")
    assert widths(shown[f"{plain} plain"])["frontend_bound"] == approx(.51, abs=.001)
    assert widths(shown[f"{pgo} pgo"])["frontend_bound"] == approx(.379, abs=.001)
    rows = by(shown["Changes"], "Metric")
    for metric, old, new, verdict in [
            ("Frontend bound", 51, 37.9, gain), ("Bad speculation", 10.3, 9.5, gain),
            ("Retiring", 30.9, 36.6, gain), ("Backend bound", 7.8, 16, loss),
            ("IPC", 1.1, 1.35, gain), ("L1 instruction misses", 42, 25, gain),
            ("L1 data misses", 24, 24, "-"), ("Snoops", .9, .9, "-")]:
        row = rows[metric]
        assert [float(row[column]) for column in (plain, pgo, "Change")] == approx(
            [old, new, new - old if forward else old - new], abs=.15), metric
        assert row["Verdict"] == verdict, metric
    assert list(rows)[:5] == [
        "IPC", "Backend bound", "Bad speculation", "Frontend bound", "Retiring"]
    assert rows["Retiring / Heavy operations"]["Verdict"] == "-"


def test_a_neighbour_gets_no_verdict(view, draw):
    rows = draw(view("compare", HOUR, **REDPANDA, cpu_model="zen5"), "Changes")["Changes"]
    assert {row["Verdict"] for row in rows} == {"-"}


def test_a_side_that_was_not_measured_is_no_zero(view, draw, call):
    rows = draw(view("compare", LATE, workload=WEB, shift="1d"), "Changes")["Changes"]
    assert {(row.get("Before", "-"), row.get("Change", "-"), row.get("Verdict", "-"))
            for row in rows} == {("-", "-", "-")}
    row = {"section": "3", "unit": "per 1,000 instructions", "sign": "-1", "floor": "3"}
    both, one = {**row, "metric": "cache_misses/l2"}, {**row, "metric": "cache_misses/llc"}
    scene = made_up("compare", "Changes", [(both, 4), (one, 9)], [(both, 8)])
    assert [[row[column] for column in ("Before", "After", "Change", "Verdict")]
            for row in call("draw", scene)["Changes"]] == [
        ["4.00", "8.00", "4.00", "worse (red)"], ["9.00", "-", "-", "-"]]


def test_the_fleet_s_tables_are_ranked(view, draw):
    shown = draw(view("fleet", LATE), picture="fleet", about="eight machines")
    assert shown["Frontend bound: cores lost"][:2] == [
        {"Workload": "redpanda", "Namespace": "shop", "Cores": "1.00"},
        {"Workload": WEB, "Namespace": "", "Cores": "0.90"}]
    assert shown["DRAM bandwidth"][:2] == [
        {"Node": "llm", "Socket": "0", "Bandwidth": "250.0 GB/s", "Of peak": "99%"},
        {"Node": "dgemm", "Socket": "0", "Bandwidth": "117.0 GB/s", "Of peak": "46%"}]
    assert shown["Where the PMU is missing"] == [
        {"Node": "guest", "Reason": "no_pmu: the kernel offers no hardware PMU"}]


def test_the_signature_has_a_row_for_each_workload(view, draw):
    shown = draw(view("memory", LATE, instance="ampere"), picture="memory", about="AmpereOne")
    columns = "Workload", "IPC", "Invalidations", "Snoops"
    assert [[row[column] for column in columns] for row in shown["False-sharing signature"]] == [
        [service("sharing"), "0.47", "6.74", "6.85"], [service("padded"), "1.17", "0.01", "0.06"]]


def test_health_explains_what_is_absent(view, draw):
    shown = draw(view("health", LATE), picture="health", about="eight machines")
    assert {"Metric": "cycles", "Scope": "node", "Nodes": "1",
            "Reason": "no_pmu: the kernel offers no hardware PMU"} in shown["Absent metrics"]
    assert by(shown["Exporters"], "Node")["amd"]["CPU model"] == "zen5"


@pytest.mark.parametrize("values", [[WEB], ["[::1]:10180"], ["a|b", "c.d(e)+"]])
@pytest.mark.parametrize("as_regex", [False, True])
def test_the_quick_tests_escape_variables_as_grafana_does(call, values, as_regex):
    assert escaped(values, as_regex) == call("escaped", values, as_regex)
