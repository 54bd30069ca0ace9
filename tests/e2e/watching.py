"""What tests on a real kernel ask of a series of scrapes, and of the daemon's process."""

import os
import re
from contextlib import suppress
from pathlib import Path

import pytest

from harness.cgroups import why_no_cgroups

needs_cgroups = pytest.mark.skipif(bool(why_no_cgroups()), reason=why_no_cgroups())
by_both_methods = pytest.mark.parametrize("method", ["bpf", "perf"])
SOFTWARE = ("page_faults", "context_switches", "migrations", "busy_seconds")
QUICK = "--interval=200ms"
CPUS = sorted(os.sched_getaffinity(0))


def unsampled(method):
    """Settings without a budget, which the switches of other tests could spend."""
    return f"cgroups: {{method: {method}, budget: 1}}\n"


def taken_at(scrape):
    return scrape.value("pmu_exporter_snapshot_timestamp_seconds")


def info(scrape):
    return scrape.select("pmu_exporter_info")[0][0]


def later(exporter, seconds=1.0):
    """A scrape that is that much newer than the one served now. The default covers an interval of
    200 ms and two slices, so all that has happened until now is in it."""
    due = taken_at(exporter.scrape()) + seconds
    return exporter.scrape_until(lambda scrape: taken_at(scrape) >= due, "a later snapshot",
                                 seconds + 30)


def serving(exporter, *cgroups):
    return exporter.scrape_until(
        lambda scrape: set(cgroups) <= set(scrape.by("pmu_cgroup_page_faults_total", "cgroup")),
        f"the series of {cgroups}")


def growth(before, after, name, **labels):
    return after.value(name, **labels) - (before.value(name, **labels) or 0)


class History:
    """Follows each counter as Prometheus would, and fails when one falls or jumps."""

    def __init__(self, first):
        self.last = first
        self.totals, self.values = {}, {}
        self.add(first)
        self.totals = {}

    def add(self, scrape):
        # A cgroup that no window has seen keeps only its busy time, and later goes on.
        living = {None, *scrape.by("pmu_cgroup_busy_seconds_total", "cgroup")}
        for name, samples in scrape.samples.items():
            if not name.endswith("_total"):
                continue
            earlier = self.values[name] = {
                key: value for key, value in self.values.get(name, {}).items()
                if dict(key).get("cgroup") in living}
            for labels, value in samples:
                step = value - earlier.get(frozenset(labels.items()), 0)
                assert step >= 0, f"{name}{labels} fell by {-step}"
                self.totals[name] = self.totals.get(name, 0) + step
                if name == "pmu_cpu_busy_seconds_total" and frozenset(labels.items()) in earlier:
                    elapsed = taken_at(scrape) - taken_at(self.last)
                    assert step <= elapsed + 0.5, f"{labels} was busy {step} s of {elapsed} s"
                earlier[frozenset(labels.items())] = value
        self.last = scrape
        return scrape

    def assert_cgroups_add_up(self):
        for metric in SOFTWARE:
            # A few migrations are all that a short test sees.
            assert self.totals[f"pmu_cgroup_{metric}_total"] == pytest.approx(
                self.totals[f"pmu_node_{metric}_total"], rel=0.01,
                abs=0.02 if metric == "busy_seconds" else 5), metric


def descriptors(pid, kind=""):
    """How many of the process's descriptors have that in their target's name."""
    count = 0
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            count += kind in os.readlink(link)
    return count


def descriptor_info(pid):
    text = ""
    for path in Path(f"/proc/{pid}/fdinfo").iterdir():
        with suppress(FileNotFoundError):
            text += path.read_text()
    return text


def bpf_objects(pid):
    """The kind ("prog" or "map") and the id of each BPF object that the process holds."""
    return set(re.findall(r"^(prog|map)_id:\s*(\d+)", descriptor_info(pid), re.M))
