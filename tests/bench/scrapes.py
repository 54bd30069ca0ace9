"""A scrape of a full node's worth of pods: the real daemon on the simulated PMU, with names from a
scripted Kubernetes API. Simulated time stands still during a scrape, so all its cost is real."""

import gzip
import os
import tempfile
import urllib.request
from collections import defaultdict
from pathlib import Path
from unittest import mock

from bench.contenders import cpu_seconds, node_exporter, resident_megabytes
from bench.results import Results, interleaved
from cluster.api_server import ApiServer, container_id, make_pod, pod_uid
from harness.exporter import OPENMETRICS, wait_for
from harness.sim import Simulation
from harness.sim_work import COMPUTE, FRONTEND_BOUND, MEMORY_BOUND, steady

ROUNDS = 11
SAMPLES = 20000
PODS = 366
CPUS = 8


def start_pods(sim: Simulation) -> list[object]:
    pods = []
    for number in range(PODS):
        revision = container_id(f"revision{number // 3}")[:10]
        owner = f"checkout-service-{number // 3}-{revision}"
        name = f"{owner}-{container_id(str(number))[:5]}"
        pods.append(make_pod(name, owner=f"ReplicaSet/{owner}",
                             labels={"pod-template-hash": revision}))
        sim.start("/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod"
                  f"{pod_uid(name).replace('-', '_')}.slice/"
                  f"cri-containerd-{container_id(name)}.scope",
                  (COMPUTE, FRONTEND_BOUND, MEMORY_BOUND)[number % 3], [number % CPUS],
                  steady(busy=.02, run=.001))
    return pods


def scrape(pid: int, url: str) -> tuple[float, bytes]:
    """The server's milliseconds of CPU time, and the compressed body."""
    request = urllib.request.Request(
        f"{url}/metrics", headers={"Accept": OPENMETRICS, "Accept-Encoding": "gzip"})
    used = cpu_seconds(pid)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        body: bytes = response.read()
    return 1000 * (cpu_seconds(pid) - used), body


def samples_in(body: bytes) -> int:
    return sum(not line.startswith(b"#") for line in body.splitlines())


def cost(results: Results) -> None:
    times = defaultdict(list)
    with (tempfile.TemporaryDirectory() as folder, ApiServer(Path(folder)) as api,
          Simulation("sapphirerapids", cpus=CPUS, sanitized=False) as sim):
        pods = start_pods(sim)
        with mock.patch.dict(os.environ, api.environment):
            exporter = sim.serve()
        api.start(*pods)

        def all_are_named() -> bool:
            sim.run(20)
            return len(sim.scrape().select("pmu_cgroup_cycles_total", namespace="shop")) == PODS

        def work_done() -> list[float]:
            sim.run(1)
            served = sim.scrape()
            return [served.value(f"pmu_exporter_{step}_total")
                    for step in ("renders", "compressions")]

        wait_for(all_are_named, "the pods' names")
        text = exporter.get("/metrics")
        assert samples_in(text) >= SAMPLES, f"only {samples_in(text)} samples are served"
        pid = exporter.process.pid
        with node_exporter(text) as (peer_pid, peer_url):
            before = work_done()
            sim.run(1)
            # The peak is to be of the measured scrapes, not of the plain ones above.
            Path(f"/proc/{pid}/clear_refs").write_text("5")
            for name in interleaved(["pmu_exporter", "node_exporter"], ROUNDS):
                if name == "node_exporter":
                    milliseconds, body = scrape(peer_pid, peer_url)
                else:
                    sim.run(1)
                    milliseconds, body = scrape(pid, exporter.url)
                    times["again"].append(scrape(pid, exporter.url)[0])
                times[name].append(milliseconds)
                assert samples_in(gzip.decompress(body)) >= SAMPLES, f"{name} left samples out"
            memory = {"pmu_exporter, the simulator included": resident_megabytes(pid),
                      "node_exporter": resident_megabytes(peer_pid)}
            renders, compressions = (now - then for now, then in zip(work_done(), before))

    results.heading(f"CPU time for a gzip scrape of {samples_in(text):,} samples "
                    f"({len(text) / 1e6:.1f} MB), of a fresh snapshot")
    own, peer = (results.figure(name, times[name], "ms")
                 for name in ("pmu_exporter", "node_exporter"))
    results.target("against 0.05 of node_exporter", own, peer / 20)
    results.heading("A second scrape of the same snapshot")
    results.figure("pmu_exporter", times["again"], "ms")
    # Each round's first scrape renders and compresses, and reading the counts renders once more.
    results.target("renderings and compressions", renders + compressions - 2 * ROUNDS - 1, 0)
    results.heading("Most resident memory during those scrapes")
    own, peer = (results.figure(name, [megabytes], "MB") for name, megabytes in memory.items())
    results.target("against a third of node_exporter", own, peer / 3)
