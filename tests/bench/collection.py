"""The exporter's own time and memory on this kernel, with few cgroups and with many."""

import signal
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable

from bench.contenders import cpu_seconds, ours, perf_stat, resident_megabytes
from bench.results import Results, interleaved
from e2e.watching import serving
from harness import BUILD
from harness.cgroups import Cgroups
from harness.exporter import Exporter

ROUNDS = 3
SECONDS = 4


def populate(cgroups: Cgroups, count: int) -> list[str]:
    """Makes that many cgroups below the root, and returns their labels."""
    return [cgroups.label(cgroups.make(f"pod{number}").name) for number in range(count)]


def run_in_each(cgroups: Cgroups) -> None:
    script = 'for each in */; do echo 0 >"$each/cgroup.procs"; /bin/true; done'
    subprocess.run(["sh", "-ec", script], cwd=cgroups.root, check=True)


def milliseconds_a_second(pid: int, meanwhile: Callable[[], object]) -> float:
    used, started = cpu_seconds(pid), time.monotonic()
    while time.monotonic() < started + SECONDS:
        meanwhile()
    return 1000 * (cpu_seconds(pid) - used) / (time.monotonic() - started)


def at_rest(pid: int, cgroups: Cgroups) -> float:
    run_in_each(cgroups)
    time.sleep(1)
    return milliseconds_a_second(pid, lambda: time.sleep(SECONDS))


def cost(results: Results) -> None:
    resting: dict[str, list[float]] = defaultdict(list)
    running: dict[str, list[float]] = defaultdict(list)

    def measure(name: str, pid: int) -> None:
        resting[name].append(at_rest(pid, cgroups))
        running[name].append(milliseconds_a_second(pid, lambda: run_in_each(cgroups)))

    with Cgroups() as cgroups:
        labels = populate(cgroups, 500)
        for name in interleaved(["pmu_exporter", "perf stat"], ROUNDS):
            if name == "perf stat":
                with perf_stat(labels) as pid:
                    measure(name, pid)
            else:
                with ours(cgroups.label("*")) as exporter:
                    measure(name, exporter.process.pid)
                    serving(exporter, *labels)

    results.heading("CPU time a second, 500 cgroups that have all run")
    own, peer = (results.figure(name, values, "ms") for name, values in resting.items())
    results.target("against 0.2 of perf stat", own, peer / 5)
    results.heading("The same while a process runs in each of them in turn")
    for name, values in running.items():
        results.figure(name, values, "ms")


def scrape_milliseconds(exporter: Exporter) -> float:
    used = cpu_seconds(exporter.process.pid)
    exporter.get("/metrics", **{"Accept-Encoding": "gzip"})
    return 1000 * (cpu_seconds(exporter.process.pid) - used)


def scale(results: Results) -> None:
    units = {"CPU time a second": "ms", "CPU time for a gzip scrape": "ms", "resident memory": "MB"}
    measured: dict[int, list[tuple[float, float, float]]] = defaultdict(list)
    for count in interleaved([500, 5000], ROUNDS):
        with Cgroups() as cgroups:
            labels = populate(cgroups, count)
            with ours(cgroups.label("*")) as exporter:
                pid = exporter.process.pid
                measured[count].append((at_rest(pid, cgroups), scrape_milliseconds(exporter),
                                        resident_megabytes(pid)))
                serving(exporter, *labels)

    results.heading("5,000 cgroups against 500")
    for place, (name, unit) in enumerate(units.items()):
        few, many = (results.figure(f"{name}, {count:,}", [row[place] for row in rows], unit)
                     for count, rows in measured.items())
        results.target(f"{name}, times", many / few, 12)


def milliseconds_until(logged: str, daemon: "subprocess.Popen[str]", started: float) -> float:
    assert daemon.stderr and any(logged in line for line in daemon.stderr), f"no '{logged}'"
    return 1000 * (time.monotonic() - started)


def startup(results: Results) -> None:
    for count in 5, 5000:
        times = defaultdict(list)
        with Cgroups() as cgroups:
            populate(cgroups, count)
            binary, selection = str(BUILD / "pmu_exporter"), f"--cgroup={cgroups.label('*')}"
            for _ in range(5):
                started = time.monotonic()
                with subprocess.Popen([binary, selection, "--web.listen-address=127.0.0.1:0"],
                                      stderr=subprocess.PIPE, text=True) as daemon:
                    times["start-up"].append(milliseconds_until("serving", daemon, started))
                    started = time.monotonic()
                    daemon.send_signal(signal.SIGHUP)
                    times["reload"].append(milliseconds_until("configuration", daemon, started))
                    started = time.monotonic()
                    daemon.terminate()
                times["exit"].append(1000 * (time.monotonic() - started))
                started = time.monotonic()
                assert subprocess.run([binary, "probe", selection], capture_output=True).stdout
                times["probe"].append(1000 * (time.monotonic() - started))

        results.heading(f"Wall time with {count:,} cgroups")
        medians = {name: results.figure(name, values, "ms") for name, values in times.items()}
        results.target("start-up", medians["start-up"], 2000)
        results.target("probe", medians["probe"], 5000)
