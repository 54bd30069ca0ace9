"""Times `report` on large files, which it makes under the build folder and removes again."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

EVENTS = ["cycles", "instructions", "branch-misses", "slots", "topdown-retiring",
          "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound", "INT_MISC.UOP_DROPPING",
          "L1D.REPLACEMENT"]
CPUS = 192
LINES: dict[str, Callable[[int, int, str], str]] = {
    "-x,": lambda cpu, count, event: f"@,CPU{cpu},{count},,{event},500123456,50.01,,\n",
    "table": lambda cpu, count, event: f"@ CPU{cpu:<4} {count:>18,}      {event:<60}(50.01%)\n",
    "-j": lambda cpu, count, event: (
        f'{{"interval" : @, "cpu" : "{cpu}", "counter-value" : "{count}.000000", "unit" : "", '
        f'"event" : "{event}", "event-runtime" : 500123456, "pcnt-running" : 50.01, '
        '"metric-value" : 0.000000, "metric-unit" : ""}\n'),
}


def write_perf_stat(path: Path, form: str, size: float) -> None:
    chance = random.Random(1)
    intervals = ["".join(LINES[form](cpu, chance.randrange(10**8, 10**10), event)
                         for event in EVENTS for cpu in range(CPUS)) for _ in range(7)]
    with path.open("w") as file:
        second = written = 0
        while written < size:
            second += 1
            written += file.write(intervals[second % 7].replace("@", f"{second:6}.000123456"))


def time_report(what: str, build: Path, path: Path, *flags: str) -> None:
    output = path.with_suffix(".html")
    began = time.monotonic()
    # A child's peak memory starts at its parent's, so a small process has to stand between.
    peak = subprocess.run(
        ["/usr/bin/time", "-f", "%M %U %S", build / "pmu_exporter", "report", "--format=html",
         "-o", output, *flags, path], check=True, stderr=subprocess.PIPE, text=True).stderr
    kilobytes, user, system = map(float, peak.split()[-3:])
    print(f"{what:<40} {path.stat().st_size / 1e6:7.1f} MB in: "
          f"{time.monotonic() - began:6.2f} s, {user + system:6.2f} s of CPU, "
          f"{kilobytes / 1e3:5.1f} MB resident, {output.stat().st_size / 1e6:.2f} MB of HTML",
          flush=True)
    os.remove(output)


def main() -> None:
    build = Path(sys.argv[1])
    with tempfile.TemporaryDirectory(dir=build) as folder:
        path = Path(folder) / "input"
        for form, size in [("-x,", 1e5), ("-x,", 1e8), ("-x,", 1e9), ("table", 1e9), ("-j", 1e9)]:
            write_perf_stat(path, form, size)
            time_report(f"perf stat -A -I 1000 ({form})", build, path, "--cpu=sapphirerapids")
        for seconds in (360, 3600):
            subprocess.run([build / "tests/files/synthesize", path, "sapphirerapids", str(CPUS),
                            "500", str(seconds)], check=True)
            time_report(f"{seconds} s of {CPUS} CPUs and 500 cgroups", build, path)


if __name__ == "__main__":
    main()
