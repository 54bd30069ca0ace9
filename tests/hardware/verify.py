"""Runs loads with known bottlenecks on this machine's PMU. Each must get its verdict, and agree
with perf stat. Prints the result as text to attach to a bug report."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

WARM_UP_SECONDS = 2
LEVEL_1 = ("retiring", "bad_speculation", "frontend_bound", "backend_bound")
# perf stat runs each load again, as counting at the same time would halve both tools' counters.
RELATIVE_TOLERANCE = .1
MPKI_TOLERANCE = .5
SHARE_TOLERANCE = .05
BANDWIDTH_TOLERANCE = .25  # a socket's traffic includes that of everything else on it


@dataclass(frozen=True)
class Load:
    name: str
    threads: int = 1
    under: tuple[str, ...] = ("",)  # the dominant category starts with one of these
    not_under: tuple[str, ...] = ()
    least: tuple[str, float] | None = None  # a metric that must be high
    shares_lines: bool = False


BACKEND, CORE = ("backend_bound",), ("backend_bound/core_bound",)
LOADS = [
    Load("frontend", under=("frontend_bound",)),
    # Some cores, and all that have only stall shares, book the refill on the frontend.
    Load("mispredicts", under=("bad_speculation", "frontend_bound"), least=("branch_misses", 20)),
    Load("dram_latency", under=BACKEND, not_under=CORE, least=("cache_misses/l1d", 50)),
    Load("stream", under=BACKEND, not_under=CORE),
    Load("floating_point", under=BACKEND, not_under=("backend_bound/memory_bound",)),
    Load("false_sharing", threads=2, shares_lines=True),
    Load("padded", threads=2),
]


@dataclass(frozen=True)
class Check:
    passed: bool | None  # None when this machine cannot tell
    text: str


def run(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr.strip()}")
    return done.stdout


def choose_cpus(sysfs: Path, allowed: set[int]) -> list[int]:
    """Two cores of one socket, under different L3 caches if it has several: AMD sees lines move
    only between those."""
    def same(a: int, b: int, name: str) -> bool:
        files = [sysfs / f"devices/system/cpu/cpu{cpu}" / name for cpu in (a, b)]
        return not files[0].exists() or files[0].read_text() == files[1].read_text()

    first = min(allowed)
    others = [cpu for cpu in sorted(allowed) if not same(first, cpu, "topology/core_cpus_list")
              and same(first, cpu, "topology/physical_package_id")]
    others.sort(key=lambda cpu: same(first, cpu, "cache/index3/shared_cpu_list"))
    return [first, *others[:1]]


def parse_perf(text: str) -> dict[str, float]:
    """The figures of `perf stat -x,`, by the exporter's names. perf's own formulas give level 1."""
    counts: dict[str, float] = {}
    figures = {}
    for fields in (line.split(",") for line in text.splitlines() if line.count(",") >= 4):
        if event := re.fullmatch(r"(?:cpu_core/)?([a-z-]+)/?", fields[2]):
            if fields[0].isdigit():
                counts[event[1]] = float(fields[0])
        metric = re.fullmatch(r"(%|percent)?(?:.*\s)?(?:tma_)?(\w+)", fields[-1].strip())
        if metric and metric[2] in LEVEL_1 and re.fullmatch(r"[\d.]+", fields[-2]):
            figures[f"topdown/{metric[2]}"] = float(fields[-2]) / (100 if metric[1] else 1)
    if counts.get("cycles") and counts.get("instructions"):
        figures["instructions"] = counts["instructions"] / counts["cycles"]
        if "branch-misses" in counts:
            figures["branch_misses"] = 1000 * counts["branch-misses"] / counts["instructions"]
    return figures


def values_of(report: Json) -> dict[str, float]:
    """Without a hybrid's core type: the loads stay on cores of one type."""
    return {key.partition("@")[0]: value for key, value in report["node"]["values"].items()}


def check_verdict(load: Load, report: Json) -> Iterator[Check]:
    verdict = max(report["node"]["verdicts"], key=lambda each: "title" in each)
    values = values_of(report)
    category = verdict.get("category", "")
    said = f"verdict: {verdict.get('title') or verdict['withheld']} [{category}]"
    if load.shares_lines and not any(key.startswith("coherence_events/") for key in values):
        yield Check(None, f"{said}; no coherence event is measured here")
    else:
        yield Check(category.startswith(load.under) and not category.startswith(load.not_under)
                    and (verdict.get("cause") == "false_sharing") == load.shares_lines, said)
    if load.least:
        metric, least = load.least
        yield (Check(values[metric] >= least, f"{metric}: {values[metric]:.3g}, at least {least}")
               if metric in values else Check(None, f"{metric} is not measured here"))


def check_agreement(report: Json, perf: dict[str, float]) -> Iterator[Check]:
    values = values_of(report)
    for metric in ("instructions", "branch_misses", *(f"topdown/{name}" for name in LEVEL_1)):
        title = "IPC" if metric == "instructions" else metric
        if metric not in values or metric not in perf:
            who = "the exporter" if metric not in values else "perf stat"
            yield Check(False if title == "IPC" else None, f"{title}: {who} has none")
            continue
        tolerance = (SHARE_TOLERANCE if metric.startswith("topdown/")
                     else max(RELATIVE_TOLERANCE * perf[metric],
                              MPKI_TOLERANCE if metric == "branch_misses" else 0))
        yield Check(abs(values[metric] - perf[metric]) <= tolerance,
                    f"{title}: {values[metric]:.3f}, perf stat {perf[metric]:.3f}")


def check_bandwidth(report: Json, own: float) -> Check:
    values = values_of(report)
    read = values.get("dram_bytes/read", values.get("dram_bytes/total"))
    if read is None:
        return Check(None, "DRAM traffic is not measured here")
    return Check(abs(read - own) <= BANDWIDTH_TOLERANCE * own,
                 f"DRAM reads: {read / 1e9:.1f} GB/s, by the load's own count {own / 1e9:.1f}")


def judge(load: Load, report: Json, perf: dict[str, float], own_bandwidth: float) -> list[Check]:
    checks = [*check_verdict(load, report), *check_agreement(report, perf)]
    return checks + ([check_bandwidth(report, own_bandwidth)] if own_bandwidth else [])


@dataclass
class Bench:
    exporter: Path
    loads: Path
    folder: Path
    seconds: float

    def has_pmu(self) -> bool:
        path = self.folder / "first.pmu"
        run(self.exporter, "record", "-o", path, "--", self.loads, "floating_point", 1,
            min(os.sched_getaffinity(0)))
        report = json.loads(run(self.exporter, "report", "--format=json", path))
        return "cycles" in values_of(report)

    def command(self, load: Load, cpus: list[int]) -> list[object]:
        return ["--", self.loads, load.name, WARM_UP_SECONDS + self.seconds, *cpus]

    def record(self, load: Load, cpus: list[int]) -> tuple[Json, float]:
        path = self.folder / f"{load.name}.pmu"
        own = run(self.exporter, "record", "-o", path, "-c", ",".join(map(str, cpus)),
                  *self.command(load, cpus))
        report = run(self.exporter, "report", "--format=json", "--from", WARM_UP_SECONDS, path)
        return json.loads(report), float(own)

    def perf_stat(self, load: Load, cpus: list[int]) -> dict[str, float]:
        path = self.folder / "perf.csv"
        groups = run("perf", "list", "--raw-dump", "metricgroup").split()
        topdown = [["-M", group] for group in ("TopdownL1", "PipelineL1") if group in groups]
        figures: dict[str, float] = {}
        for choice in [*topdown[:1], ["-e", "cycles,instructions,branch-misses"]]:
            try:
                run("perf", "stat", "-x,", "-o", path, "-C", ",".join(map(str, cpus)), "-D",
                    1000 * WARM_UP_SECONDS, *choice, *self.command(load, cpus))
                figures |= parse_perf(path.read_text())
            except RuntimeError as error:  # the checks then say what perf stat lacks
                print(f"  {error}")
        return figures


def verify(bench: Bench) -> bool:
    cpus = choose_cpus(Path("/sys"), os.sched_getaffinity(0))
    checks = []
    for load in LOADS:
        print(f"\n{load.name}, on CPUs {cpus[:load.threads]}", flush=True)
        if load.threads > len(cpus):
            new = [Check(None, "it needs two cores")]
        else:
            report, own_bandwidth = bench.record(load, cpus[:load.threads])
            new = judge(load, report, bench.perf_stat(load, cpus[:load.threads]), own_bandwidth)
            if any(check.passed is False for check in new):
                print("  values:", ", ".join(f"{key} {value:.3g}"
                                             for key, value in values_of(report).items()))
        for check in new:
            print(f"  {({True: 'ok', False: 'FAILED', None: 'skipped'})[check.passed]:8}"
                  f"{check.text}")
        checks += [check.passed for check in new]
    print(f"\n{checks.count(True)} passed, {checks.count(False)} failed, "
          f"{checks.count(None)} skipped")
    return False not in checks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--seconds", type=float, default=10, help="of each run of each load")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.build / "pmu_exporter", options.build / "tests/hardware/loads",
                      Path(folder), options.seconds)
        try:
            print(run(bench.exporter, "--version") + run("perf", "--version")
                  + f"Linux {platform.release()} {platform.machine()}\n")
            print(subprocess.run([bench.exporter, "probe"], text=True, stdout=subprocess.PIPE,
                                 stderr=subprocess.STDOUT).stdout)
            if not bench.has_pmu():
                print("FAILED: no hardware PMU counts here, so nothing was verified. "
                      "The lines above say why.")
                return 1
            return 0 if verify(bench) else 1
        except (RuntimeError, FileNotFoundError) as error:
            print(f"FAILED: {error}")
            return 1


if __name__ == "__main__":
    sys.exit(main())
