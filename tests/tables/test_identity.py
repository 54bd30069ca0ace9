"""Which table a processor gets."""

import csv
import re

import pytest

from harness import ROOT, VENDOR
from tables import vendors
from tables.catalog import MODELS, describe_all, hardware_events, read_yaml

INTEL, AMD = ("GenuineIntel", 6), "AuthenticAMD"
EDGES = {
    (*INTEL, 0x55, 4): "skylakex",
    (*INTEL, 0x55, 5): "cascadelakex",
    (*INTEL, 0x55, 11): "cascadelakex",  # Cooper Lake
    (*INTEL, 0x5e, 3): "generic",  # Skylake for desktops
    (*INTEL, 0x6c, 1): "icelakex",
    (*INTEL, 0xbe, 0): "generic",  # Alder Lake-N has no performance cores
    (*INTEL, 0xdd, 0): "generic",  # Clearwater Forest
    ("GenuineIntel", 19, 0x8f, 0): "generic",
    (AMD, 6, 0x8f, 0): "generic",
    (AMD, 23, 0x2f, 0): "generic",  # Zen+
    (AMD, 23, 0x31, 0): "zen2",
    (AMD, 25, 0x0f, 0): "zen3",
    (AMD, 25, 0x10, 0): "zen4",
    (AMD, 25, 0x1f, 0): "zen4",
    (AMD, 25, 0x20, 0): "zen3",
    (AMD, 25, 0x5f, 0): "zen3",
    (AMD, 25, 0x60, 0): "zen4",
    (AMD, 25, 0xa0, 0): "zen4",
    (AMD, 26, 0x02, 0): "zen5",
    (AMD, 26, 0x4f, 0): "zen5",
    (AMD, 26, 0x7f, 0): "zen5",
    (AMD, 26, 0xd7, 0): "zen5",
    **{(AMD, 26, zen6, 0): "generic" for zen6 in (0x50, 0x5f, 0x80, 0xaf, 0xc0, 0xcf, 0xd8)},
    ("HygonGenuine", 24, 0x00, 0): "generic",
    ("arm", 0x41, 0xd0c, 0x31): "neoverse-n1",
    ("arm", 0x41, 0xd40, 0x11): "neoverse-v1",
    ("arm", 0x41, 0xd49, 0): "neoverse-n2",
    ("arm", 0x6d, 0xd49, 0): "neoverse-n2",  # Cobalt 100
    ("arm", 0x41, 0xd4f, 1): "neoverse-v2",
    ("arm", 0x41, 0xd8e, 0): "neoverse-n3",
    ("arm", 0x41, 0xd83, 0): "neoverse-v3",
    ("arm", 0x41, 0xd84, 1): "neoverse-v3",
    ("arm", 0xc0, 0xac3, 0): "ampereone",
    ("arm", 0xc0, 0xac4, 0): "ampereonex",
    ("arm", 0x41, 0xd0b, 0): "generic",  # Cortex-A76
    ("arm", 0x48, 0xd40, 0): "generic",  # another implementer's part of V1's number
}


def request(identity, **rest):
    return dict(zip(("vendor", "family", "part", "revision"), identity), **rest)


def chosen(identities):
    answers = describe_all([request(identity) for identity in identities])
    return {identity: answer["model"] for identity, answer in zip(identities, answers)}


def test_the_tables_are_the_public_models():
    files = {path.stem: read_yaml(str(path.relative_to(ROOT)))
             for path in (ROOT / "metrics/cpus").glob("*.yaml")}
    assert {name: file["model"] for name, file in files.items() if "model" in file} == {
        model: model for model in MODELS}


def test_processors_at_the_edges_get_the_right_table():
    assert chosen(list(EDGES)) == EDGES


@vendors.needed
def test_intel_processors_get_the_table_that_intel_names():
    expected = {}
    for row in csv.DictReader((VENDOR / "intel-perfmon/mapfile.csv").open()):
        family, model, steppings = re.fullmatch(
            r"GenuineIntel-(\d+)-(\w+)(?:-\[(\w+)\])?", row["Family-model"]).groups()
        name = row["Filename"].rpartition("/")[2].partition("_")[0]
        if row["EventType"] == ("hybridcore" if name == "alderlake" else "core"):
            for stepping in steppings or "0":
                identity = ("GenuineIntel", int(family), int(model, 16), int(stepping, 16))
                expected[identity] = name if name in MODELS else "generic"
    assert len(set(expected.values())) == 9
    assert chosen(list(expected)) == expected


@pytest.mark.parametrize("implementer, revision, frontend_bound", [
    (0x41, 0x00, 0.2), (0x41, 0x02, 0.2), (0x41, 0x03, 0.4), (0x41, 0x10, 0.4), (0x6d, 0x00, 0.2)])
def test_n2_subtracts_its_overcount_only_before_r0p3(implementer, revision, frontend_bound):
    events = hardware_events("neoverse-n2")
    counts = [0] * (events[-1]["index"] + 2)
    for event in events:
        counts[event["index"]] = {"cycles": 1000, "STALL_SLOT_FRONTEND": 2000}.get(event["name"], 0)
    answer, = describe_all([request(("arm", implementer, 0xd49, revision), samples=[counts])])
    values = {metric["id"]: metric["values"] for metric in answer["metrics"]}
    assert values["topdown/frontend_bound"] == [pytest.approx(frontend_bound)]
