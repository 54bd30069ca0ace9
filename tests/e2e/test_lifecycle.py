"""Starting, reloading and stopping, with and without the right to count."""

import os
import re
import signal
import subprocess
import urllib.request

import pytest
from pytest import approx

from e2e.watching import CPUS, QUICK, growth, info, later, needs_cgroups, serving
from harness import ROOT
from harness.exporter import OPENMETRICS, Exporter, Scrape
from workloads import workload

RELOADED = "pmu_exporter_config_last_reload_successful"
OWN_METRICS = """
events:
  minor_faults: software/config=5/
  user_faults: software/config=2/u
metrics:
  faulted_bytes: 4096 * minor_faults
  user_fault_ratio: {formula: user_faults / minor_faults, help: Share of faults in user mode.}
"""


@needs_cgroups
def test_make_run_serves_this_machine_through_the_hook():
    make = subprocess.Popen(["make", "-s", "run", "ARGS=--web.listen-address=127.0.0.1:0"],
                            cwd=ROOT, stderr=subprocess.PIPE, text=True, start_new_session=True)
    try:
        url = next(found[1] for line in make.stderr if (found := re.search(r"serving (\S+)", line)))
        request = urllib.request.Request(url, headers={"Accept": OPENMETRICS})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            scrape = Scrape(response.read().decode())
    finally:
        os.killpg(make.pid, signal.SIGTERM)
        make.communicate()
    assert info(scrape)["cgroup_method"] == "bpf"
    assert set(map(str, CPUS)) <= set(scrape.by("pmu_cpu_context_switches_total", "cpu"))
    assert "/" in scrape.by("pmu_cgroup_context_switches_total", "cgroup")


def test_a_good_reload_takes_effect_and_a_bad_one_leaves_it(cgroups):
    first, second = (cgroups.label(cgroups.make(name).name) for name in ("first", "second"))
    with Exporter(QUICK, config=f"cgroups: {{include: [{first}]}}") as exporter:
        serving(exporter, first)
        workload("faults", 50000, cgroups.root / "first").wait()
        exporter.reload(f"cgroups: {{include: [{first}, {second}]}}")
        assert serving(exporter, first, second).value(RELOADED) == 1

        exporter.reload("window: 5s\ncgroups: {inclde: [/nothing]}")
        assert re.search(r"config.yaml:2:11: .*inclde.*include", exporter.log())
        workload("faults", 70000, cgroups.root / "second").wait()
        scrape = later(exporter)
    faults = scrape.by("pmu_cgroup_page_faults_total", "cgroup")
    assert scrape.value(RELOADED) == 0
    assert (faults[first], faults[second]) == approx((50000, 70000), rel=0.02)


def test_the_users_own_events_and_formulas_are_served(cgroups):
    folder, label = cgroups.make("own"), cgroups.label("own")
    with Exporter(QUICK, f"--cgroup={label}", config=OWN_METRICS) as exporter:
        before = serving(exporter, label)
        workload("faults", 50000, folder).wait()
        after = later(exporter)
    assert after.value("pmu_cgroup_faulted_bytes_total", cgroup=label) == approx(
        4096 * 50000, rel=0.02)
    assert 0.2 < after.value("pmu_node_user_fault_ratio") <= 1
    assert growth(before, after, "pmu_node_faulted_bytes_total") >= 4096 * 50000


def test_software_events_named_as_in_libpfm4_need_no_pmu(cgroups):
    folder, label = cgroups.make("named"), cgroups.label("named")
    config = "events: {minor: minor-faults, all: 'perf::PERF_COUNT_SW_PAGE_FAULTS', on: cpu-clock}"
    with Exporter(QUICK, f"--cgroup={label}", config=config) as exporter:
        serving(exporter, label)
        own = workload("faults", 50000, folder).wait()
        after = later(exporter)
    for name in ("minor", "all"):
        assert after.value(f"pmu_cgroup_{name}_total", cgroup=label) == approx(50000, rel=0.02)
    assert after.value("pmu_cgroup_on_total", cgroup=label) >= 0.9e9 * own["busy_seconds"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give up its capabilities")
def test_without_permission_it_stays_up_and_names_the_remedy():
    with open("/proc/sys/kernel/perf_event_paranoid") as paranoid:
        if int(paranoid.read()) < 1:
            pytest.skip("this machine lets every user count every CPU")
    with Exporter(QUICK, prefix=["setpriv", "--bounding-set=-all", "--inh-caps=-all"]) as exporter:
        scrape = later(exporter, 0.5)
        exporter.get("/-/healthy")
        assert re.search("CAP_PERFMON|CAP_SYS_ADMIN", exporter.log())
    assert scrape.reason("page_faults") == "no_permission"
    assert not [name for name in scrape.samples if "page_faults" in name]
    assert info(scrape)["cgroup_method"] == "none"
