"""Reads references.yaml: what each table is held against."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tables.catalog import matches, read_yaml

REFERENCES = read_yaml("tests/tables/references.yaml")


class Claim(NamedTuple):
    metric: str
    expression: str
    kind: str  # "same", "ours", or a key of `differences`


def checks(core: str) -> list[Any]:
    return [check for check in REFERENCES["checks"] if core in check["cores"]]


def claims(check: Any) -> Iterator[Claim]:
    kinds = {"same": check.get("same", {}), "ours": check.get("ours", {}),
             **check.get("different", {})}
    for kind, expressions in kinds.items():
        for metric, expression in expressions.items():
            yield Claim(metric, expression, kind)


def is_uncovered(code: str) -> bool:
    return any(matches(code, entry["codes"]) for entry in REFERENCES["uncovered"])
