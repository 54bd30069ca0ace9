"""A simulated machine: its sysfs and procfs files, and its PMUs as the simulator wants them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.sim_cores import Code, bits
from harness.sim_pmus import FIXED_COUNTER, METRIC_COUNTER, MODELS, Core, Model, Uncore
from harness.sim_work import Profile, Work

# The first are those of tests/sim/machine.h.
SIGNALS = ["clock", "dram_read", "dram_write", "kernel_mode", "context_switches",
           "cgroup_switches", "page_faults", "migrations", "nothing", "other"]
SOFTWARE_EVENTS = {0: "clock", 1: "clock", 2: "page_faults", 3: "context_switches",
                   4: "migrations", 5: "page_faults", 6: "nothing", 9: "nothing",
                   11: "cgroup_switches"}
SOFTWARE, CORE, UNCORE = range(3)
# The kernel's portable events, by type << 32 | config: the names that they may have here.
PORTABLE = {
    0: ["cycles"], 1: ["instructions"], 9: ["ref-cycles"],
    2: ["LONGEST_LAT_CACHE.REFERENCE"], 3: ["LONGEST_LAT_CACHE.MISS", "L1D_CACHE_REFILL"],
    4: ["BR_INST_RETIRED.ALL_BRANCHES", "ex_ret_brn", "BR_RETIRED"],
    5: ["BR_MISP_RETIRED.ALL_BRANCHES", "ex_ret_brn_misp", "BR_MIS_PRED_RETIRED"],
    7: ["de_op_queue_empty", "STALL_FRONTEND"], 8: ["STALL_BACKEND"],
    3 << 32 | 0x10000: ["L1D.REPLACEMENT", "L1D_CACHE_REFILL"],
    3 << 32 | 0x10001: ["L1I_CACHE_REFILL"], 3 << 32 | 0x10002: ["LL_CACHE_MISS_RD"],
    3 << 32: ["L1D_CACHE"], 3 << 32 | 1: ["L1I_CACHE"], 3 << 32 | 2: ["LL_CACHE_RD"],
}
ALL_CAPABILITIES = (1 << 41) - 1

Json = dict[str, Any]


def rule(code: Code, signal: int = -1, weight: float = 1, counters: int = 0,
         error: int = 0) -> list[Any]:
    value, mask = ([word - (word >> 63 << 64) for word in words] for words in code)
    return [value, mask, signal, weight, counters, error]


def cpu_list(cpus: Iterable[int]) -> str:
    spans: list[list[int]] = []
    for cpu in sorted(cpus):
        if spans and spans[-1][1] == cpu - 1:
            spans[-1][1] = cpu
        else:
            spans.append([cpu, cpu])
    return ",".join(f"{first}-{last}" if last > first else str(first) for first, last in spans)


def write(path: Path, text: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n")


@dataclass
class Machine:
    model: str | Model = "zen5"  # a key of sim_pmus.MODELS
    cpus: int = 4  # possible ones; on a hybrid, the second half are efficiency cores
    sockets: int = 1
    offline: Sequence[int] = ()
    identity: tuple[str, int, int, int] | None = None  # in place of the model's
    hypervisor: str = ""  # DMI's vendor, such as "Google" or "Amazon EC2"
    pmu: bool = True
    uncore: bool = True
    without_pmus: Sequence[str] = ()  # names of sim_pmus.Uncore
    counters: int | None = None  # general ones, when fewer than the model's
    fixed_counters: bool = True
    perf_metrics: bool = True  # Intel's slots counter and its fields
    refused: Mapping[str, int] = field(default_factory=dict)  # core events, with their errno
    watchdog: bool = False
    paranoid: int = 2
    capabilities: int = ALL_CAPABILITIES
    seccomp: bool = False

    @cached_property
    def spec(self) -> Model:
        return MODELS[self.model] if isinstance(self.model, str) else self.model

    def socket_of(self, cpu: int) -> int:
        return cpu * self.sockets // self.cpus

    def core_of(self, cpu: int) -> Core:
        return self.spec.cores[cpu * len(self.spec.cores) // self.cpus]

    def type_of(self, core: Core) -> int:
        return 4 if core.pmu in ("cpu", "cpu_core") else 10 + self.spec.cores.index(core)

    def work(self, core: Core, profile: Profile) -> Work:
        return Work(profile, core.tree, core.width)

    def codes(self, core: Core) -> dict[str, Code]:
        return {name: code for name, (code, _) in core.events(self.work(core, Profile())).items()}

    @cached_property
    def signals(self) -> list[tuple[str, str]]:
        """(PMU, name) by number."""
        return [("", name) for name in SIGNALS] + [
            (core.pmu, name) for core in self.spec.cores for name in self.codes(core)]

    def rates(self, profile: Profile) -> list[float]:
        """Of each signal, per busy second."""
        rates = [1e9, profile.dram_read_bytes, profile.dram_write_bytes, profile.kernel_share, 0,
                 0, profile.page_faults, profile.migrations, 0, .02 * profile.hertz]
        for core in self.spec.cores:
            rates += [max(rate, 0) for _, rate in core.events(self.work(core, profile)).values()]
        return rates

    def write_online(self, root: Path, online: set[int]) -> None:
        vendor, family, model, revision = self.identity or self.spec.identity
        flags = "fpu tsc msr" + " hypervisor" * bool(self.hypervisor)
        facts = {"CPU implementer": f"{family:#04x}", "CPU architecture": 8,
                 "CPU variant": hex(revision >> 4), "CPU part": f"{model:#05x}",
                 "CPU revision": revision & 15} if vendor == "arm" else {
            "vendor_id": vendor, "cpu family": family, "model": model,
            "model name": "Simulated processor", "stepping": revision, "flags": flags}
        lines = "".join(f"{key}\t: {value}\n" for key, value in facts.items())
        write(root / "proc/cpuinfo",
              "\n".join(f"processor\t: {cpu}\n{lines}" for cpu in sorted(online)))
        write(root / "sys/devices/system/cpu/online", cpu_list(online))

    def write_files(self, root: Path) -> None:
        cpu_folder = root / "sys/devices/system/cpu"
        write(cpu_folder / "possible", cpu_list(range(self.cpus)))
        write(cpu_folder / "smt/active", int(self.spec.smt))
        for cpu in range(self.cpus):
            write(cpu_folder / f"cpu{cpu}/topology/physical_package_id", self.socket_of(cpu))
        write(root / "sys/class/dmi/id/sys_vendor", self.hypervisor or "Simulated Systems")
        write(root / "sys/class/dmi/id/product_name",
              "Google Compute Engine" if self.hypervisor == "Google" else "Server")
        write(root / "proc/sys/kernel/perf_event_paranoid", self.paranoid)
        write(root / "proc/sys/kernel/nmi_watchdog", int(self.watchdog))
        write(root / "proc/self/status",
              f"CapEff:\t{self.capabilities:016x}\nSeccomp:\t{2 * self.seccomp}")
        write(root / "proc/stat", "")

    def build_pmus(self, devices: Path) -> Iterator[Json]:
        """Writes each PMU's folder, and yields its description."""
        write(devices / "software/type", 1)
        yield describe(1, SOFTWARE, [rule(bits(config), SIGNALS.index(name))
                                     for config, name in SOFTWARE_EVENTS.items()])
        for core in self.spec.cores if self.pmu else ():
            yield self._build_core(devices / core.pmu, core)
        types = iter(range(20, 1000))
        for uncore in self.spec.uncores if self.uncore else ():
            if uncore.name in self.without_pmus:
                continue
            apart = uncore.numbered_across_sockets
            for number in range(uncore.count * (self.sockets if apart else 1)):
                yield self._build_uncore(devices / uncore.name.format(number), uncore, next(types),
                                         number // uncore.count if apart else -1)

    def _build_core(self, folder: Path, core: Core) -> Json:
        general = (1 << (self.counters or core.general)) - 1
        cpus = cpu_list(cpu for cpu in range(self.cpus) if self.core_of(cpu) is core)
        codes = self.codes(core)
        configs = {name: code.value[0] for name, code in codes.items()}
        is_arm = self.spec.identity[0] == "arm"
        rules, names = [], {}
        for name, code in codes.items():
            config = configs[name]
            # Event 0 stands for what only a fixed counter or a field can count.
            is_pseudo = not is_arm and config & 0xff == 0
            counters = 0 if is_pseudo else general
            if is_pseudo and name != "ref-cycles" and not self.perf_metrics:
                rules.append(rule(code, SIGNALS.index("nothing")))
                continue
            if is_pseudo and config >= 0x8000:
                counters = 1 << METRIC_COUNTER + (config >> 8 & 0xf)
            elif name in core.fixed and (self.fixed_counters or is_pseudo):
                counters |= 1 << FIXED_COUNTER + core.fixed.index(name)
            else:
                counters = 0
            rules.append(rule(code, self.signals.index((core.pmu, name)), counters=counters,
                              error=self.refused.get(name, 0)))
            if is_arm and config < 0x40:
                alias = {"cycles": "cpu_cycles", "instructions": "inst_retired"}.get(name, name)
                names[alias.lower()] = f"event={config:#06x}"
            elif name in ("cycles", "instructions", "ref-cycles", "slots") or "topdown-" in name:
                alias = "cpu-cycles" if name == "cycles" else name
                names[alias] = f"event={config & 0xff:#04x},umask={config >> 8:#x}"
        rules += [rule(code, counters=mask & general) for code, mask in core.limits]
        write_pmu(folder, self.type_of(core), core.formats, names)
        if core.pmu != "cpu":
            write(folder / "cpus", cpus)
        return describe(self.type_of(core), CORE, rules, cpus=cpus, counters=general,
                        ignores_disabled=is_arm, other=SIGNALS.index("other"),
                        portable=[[key, configs[name]] for key, choices in PORTABLE.items()
                                  for name in choices if name in configs])

    def _build_uncore(self, folder: Path, uncore: Uncore, number: int, socket: int) -> Json:
        write_pmu(folder, number, uncore.formats, dict(uncore.names))
        write(folder / "cpumask", cpu_list(
            min(cpu for cpu in range(self.cpus) if self.socket_of(cpu) == home)
            for home in range(self.sockets) if socket in (-1, home)))
        rules = [rule(code, SIGNALS.index(signal), 1 / size / uncore.count)
                 for code, *sizes in uncore.traffic
                 for signal, size in zip(("dram_read", "dram_write"), sizes) if size]
        return describe(number, UNCORE, rules, socket=socket, counters=(1 << uncore.counters) - 1,
                        other=SIGNALS.index("clock"))


def describe(number: int, kind: int, rules: list[Any], **facts: Any) -> Json:
    return {"type": number, "kind": kind, "rules": rules, "cpus": "", "socket": -1, "counters": 0,
            "ignores_disabled": False, "other": 0, "portable": [], **facts}


def write_pmu(folder: Path, number: int, formats: str, names: dict[str, str]) -> None:
    write(folder / "type", number)
    for term, _, place in (entry.partition("=") for entry in formats.split()):
        write(folder / "format" / term, place if ":" in place else f"config:{place}")
    for name, terms in names.items():
        write(folder / "events" / name, terms)
        if name.startswith(("cas_count", "data_")):
            write(folder / "events" / f"{name}.scale", "6.103515625e-5")
            write(folder / "events" / f"{name}.unit", "MiB")
