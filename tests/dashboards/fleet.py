"""A fleet of simulated machines with planted workloads. The real daemon runs on each for an hour of
virtual time, and is scraped once a minute.

The published figures are Redpanda's level 1 before and after PGO, and from Ampere the IPC,
invalidations and snoops of false sharing and the DRAM traffic of DGEMM. The rest is made up.
"""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from cluster.api_server import ApiServer, cgroup_of, make_pod
from dashboards.prometheus import EPOCH
from harness.exporter import OPENMETRICS
from harness.sim import Simulation
from harness.sim_work import COMPUTE, FRONTEND_BOUND, MEMORY_BOUND, Profile, steady

DEPLOY, END = 45, 60  # minutes
PEAK = 252e9

PLAIN = Profile(ipc=1.1, pki={"l1i": 42, "itlb": 1.2, "branch": 4}, topdown={
    "frontend_bound": .51, "bad_speculation": .103, "retiring": .309, "backend_bound": .078})
PGO = Profile(ipc=1.35, pki={"l1i": 25, "itlb": .5, "branch": 3.6}, topdown={
    "frontend_bound": .379, "bad_speculation": .095, "retiring": .366, "backend_bound": .16})
SHARING = Profile(ipc=.47, topdown={"backend_bound": .74, "memory_bound": .64}, pki={
    "invalidation": 6.74, "snoop": 6.85, "hitm": 5, "memory_ordering_clear": .9})
PADDED = Profile(ipc=1.17, pki={
    "invalidation": .01, "snoop": .06, "hitm": .01, "memory_ordering_clear": .002})
# Per CPU, of which these machines have two.
DGEMM = Profile(ipc=1.5, dram_read_bytes=50e9, dram_write_bytes=8.5e9, pki={"branch": .2}, topdown={
    "frontend_bound": .03, "bad_speculation": .01, "backend_bound": .58, "core_bound": .49,
    "resource_bound": .45, "fsu_full": .38})
TOKENS = MEMORY_BOUND.but(dram_read_bytes=122e9, dram_write_bytes=3e9)
ALONE = Profile(ipc=1.6, topdown={"frontend_bound": .4, "bad_speculation": .1, "retiring": .3,
                                  "backend_bound": .2, "smt_contention": 0})
CROWDED = Profile(ipc=.96, topdown={"frontend_bound": .24, "bad_speculation": .06, "retiring": .18,
                                    "backend_bound": .12, "smt_contention": .4})
CALM = Profile(ipc=1.4, topdown={"frontend_bound": .2, "backend_bound": .3})
STARVED = Profile(ipc=1, topdown={"frontend_bound": .45, "backend_bound": .25})

# systemd writes a dash so, and it must survive Grafana's and PromQL's escaping.
WEB = r"/system.slice/web\x2dapp.service"
BUSY = steady(run=.5)


def service(name):
    return f"/system.slice/{name}.service"


class Host:
    """Keeps what it scrapes in `series`, with the labels that Prometheus would add."""

    def __init__(self, sim, labels):
        self.sim, self.series, self.minute = sim, {}, 0
        self.labels = ",".join(f'{key}="{value}"' for key, value in labels.items())

    def body(self):
        return self.sim.exporter.get("/metrics", Accept=OPENMETRICS).decode()

    def run_until(self, minute):
        while self.minute < minute:
            self.minute += 1
            self.sim.run(60 * self.minute - self.sim.time)
            for line in ["up 1", *self.body().splitlines()]:
                if not line.startswith("#"):
                    selector, _, value = line.rpartition(" ")
                    name, _, own = selector.removesuffix("}").partition("{")
                    key = f"{name}{{{self.labels}{own and ','}{own}}}"
                    self.series.setdefault(key, [None] * (END + 1))[self.minute] = float(value)

    def deploy(self, pod, profile, cpus):
        self.sim.start(cgroup_of(pod["metadata"]["name"]), profile, cpus, BUSY)

    def delete(self, pod):
        self.sim.remove_cgroup(os.path.dirname(cgroup_of(pod["metadata"]["name"])))


@contextmanager
def machine(folder, name, model, pods=None, config=None, **options):
    """With `pods` it is a Kubernetes node. Its instance differs from its name, as by default."""
    with ExitStack() as exits:
        api = pods and exits.enter_context(ApiServer(folder))
        sim = exits.enter_context(Simulation(model, sanitized=False, epoch=EPOCH, quantum=.1,
                                             **{"cpus": 2, **options}))
        sim.environment |= api.environment if api else {}
        sim.serve(config=config)
        if api:
            api.start(*pods)
        where = {"instance": f"{name}.pods:10180", "node": name} if api else {"instance": name}
        host = Host(sim, {"job": "pmu-exporter", **where})
        yield host
        host.run_until(END)


def pod(workload, revision, namespace="shop", suffix="a"):
    return make_pod(f"{workload}-{revision}-{suffix}", owner=f"ReplicaSet/{workload}-{revision}",
                    namespace=namespace, labels={"pod-template-hash": revision})


def intel(folder):
    """Redpanda gains PGO in one namespace and loses it in another; a counter shares falsely.
    Level 1 comes from ordinary counters: PERF_METRICS would round it to 1/255."""
    old = [pod("redpanda", "plain"), pod("redpanda", "plain", suffix="b"),
           pod("redpanda", "pgo", "staging", "s")]
    new = [pod("redpanda", "pgo"), pod("redpanda", "pgo", suffix="b"),
           pod("redpanda", "plain", "staging", "s")]
    sharing, padded = pod("counter", "v1"), pod("padded-counter", "v1")
    with machine(folder, "intel", "sapphirerapids", [*old, *new, sharing, padded], cpus=6,
                 sockets=2, perf_metrics=False) as host:
        host.deploy(sharing, SHARING, [3])
        host.deploy(padded, PADDED, [4])
        host.sim.start("/", FRONTEND_BOUND, [5], BUSY)
        for cpu, profile in enumerate([PLAIN, PLAIN, PGO]):
            host.deploy(old[cpu], profile, [cpu])
        host.run_until(DEPLOY)
        for cpu, profile in enumerate([PGO, PGO, PLAIN]):
            host.delete(old[cpu])
            host.deploy(new[cpu], profile, [cpu])
    return host


def amd(folder):
    """The same workload on another CPU model, where the new revision only gains a neighbour."""
    old, new = pod("redpanda", "plain", suffix="z"), pod("redpanda", "pgo", suffix="z")
    with machine(folder, "amd", "zen5", [old, new]) as host:
        host.deploy(old, ALONE, [0])
        host.run_until(DEPLOY)
        host.delete(old)
        host.deploy(new, CROWDED, [0])
    return host


def ampere(folder):
    """False sharing and its control. The TLB's metrics are withdrawn halfway."""
    with machine(folder, "ampere", "ampereone", config="sets: {tlb: true}") as host:
        host.sim.start(service("sharing"), SHARING, [0], BUSY)
        host.sim.start(service("padded"), PADDED, [1], BUSY)
        host.run_until(END // 2)
        host.sim.exporter.config_path.write_text("sets: {tlb: false}")
        host.sim.signal(signal.SIGHUP)
    return host


def dram_user(name, model, profile):
    def run(folder):
        config = f"dram: {{peak_bytes_per_second: {PEAK:.0f}}}"
        with machine(folder, name, model, config=config) as host:
            host.sim.start(service(name), profile, pattern=BUSY)
        return host
    return run


def graviton(folder):
    """Stall shares only."""
    with machine(folder, "graviton", "neoverse-n1") as host:
        host.sim.start(WEB, CALM, pattern=BUSY)
        host.run_until(DEPLOY)
        host.sim.remove_cgroup(WEB)
        host.sim.start(WEB, STARVED, pattern=BUSY)
    return host


def hybrid(folder):
    """The simulator has no model of an efficiency core's coherence events."""
    config = "sets: {coherence: false}"
    with machine(folder, "hybrid", "alderlake", config=config, cpus=4) as host:
        host.sim.start(service("build"), COMPUTE, [0, 1], BUSY)
        host.sim.start(service("build"), FRONTEND_BOUND, [2], BUSY)
    return host


def guest(folder):
    with machine(folder, "guest", "sapphirerapids", hypervisor="Google", pmu=False,
                 uncore=False) as host:
        host.sim.start(service("batch"), pattern=BUSY)
    return host


def record(folder):
    """Every series of the fleet, with one value a minute."""
    def run(number, scenario):
        (folder / str(number)).mkdir()
        return scenario(folder / str(number)).series

    scenarios = [intel, amd, ampere, graviton, hybrid, guest,
                 dram_user("dgemm", "ampereone", DGEMM), dram_user("llm", "emeraldrapids", TOKENS)]
    with ThreadPoolExecutor(2) as pool:
        return {name: values for series in pool.map(run, range(len(scenarios)), scenarios)
                for name, values in series.items()}
