"""`make accuracy`: the error of a pod's metrics when its work is uneven, over many seeds."""

import random
import sys
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout, suppress
from functools import partial
from io import StringIO
from math import ceil

from harness.sim import Simulation, served
from harness.sim_work import (COMPUTE, FRONTEND_BOUND, MEMORY_BOUND, Pattern, Phases, Profile,
                              bursty, steady, throttled)
from sim.checks import error_of, is_level_1

LEVEL_1_SECONDS, MPKI_SECONDS = 60, 600
MPKI_FAMILIES = ("cache_misses", "tlb_misses", "branch_misses")
MODELS = ("zen5", "sapphirerapids", "neoverse-n1", "ampereone")

Pods = dict[str, tuple[Phases, Pattern, int]]  # the last is the number of threads
Errors = dict[tuple[str, str], list[float]]  # by pod, and "level 1" or "MPKI"; one for each seed


def wandering(dice: random.Random, mean_seconds: float, count: int) -> Phases:
    """Phases of random length, each unlike the one before."""
    profiles, phases = [COMPUTE, MEMORY_BOUND, FRONTEND_BOUND], []
    for _ in range(count):
        profiles.append(profiles.pop(dice.randrange(2)))
        phases.append((profiles[-1], dice.expovariate(1 / mean_seconds)))
    return phases


def usual_pods(dice: random.Random) -> Pods:
    return {
        "bursty": (wandering(dice, .01, 40), bursty(.2, .8), 2),
        "phases": (wandering(dice, 10, 40), steady(.6, run=.02), 2),
        # Each period starts on cold caches.
        "throttled": ([(MEMORY_BOUND, .01), (Profile(), .09)], throttled(.03, .1), 2),
    }


def hard_pods(dice: random.Random) -> Pods:
    """One thread each, so that only one group looks at a time."""
    return {
        "one thread, phases of 0.25 s": (wandering(dice, .25, 100), steady(.6, run=.02), 1),
        "one thread, phases of 2 s": (wandering(dice, 2, 100), steady(.6, run=.02), 1),
        "one thread, rare unlike bursts": (wandering(dice, 1, 100), bursty(.2, 5), 1),
    }


def measure(model: str, seeds: Iterable[int], method: str = "bpf", hard: bool = False) -> Errors:
    """For each seed, the worst of level 1's shares (or the stall shares) in points, and the worst
    MPKI in percent. They come from the counters' increase, as in a Prometheus query."""
    errors: Errors = defaultdict(list)
    for seed in seeds:
        dice = random.Random(seed)
        pods = hard_pods(dice) if hard else usual_pods(dice)
        paths = {name: f"/pod{number}" for number, name in enumerate(pods)}
        with Simulation(model, cpus=4, seed=seed, sanitized=False) as sim:
            for name, (phases, pattern, threads) in pods.items():
                sim.start(paths[name], phases, dice.sample(range(4), threads), pattern)
            sim.serve(config=f"cgroups: {{method: {method}}}")
            marks = []
            for seconds in (30, LEVEL_1_SECONDS, MPKI_SECONDS - LEVEL_1_SECONDS):
                sim.run(seconds + .01)
                scrape = sim.scrape()
                marks.append({name: (served(scrape, cgroup=path), sim.truth(path))
                              for name, path in paths.items()})
        for name in pods:
            (got, truth), *later = (mark[name] for mark in marks)
            for figure, (more, more_truth) in zip(("level 1", "MPKI"), later):
                # A pod may sleep throughout, or have nothing booked: a query then has no answer.
                with suppress(ZeroDivisionError):
                    found = [error_of(metric, more - got, more_truth - truth) for metric in more
                             if (metric.startswith(MPKI_FAMILIES) if figure == "MPKI" else
                                 is_level_1(metric) or metric.startswith("stall_cycles/"))]
                    if found:
                        errors[name, figure].append(max(found))
    return errors


def percentile_95(values: list[float]) -> float:
    return sorted(values)[ceil(.95 * len(values)) - 1]


def main(seed_count: int) -> None:
    print(f"95th percentile over {seed_count} seeds: level 1 over {LEVEL_1_SECONDS} s in points, "
          f"and MPKI over {MPKI_SECONDS} s in percent\n")
    print("| Pod | Method |", " | ".join(MODELS), "|\n|---|---|" + "---|" * len(MODELS))
    for method, hard in (("bpf", False), ("perf", False), ("bpf", True)):
        # The workers inherit the redirection, which keeps the daemons' logs out of the table.
        with redirect_stdout(StringIO()), ProcessPoolExecutor(len(MODELS)) as pool:
            results = list(pool.map(
                partial(measure, seeds=range(seed_count), method=method, hard=hard), MODELS))
        for pod in dict.fromkeys(name for name, _ in results[0]):
            cells = [", ".join(f"{percentile_95(errors[pod, figure]):.1f}{unit}"
                               for figure, unit in (("level 1", ""), ("MPKI", "%"))
                               if (pod, figure) in errors) for errors in results]
            print(f"| {pod} | {method} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
