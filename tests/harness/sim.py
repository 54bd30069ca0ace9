"""Runs the real exporter on a simulated kernel (tests/sim/), in virtual time.

    with Simulation("sapphirerapids", cpus=8, sockets=2) as sim:
        web = sim.start("/system.slice/web.service", Profile(ipc=.8, pki={"llc": 9}),
                        cpus=[0, 1], pattern=steady(busy=.6))
        sim.serve(config="window: 30s")
        sim.run(600)                      # time then stands still
        scrape = sim.scrape()
        served(scrape, cgroup=web.cgroup).ipc, sim.truth(cgroup=web.cgroup).ipc
        sim.remove_cgroup(web.cgroup)

Other commands run with `sim.execute("record", "-n", 600, "-o", path)`, or, when the machine
should change meanwhile, with `sim.launch(...)`, `sim.run(...)` and `sim.finish()`.

sim_work.py has the profiles and patterns, and sim_machine.Machine the options of a machine.
`make test-programs` builds the binaries. Pass `sanitized=False` for long runs.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from math import ceil
from pathlib import Path, PurePosixPath
from typing import Any, Self

from harness import BUILD, SANITIZED
from harness.exporter import Exporter, Scrape
from harness.sim_machine import Json, Machine, write
from harness.sim_pmus import Model
from harness.sim_work import Pattern, Phases, Profile, Totals, steady

FOREVER = 1e8
# In seconds. A call that must reach a CPU waits for it, and longer when it has to wake up.
COSTS = {"local_call": 1e-6, "busy_call": 20e-6, "idle_call": 200e-6, "statistics_line": 1.2e-6,
         "hook_entry": 150e-9, "hook_helper": 20e-9, "hardware_read": 550e-9}
LABELS_OF_SUBJECT = {"cpu", "cgroup", "socket", "core_type", "namespace", "pod", "container",
                     "workload", "workload_kind", "revision", "level"}


def nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)


def is_within(path: str, ancestor: str) -> bool:
    return PurePosixPath(path).is_relative_to(ancestor)


def served(scrape: Scrape, **subject: object) -> Totals:
    """The counters of the node, or of a `cpu`, `cgroup` or `socket`, keyed like the truth."""
    scope = next((key for key in ("cpu", "cgroup") if key in subject), "node")
    prefix = "pmu_dram_" if "socket" in subject else f"pmu_{scope}_"
    totals = Totals()
    for name in scrape.samples:
        if not (name.startswith(prefix) and name.endswith("_total")):
            continue
        family = name.removeprefix(f"pmu_{scope}_").removeprefix("pmu_").removesuffix("_total")
        for labels, value in scrape.select(name, **subject):
            members = [text for key, text in labels.items() if key not in LABELS_OF_SUBJECT]
            totals.add({"/".join([family.removesuffix("_slots"), *members]): value})
            if labels.get("level") == "1":
                totals.add({"topdown": value})
    return totals


@dataclass
class Workload:
    number: int
    cgroup: str
    profiles: list[Profile]
    running: bool = True


class Simulation:
    """A context manager. `epoch` is the calendar time at which virtual time starts, `quantum` a
    thread's turn on a contested CPU, and `costs` replaces some of COSTS."""

    def __init__(self, model: str | Model = "zen5", *, seed: int = 1, sanitized: bool = True,
                 epoch: float = 1.7e9, quantum: float = .004, costs: dict[str, float] | None = None,
                 profiling: bool = False, **options: Any) -> None:
        self.machine = machine = Machine(model, **options)
        self.binary = (SANITIZED if sanitized else BUILD) / "tests/sim/pmu_exporter"
        self.time = 0.
        self.environment: dict[str, str] = {}
        self.workloads: list[Workload] = []
        self.online = set(range(machine.cpus))
        self._cgroups: dict[str, int] = {}
        self._rival_count = 0
        self._line: Any = None
        self._last_state: Json | None = None
        self._exits = ExitStack()
        # Like cgroupfs, and unlike disk file systems, tmpfs does not use an inode number twice.
        self.root = Path(self._exits.enter_context(
            tempfile.TemporaryDirectory(prefix="pmu_sim_", dir="/dev/shm")))
        self._scenario = self._exits.enter_context((self.root / "scenario").open("w"))
        machine.write_files(self.root)
        machine.write_online(self.root, self.online)
        self._send(machine={
            "sockets": [machine.socket_of(cpu) for cpu in range(machine.cpus)], "epoch": epoch,
            "seed": seed, "quantum": nanoseconds(quantum), "profiling": profiling,
            "proc_stat": (self.root / "proc/stat").stat().st_ino,
            "costs": {name: nanoseconds(cost) for name, cost in (COSTS | (costs or {})).items()}})
        for pmu in machine.build_pmus(self.root / "sys/bus/event_source/devices"):
            self._send(pmu=pmu)
        self.make_cgroup("/")
        for cpu in machine.offline:
            self.set_online(cpu, False)
        if machine.watchdog:
            self.take_counters(1, pinned=True, event="cycles")

    # Workloads and cgroups

    def make_cgroup(self, path: str) -> None:
        """With its ancestors, unless it exists."""
        if path in self._cgroups:
            return
        parent = str(PurePosixPath(path).parent)
        if path != "/":
            self.make_cgroup(parent)
        folder = self.root / f"cgroup{path}"
        write(folder / "cgroup.controllers", "cpu memory")
        write(folder / "cpu.stat", "")
        self._send(cgroup=[folder.stat().st_ino, (folder / "cpu.stat").stat().st_ino,
                           self._cgroups.get(parent, 0)])
        self._cgroups[path] = folder.stat().st_ino

    def remove_cgroup(self, path: str) -> None:
        """With its descendants, stopping their workloads."""
        for workload in self.workloads:
            if workload.running and is_within(workload.cgroup, path):
                self.stop(workload)
        for gone in [other for other in self._cgroups if f"{other}/".startswith(f"{path}/")]:
            self._send(remove_cgroup=self._cgroups.pop(gone))
        shutil.rmtree(self.root / f"cgroup{path}")

    def start(self, cgroup: str, phases: Phases = Profile(), cpus: Iterable[int] | None = None,
              pattern: Pattern = steady()) -> Workload:
        """Starts a thread on each of `cpus` (by default all), making the cgroup if need be."""
        timeline = [(phases, FOREVER)] if isinstance(phases, Profile) else list(phases)
        self.make_cgroup(cgroup)
        self._send(start={
            "cgroup": self._cgroups[cgroup], "cpus": sorted(self.online if cpus is None else cpus),
            "phases": [[nanoseconds(seconds), self.machine.rates(profile)]
                       for profile, seconds in timeline],
            "run": nanoseconds(pattern.run), "sleep": nanoseconds(pattern.sleep),
            "period": nanoseconds(pattern.period), "spread": pattern.spread})
        self.workloads.append(
            Workload(len(self.workloads), cgroup, [profile for profile, _ in timeline]))
        return self.workloads[-1]

    def stop(self, workload: Workload) -> None:
        workload.running = False
        self._send(stop=workload.number)

    # Mishaps

    def set_online(self, cpu: int, online: bool) -> None:
        """An offline CPU's threads wait for its return."""
        self.online = self.online | {cpu} if online else self.online - {cpu}
        self.machine.write_online(self.root, self.online)
        self._send(online=[cpu, online])

    def set_gain(self, gain: float, *events: str) -> None:
        """Makes the events of these names (see sim_cores.py; "other" for all unnamed codes) count
        `gain` times the truth: 0 for silence, 1 for health."""
        assert set(events) <= {name for _, name in self.machine.signals}, events
        for number, (_, name) in enumerate(self.machine.signals):
            if name in events:
                self._send(gain=[number, gain])

    def refuse(self, perf: int = 0, bpf: int = 0) -> None:
        """Makes opening events, or loading the hook, fail with that errno from now on."""
        self._send(refuse={"perf": perf, "bpf": bpf})

    def take_counters(self, count: int, pinned: bool = False, event: str | None = None,
                      cgroup: str = "") -> range:
        """Another user opens a group of `count` events on each CPU, perhaps for one cgroup. Returns
        the groups' places in state()["rivals"], which has their enabled and running times."""
        first = self._rival_count
        for cpu in sorted(self.online):
            core = self.machine.core_of(cpu)
            config = self.machine.codes(core)[event].value[0] if event else 0xc4
            self._send(rival={"cpu": cpu, "type": self.machine.type_of(core), "pinned": pinned,
                              "configs": [config] * count, "cgroup": self._cgroups.get(cgroup, 0)})
            self._rival_count += 1
        return range(first, self._rival_count)

    def release_counters(self, rivals: range) -> None:
        for rival in rivals:
            self._send(stop_rival=rival)

    # The exporter. A simulation runs it once.

    def serve(self, *flags: object, config: str | None = None, **options: Any) -> Exporter:
        """Starts the daemon, which takes about a second of `time`. For pod labels, first add a
        cluster.api_server.ApiServer's `environment` to this object's."""
        with self._connect() as far_end:
            self.exporter: Exporter = self._exits.enter_context(Exporter(
                *self.path_flags, *flags, config=config, binary=self.binary,
                **self._inheritance(far_end), **options))
        self._catch_up()
        return self.exporter

    def launch(self, command: str, *arguments: object) -> None:
        """Starts `probe` or `record`."""
        words = [str(word) for word in (self.binary, command, *self.path_flags, *arguments)]
        with (self._connect() as far_end, (self.root / "stdout").open("w") as stdout,
              (self.root / "stderr").open("w") as stderr):
            self.process = self._exits.enter_context(subprocess.Popen(
                words, stdout=stdout, stderr=stderr, **self._inheritance(far_end)))
        self._exits.callback(self.process.kill)
        self._catch_up()

    def finish(self) -> subprocess.CompletedProcess[str]:
        """Lets time run until the launched command ends."""
        self.run(FOREVER)
        return subprocess.CompletedProcess(
            self.process.args, self.process.wait(),
            (self.root / "stdout").read_text(), (self.root / "stderr").read_text())

    def execute(self, command: str, *arguments: object) -> subprocess.CompletedProcess[str]:
        self.launch(command, *arguments)
        return self.finish()

    def run(self, seconds: float) -> None:
        self.time += seconds
        self._ask(run=nanoseconds(self.time))

    def signal(self, number: int) -> None:
        """The daemon sees it before time goes on."""
        self.exporter.process.send_signal(number)

    def scrape(self) -> Scrape:
        scrape: Scrape = self.exporter.scrape()
        return scrape

    @property
    def path_flags(self) -> list[str]:
        return [f"--path.sysfs={self.root}/sys", f"--path.procfs={self.root}/proc",
                f"--path.cgroupfs={self.root}/cgroup"]

    # The truth

    def state(self) -> Json:
        """What the simulator has counted: see scenario_truth in tests/sim/scenario.c."""
        return self._ask(truth=True)

    def truth(self, cgroup: str = "/", cpu: int | None = None, socket: int | None = None,
              core_type: str | None = None) -> Totals:
        """What has been done so far in that cgroup and below it, by default on every CPU."""
        machine, state, totals = self.machine, self.state(), Totals()
        cpus = {number for number in range(machine.cpus) if cpu in (None, number)
                and socket in (None, machine.socket_of(number))
                and core_type in (None, machine.core_of(number).core_type)}
        for workload, threads in zip(self.workloads, state["workloads"]):
            for number, switches, stalled, worked in threads:
                if number not in cpus or not is_within(workload.cgroup, cgroup):
                    continue
                totals.add({"context_switches": switches, "busy_seconds": stalled / 1e9})
                for profile, length in zip(workload.profiles, worked):
                    totals.add(machine.work(machine.core_of(number), profile).truth, length / 1e9)
        for number in cpus if cgroup == "/" else ():
            totals.add({"context_switches": state["cpus"][number]["idle_switches"]})
        return totals

    def _connect(self) -> socket.socket:
        assert self._line is None, "a simulation runs the exporter once"
        self._scenario.close()
        near_end, far_end = socket.socketpair()
        near_end.settimeout(600)
        self._line = self._exits.enter_context(near_end)
        self._answers = self._exits.enter_context(near_end.makefile())
        return far_end

    def _catch_up(self) -> None:
        """Goes on to the first whole second after the program's start."""
        self.run(ceil(self.state()["time"] / 1e9))

    def _inheritance(self, far_end: socket.socket) -> dict[str, Any]:
        return {"pass_fds": [far_end.fileno()], "env": os.environ | self.environment | {
            "PMU_SIM_SCENARIO": self._scenario.name, "PMU_SIM_SOCKET": str(far_end.fileno())}}

    def _send(self, **command: object) -> None:
        text = json.dumps(command) + "\n"
        if self._line is None:
            self._scenario.write(text)
        else:
            self._line.sendall(text.encode())

    def _ask(self, **command: object) -> Json:
        """A program that ends sends the truth unasked, which answers every later question."""
        if self._last_state is None:
            try:
                self._send(**command)
            except BrokenPipeError:
                pass
            text = self._answers.readline()
            assert text, "the exporter died"
            answer: Json = json.loads(text)
            if "ended" not in answer:
                return answer
            self._last_state = answer["ended"]
        return self._last_state

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._exits.__exit__(*failure)
