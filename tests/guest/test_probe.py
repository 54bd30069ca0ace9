"""The probe tells apart each way in which a real kernel refuses, and the daemon agrees."""

from pytest import approx

from e2e.watching import info
from guest.machine import CGROUPS, GuestExporter

PARANOID = "/proc/sys/kernel/perf_event_paranoid"
# What the advice says for each cause, and for no other.
CAUSES = {
    "no PMU": "no hardware PMU", "paranoid": "demands CAP_SYS_ADMIN",
    "no CAP_PERFMON": "lacks CAP_PERFMON", "no CAP_BPF": "lacks CAP_BPF",
    "seccomp": "seccomp filter blocks", "hook refused": "kernel refused the BPF hook",
    "namespace": "private cgroup namespace", "no controller": "cgroup.subtree_control",
}


def holding(*capabilities):
    return f"/bin/setpriv --bounding-set=-all{''.join(f',+{name}' for name in capabilities)}"


def diagnosis(result):
    causes = {cause for cause, words in CAUSES.items() if words in " ".join(result["advice"])}
    return causes, result["permitted"], result["cgroup_method"]


def test_the_probe_finds_which_events_really_count(boot):
    guest = boot(cpus=1, slow=True)
    guest.make_cgroup("service")
    result = guest.probe()
    events = {event["name"].lower(): event["status"] for event in result["events"]}
    metrics = {metric["name"]: metric for metric in result["metrics"]}

    assert diagnosis(result) == (set(), True, "bpf")
    assert (result["cpu_model"], result["hardware_pmu"]) == ("neoverse-n1", True)
    assert result["usable_counters"] == 7  # six, and one for cycles
    assert (events["instructions"], events["stall_backend"]) == ("non_zero", "zero")
    assert metrics["instructions"]["available"] and metrics["instructions"]["per_cgroup"]
    assert not metrics["stall_cycles/backend"]["available"]
    assert metrics["stall_cycles/backend"]["event"].lower() == "stall_backend"
    assert metrics["dram_bytes/total"]["reason"] == "no_uncore_pmu"


def test_the_probe_tells_refusals_apart(boot):
    """Without a PMU the probe is quick, and the kernel's checks are the same."""
    guest = boot(cpus=1, pmu=False, slow=True)
    cgroup = guest.make_cgroup("pod")
    own_namespace = (f"sh -c 'echo 0 >{cgroup}/cgroup.procs; exec \"$@\"' sh /bin/unshare -Cm "
                     f"sh -c 'umount {CGROUPS}; mount -t cgroup2 none {CGROUPS}; exec \"$@\"' sh")
    for paranoid, prefix, cause, permitted, method in [
        (3, "", "no PMU", True, "bpf"),
        (3, holding("sys_admin"), "no PMU", True, "bpf"),
        (3, holding("perfmon", "bpf"), "paranoid", False, "none"),
        (4, holding("perfmon", "bpf"), "paranoid", False, "none"),
        (2, holding("perfmon", "bpf"), "no PMU", True, "bpf"),
        (2, holding("bpf"), "no CAP_PERFMON", False, "none"),
        (2, holding("perfmon"), "no CAP_BPF", True, "perf"),
        (2, "deny_syscall perf_event_open 1", "seccomp", False, "none"),
        (2, "deny_syscall perf_event_open 38", "seccomp", False, "none"),
        (2, "deny_syscall bpf 1", "hook refused", True, "perf"),
        (2, own_namespace, "namespace", True, "bpf"),
    ]:
        guest.run(f"echo {paranoid} >{PARANOID}")
        result = guest.probe(prefix)
        assert diagnosis(result) == ({cause, "no PMU"}, permitted, method), result["advice"]
        assert not result["hardware_pmu"]
        assert cause != "paranoid" or f"paranoid is {paranoid}" in " ".join(result["advice"])


def test_the_fallback_takes_over_when_the_verifier_refuses_the_hook(boot):
    guest = boot(cpus=1)
    cgroup = guest.make_cgroup("loop")
    guest.run("mount -t securityfs none /sys/kernel/security && "
              "echo confidentiality >/sys/kernel/security/lockdown")
    with GuestExporter(guest) as exporter:
        guest.run(f"workload -g{cgroup} loop 8e10")
        scrape = exporter.scrape_later()
        assert CAUSES["hook refused"] in exporter.log()
    assert info(scrape)["cgroup_method"] == "perf"
    assert scrape.value("pmu_cgroup_instructions_total", cgroup="/loop") == approx(8e10, rel=0.01)


def test_cgroups_that_the_kernel_does_not_follow_get_no_zeros(boot):
    guest = boot(cpus=1, pmu=False, mounts=f"mount -t cgroup2 none {CGROUPS}")
    cgroup = guest.make_cgroup("service")
    with GuestExporter(guest) as exporter:
        guest.run(f"workload -g{cgroup} faults 5000")
        scrape = exporter.scrape_later()
        assert CAUSES["no controller"] in exporter.log()
    assert scrape.value("pmu_cgroup_page_faults_total", cgroup="/service") is None
    assert scrape.reason("page_faults", "cgroup") == "cgroup_method"
