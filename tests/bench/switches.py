"""What counting adds to a context switch, and how right the counts stay meanwhile."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext

from bench.contenders import every_switch, idle_trigger, ours, perf_stat
from bench.results import Results, interleaved
from e2e.watching import CPUS, later, serving
from harness.cgroups import Cgroups
from workloads import Counts, workload

ROUNDS, BUDGET_ROUNDS = 9, 3
SECONDS = 3
ACCURACY_SECONDS = 30
CPU = CPUS[-1]
NOTHING, OURS = "nothing counting", "pmu_exporter"
EVENTS, BPF = "kernel cgroup events (perf stat)", "BPF at every switch"
FLOOR = "the hook's trigger alone, off"
BETWEEN, WITHIN = "a ping-pong between two cgroups", "a ping-pong within one cgroup"
SERVICE = "a service that wakes 20,000 times a second"
# The most that ours may add, as a share of what each peer adds.
TARGETS = {BETWEEN: {EVENTS: 1 / 10, BPF: 1 / 4}, WITHIN: {EVENTS: 1, BPF: 1 / 4},
           SERVICE: {EVENTS: 1 / 2, BPF: 1 / 2}}


def run(load: str, cgroups: Cgroups, seconds: int) -> dict[str, Counts]:
    """The load's own counts, by the name of the cgroup."""
    first, second = cgroups.root / "first", cgroups.root / "second"
    if load == SERVICE:
        return {"first": workload("service", seconds, first, CPU).wait()}
    counts = workload("pingpong", seconds, first, CPU,
                      second if load == BETWEEN else None).wait_for_all()
    if load == BETWEEN:
        return {"first": counts["main"], "second": counts["peer"]}
    for name in "page_faults", "context_switches", "busy_seconds":
        counts["main"][name] += counts["peer"][name]
    return {"first": counts["main"]}


def nanoseconds_a_switch(load: str, cgroups: Cgroups, seconds: int = SECONDS) -> float:
    if load != SERVICE:
        counts = run(load, cgroups, seconds)["first"]
        return counts["seconds"] * 1e9 / (2 * counts["operations"])
    # A timer's interrupt varies by more than any contender adds, so a caller does the waking. It
    # runs in the benchmark's own cgroup, where the idle task would be in the root.
    caller = workload("caller", seconds, cpu=CPU, peer=cgroups.root / "first")
    return caller.wait()["operations"] / 2


def settle() -> None:
    """The scheduler keeps perf's calls for a second after a cgroup's last event is closed."""
    time.sleep(1.4)


def overhead(results: Results) -> None:
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    with Cgroups() as cgroups:
        labels = [cgroups.label(cgroups.make(name).name) for name in ("first", "second")]
        contenders: dict[str, Callable[[], AbstractContextManager[object]]] = {
            NOTHING: nullcontext, OURS: lambda: ours(cgroups.label("*")),
            EVENTS: lambda: perf_stat(labels), BPF: every_switch, FLOOR: idle_trigger}
        for name in interleaved(list(contenders), ROUNDS):
            with contenders[name]():
                settle()
                for load in TARGETS:
                    times[load, name].append(nanoseconds_a_switch(load, cgroups))

    for load, shares in TARGETS.items():
        results.heading(f"Time for a switch in {load}")
        results.figure(NOTHING, times[load, NOTHING], "ns")
        added = {name: results.figure(f"added by {name}", [
            with_it - without for with_it, without in zip(times[load, name], times[load, NOTHING])
        ], "ns") for name in (OURS, FLOOR, EVENTS, BPF)}
        for peer, share in shares.items():
            results.target(f"against {share:g} of {peer}", added[OURS], share * added[peer])


def budgets(results: Results) -> None:
    """Whether the exporter's account of its overhead is true, and what shedding saves."""
    settings = {f"{method}, {name}": f"{{window: 1s, cgroups: {{method: {method}{budget}}}}}"
                for method in ("bpf", "perf")
                for name, budget in (("default budget", ""), ("no budget", ", budget: 1"))}
    times, accounts = defaultdict(list), defaultdict(list)
    with Cgroups() as cgroups:
        for name in "first", "second":
            cgroups.make(name)
        for name in interleaved([NOTHING, *settings], BUDGET_ROUNDS):
            with ExitStack() as running:
                exporter = None if name == NOTHING else running.enter_context(
                    ours(cgroups.label("*"), settings[name]))
                settle()
                # The savings for a burst are spent first.
                nanoseconds_a_switch(BETWEEN, cgroups, 1)
                times[name].append(nanoseconds_a_switch(BETWEEN, cgroups))
                if exporter:
                    accounts[name].append(
                        100 * exporter.scrape().value("pmu_exporter_hook_overhead_ratio"))

    results.heading(f"Share of the CPU that is lost in {BETWEEN}")
    for name in settings:
        results.figure(name, [100 * (1 - without / with_it)
                              for with_it, without in zip(times[name], times[NOTHING])], "%")
        results.figure("  by its own account", accounts[name], "%")


def with_ratios(counts: Counts) -> Counts:
    return counts | {"faults a switch": counts["page_faults"] / counts["context_switches"],
                     "faults a busy second": counts["page_faults"] / counts["busy_seconds"]}


def accuracy(results: Results) -> None:
    for load in TARGETS:
        results.heading(f"Error over {ACCURACY_SECONDS} s of {load}")
        with Cgroups() as cgroups, ours(cgroups.label("*")) as exporter:
            serving(exporter, *(cgroups.label(cgroups.make(name).name)
                                for name in ("first", "second")))
            truths = run(load, cgroups, ACCURACY_SECONDS)
            during, scrape = exporter.scrape(), later(exporter, 2)
        errors = []
        for name, truth in truths.items():
            served = {metric: scrape.value(f"pmu_cgroup_{metric}_total", cgroup=cgroups.label(name))
                      for metric in ("page_faults", "context_switches", "busy_seconds")}
            for metric, value in with_ratios(served).items():
                error = 100 * (value / with_ratios(truth)[metric] - 1)
                errors.append(results.figure(f"{name} cgroup, {metric}", [error], "%"))
        results.figure("the hook's share of its CPU, by its own account",
                       [100 * during.value("pmu_exporter_hook_overhead_ratio")], "%")
        results.target("the largest error, %", max(abs(error) for error in errors), 5)
