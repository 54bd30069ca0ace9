"""`record` and `--replay`, on this machine's kernel and on the simulated PMU."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import sys

import pytest
from pytest import approx

from harness import ROOT
from harness.exporter import Exporter, wait_for
from harness.files import PROGRAM, dump, reported, run_dump, values_of
from harness.sim import Simulation
from harness.sim_work import Profile

needs_root = pytest.mark.skipif(os.geteuid(), reason="counting on whole CPUs needs root")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.pmu"


def command(path, *arguments):
    return [PROGRAM, "record", "--interval=100ms", "-o", path, *map(str, arguments)]


def record(path, *arguments, **options):
    return subprocess.run(command(path, *arguments), capture_output=True, text=True, timeout=100,
                          **options)


def wait_for_a_frame(path):
    wait_for(lambda: run_dump(path, None).returncode == 0, "a frame in the file")


def test_for_a_time_on_chosen_cpus(path):
    assert record(path, "-n", .25, "-c", 0).returncode == 0
    file = dump(path)
    assert sum(file.lengths) >= .245 and not file.cut_short
    assert list(file.by("pmu_cpu_busy_seconds_total", "cpu")) == ["0"]
    assert file.host == os.uname().nodename


def test_to_standard_output_which_no_command_may_share(path, tmp_path):
    path.write_bytes(subprocess.check_output(command("-", "-n", .25), cwd=tmp_path))
    file = dump(path)
    assert sum(file.lengths) >= .245 and not file.cut_short
    refused = record("-", "--", "echo", "noise", cwd=tmp_path)
    assert (refused.returncode, refused.stdout) == (2, "") and "name a file" in refused.stderr
    assert list(tmp_path.iterdir()) == [path]


@needs_root
def test_around_a_command_that_counts_its_own_faults(path):
    script = ("import mmap, resource; m = mmap.mmap(-1, 40 << 20); m[::4096] = bytes(10240); "
              "print(resource.getrusage(0).ru_minflt); exit(7)")
    result = record(path, "--", sys.executable, "-c", script)
    file = dump(path)
    assert result.returncode == 7 and file.command == f"{sys.executable} -c '{script}'"
    assert file.value("pmu_node_page_faults_total") >= .9 * int(result.stdout)


def test_the_command_gets_the_callers_signals_and_limits(path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (500, 5000))
    shown = ["grep", "-hE", "^(SigBlk|Max open)", "/proc/self/status", "/proc/self/limits"]
    assert record(path, "--", *shown, preexec_fn=limit).stdout == subprocess.check_output(
        shown, preexec_fn=limit, text=True)


@pytest.mark.parametrize("words, status", [([], 0), (["--", "sleep", "100"], 128 + 15)])
def test_a_signal_ends_it_with_a_whole_file(path, words, status):
    with subprocess.Popen(command(path, *words)) as process:
        wait_for_a_frame(path)
        process.send_signal(signal.SIGTERM if words else signal.SIGINT)
    assert process.returncode == status and not dump(path).cut_short


def test_progress_and_ctrl_c_on_a_terminal(path):
    terminal, inside = pty.openpty()
    with subprocess.Popen(["setsid", "--ctty", *command(path, "--", "sleep", 100)], stdin=inside,
                          stdout=subprocess.DEVNULL, stderr=inside) as process:
        os.close(inside)
        shown = b""
        while b"MB; Ctrl-C stops" not in shown:
            shown += os.read(terminal, 4096)
        os.write(terminal, b"\x03")
    os.close(terminal)
    assert process.returncode == 128 + 2 and not dump(path).cut_short


def test_kill_9(path):
    with subprocess.Popen(command(path)) as process:
        wait_for_a_frame(path)
        process.kill()
    file = dump(path)
    assert file.lengths and file.cut_short


@needs_root
def test_a_full_disk(path, tmp_path):
    """The disk is filled once there is a frame on it. The command is left to finish."""
    job = ('until "$0" report disk/file >/dev/null 2>&1; do sleep .05; done; '
           'cat /dev/zero >disk/filler 2>/dev/null; '
           'until grep -q "No space" log; do sleep .05; done; touch finished')
    (tmp_path / "disk").mkdir()
    if subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("needs a mount namespace")
    result = subprocess.run(
        ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=1m none disk && "$@" 2>log; '
         "status=$?; cp disk/file file.pmu; exit $status", "sh",
         *command("disk/file", "--", "sh", "-c", job, PROGRAM)], cwd=tmp_path, timeout=100)
    file = dump(path)
    assert result.returncode == 1 and (tmp_path / "finished").exists()
    assert file.lengths and file.cut_short


def test_a_file_is_replaced_only_when_asked_and_only_by_a_recording(path):
    path.write_text("precious" * 9999)
    refused = record(path, "--", "touch", path.with_name("ran"))
    assert refused.returncode == 1 and "--force" in refused.stderr
    assert not path.with_name("ran").exists()
    assert record(path, "--force", "--", "no-such-command").returncode == 127
    assert path.read_text() == "precious" * 9999
    assert record(path, "--force", "--", "true").returncode == 0
    assert not dump(path).cut_short and b"precious" not in path.read_bytes()


@pytest.mark.parametrize("arguments, status, words", [
    (["-n", "soon"], 2, '-n cannot be "soon"'), (["-n", "-1"], 2, "-n cannot be"),
    (["-c", "one"], 1, "one"), (["--delay=60", "--", "true"], 1, "shorten --delay"),
    (["--profile", "-n", 1], 1, "install it")])
def test_mistakes_leave_no_file(path, arguments, status, words):
    result = record(path, *arguments, env={"PATH": "/none"} if "--profile" in arguments else None)
    assert (result.returncode, words in result.stderr, path.exists()) == (status, True, False)


@needs_root
@pytest.mark.skipif(not shutil.which("perf"), reason="perf is not installed")
def test_the_profile_names_the_hot_function_in_its_phase(path, tmp_path):
    (tmp_path / "job.c").write_text("""
        #include <time.h>
        #define SPIN(name) void name(void) { clock_t end = clock() + CLOCKS_PER_SEC / 4; \\
                while (clock() < end) for (volatile int i = 0; i < 1000000; i++); }
        SPIN(first_phase) SPIN(second_phase)
        int main(void) { first_phase(); second_phase(); }""")
    subprocess.run(["cc", "-O0", "-o", "my job;1", "job.c"], cwd=tmp_path, check=True)
    result = record(path, "--profile", "--", tmp_path / "my job;1")
    assert result.returncode == 0, result.stderr
    file = dump(path)
    times = {name: [time for stack, time, count in file.stacks for _ in range(int(count))
                    if stack.startswith("my job:1;") and stack.endswith(f";main;{name}")]
             for name in ("first_phase", "second_phase")}
    assert min(map(len, times.values())) > 10
    assert file.start < max(times["first_phase"]) <= min(times["second_phase"])
    assert sorted(os.listdir(tmp_path)) == ["file.pmu", "job.c", "my job;1"]


def busy_machine():
    sim = Simulation("sapphirerapids", cpus=2)
    sim.start("/system.slice/web.service", Profile(ipc=.8, pki={"llc": 9}), cpus=[0])
    sim.start("/system.slice/db.service", [(Profile(ipc=2), 10), (Profile(ipc=1), 99)], cpus=[1])
    return sim


def test_a_delay_leaves_out_the_warm_up_and_cgroups_can_be_chosen(path):
    with busy_machine() as sim:
        assert sim.execute("record", "-o", path, "--delay=11", "-n", "8s",
                           "--cgroup=/*/db.service").returncode == 0
    file = dump(path)
    assert sum(file.lengths) == approx(8, abs=.1)
    assert file.by("pmu_cgroup_instructions_per_cycle", "cgroup") == approx(
        {"/system.slice/db.service": 1, "/": .8}, rel=.02)


def test_the_demo_is_a_marked_replay_with_the_published_tree():
    with Exporter("--replay", ROOT / "demo/sapphirerapids.txt") as exporter:
        scrape, page = exporter.scrape(), exporter.get("/page.json").decode()
    assert scrape.value("pmu_exporter_info", source="replay", cpu_model="sapphirerapids") == 1
    tree = scrape.by("pmu_node_topdown_ratio", "category")
    assert len(tree) == 12 and tree["backend_bound/memory_bound"] == approx(.172, abs=.0005)
    assert "lore.kernel.org" in page


def test_live_replayed_and_reported_values_agree(path):
    """Counting is not repeatable to the digit, even simulated: test_recording.py has that proof."""
    with busy_machine() as sim:
        assert sim.execute("record", "-o", path, "-n", 30).returncode == 0
    with busy_machine() as sim:
        sim.serve()
        sim.run(30.1 - sim.time)
        live = sim.scrape()
    with Simulation(cpus=1) as clock:
        exporter = clock.serve("--replay", path)
        clock.run(10.5 - clock.time)
        midway = clock.scrape()
        clock.run(60)
        replayed = clock.scrape()
        assert "has ended" in exporter.log()
    totals = [name for name in replayed.samples if name.endswith("_total")
              and name.startswith(("pmu_node_", "pmu_dram_"))]
    assert "pmu_node_topdown_slots_total" in totals
    assert values_of(reported(path), *totals) == approx(values_of(replayed, *totals), rel=1e-6)
    gauges = ("pmu_node_topdown_ratio", "pmu_cgroup_instructions_per_cycle",
              "pmu_cgroup_cache_mpki")
    assert values_of(replayed, *gauges) == approx(values_of(live, *gauges), rel=.01, abs=.001)
    for name in ("pmu_cpu_cycles_total", "pmu_cgroup_instructions_total", "pmu_dram_bytes_total"):
        assert values_of(replayed, name) == approx(values_of(live, name), rel=.03)
    assert midway.value("pmu_node_busy_seconds_total") == approx(2 * 11, abs=.1)
