"""Debian's Prometheus and promtool read the daemon, whatever the cgroups are called."""

import os
import subprocess

import pytest
from pytest import approx

from e2e.watching import CPUS, QUICK, later
from harness.exporter import Exporter, wait_for
from harness.prometheus import prometheus_scraping
from workloads import workload

VALID_NAMES = ['say "hi"', "back\\slash", "web\\x2dapi.service", "not\\na newline", '"} 1 #',
               "tab\tand\rreturn", "zażółć 🐧", "$(false) %s%n", "caf\\xe9", "caf%E9"]
# Labels cannot hold bad UTF-8. Whatever stands for it must not make two of these names one.
ALTERED_NAMES = ["caf\ufffd", "caf\ufffde9", "caf\ufffdE9",
                 *map(os.fsdecode, [b"caf\xe9", b"caf\xe8", b"\xc0\x80\xed\xa0\x80"])]


def test_prometheus_stores_each_cgroups_own_count(cgroups, tmp_path):
    faults = {name: round(40000 * 1.08**place)
              for place, name in enumerate(VALID_NAMES + ALTERED_NAMES)}
    for name in faults:
        cgroups.make(name)
    with (Exporter(QUICK, f"--cgroup={cgroups.label('*')}") as exporter,
          prometheus_scraping(exporter.url.removeprefix("http://"), tmp_path) as query):
        for name, count in faults.items():
            workload("faults", count, cgroups.root / name).wait()
        served = later(exporter)
        checked = subprocess.run(["promtool", "check", "metrics"], input=exporter.get("/metrics"),
                                 capture_output=True)
        since = served.value("pmu_exporter_snapshot_timestamp_seconds")
        wait_for(lambda: query(f"pmu_exporter_snapshot_timestamp_seconds >= {since}"),
                 "Prometheus to scrape", 60)
        stored = {labels["cgroup"]: value
                  for labels, value in query('pmu_cgroup_page_faults_total{cgroup!="/"}')}
        assert len(query("pmu_cpu_busy_seconds_total")) >= len(CPUS)
        [(_, scraped)] = query("scrape_samples_scraped")
        assert query('count({__name__=~"pmu_.*|process_.*"})') == [({}, scraped)]

    assert (checked.returncode, checked.stdout, checked.stderr) == (0, b"", b"")
    assert sorted(stored.values()) == approx(sorted(faults.values()), rel=0.02)
    for name in VALID_NAMES:
        assert stored[cgroups.label(name)] == approx(faults[name], rel=0.02)


def test_the_kernel_lets_no_newline_into_a_cgroups_name(cgroups):
    """So the exposition's unit tests have to show how one is escaped."""
    with pytest.raises(OSError, match="Invalid argument"):
        cgroups.make("two\nlines")
