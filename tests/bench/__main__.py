"""`make bench`: the exporter beside its peers. docs/performance.md explains each row."""

import os
import platform
import subprocess
import sys

from bench import collection, scrapes, switches
from bench.results import Results
from harness import BUILD, ROOT
from harness.cgroups import why_no_cgroups
from sim.cost import large_machine


def files(results: Results) -> None:
    results.heading("Reports on large files")
    subprocess.run([sys.executable, ROOT / "tests/files/bench.py", BUILD], check=True)


ROWS = {
    "switches": switches.overhead,
    "budgets": switches.budgets,
    "accuracy": switches.accuracy,
    "collection": collection.cost,
    "scrape": scrapes.cost,
    "scale": collection.scale,
    "simulated": large_machine,
    "startup": collection.startup,
    "files": files,
}


def main(chosen: list[str]) -> str | None:
    if unknown := set(chosen) - set(ROWS):
        return f"There is no row {', '.join(unknown)}. The rows are: {' '.join(ROWS)}"
    if reason := why_no_cgroups():
        return f"Cannot run the benchmark: {reason}"
    print(f"Linux {platform.release()} on {os.cpu_count()} {platform.machine()} CPUs, load average "
          f"{os.getloadavg()[0]:.1f}. Figures are medians, with quartiles.")
    results = Results()
    for name in chosen or ROWS:
        ROWS[name](results)
    return f"\nTargets missed: {results.missed}" if results.missed else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
