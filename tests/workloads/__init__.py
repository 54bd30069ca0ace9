"""Starts the programs of this folder, and reads the counts that they print."""

import json
import subprocess
from pathlib import Path

from harness import BUILD

PROGRAMS = BUILD / "tests" / "workloads"
Counts = dict[str, float]


def counts_by_role(output: str) -> dict[str, Counts]:
    return {counts.pop("role"): counts for counts in map(json.loads, output.splitlines())}


class Load:
    def __init__(self, program: str, *words: object) -> None:
        self.process = subprocess.Popen([PROGRAMS / program, *map(str, words)],
                                        stdout=subprocess.PIPE, text=True)

    def wait_for_all(self) -> dict[str, Counts]:
        output, _ = self.process.communicate()
        assert self.process.returncode == 0, f"{self.process.args!r} failed"
        return counts_by_role(output)

    def wait(self) -> Counts:
        return self.wait_for_all()["main"]

    def stop(self) -> Counts:
        self.process.terminate()
        return self.wait()


def workload(kind: str, amount: float, cgroup: Path | None = None, cpu: int | None = None,
             peer: Path | None = None) -> Load:
    options = {"-g": cgroup, "-c": cpu, "-p": peer}
    return Load("workload", *(f"{flag}{value}" for flag, value in options.items()
                              if value is not None), kind, amount)


def churn(parent: Path, count: int, per_second: int, linger: int) -> Load:
    return Load("churn", parent, count, per_second, linger)
