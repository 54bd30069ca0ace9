"""The exporter's own rotation on this kernel, with software events in the role of core events."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

import pytest
from pytest import approx

from e2e.watching import CPUS, QUICK, growth, later, serving
from harness.exporter import Exporter
from workloads import workload

# Beside its two clocks, a group has room for one event.
TABLE = """
model: rotating
title: Software events that take turns
pmu: [software]
max_group_size: 3
events:
  cycles: config=0
  instructions: config=1
  all_faults: config=2
  minor_faults: config=5
  user_faults: config=2:u
  switches: config=3
metrics:
  stall_cycles/frontend: all_faults
  cache_misses/l1d: minor_faults
  cache_misses/l2: user_faults
  branch_misses: switches
"""
ROTATED = [("stall_cycles", {"stage": "frontend"}, "page_faults"),
           ("cache_misses", {"cache": "l1d"}, "page_faults"),
           ("cache_misses", {"cache": "l2"}, "page_faults"),
           ("branch_misses", {}, "context_switches")]


def kernel_totals():
    text = Path("/proc/vmstat").read_text() + Path("/proc/stat").read_text()
    return {name: int(re.search(rf"^{key} (\d+)", text, re.M)[1])
            for name, key in (("page_faults", "pgfault"), ("context_switches", "ctxt"))}


@pytest.mark.alone
def test_rotated_totals_are_within_5_percent_over_30_seconds(cgroups, tmp_path):
    (tmp_path / "table.yaml").write_text(TABLE)
    folder, label = cgroups.make("steady"), cgroups.label("steady")
    hook, fallback = (f"{{cpu: {{table: {tmp_path}/table.yaml}}, cgroups: {{method: {method}}}}}"
                      for method in ("bpf", "perf"))
    with (Exporter(QUICK, f"--cgroup={label}", config=hook) as by_hook,
          Exporter(QUICK, f"--cgroup={label}", config=fallback) as by_fallback):
        serving(by_fallback, label)
        serving(by_hook, label)
        load = workload("steady", 35, folder, CPUS[-1])
        # Others preempt in bursts, which would make its switches unsteady.
        with suppress(PermissionError):
            os.sched_setscheduler(load.process.pid, os.SCHED_FIFO, os.sched_param(1))
        # Unlike cycles, these clocks run on while a CPU idles. So the load's start and end would
        # each put a CPU's estimate off by up to a turn, and the node is checked between them.
        time.sleep(3)
        before, kernel_before = later(by_hook, 1), kernel_totals()
        time.sleep(30)
        during, kernel_during = later(by_hook, 1), kernel_totals()
        own = load.wait()
        after = later(by_hook, 2)
        fallback_after = by_fallback.scrape()

    coverage = during.by("pmu_exporter_coverage_ratio", "group", scope="node")
    shares = [share for group, share in coverage.items() if group.isdigit()]
    assert len(shares) == 4 and sum(shares) == approx(1, abs=0.05)
    ratios = {"fallback": fallback_after.value("pmu_cgroup_stall_cycles_total", cgroup=label)
              / own["page_faults"]}
    for place, (metric, labels, truth) in enumerate(ROTATED):
        ratios[f"cgroup {place}"] = after.value(f"pmu_cgroup_{metric}_total", cgroup=label,
                                                **labels) / own[truth]
        ratios[f"node {place}"] = growth(before, during, f"pmu_node_{metric}_total", **labels) / (
            kernel_during[truth] - kernel_before[truth])
    print("served over true:", ratios)
    assert ratios == approx(dict.fromkeys(ratios, 1), abs=0.05)
    assert fallback_after.reason("branch_misses", "cgroup") == "cgroup_method"
