"""What can be tested of `make verify-hardware` without a PMU: the loads run, and the judging
passes planted bottlenecks and fails others."""

import os
import subprocess
import sys

import pytest

from hardware import verify
from harness import BUILD, ROOT
from harness.cgroups import why_no_cgroups
from harness.sim_work import COMPUTE, CONTENDED, FRONTEND_BOUND, MEMORY_BOUND, Profile
from report.reporting import record, report

LOADS = {load.name: load for load in verify.LOADS}
CORE_BOUND = Profile(topdown={"backend_bound": .8, "core_bound": .75})
PLANTED = {
    "frontend": FRONTEND_BOUND, "dram_latency": MEMORY_BOUND, "floating_point": CORE_BOUND,
    "mispredicts": Profile(topdown={"bad_speculation": .5}, pki={"branch": 80}),
    "false_sharing": CONTENDED,
}


# The other two fill 1 GiB first, which takes a guest many seconds.
@pytest.mark.parametrize("name", sorted(LOADS.keys() - {"dram_latency", "stream"}))
def test_a_load_runs(name):
    cpus = [min(os.sched_getaffinity(0))] * LOADS[name].threads
    assert verify.run(BUILD / "tests/hardware/loads", name, 0, *cpus) == "0\n"


def test_each_load_passes_on_its_own_bottleneck_only(tmp_path):
    reports = {name: report(record(tmp_path / name, "zen5", profile, seconds=10, cpus=1))
               for name, profile in PLANTED.items()}
    for name in PLANTED:
        assert [planted for planted, found in reports.items() if all(
            check.passed for check in verify.check_verdict(LOADS[name], found))] == [name]


def test_figures_must_agree_with_perf_stat_and_with_the_load(tmp_path):
    found = report(record(tmp_path / "job", "zen5", COMPUTE, seconds=10, cpus=1))
    perf = verify.parse_perf(
        "# started on Sat Jan  2 10:00:00 2027\n\n"
        "1000000000,,cycles,1000,100.00,,\n"
        "2900000000,,instructions,1000,100.00,2.90,insn per cycle\n"
        "29000000,,branch-misses,1000,100.00,,\n"
        "5,,ls_not_halted_cyc,1000,100.00,7.2,%slots  frontend_bound\n"
        ",,,,,40.0,%  tma_backend_bound\n")
    checks = verify.judge(LOADS["padded"], found, perf, own_bandwidth=COMPUTE.dram_read_bytes)
    assert {check.text.partition(":")[0]: check.passed for check in checks} == {
        "verdict": True, "IPC": True, "branch_misses": False, "topdown/frontend_bound": True,
        "topdown/backend_bound": False, "topdown/retiring": None, "topdown/bad_speculation": None,
        "DRAM reads": True}


@pytest.mark.skipif(bool(why_no_cgroups()), reason=why_no_cgroups())
def test_without_a_pmu_it_says_so_and_fails():
    counted = subprocess.run(["perf", "stat", "-x,", "-e", "cycles", "true"], capture_output=True)
    if b"<not supported>" not in counted.stderr:
        pytest.skip("this machine has a PMU; run make verify-hardware")
    done = subprocess.run([sys.executable, ROOT / "tests/hardware/verify.py", BUILD],
                          capture_output=True, text=True)
    assert done.returncode == 1 and "FAILED: no hardware PMU" in done.stdout, done.stdout
