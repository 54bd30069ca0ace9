"""The exporter and its peers, each running for the length of a `with` block."""

import os
import re
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness import BUILD
from harness.exporter import Exporter, wait_for

PROGRAMS = BUILD / "tests" / "bench"
PERF_EVENTS = os.environ.get(
    "PERF_EVENTS", "cpu-clock,page-faults,minor-faults,major-faults,context-switches,migrations")


def cpu_seconds(pid: int) -> float:
    """Of all the process's threads, by the clock that clock_getcpuclockid(3) would name."""
    return time.clock_gettime(~pid << 3 | 2)


def resident_megabytes(pid: int) -> float:
    """The most that the process has had resident."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def ours(glob: str, config: str = "{}") -> Exporter:
    """The release build with default settings, but for its choice of cgroups."""
    return Exporter(f"--cgroup={glob}", config=config, binary=BUILD / "pmu_exporter")


@contextmanager
def perf_stat(cgroups: Sequence[str]) -> Iterator[int]:
    """The kernel's cgroup events, as cAdvisor and PerfSpect use them. Yields the process id."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with tempfile.NamedTemporaryFile("r") as output:
        perf = subprocess.Popen(["perf", "stat", "-a", "-x,", "-I1000", "-o", output.name,
                                 "-e", PERF_EVENTS, "--for-each-cgroup",
                                 ",".join(name.removeprefix("/") for name in cgroups)])
        try:
            wait_for(lambda: "," in output.read() or perf.poll() is not None, "perf")
            assert perf.poll() is None, "perf stat failed"
            yield perf.pid
        finally:
            perf.send_signal(signal.SIGINT)
            perf.wait()


@contextmanager
def idle_trigger() -> Iterator[None]:
    """The hook's trigger, opened and never enabled: the least that the method can cost."""
    with subprocess.Popen(["perf", "stat", "-a", "--delay=-1", "-e", "cgroup-switches"],
                          stderr=subprocess.DEVNULL) as perf:
        try:
            yield
            assert perf.poll() is None, "perf stat failed"
        finally:
            perf.kill()


@contextmanager
def every_switch() -> Iterator[None]:
    with subprocess.Popen([PROGRAMS / "every_switch", PROGRAMS / "every_switch.bpf.o"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as loader:
        assert loader.stdout and loader.stdout.readline() == "ready\n"
        yield
        assert 1000 < int(loader.communicate()[0]) < 1e10, "the baseline counted no switches"


@contextmanager
def node_exporter(body: bytes) -> Iterator[tuple[int, str]]:
    """Serves that body from a text file, and nothing else. Yields the process id and the URL."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "body.prom").write_bytes(body)
        log = Path(folder, "log")
        with log.open("w") as stderr:
            server = subprocess.Popen(
                ["prometheus-node-exporter", "--web.listen-address=127.0.0.1:0",
                 "--web.disable-exporter-metrics", "--collector.disable-defaults",
                 "--collector.textfile", f"--collector.textfile.directory={folder}"], stderr=stderr)
        try:
            found = wait_for(lambda: re.search(r'Listening on" address=(\S+)', log.read_text()),
                             "node_exporter")
            yield server.pid, f"http://{found[1]}"
        finally:
            server.kill()
            server.wait()
