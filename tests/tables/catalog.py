"""Our side: the tables as the product's C code loads and evaluates them, through describe.c."""

import json
import subprocess
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from harness import ROOT, SANITIZED

DESCRIBE = SANITIZED / "tests/tables/describe"
SOFTWARE_DOMAIN, UNCORE_DOMAIN = 0, 1
MODELS = """skylakex cascadelakex icelakex sapphirerapids emeraldrapids graniterapids sierraforest
    alderlake zen2 zen3 zen4 zen5 neoverse-n1 neoverse-v1 neoverse-n2 neoverse-v2 neoverse-n3
    neoverse-v3 ampereone ampereonex generic""".split()
# A core is a model, or one core type of a hybrid.
CORES = [core for model in MODELS for core in (
    [f"{model}/performance", f"{model}/efficient"] if model == "alderlake" else [model])]


@cache
def read_yaml(path: str) -> Any:
    return yaml.load((ROOT / path).read_text(), yaml.CSafeLoader)


def describe_all(requests: list[dict[str, Any]], program: Path = DESCRIBE) -> list[Any]:
    """A request has `model`, or `vendor`, `family` and `part`; and may have `revision`, `smt`,
    `all_sets`, `config`, and the indexes of events to do `without`. With `samples` (each event's
    count, then the seconds) metrics get `values`. With `counters`, and the `fixed` events that need
    none, the planner runs."""
    output = subprocess.run([program], input="\n".join(map(json.dumps, requests)), text=True,
                            stdout=subprocess.PIPE, check=True).stdout
    answers = [json.loads(line) for line in output.splitlines()]
    for answer in answers:
        if "error" in answer:
            raise ValueError(answer["error"])
    return answers


def describe(core: str, program: Path = DESCRIBE, **request: Any) -> Any:
    """Events keep their `index` in the model; another core type's entries are left out."""
    model, _, core_type = core.partition("/")
    answer, = describe_all([{"model": model, **request}], program)
    answer["event_count"] = len(answer["events"])
    for index, event in enumerate(answer["events"]):
        event["index"] = index
    for key in answer.keys() & {"events", "terms", "metrics", "groups"}:
        answer[key] = [item for item in answer[key] if item["core_type"] in (None, core_type)]
    answer["metrics"] = {metric["id"]: metric for metric in answer["metrics"] if metric["formulas"]}
    return answer


@cache
def table(core: str, program: Path = DESCRIBE) -> Any:
    return describe(core, program, all_sets=True, smt=True)


def hardware_events(core: str, program: Path = DESCRIBE) -> list[Any]:
    return [event for event in table(core, program)["events"] if event["domain"] != SOFTWARE_DOMAIN]


def indexes(core: str, globs: list[str]) -> list[int]:
    return [event["index"] for event in table(core)["events"] if matches(event["name"], globs)]


def matches(text: str, globs: list[str]) -> bool:
    return any(fnmatchcase(text, glob) for glob in globs)
