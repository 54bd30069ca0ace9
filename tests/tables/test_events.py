"""Every event code against the vendors' files."""

import re
import subprocess
from functools import reduce
from operator import or_

import pytest

from tables import vendors
from tables.catalog import CORES, hardware_events, matches
from tables.references import REFERENCES, is_uncovered

KNOWN = [core for core in CORES if core != "generic"]


def vendor_encodings(event, sources):
    """What the files give for the event's name and for each of its aliases."""
    return {(name, source.event(name)) for source in sources
            for name in [event["name"], *event["aliases"]] if source.event(name)}


def is_union_of_listed_masks(ours, sources):
    wanted = dict(ours.terms).get("umask", 0)
    masks = [dict(listed.terms).get("umask", 0) for source in sources
             for listed in source.events.values()
             if listed.changed(umask=0) == ours.changed(umask=0)]
    return wanted and reduce(or_, (mask for mask in masks if mask & ~wanted == 0), 0) == wanted


@vendors.needed
@pytest.mark.parametrize("core", KNOWN)
def test_every_code_is_the_vendors(core):
    # AC03 borrows only formulas from AC04's file, and APerf's names are its own.
    by_key = {key: vendors.source(words) for key, words in REFERENCES["sources"][core].items()
              if (core, key) != ("ampereone", "ampere")}
    sources = by_key.values()
    by_name = [source for key, source in by_key.items() if key != "aperf"]
    wrong = {}
    for event in hardware_events(core):
        ours = vendors.parse_code(event["code"])
        if theirs := vendor_encodings(event, by_name):
            wrong.update({name: (event["code"], code) for name, code in theirs if code != ours})
        elif not (any(ours in source.events.values() for source in sources)
                  or core.startswith("zen") and is_union_of_listed_masks(ours, sources)
                  or is_uncovered(event["code"])):
            wrong[event["name"]] = (event["code"], None)
    assert not wrong


def test_the_list_of_uncovered_events_has_no_stale_entry():
    codes = {event["code"] for core in CORES for event in hardware_events(core)}
    for entry in REFERENCES["uncovered"]:
        for glob in entry["codes"]:
            assert any(matches(code, [glob]) for code in codes), glob


def test_generic_codes_are_those_that_perf_opens():
    for event in hardware_events("generic"):
        name = (event["aliases"] or [event["name"]])[0]
        log = subprocess.run(["perf", "stat", "-vv", "-e", name, "true"], text=True,
                             capture_output=True).stderr
        attribute = re.search(r"perf_event_attr:\n(.*?)\n---", log, re.S)[1]
        fields = {key: int(value, 0) for key, value in re.findall(r"(\w+) +(\w+)", attribute)
                  if key in ("type", "config", "exclude_user")}
        # On a hybrid machine the upper half of config names a PMU.
        assert vendors.parse_code(event["code"]) == vendors.encoding(
            {0: "hardware", 3: "hw_cache"}[fields.get("type", 0)],
            config=fields.get("config", 0) & 0xffffffff, kernel=fields.get("exclude_user", 0)), name
