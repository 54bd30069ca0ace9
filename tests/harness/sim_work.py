"""What simulated programs do, and so the true value of each metric."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

# Each node's children, with the weights by which they split what a profile leaves open.
# "" is the root; a child named "rest" stands for the part that no event explains.
Tree = dict[str, dict[str, float]]
LEVEL_1 = {"frontend_bound": .22, "bad_speculation": .08, "backend_bound": .38, "retiring": .32}
TREE: Tree = {
    "": LEVEL_1,
    "frontend_bound": {"fetch_latency": .65, "fetch_bandwidth": .35},
    "bad_speculation": {"branch_mispredicts": .85, "machine_clears": .15},
    "backend_bound": {"memory_bound": .6, "core_bound": .4},
    "retiring": {"light_operations": .88, "heavy_operations": .12},
}

# Per 1,000 instructions: the metric that each name stands for, and its usual value.
PER_THOUSAND = {
    "l1i": ("cache_misses/l1i", 11.), "l1d": ("cache_misses/l1d", 24.),
    "l2": ("cache_misses/l2", 6.), "llc": ("cache_misses/llc", 1.3),
    "itlb": ("tlb_misses/itlb", .15), "dtlb": ("tlb_misses/dtlb", .7),
    "l1_itlb": ("tlb_misses/l1_itlb", 1.7), "l1_dtlb": ("tlb_misses/l1_dtlb", 8.),
    "branch": ("branch_misses", 3.4),
    "invalidation": ("coherence_events/invalidation", .2),
    "snoop": ("coherence_events/snoop", .9), "hitm": ("coherence_events/hitm", .05),
    "remote_hitm": ("coherence_events/remote_hitm", .02),
    "remote_access": ("coherence_events/remote_access", .3),
    "memory_ordering_clear": ("coherence_events/memory_ordering_clear", .012),
    "cross_ccx_fill": ("coherence_events/cross_ccx_fill", .08),
}


class Totals(dict[str, float]):
    """Amounts by metric id ("cycles", "cache_misses/l1d", "topdown/backend_bound/core_bound").
    "topdown" is all slots."""

    def add(self, other: Mapping[str, float], times: float = 1) -> None:
        for metric, amount in other.items():
            self[metric] = self.get(metric, 0) + amount * times

    def __sub__(self, earlier: Mapping[str, float]) -> "Totals":
        difference = Totals(self)
        difference.add(earlier, -1)
        return difference

    def share(self, category: str) -> float:
        return self[f"topdown/{category}"] / self["topdown"]

    def per_thousand(self, metric: str) -> float:
        return 1000 * self[metric] / self["instructions"]

    @property
    def ipc(self) -> float:
        return self["instructions"] / self["cycles"]


@dataclass(frozen=True)
class Profile:
    """How a program behaves while it is on a CPU. What is left out takes a usual value."""

    ipc: float = 1.4
    hertz: float = 3e9
    # Shares of all slots, by a node's last name: {"backend_bound": .7, "memory_bound": .6}.
    # A core ignores nodes that its tree lacks. Cores without slots stall for the share of cycles
    # that frontend_bound and backend_bound give.
    topdown: Mapping[str, float] = field(default_factory=dict)
    # Per 1,000 instructions, by the names in PER_THOUSAND: {"llc": 12, "snoop": 5}.
    pki: Mapping[str, float] = field(default_factory=dict)
    # Per second on a CPU:
    dram_read_bytes: float = 4e8
    dram_write_bytes: float = 1.5e8
    page_faults: float = 900
    migrations: float = 20
    kernel_share: float = .15

    def but(self, **changes: Any) -> "Profile":
        return replace(self, **changes)

    def shares(self, tree: Tree, path: str = "", whole: float = 1) -> dict[str, float]:
        """The share of each node below `path`, by its path."""
        children = tree.get(path.rpartition("/")[2], {})
        given = {name: self.topdown[name] for name in children if name in self.topdown}
        left = whole - sum(given.values())
        weight = sum(children[name] for name in children if name not in given)
        assert left > -1e-9, f"{given} exceed their parent's {whole}"
        assert weight or not children or left < 1e-9, f"{given} fall short of {whole}"
        found = {}
        for name in children.keys() - {"rest"}:
            child = f"{path}/{name}".lstrip("/")
            found[child] = given[name] if name in given else left * children[name] / weight
            found |= self.shares(tree, child, found[child])
        return found


class Work:
    """One busy second of a profile on a core, as the events' definitions want it."""

    def __init__(self, profile: Profile, tree: Tree, width: int) -> None:
        assert profile.pki.keys() <= PER_THOUSAND.keys(), f"unknown names in {profile.pki}"
        self.width = width
        self.cycles = profile.hertz
        self.instructions = self.cycles * profile.ipc
        self.all_slots = self.cycles * width
        shares = profile.shares(tree)
        by_name = {path.rpartition("/")[2]: share for path, share in shares.items()}
        self.share = by_name
        self.slots = {name: share * self.all_slots for name, share in by_name.items()}
        self.stalls = {name: share * self.cycles for name, share in by_name.items()}
        self.count = {name: profile.pki.get(name, usual) * self.instructions / 1000
                      for name, (_, usual) in PER_THOUSAND.items()}
        self.truth = Totals({
            "busy_seconds": 1, "page_faults": profile.page_faults,
            "migrations": profile.migrations, "cycles": self.cycles,
            "instructions": self.instructions, "topdown": self.all_slots,
            "stall_cycles/frontend": self.stalls["frontend_bound"],
            "stall_cycles/backend": self.stalls["backend_bound"],
            "cache_misses/dram_fill": self.count["llc"],
            "estimated_dram_read_bytes": 64 * self.count["llc"],
            "dram_bytes/read": profile.dram_read_bytes,
            "dram_bytes/write": profile.dram_write_bytes,
            "dram_bytes/total": profile.dram_read_bytes + profile.dram_write_bytes,
            **{f"topdown/{path}": share * self.all_slots for path, share in shares.items()},
            **{PER_THOUSAND[name][0]: count for name, count in self.count.items()}})


@dataclass(frozen=True)
class Pattern:
    """When each thread of a workload wants its CPU, in seconds. Threads that want the same CPU
    take turns, and so get less."""

    run: float = 0
    sleep: float = 0
    period: float = 0
    spread: float = 0  # 0 for fixed lengths, 1 for exponential ones


def steady(busy: float = 1, run: float = .004) -> Pattern:
    """Busy for that share of the time. Longer runs are quicker to simulate."""
    return Pattern(run, run * (1 - busy) / busy, spread=.5)


def bursty(run: float = .2, sleep: float = .8) -> Pattern:
    return Pattern(run, sleep, spread=1)


def throttled(quota: float = .03, period: float = .1) -> Pattern:
    """Uses up a CFS quota at the start of each period."""
    return Pattern(quota, period=period)


# One profile, or (profile, seconds) pairs that repeat for ever.
Phases = Profile | Iterable[tuple[Profile, float]]

COMPUTE = Profile(ipc=2.9, dram_read_bytes=3e7, dram_write_bytes=1e7,
                  topdown={"frontend_bound": .07, "bad_speculation": .04, "backend_bound": .2},
                  pki={"l1i": .8, "l1d": 5, "l2": .9, "llc": .2, "itlb": .02, "dtlb": .1,
                       "branch": .9})
MEMORY_BOUND = Profile(ipc=.45, dram_read_bytes=2.4e9, dram_write_bytes=7e8,
                       topdown={"frontend_bound": .06, "bad_speculation": .04,
                                "backend_bound": .76, "memory_bound": .66},
                       pki={"l1i": 2, "l1d": 85, "l2": 41, "llc": 22, "dtlb": 6, "l1_dtlb": 30})
FRONTEND_BOUND = Profile(ipc=.9, topdown={"frontend_bound": .52, "bad_speculation": .12},
                         pki={"l1i": 48, "l2": 9, "itlb": 1.4, "l1_itlb": 9, "branch": 8})
CONTENDED = Profile(ipc=.35, topdown={"backend_bound": .74, "memory_bound": .64},
                    pki={"l1d": 38, "l2": 21, "invalidation": 14, "snoop": 15, "hitm": 9,
                         "memory_ordering_clear": 1.6, "cross_ccx_fill": 8})
