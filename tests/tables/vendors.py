"""The vendors' side: their event and metric files, read and evaluated without any of our code."""

import json
import lzma
import re
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import pytest

from harness import VENDOR

needed = pytest.mark.skipif(not VENDOR.is_dir(), reason="set VENDOR_DIR to the vendors' files")
NAME = re.compile(r"(?<![\w.])(?!(?:if|else|min|max|d_ratio)\b)[A-Za-z_#][\w.%:=-]*(?:,\w+=\w+)*")
MODIFIERS = {r":c(?=\d)": ",cmask=", r":e(?=\d)": ",edge=", ":u0x": ",umask=0x",
             ":(SUP|k)$": ",kernel", ":perf_metrics": ""}


class Encoding(NamedTuple):
    """What a counter is programmed with, whatever the event is called."""
    pmu: str
    terms: frozenset

    def changed(self, **terms):
        return encoding(self.pmu, **{**dict(self.terms), **terms})


def encoding(pmu="core", **terms):
    return Encoding(pmu, frozenset((term, value) for term, value in terms.items() if value))


def parse_terms(text):
    pairs = (term.partition("=") for term in text.split(",") if term)
    return {name: int(value or "1", 0) for name, _, value in pairs}


def parse_code(code):
    """perf's syntax, which is also the tables'."""
    code, _, mode = code.partition(":")
    pmu, terms = code.split("/")[:2] if "/" in code else ("core", code)
    pmu = re.sub(r"_(\[0-9\])?\*$|_0$", "", pmu.lower())
    return encoding("core" if pmu in ("cpu", "armv8_pmuv3") else pmu, kernel=int(mode == "k"),
                    **parse_terms(terms))


@dataclass
class Source:
    events: dict  # by name in lower case
    metrics: dict = field(default_factory=dict)  # formulas on NAMEs, by name
    constants: dict = field(default_factory=dict)

    def event(self, name):
        """Understands Intel's modifiers (:c1) and perf's (,cmask=1 and :k). None if unknown."""
        for short, term in MODIFIERS.items():
            name = re.sub(short, term, name)
        name, _, terms = name.partition(",")
        found = self.events.get(name.lower())
        return found and found.changed(**parse_terms(terms))

    def evaluate(self, formula, count, constants):
        def value(name):
            if name in constants:
                return constants[name]
            if name in self.constants:
                return self.constants[name]
            if name in self.metrics:
                return self.evaluate(self.metrics[name], count, constants)
            assert self.event(name), f"the vendor's files have no {name}"
            return count(self.event(name))

        return eval(compiled(formula), {"__builtins__": {}, "value": value, "min": min, "max": max,
                                        "d_ratio": lambda a, b: a / b if b else 0})


@cache
def compiled(formula):
    return compile(NAME.sub(lambda name: f"value({name[0]!r})", formula).strip(), formula, "eval")


@cache
def read(pattern):
    path, = VENDOR.glob(pattern)
    return json.loads(lzma.decompress(path.read_bytes()) if path.suffix == ".xz"
                      else path.read_bytes())


# Which name in sysfs is which field of PERF_METRICS: Linux, arch/x86/events/intel/core.c.
INTEL_SYSFS_NAMES = {
    "TOPDOWN.SLOTS": "slots",
    "PERF_METRICS.RETIRING": "topdown-retiring",
    "PERF_METRICS.BAD_SPECULATION": "topdown-bad-spec",
    "PERF_METRICS.FRONTEND_BOUND": "topdown-fe-bound",
    "PERF_METRICS.BACKEND_BOUND": "topdown-be-bound",
    "PERF_METRICS.HEAVY_OPERATIONS": "topdown-heavy-ops",
    "PERF_METRICS.BRANCH_MISPREDICTS": "topdown-br-mispredict",
    "PERF_METRICS.FETCH_LATENCY": "topdown-fetch-lat",
    "PERF_METRICS.MEMORY_BOUND": "topdown-mem-bound",
}
# Intel lists the fixed counters under event 0. The kernel reaches them by these general codes.
INTEL_FIXED = {0x01: 0xc0, 0x02: 0x3c}
INTEL_UNITS = {"core": "core", "imc": "uncore_imc", "upi ll": "uncore_upi"}
INTEL_FIELDS = {"event": "EventCode", "umask": "UMask", "cmask": "CounterMask", "inv": "Invert",
                "edge": "EdgeDetect", "any": "AnyThread", "extension": "UMaskExt"}


def intel_events(entries):
    for entry in entries:
        pmu = INTEL_UNITS.get(entry.get("Unit", "core").lower())
        if not pmu:
            continue
        terms = {term: int((entry.get(key) or "0").split(",")[0], 0)
                 for term, key in INTEL_FIELDS.items()}
        register = "frontend" if entry.get("MSRIndex", "").lower() == "0x3f7" else "config1"
        terms[register] = int(entry.get("MSRValue", "0"), 0)
        if pmu == "core" and not terms["event"] and terms["umask"] in INTEL_FIXED:
            terms.update(event=INTEL_FIXED[terms["umask"]], umask=0)
        yield entry["EventName"].lower(), encoding(pmu, **terms)


def intel_metrics(pattern):
    def spelled_out(metric):
        names = {part["Alias"]: part["Name"] for part in metric["Events"] + metric["Constants"]}
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), metric["Formula"])

    return {metric["MetricName"]: spelled_out(metric) for metric in read(pattern)["Metrics"]}


def intel(folder, core=""):
    events = dict(intel_events(read(f"intel-perfmon/{folder}/events/*{core}_core.json*")["Events"]
                               + read(f"intel-perfmon/{folder}/events/*_uncore.json*")["Events"]))
    if "topdown.slots" in events:
        for name, code in INTEL_SYSFS_NAMES.items():
            events[name.lower()] = events[code] = parse_code(code)
    return Source(events, {} if core == "gracemont"
                  else intel_metrics(f"intel-perfmon/{folder}/metrics/*_metrics*"))


def perfspect(folder):
    return Source(source(f"intel {folder}").events,
                  intel_metrics(f"perfspect/intel/{folder.lower()}_*"))


def linux_entries(folder):
    return [entry for path in sorted((VENDOR / "linux-pmu-events" / folder).glob("*.json"))
            for entry in read(str(path.relative_to(VENDOR)))]


def linux_metrics(entries):
    return {entry["MetricName"]: re.sub(r"cpu\w*@|@|\\", "", entry["MetricExpr"])
            for entry in entries if {"MetricName", "MetricExpr"} <= entry.keys()}


def linux_intel(folder, intel_folder, core=""):
    unit = {"gracemont": "cpu_atom", "goldencove": "cpu_core"}.get(core)
    return Source(source(f"intel {intel_folder} {core}".strip()).events, linux_metrics(
        entry for entry in linux_entries(f"x86/{folder}") if entry.get("Unit") == unit))


AMD_UNITS = {None: "core", "L3PMC": "amd_l3", "DFPMC": "amd_df", "UMCPMC": "amd_umc"}


def linux_amd(folder):
    entries = linux_entries(f"x86/{folder}")
    events = {entry["EventName"]: encoding(
        AMD_UNITS[entry.get("Unit")], event=int(entry["EventCode"], 0),
        umask=int(entry.get("UMask", "0"), 0), rdwrmask=int(entry.get("RdWrMask", "0"), 0))
        for entry in entries if "EventCode" in entry}
    return Source({**events, "instructions": events["ex_ret_instr"]}, linux_metrics(entries))


def linux_ampere(folder):
    standard = {entry.get("EventName"): entry for entry in linux_entries("arm64")}
    entries = [{**standard.get(entry.get("ArchStdEvent", ""), {}), **entry}
               for entry in linux_entries(f"arm64/ampere/{folder}")]
    return Source({entry["EventName"].lower(): encoding(event=int(entry["EventCode"], 0))
                   for entry in entries if "EventCode" in entry}, linux_metrics(entries))


def linux_cmn():
    entries = linux_entries("arm64/arm/cmn/sys")
    return Source({entry["EventName"]: parse_code(f"arm_cmn/{entry['EventName']}/")
                   for entry in entries if "EventName" in entry}, linux_metrics(entries))


def linux_sbsa(name, slots):
    return Source(source(f"arm {name}").events,
                  linux_metrics(read("linux-pmu-events/arm64/sbsa.json")), {"#slots": int(slots)})


def arm(name):
    file = read(f"arm-telemetry/neoverse_{name}_*")
    return Source({name.lower(): encoding(event=int(event["code"], 16))
                   for name, event in file["events"].items()},
                  {name: metric["formula"] for name, metric in file["metrics"].items()})


def ampere(name):
    text = (VENDOR / f"ampere-pmu-profiler/events_{name}.txt").read_text()
    events = {name: encoding(event=int(code, 16))
              for name, code in re.findall(r"^([\w-]+)\s*\|\s*r(\w+)\s*$", text, re.M)}
    events.update({name: parse_code(code + "/")
                   for code, name in re.findall(r"^(ARM_CMN_0/.*),name='(\w+)'/", text, re.M)})
    metrics = {name: formula.replace("[", " ").replace("]", " ")
               for name, formula in re.findall(r"^([\w.%]+)\s*=(.*)", text, re.M)}
    # The profiler's script sets these for AmpereOne.
    return Source(events, metrics,
                  {"const_width": 4, "const_ixu_exec_width": 4, "const_fsu_exec_width": 2})


def aperf(*names):
    files = [read(f"aperf/{name}_pmu_config.json") for name in names]
    return Source({name.lower(): parse_code(code)
                   for file in files for name, code in file["events"].items()},
                  {name: formula for file in files for name, formula in file["metrics"].items()})


READERS = {reader.__name__: reader for reader in (
    intel, perfspect, linux_intel, linux_amd, linux_ampere, linux_cmn, linux_sbsa, arm, ampere,
    aperf)}


@cache
def source(words):
    """`words` is a reader's name and its arguments, as references.yaml has them."""
    reader, *arguments = words.split()
    return READERS[reader](*arguments)
