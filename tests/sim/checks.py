"""Compares what is served with the truth."""

from collections.abc import Iterable
from math import isfinite

from harness.exporter import Scrape
from harness.sim import Simulation, served
from harness.sim_work import COMPUTE, MEMORY_BOUND, Profile, Totals, steady

EVERY_DETAIL = "detail:\n" + "".join(
    f"  {scope}: {{topdown_level: 4, gauges: all}}\n" for scope in ("node", "cpu", "cgroup"))
SOFTWARE = {"busy_seconds", "page_faults", "context_switches", "migrations"}
WEB, DATABASE, BATCH = (f"/system.slice/{name}.service" for name in ("web", "database", "batch"))
# Each gauge of a count per 1,000 instructions, and its counter.
PER_THOUSAND_GAUGES = {"cache_mpki": "cache_misses", "tlb_mpki": "tlb_misses",
                       "branch_mpki": "branch_misses", "coherence_pki": "coherence_events"}


def plant_services(sim: Simulation) -> None:
    """Three unlike services on four CPUs: two shared, one with pauses, one never switching."""
    sim.start(WEB, Profile(), cpus=[0, 1, 2], pattern=steady(.45))
    sim.start(DATABASE, MEMORY_BOUND, cpus=[0, 1], pattern=steady(.4))
    sim.start(BATCH, COMPUTE, cpus=[3])


def is_level_1(metric: str) -> bool:
    return metric.startswith("topdown/") and metric.count("/") == 1


def error_of(metric: str, got: Totals, truth: Totals) -> float:
    """In points for a share; in percent for a rate per instruction, or for any other total."""
    if metric.startswith(("topdown/", "stall_cycles/")):
        whole = "topdown" if metric.startswith("topdown/") else "cycles"
        return 100 * abs(got[metric] / got[whole] - truth[metric] / truth[whole])
    if metric.partition("/")[0] in PER_THOUSAND_GAUGES.values():
        return 100 * abs(got.per_thousand(metric) / truth.per_thousand(metric) - 1)
    if metric == "context_switches" and abs(got[metric] - truth[metric]) <= 2:
        return 0  # a workload starts, with a switch, before the counters do
    return 100 * abs(got[metric] / truth[metric] - 1)


def assert_true(got: Totals, truth: Totals, metrics: Iterable[str] | None = None,
                points: float = 1, percent: float = 2) -> None:
    """By default for all that is served, so that a metric without a true value fails too."""
    errors = {metric: error_of(metric, got, truth) for metric in metrics or got}
    wrong = {metric: round(error, 2) for metric, error in errors.items()
             if not error <= (points if metric.startswith(("topdown/", "stall_")) else percent)}
    assert errors and not wrong, wrong


def gauges(scrape: Scrape, **subject: object) -> Totals:
    """The gauges as amounts, for one cycle and one slot."""
    scope = next((key for key in ("cpu", "cgroup") if key in subject), "node")
    instructions = scrape.value(f"pmu_{scope}_instructions_per_cycle", **subject)
    found = Totals(cycles=1, topdown=1, instructions=instructions)
    for gauge, family in {**PER_THOUSAND_GAUGES, "topdown_ratio": "topdown",
                          "stall_ratio": "stall_cycles"}.items():
        for labels, value in scrape.select(f"pmu_{scope}_{gauge}", **subject):
            member = [labels[key] for key in ("cache", "tlb", "kind", "category", "stage")
                      if key in labels]
            found["/".join([family, *member])] = (
                value * instructions / 1000 if gauge in PER_THOUSAND_GAUGES else value)
    return found


def absent(scrape: Scrape, scope: str = "node") -> dict[str, str]:
    """Why metrics that the CPU's table defines are not served."""
    return {labels["metric"]: labels["reason"]
            for labels, _ in scrape.select("pmu_exporter_metric_status", scope=scope)
            if labels["reason"] != "not_defined"}


def assert_sound(scrape: Scrape) -> None:
    """Nothing is infinite or negative, and every tree is whole."""
    for name, samples in scrape.samples.items():
        assert all(isfinite(value) and value >= 0 for _, value in samples), name
    subjects: list[dict[str, str]] = [{}]
    subjects += [{scope: name} for scope in ("cpu", "cgroup")
                 for name in scrape.by(f"pmu_{scope}_busy_seconds_total", scope)]
    for subject in subjects:
        totals = served(scrape, **subject)
        children = Totals()
        for metric in totals:
            if metric.startswith("topdown/"):
                children.add({metric.rpartition("/")[0]: totals[metric]})
        for parent, amount in children.items():
            assert amount <= totals[parent] * (1 + 1e-5) + 10, (subject, parent)


def assert_never_fell(earlier: Scrape, later: Scrape) -> None:
    for name, samples in later.samples.items():
        if name.startswith("pmu_") and name.endswith("_total"):
            before = {tuple(labels.items()): value for labels, value in earlier.select(name)}
            for labels, value in samples:
                assert value >= before.get(tuple(labels.items()), 0), (name, labels)


def measure(sim: Simulation, seconds: float, cgroup: str | None = None,
            cpu: int | None = None) -> tuple[Totals, Totals]:
    """What is served and what is true, for the next `seconds`."""
    subject = {"cgroup": cgroup} if cgroup else {} if cpu is None else {"cpu": str(cpu)}
    got, truth = served(sim.scrape(), **subject), sim.truth(cgroup or "/", cpu)
    sim.run(seconds)
    return served(sim.scrape(), **subject) - got, sim.truth(cgroup or "/", cpu) - truth
