"""A row of `make bench`: what the exporter costs on a large simulated machine."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.contenders import cpu_seconds, resident_megabytes
from bench.results import Results
from cluster.api_server import ApiServer, cgroup_of, make_pod
from harness.sim import Simulation
from harness.sim_work import steady

CPUS, CONTAINERS, THREADS = 192, 500, 2
SCRAPE_SECONDS, WARM_UP_SCRAPES, SCRAPES = 15, 20, 40


def measure(results: Results, model: str, load: float) -> None:
    dice = random.Random(1)
    pods = [f"checkout-{number}-7d4b9c6f58-x2k4q" for number in range(CONTAINERS)]
    with (TemporaryDirectory() as folder, ApiServer(Path(folder)) as api,
          Simulation(model, cpus=CPUS, sockets=2, watchdog=True, sanitized=False,
                     profiling=True) as sim):
        for pod in pods:
            sim.start(cgroup_of(pod), cpus=dice.sample(range(CPUS), THREADS),
                      pattern=steady(load * CPUS / (CONTAINERS * THREADS)))
        sim.environment |= api.environment
        daemon = sim.serve()
        api.start(*(make_pod(pod, owner="ReplicaSet/checkout-7d4b9c6f58") for pod in pods))
        marks = []
        for scrapes in (WARM_UP_SCRAPES, SCRAPES):
            for _ in range(scrapes):
                sim.run(SCRAPE_SECONDS)
                daemon.get("/metrics", **{"Accept-Encoding": "gzip"})
            marks.append({"real": cpu_seconds(daemon.process.pid) * 1e9} | sim.state())
        memory, scrape = resident_megabytes(daemon.process.pid), sim.scrape()
    measured = scrape.select("pmu_cgroup_cache_mpki", namespace="shop", cache="l2")
    assert len(measured) > .9 * CONTAINERS, len(measured)
    real, own, charged, calls = ((marks[1][key] - marks[0][key]) / (SCRAPES * SCRAPE_SECONDS)
                                 for key in ("real", "own_time", "charged", "calls"))
    results.heading(f"Simulated {model}, {CPUS} CPUs, {CONTAINERS} containers, {load:.0%} busy")
    results.figure("calls through the seam, a second", [calls], "")
    results.figure("time charged for them, of one core", [charged / 1e7], "%")
    results.figure("real CPU time without the simulator's", [(real - own) / 1e7], "%")
    results.figure("slice", [scrape.value("pmu_exporter_slice_seconds")], "s")
    results.figure("containers with an L2 MPKI gauge", [len(measured)], "")
    results.figure("perf descriptors", [marks[1]["descriptors"]], "")
    results.target("percent of one core", (charged + real - own) / 1e7, 2)
    results.target("peak resident MB, less the simulated events",
                   memory - marks[1]["event_bytes"] / 1e6, 64)


def large_machine(results: Results) -> None:
    for model, load in (("sapphirerapids", .1), ("sapphirerapids", .5), ("zen5", .9)):
        measure(results, model, load)
