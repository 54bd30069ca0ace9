"""The daemon's capabilities, and what `make install` puts beside it."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from cluster import capabilities
from harness import BUILD, ROOT
from harness.exporter import Exporter

COUNTING = {"perfmon", "bpf"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root has capabilities to drop")
@pytest.mark.parametrize("paranoid, bounding_set, kept", [
    (2, "+all", COUNTING | {"dac_read_search"}),
    (3, "+all", COUNTING | {"dac_read_search", "sys_admin"}),
    (4, "-all,+perfmon,+bpf,+sys_admin,+net_raw", COUNTING | {"sys_admin"}),
    (2, "-all,+sys_admin,+dac_override,+chown", {"sys_admin", "dac_override"}),
    (2, "-all", set()),
])
def test_every_thread_keeps_only_what_is_needed(paranoid, bounding_set, kept, tmp_path):
    for name in "stat", "cpuinfo", "self":
        (tmp_path / name).symlink_to(f"/proc/{name}")
    (tmp_path / "sys/kernel").mkdir(parents=True)
    (tmp_path / "sys/kernel/perf_event_paranoid").write_text(f"{paranoid}\n")
    granted = int(re.search(r"CapPrm:\s+(\w+)", Path("/proc/self/status").read_text())[1], 16)
    if not all(granted >> number & 1 for number in capabilities.NUMBERS.values()):
        pytest.skip("this root lacks some of the capabilities")
    with Exporter(f"--path.procfs={tmp_path}", prefix=[
            "setpriv", "--inh-caps=-all", f"--bounding-set={bounding_set}"]) as exporter:
        threads = Path(f"/proc/{exporter.process.pid}/task").glob("*/status")
        assert capabilities.held("".join(path.read_text() for path in threads)) == kept


@pytest.mark.skipif(os.geteuid() != 0, reason="a network namespace needs root")
def test_a_low_port_can_still_be_opened():
    with Exporter("--web.listen-address=:80", prefix=["unshare", "--net"]) as exporter:
        assert exporter.url.endswith(":80")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["make", "-s", "install", f"PREFIX={folder}", f"BUILD={BUILD}",
                    f"--assume-old={BUILD}/pmu_exporter"], cwd=ROOT, check=True)
    return folder


def test_systemd_accepts_the_installed_unit(prefix):
    unit = prefix / "lib/systemd/system/pmu_exporter.service"
    assert f"ExecStart={prefix}/bin/pmu_exporter " in unit.read_text()
    result = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], capture_output=True,
                            text=True)
    assert result.returncode == 0 and "pmu_exporter" not in result.stderr, result.stderr


def test_the_man_page_has_every_flag_and_command(prefix):
    page = subprocess.check_output(["mandoc", "-Wwarning", "-Tmarkdown",
                                    prefix / "share/man/man1/pmu_exporter.1"], text=True)
    usage = subprocess.check_output([prefix / "bin/pmu_exporter", "--help"], text=True)
    words = re.findall(r"^ +(?:-\w, )?(--[\w.-]+|[a-z-]+(?=  ))", usage, re.M)
    assert len(words) > 10 and [word for word in words if word not in page] == []
