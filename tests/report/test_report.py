import pytest

from cluster.api_server import ApiServer, cgroup_of, make_pod
from harness.exporter import Exporter, Scrape
from harness.sim import Simulation
from harness.sim_work import COMPUTE, MEMORY_BOUND, Profile
from report.reporting import (REDPANDA_AFTER, REDPANDA_BEFORE, output, record, report, run,
                              write_perf_stat, zen4_counts, zen4_run)


def test_a_long_run_keeps_its_totals_and_its_course(tmp_path):
    """1,000 intervals are merged three times over. Heavier ones weigh more."""
    path = write_perf_stat(tmp_path / "stat", [zen4_counts(REDPANDA_BEFORE, 3e9)] * 400
                           + [zen4_counts(REDPANDA_AFTER, 1e9)] * 600)
    found = report("--cpu=zen4", path)
    assert found["node"]["totals"]["cycles"] == 1800e9
    assert found["node"]["values"]["topdown/frontend_bound"] == pytest.approx(
        (1200 * .510 + 600 * .379) / 1800)
    assert found["ends"] == pytest.approx(list(range(8, 1001, 8)))
    assert found["node"]["timeline"]["topdown/frontend_bound"] == pytest.approx(
        [.510] * 50 + [.379] * 75)


def test_counts_stay_when_the_last_interval_lacks_them(tmp_path):
    path = write_perf_stat(tmp_path / "stat", [zen4_counts(REDPANDA_BEFORE)] * 1003)
    with path.open("a") as file:
        file.writelines(f"1003.5,<not counted>,,{event},0,100.00,,\n"
                        for event in zen4_counts(REDPANDA_BEFORE))
    node = report("--cpu=zen4", path)["node"]
    assert node["totals"]["cycles"] == 1003 * 3e9
    assert node["values"]["topdown/frontend_bound"] == pytest.approx(.510)


def test_from_and_to_isolate_a_phase(tmp_path):
    path = record(tmp_path / "job", "zen5", [(COMPUTE, 30), (MEMORY_BOUND, 30)], seconds=60)
    for bounds, profile in ((["--to=29"], COMPUTE), (["--from=31s", "--to=59"], MEMORY_BOUND)):
        values = report(*bounds, path)["node"]["values"]
        assert values["instructions"] == pytest.approx(profile.ipc, rel=.02)
        assert values["topdown/backend_bound"] == pytest.approx(
            profile.topdown["backend_bound"], abs=.01)
        assert values["dram_bytes/read"] == pytest.approx(2 * profile.dram_read_bytes, rel=.02)


def test_cgroups_that_end_or_restart_keep_their_counts(tmp_path):
    path, web = tmp_path / "job", "/system.slice/web.service"
    with Simulation("zen5", cpus=4, sockets=2) as sim:
        sim.start(web, COMPUTE, cpus=[0])
        sim.start("/system.slice/db.service", MEMORY_BOUND, cpus=[1, 2])
        sim.launch("record", "-n", 300, "-o", path)
        for _ in range(2):
            sim.run(51)
            sim.remove_cgroup(web)
            sim.run(50)
            sim.start(web, COMPUTE, cpus=[0])
        sim.run(11)
        sim.remove_cgroup(web)
        assert sim.finish().returncode == 0
    found = report(path, "--cgroup=/system.slice/w*")
    busy = {cgroup["name"]: cgroup["totals"]["busy_seconds"] for cgroup in found["cgroups"]}
    assert list(busy)[:2] == ["/system.slice/db.service", web]
    assert busy[web] == pytest.approx(113, abs=3)
    assert sum(busy.values()) == pytest.approx(found["node"]["totals"]["busy_seconds"], rel=.01)
    assert found["selection"]["totals"]["busy_seconds"] == busy[web]
    assert found["selection"]["values"]["instructions"] == pytest.approx(COMPUTE.ipc, rel=.02)
    assert found["node"]["values"]["dram_bytes/read"] == pytest.approx(
        sum(socket["values"]["dram_bytes/read"] for socket in found["sockets"]))
    assert [round(cpu["times"]["idle"], 1) for cpu in found["cpus"]] == [.6, 0, 0, 1]


def test_labels_choose_a_workloads_pods_whatever_their_paths(tmp_path):
    path, pods = tmp_path / "job", {"cart-0": COMPUTE, "cart-1": COMPUTE, "db-0": MEMORY_BOUND}
    with ApiServer(tmp_path) as api, Simulation("zen5", cpus=3) as sim:
        sim.environment |= api.environment
        for cpu, (name, profile) in enumerate(pods.items()):
            sim.start(cgroup_of(name), profile, cpus=[cpu])
        sim.launch("record", "-D", 10, "-n", 30, "-o", path)
        api.start(*(make_pod(name, owner=f"StatefulSet/{name[:-2]}") for name in pods))
        assert sim.finish().returncode == 0
    for labels, cpus, profile in (("namespace=shop,workload=cart", 2, COMPUTE),
                                  ("pod=db-*,image=shop/*", 1, MEMORY_BOUND)):
        values = report(path, "--cgroup", labels)["selection"]["values"]
        assert (values["busy_seconds"], values["instructions"]) == pytest.approx(
            (cpus, profile.ipc), rel=.02)
    for labels in ("namespace=bank,workload=cart", "workload", "colour=*"):
        assert "no cgroup in" in run(path, "--cgroup", labels).stderr


def test_live_replayed_and_reported_values_agree(tmp_path):
    profile, path = Profile(ipc=.8), tmp_path / "job"
    with Simulation("sapphirerapids", cpus=2) as sim:
        sim.start("/system.slice/job.service", profile)
        sim.serve()
        sim.run(30)
        live = sim.scrape()
    record(path, "sapphirerapids", profile)
    reported, values = Scrape(output("--format=openmetrics", path)), report(path)["node"]["values"]
    with Exporter("--replay", path) as exporter:
        replayed = exporter.scrape_until(
            lambda scrape: scrape.select("pmu_node_cache_mpki", cache="llc"), "a full turn")
    assert not reported.select("pmu_cpu_cycles_total")
    for key, name, labels in [
            ("instructions", "pmu_node_instructions_per_cycle", {}),
            ("cache_misses/llc", "pmu_node_cache_mpki", {"cache": "llc"}),
            ("topdown/backend_bound", "pmu_node_topdown_ratio", {"category": "backend_bound"}),
            ("dram_bytes/read", "pmu_dram_bandwidth_bytes_per_second", {"direction": "read"})]:
        assert reported.value(name, **labels) == pytest.approx(values[key], rel=1e-5)
        assert live.value(name, **labels) == pytest.approx(values[key], rel=.01)
        assert replayed.value(name, **labels) == pytest.approx(values[key], rel=.01)


def test_what_a_file_lacks_is_absent_and_explained(tmp_path):
    path = write_perf_stat(tmp_path / "stat", {"cycles": 4e9, "instructions": 6e9, "odd": 1})
    found = report("--cpu=zen4", path)
    assert found["node"]["values"] == {"instructions": 1.5}
    assert {"metric": "branch_misses", "reason": "not_in_file"}.items() <= next(
        absence for absence in found["absent"] if absence["metric"] == "branch_misses").items()
    assert "odd" in output("--cpu=zen4", path).partition("Not measured")[2]


def test_a_hybrids_cgroup_is_listed_with_the_core_type_that_ran_most_of_it(tmp_path):
    with Simulation("alderlake", cpus=4) as sim:
        sim.start("/job", Profile(ipc=3), cpus=[0])
        sim.start("/job", Profile(ipc=.5), cpus=[2, 3])
        sim.execute("record", "-n", 10, "-o", tmp_path / "job")
    [row] = [line for line in output(tmp_path / "job").splitlines() if line.endswith(" /job")]
    assert " 0.50 " in row


def test_names_cannot_steer_a_terminal(tmp_path):
    with Simulation("zen5", cpus=1) as sim:
        sim.start("/a\x1b[2J\x9b\u202eb")
        sim.execute("record", "-n", 3, "-o", tmp_path / "job")
    assert r"/a\x1b[2J\xc2\x9b\xe2\x80\xaeb" in output(tmp_path / "job")


def test_the_format_follows_the_output_and_the_input_may_be_a_pipe(tmp_path):
    text = zen4_run(tmp_path / "stat", REDPANDA_BEFORE).read_text()
    assert run("--cpu=zen4", "-o", tmp_path / "out.html", "-", input=text).returncode == 0
    assert (tmp_path / "out.html").read_text().startswith("<!DOCTYPE html>")


@pytest.mark.parametrize("arguments, status, message", [
    ("", 2, "give one file"),
    ("stat stat stat", 2, "give one file"),
    ("missing", 1, "No such file"),
    ("--format=pdf stat", 2, "--format"),
    ("--from=9 --to=3 stat", 2, "before --to"),
    ("--from=soon stat", 2, "--from"),
    ("--from=1h stat", 1, "covers 0 to 30 s"),
    ("--to=1 single", 1, "one interval only"),
    ("--dram-peak=252 stat", 2, "252GB/s"),
    ("--cgroup=/web stat", 1, "has no cgroups"),
    ("--format=openmetrics stat stat", 2, "one file"),
    ("--fail-if=ipc<-5% stat", 2, "needs two files"),
    ("-o ./stat stat", 2, "would replace"),
    ("-o /dev/full stat", 1, "No space left"),
])
def test_a_mistake_gets_its_cause_and_loses_nothing(tmp_path, arguments, status, message):
    text = zen4_run(tmp_path / "stat", REDPANDA_BEFORE).read_text()
    write_perf_stat(tmp_path / "single", zen4_counts(REDPANDA_BEFORE))
    done = run("--cpu=zen4", *arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, message in done.stderr) == (status, "", True), done.stderr
    assert (tmp_path / "stat").read_text() == text
