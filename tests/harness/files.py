"""Reads a recording or perf stat file with tests/files/dump, or with `report`."""

import json
import subprocess

from harness import SANITIZED
from harness.exporter import Scrape

PROGRAM = SANITIZED / "pmu_exporter"
REFUSED = 3


class Dump(Scrape):
    """The file's totals, with all that the reader says about it as attributes."""

    def __init__(self, text):
        info, _, metrics = text.partition("\n")
        super().__init__(metrics)
        self.__dict__.update(json.loads(info))

    def noted(self, words):
        return any(words in note for note in self.notes)


def run_dump(source, model):
    """`source` is a path, or the file's text or bytes."""
    data = source.encode() if isinstance(source, str) else source
    in_memory = isinstance(data, bytes)
    return subprocess.run(
        [SANITIZED / "tests/files/dump", "-" if in_memory else source, *filter(None, [model])],
        input=data if in_memory else None, capture_output=True, timeout=120)


def dump(source, model=None):
    result = run_dump(source, model)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    return Dump(result.stdout.decode())


def refusal(source, model=None):
    result = run_dump(source, model)
    assert result.returncode == REFUSED, result.stderr.decode(errors="replace")
    return result.stderr.decode(errors="replace")


def reported(path, *flags):
    return Scrape(subprocess.run([PROGRAM, "report", "--format=openmetrics", *flags, path],
                                 stdout=subprocess.PIPE, text=True, check=True).stdout)


def values_of(scrape, *prefixes):
    """Every sample whose name starts with one of the prefixes, for pytest.approx."""
    return {f"{name}{sorted(labels.items())}": value for name, samples in scrape.samples.items()
            if name.startswith(prefixes) for labels, value in samples}
