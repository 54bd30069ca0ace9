"""Every formula against the vendor's own, on seeded random counts, before the tree is fitted.

A count belongs to an encoding, not to a name, so both sides must also count the same events."""

import random
from functools import cache

import pytest

from tables import vendors
from tables.catalog import CORES, describe, indexes, read_yaml, table
from tables.references import REFERENCES, checks, claims

SAMPLES = 60
KNOWN = [core for core in CORES if core != "generic"]
CLOCKS = [vendors.parse_code(code) for code in
          ("event=0x3c", "event=0x3c,any", "slots", "event=0xa4,umask=1")]
SECONDS = dict.fromkeys(["DURATIONTIMEINSECONDS", "duration_time", "const_sampletime"], 1)


@cache
def count(sample, encoding):
    """Intel's clocks are mostly the larger, or its clamped remainders would seldom be positive."""
    draw = random.Random(f"{sample} {encoding.pmu} {sorted(encoding.terms)}")
    return round(10 ** draw.uniform(6, 8) * (20 if encoding in CLOCKS else 1))


def our_values(core, machine):
    ours = table(core)
    samples = [[1] * (ours["event_count"] + 1) for _ in range(SAMPLES)]
    for event in ours["events"]:
        encoding = vendors.parse_code(event["code"])
        for sample, counts in enumerate(samples):
            counts[event["index"]] = count(sample, encoding)
    without = indexes(core, machine.get("without", []))
    assert len(without) >= len(machine.get("without", []))
    request = {"all_sets": True, **machine, "without": without, "samples": samples}
    return {id: metric["values"] for id, metric in describe(core, **request)["metrics"].items()}


@vendors.needed
@pytest.mark.parametrize("core", KNOWN)
def test_every_formula_agrees_with_the_vendors(core):
    by_machine, wrong = {}, {}
    for check in checks(core):
        machine = {"smt": True, **check.get("machine", {})}
        if str(machine) not in by_machine:
            by_machine[str(machine)] = our_values(core, machine)
        source = vendors.source(REFERENCES["sources"][core][check["source"]])
        constants = {**SECONDS, "HYPERTHREADING_ON": machine["smt"], "#SMT_on": machine["smt"],
                     "#core_wide": not machine["smt"]}
        for claim in claims(check):
            theirs = [source.evaluate(claim.expression, lambda event: count(sample, event),
                                      constants) for sample in range(SAMPLES)]
            assert len(set(theirs)) > 5, f"{claim.metric} is too often clamped to prove anything"
            if by_machine[str(machine)][claim.metric] != pytest.approx(theirs, rel=1e-9, abs=1e-12):
                wrong[claim.metric, check["source"], str(machine)] = claim.expression
    assert not wrong


@pytest.mark.parametrize("core", KNOWN)
def test_no_metric_escapes_the_comparison(core):
    families = read_yaml("metrics/families.yaml")["families"]
    software = {id for id, family in families.items() if family["set"] == "software"}
    claimed = {claim.metric for check in checks(core) for claim in claims(check)}
    unclaimed = table(core)["metrics"].keys() - claimed - software - {"invalidations_per_snoop"}
    assert unclaimed == set(REFERENCES["unchecked"].get(core, []))


@pytest.mark.parametrize("core", ["skylakex", "icelakex", "sapphirerapids", "ampereone"])
def test_invalidations_per_snoop_is_the_quotient_of_the_two_counters(core):
    values = our_values(core, {})
    pairs = zip(values["coherence_events/invalidation"], values["coherence_events/snoop"])
    assert values["invalidations_per_snoop"] == pytest.approx([a / b for a, b in pairs])


def test_every_difference_has_a_reason_and_every_reason_a_use():
    kinds = {claim.kind for check in REFERENCES["checks"] for claim in claims(check)}
    assert kinds - {"same", "ours"} == REFERENCES["differences"].keys()
