"""What can befall a daemon. Under a steady load, no count may be lost, fall or jump."""

import signal
import socket
import subprocess
import time
from pathlib import Path

from pytest import approx

from e2e.watching import (QUICK, History, bpf_objects, by_both_methods, descriptors, growth, info,
                          later, needs_cgroups, serving, taken_at, unsampled)
from harness import SANITIZED
from harness.cgroups import v2_mount
from harness.exporter import Exporter, wait_for
from workloads import workload

FAULTS = "pmu_cgroup_page_faults_total"


@by_both_methods
def test_nothing_is_lost_while_the_process_is_frozen(cgroups, method):
    folder, label = cgroups.make("steady"), cgroups.label("steady")
    with Exporter(QUICK, f"--cgroup={label}", config=unsampled(method)) as exporter:
        history = History(serving(exporter, label))
        load = workload("steady", 120, folder)
        history.add(later(exporter, 0.5))
        exporter.process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        resumed = time.time()
        exporter.process.send_signal(signal.SIGCONT)
        wait_for(lambda: taken_at(history.add(exporter.scrape())) > resumed + 0.5, "a snapshot")
        own = load.stop()
        last = history.add(later(exporter))
    history.assert_cgroups_add_up()
    assert last.value(FAULTS, cgroup=label) == approx(own["page_faults"], rel=0.02)
    assert last.value("pmu_cgroup_busy_seconds_total", cgroup=label) == approx(
        own["busy_seconds"], rel=0.02)


def test_a_killed_daemon_leaves_nothing_and_its_successor_starts_from_zero(cgroups):
    folder, label = cgroups.make("old"), cgroups.label("old")

    def in_the_kernel(kind, number):
        return subprocess.run(["/usr/sbin/bpftool", kind, "show", "id", number],
                              capture_output=True).returncode == 0

    killed = Exporter(QUICK, f"--cgroup={label}")
    try:
        workload("spin", 0.3, folder).wait()
        workload("faults", 80000, folder).wait()
        serving(killed, label)
        objects = bpf_objects(killed.process.pid)
        assert objects and all(in_the_kernel(*each) for each in objects)
    finally:
        killed.process.kill()
        killed.process.wait()
    same_address = f"--web.listen-address={killed.url.removeprefix('http://')}"
    with Exporter(QUICK, f"--cgroup={label}", same_address) as successor:
        assert successor.url == killed.url
        serving(successor, label)
        own = workload("faults", 50000, folder).wait()
        scrape = later(successor)
        objects |= bpf_objects(successor.process.pid)
    assert scrape.value(FAULTS, cgroup=label) == approx(50000, rel=0.02)
    assert scrape.value("pmu_cgroup_busy_seconds_total", cgroup=label) == approx(
        own["busy_seconds"], abs=0.05)
    wait_for(lambda: not any(in_the_kernel(*each) for each in objects), "the BPF objects to go")


def test_a_port_in_use_is_named_with_the_remedy():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        run = subprocess.run([SANITIZED / "pmu_exporter", f"--web.listen-address={address}"],
                             capture_output=True, text=True, timeout=30)
    assert run.returncode == 1 and "Sanitizer" not in run.stderr
    for part in address, "in use", "--web.listen-address":
        assert part in run.stderr


@by_both_methods
def test_the_cgroup_mount_may_go_and_return(cgroups, method):
    old, new = cgroups.label("old"), cgroups.label("new")
    cgroups.make("old")
    with Exporter(QUICK, f"--cgroup={cgroups.label('*')}", prefix=["unshare", "--mount"],
                  config=unsampled(method) + "window: 1s") as exporter:
        def in_its_namespace(*command):
            subprocess.run(["nsenter", "--mount", f"--target={exporter.process.pid}", *command],
                           check=True)

        first = serving(exporter, old)
        history = History(first)
        in_its_namespace("umount", "--lazy", v2_mount())
        history.add(later(exporter, 0.5))
        workload("faults", 50000, cgroups.root / "old").wait()
        without = history.add(later(exporter, 2.5))
        assert growth(first, without, "pmu_node_page_faults_total") >= 50000
        assert without.value(FAULTS, cgroup=old) in (None, approx(50000, rel=0.02))

        in_its_namespace("mount", "-t", "cgroup2", "none", v2_mount())
        cgroups.make("new")
        history.add(serving(exporter, old, new))
        workload("faults", 70000, cgroups.root / "new").wait()
        assert history.add(later(exporter)).value(FAULTS, cgroup=new) == approx(70000, rel=0.02)


@needs_cgroups
def test_a_closed_log_pipe_is_harmless():
    reader_quits = ["bash", "-c", 'exec "$@" 2> >(exec sed /serving/q >&2)', "bash"]
    with Exporter(QUICK, config="{}", prefix=reader_quits) as exporter:
        pid = exporter.process.pid
        wait_for(lambda: all(
            Path(f"/proc/{child}/stat").read_text().split()[2] == "Z"
            for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()),
            "the log's reader to end")
        exporter.config_path.write_text("no_such_key: 1")
        exporter.process.send_signal(signal.SIGHUP)
        exporter.scrape_until(
            lambda scrape: scrape.value("pmu_exporter_config_last_reload_successful") == 0,
            "the reload, which logs")
        later(exporter, 0.2)


@by_both_methods
def test_reloads_in_a_loop_lose_no_count_and_leak_nothing(cgroups, method):
    folder, label = cgroups.make("steady"), cgroups.label("steady")
    usual = unsampled(method)
    with Exporter(QUICK, f"--cgroup={label}", config=usual) as exporter:
        def held():
            pid = exporter.process.pid
            return descriptors(pid, "perf_event"), descriptors(pid, "cgroup"), len(bpf_objects(pid))

        history, at_first = History(serving(exporter, label)), held()
        load = workload("steady", 120, folder)
        for change in ["window: 5s", "unknown: key", "cpu: {slice: 100ms}", ""] * 5:
            exporter.reload(usual + change)
            history.add(exporter.scrape())
        for _ in range(500):
            exporter.process.send_signal(signal.SIGHUP)
            time.sleep(0.001)
        own = load.stop()
        assert history.add(later(exporter)).value(FAULTS, cgroup=label) == approx(
            own["page_faults"], rel=0.02)
        history.assert_cgroups_add_up()

        # These reopen every event, and nothing counts in between.
        for other in ["none", "bpf", "perf"] * 2 + [method]:
            exporter.reload(f"cgroups: {{method: {other}}}")
            history.add(exporter.scrape())
        assert info(history.add(later(exporter, 0.4)))["cgroup_method"] == method
        wait_for(lambda: held() == at_first, "the descriptors to be as they were")
