"""What holds for every table, with no vendor's file."""

import re
import subprocess
from collections import Counter
from fnmatch import filter as matching

import pytest

from tables.catalog import (CORES, UNCORE_DOMAIN, describe, hardware_events, indexes, read_yaml,
                            table)

FAMILIES = read_yaml("metrics/families.yaml")["families"]
WITH_SLOTS = ["icelakex", "sapphirerapids", "emeraldrapids", "graniterapids",
              "alderlake/performance"]
INTEL_FIXED = ["cycles", "instructions", "TOPDOWN.SLOTS", "PERF_METRICS.*"]


def counters(core):
    """How many general counters there are with SMT on, and what needs none of them."""
    if "lake" in core or "rapids" in core or core == "sierraforest":
        fewer = {"skylakex": 4, "cascadelakex": 4, "alderlake/efficient": 6}
        return fewer.get(core, 8), INTEL_FIXED
    if core.startswith("ampere"):
        return 10, []
    return 6, ["cycles"] if core.startswith("neoverse") else []


def plan(core, general, fixed, without=(), **request):
    return describe(core, counters=general, fixed=indexes(core, fixed),
                    without=indexes(core, without), **{"smt": True, **request})


def absent(answer):
    return {id: metric["reason"] for id, metric in answer["metrics"].items()
            if metric["reason"] not in ("none", "off")}


def served(answer):
    return {id for id, metric in answer["metrics"].items() if metric["reason"] == "none"}


def first_class_groups(answer):
    return sum(group["first_class"] for group in answer["groups"])


@pytest.mark.parametrize("core", CORES)
def test_all_sets_are_served_with_one_counter_taken_and_no_fixed_cycle_counter(core):
    general, fixed = counters(core)
    fixed = [name for name in fixed if name != "cycles"]
    # Skylake has so few that it can spare only one of the two.
    assert not absent(plan(core, max(general - 1, 4), fixed, all_sets=True))


@pytest.mark.parametrize("core", CORES)
def test_the_default_sets_take_few_groups_and_level_1_only_one(core):
    # Skylake needs two more events with SMT, which four counters cannot hold with the rest.
    answer = plan(core, *counters(core), smt=counters(core)[0] > 4)
    assert first_class_groups(answer) == 1
    assert len(answer["groups"]) <= (13 if counters(core)[0] == 4 else 7)


@pytest.mark.parametrize("core", WITH_SLOTS)
def test_a_guest_without_the_slots_counter_keeps_the_whole_tree(core):
    answer = plan(core, 8, ["instructions"], without=["TOPDOWN.SLOTS", "PERF_METRICS.*"])
    assert not absent(answer)
    assert first_class_groups(answer) == 1


def test_a_neoverse_guest_without_slot_events_gets_stall_shares_first():
    answer = plan("neoverse-v2", 6, ["cycles"], without=["STALL_SLOT*"])
    assert {"stall_cycles/frontend", "stall_cycles/backend"} <= served(answer)
    assert all(id.startswith("topdown") for id in absent(answer))
    assert first_class_groups(answer) == 1


@pytest.mark.parametrize("core, config, directions", [
    ("neoverse-n1", "sets: {}", {"total"}),
    ("neoverse-n1", "sets: {altra: true}", {"read", "write"}),
    ("ampereone", "sets: {}", {"total"}),
    ("ampereone", "sets: {unconfirmed: true}", {"read", "write"})])
def test_dram_has_a_total_only_where_it_has_no_split(core, config, directions):
    ids = served(plan(core, *counters(core), config=config))
    assert {id.partition("/")[2] for id in ids if id.startswith("dram_bytes/")} == directions


@pytest.mark.parametrize("core, part, epyc", [
    ("zen4", 0x11, True), ("zen4", 0x61, False), ("zen4", 0x74, False), ("zen4", 0xa0, True),
    ("zen5", 0x02, True), ("zen5", 0x11, True), ("zen5", 0x24, False), ("zen5", 0x44, False)])
def test_the_data_fabric_stands_in_for_the_memory_controllers_only_on_epyc(core, part, epyc):
    answer = plan(core, 6, [], without=["umc_*"], vendor="AuthenticAMD", part=part)
    assert absent(answer).keys() == (set() if epyc else {"dram_bytes/read", "dram_bytes/write"})


@pytest.mark.parametrize("core", CORES)
def test_no_node_vanishes_when_every_event_that_can_be_zero_is(core):
    ours = table(core)
    counts = [0] * (ours["event_count"] + 1)
    for event in ours["events"]:
        # The fields of PERF_METRICS can each be zero, but not all at once.
        counts[event["index"]] = 1e9 * (event["busy"] or event["name"] == "PERF_METRICS.RETIRING")
    metrics = describe(core, smt=True, samples=[counts])["metrics"]
    assert not [id for id, metric in metrics.items()
                if id.startswith("topdown") and metric["values"] == [None]]


@pytest.mark.parametrize("core", CORES)
def test_every_event_and_term_is_used_and_every_name_means_one_event(core):
    ours = table(core)
    formulas = [text for item in [*ours["metrics"].values(), *ours["terms"]]
                for text in item["formulas"]]
    used = set(re.findall(r"[\w.]+", " ".join(formulas)))
    assert {item["name"] for item in ours["events"] + ours["terms"]} <= used
    names = Counter(name.lower() for event in ours["events"]
                    for name in [event["name"], *event["aliases"]])
    assert names.most_common(1)[0][1] == 1, names.most_common(1)


def test_a_server_glob_matches_no_free_running_pmu():
    globs = {event["code"].partition("/")[0] for core in CORES if "alderlake" not in core
             for event in hardware_events(core) if event["domain"] == UNCORE_DOMAIN}
    pmus = ["uncore_imc_0", "uncore_imc_11", "uncore_imc_free_running_0"]
    assert {pmu for glob in globs for pmu in matching(pmus, glob)} == set(pmus[:2])


def test_the_last_part_of_a_category_means_one_thing_under_every_parent():
    meanings = {}
    for path, node in FAMILIES["topdown"]["members"].items():
        meaning = node["meaning"] if isinstance(node, dict) else node
        assert meanings.setdefault(path.rpartition("/")[2], meaning) == meaning, path


def test_promtool_accepts_every_name():
    text = ""
    for family in FAMILIES.values():
        prefix = "pmu_" if family.get("per_socket") else "pmu_node_"
        labels = f'{{{family["label"]}="x"}}' if "label" in family else ""
        for kind, suffix in ("counter", "_total"), ("gauge", ""):
            if kind in family:
                name = prefix + family[kind] + suffix
                text += (f"# HELP {name} {family[kind + '_help']}\n# TYPE {name} {kind}\n"
                         f"{name}{labels} 1\n")
    result = subprocess.run(["promtool", "check", "metrics"], input=text, text=True,
                            capture_output=True)
    assert (result.returncode, result.stderr) == (0, "")
