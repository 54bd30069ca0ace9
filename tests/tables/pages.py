"""Writes docs/metrics.md and docs/cpus.md: the templates here, filled in from the tables."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template
from typing import Any

from harness import ROOT
from tables.catalog import CORES, MODELS, hardware_events, matches, read_yaml, table
from tables.references import REFERENCES, checks, claims

SHARED = read_yaml("metrics/families.yaml")
FAMILIES = SHARED["families"]
DIFFERENCES = list(REFERENCES["differences"])
LONGEST_LIST = 7


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [heading, *rows]]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]])


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def cores_with(id: str, program: Path) -> str:
    have = [core for core in CORES if id in table(core, program)["metrics"]]
    lack = [core for core in CORES if core not in have]
    if len(have) <= len(lack):
        return ", ".join(have)
    return "all but " + ", ".join(lack) if lack else "all"


def family_section(id: str, family: Any, program: Path) -> str:
    prefix = "pmu_" if family.get("per_socket") else "pmu_S_"
    lines = [f"- `{prefix}{family[kind]}{suffix}`: {family[kind + '_help']}"
             for kind, suffix in (("counter", "_total"), ("gauge", "")) if kind in family]
    text = f"### {id}\n\n" + "\n".join(lines) + "\n\n"
    if "members" not in family:
        return text + f"Set `{family['set']}`. CPUs: {cores_with(id, program)}."
    members = {name: member if isinstance(member, dict) else {"meaning": member}
               for name, member in family["members"].items()}
    return text + markdown_table([f"`{family['label']}`", "Meaning", "Set", "CPUs"], (
        [code([name]), member["meaning"], sets_of(f"{id}/{name}", program),
         cores_with(f"{id}/{name}", program)] for name, member in members.items()))


def sets_of(id: str, program: Path) -> str:
    metrics = [table(core, program)["metrics"].get(id) for core in CORES]
    return code(dict.fromkeys(metric["set"] for metric in metrics if metric))


def metrics_page(program: Path) -> dict[str, str]:
    return {
        "sets": markdown_table(["Set", "Default", "Holds"], (
            [code([name]), "on" if entry["default"] else "off", entry["help"]]
            for name, entry in SHARED["sets"].items())),
        "families": "\n\n".join(family_section(id, family, program)
                                for id, family in FAMILIES.items()),
        "reasons": markdown_table(["`reason`", "The metric is absent because"], (
            [code([name]), meaning]
            for name, meaning in table("generic", program)["reasons"].items())),
    }


def inherited(name: str, key: str) -> Any:
    file = read_yaml(f"metrics/cpus/{name}.yaml")
    return file[key] if key in file else inherited(file["inherits"][0], key)


def model_row(model: str) -> list[str]:
    file = read_yaml(f"metrics/cpus/{model}.yaml")
    rules = [f"implementer {rule['family']:#x}, part {rule['models']}" if rule["vendor"] == "arm"
             else f"{rule['vendor']} {rule['family']}, model {rule['models']}"
             + (f", stepping {rule['revisions']}" if "revisions" in rule else "")
             for rule in file.get("match", [])]
    return [f"[`{model}`](../metrics/cpus/{model}.yaml)", file["title"],
            "; ".join(rules).replace(",0x", ", 0x") or "No other match",
            inherited(model, "verified")]


def verdict(core: str, id: str) -> str:
    kinds = {claim.kind for check in checks(core) for claim in claims(check) if claim.metric == id}
    notes = [str(number) for number, kind in enumerate(DIFFERENCES, 1) if kind in kinds]
    if notes:
        return f"formula ({', '.join(notes)})"
    if "same" in kinds:
        return "formula"
    return "none" if id in REFERENCES["unchecked"].get(core, []) else "events"


def event_list(metric: Any) -> str:
    names = list(dict.fromkeys(metric["events"]))
    if len(names) > LONGEST_LIST:
        return f"{code(names[:2])} and {len(names) - 2} more"
    return code(names) or "from other nodes"


def core_table(core: str, program: Path) -> str:
    return markdown_table(["Metric", "Events", "Checked"], (
        [code([id]), event_list(metric), verdict(core, id)]
        for id, metric in table(core, program)["metrics"].items() if metric["set"] != "software"))


def cpus_page(program: Path) -> dict[str, str]:
    alike: dict[str, list[str]] = {}
    for core in CORES:
        alike.setdefault(core_table(core, program), []).append(core)
    events = [event for core in CORES for event in hardware_events(core, program)]
    return {
        "models": markdown_table(["Model", "Processors", "Recognised by", "Verified"],
                                 map(model_row, MODELS)),
        "uncovered": markdown_table(["Events", "What they rest on"], (
            [code(dict.fromkeys(event["name"] for event in events
                                if matches(event["code"], entry["codes"]))), entry["reason"]]
            for entry in REFERENCES["uncovered"])),
        "differences": "\n".join(f"{number}. {reason}" for number, reason
                                 in enumerate(REFERENCES["differences"].values(), 1)),
        "cores": "\n\n".join(f"### {', '.join(cores)}\n\n{text}" for text, cores in alike.items()),
    }


def pages(program: Path) -> dict[Path, str]:
    def page(name: str, parts: dict[str, str]) -> str:
        template = f"tests/tables/{name}.in"
        return (f"<!-- Written by `make docs` from the CPU tables and {template}. -->\n"
                + Template((ROOT / template).read_text()).substitute(parts))

    return {ROOT / "docs/metrics.md": page("metrics.md", metrics_page(program)),
            ROOT / "docs/cpus.md": page("cpus.md", cpus_page(program))}


if __name__ == "__main__":
    for path, text in pages(Path(sys.argv[1])).items():
        path.write_text(text)
