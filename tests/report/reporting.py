"""Runs `report`, and makes the files that it reads."""

import json
import random
import subprocess
from pathlib import Path

from harness import BUILD, SANITIZED
from harness.sim import Simulation

# Level 1 of Redpanda before and after profile-guided optimisation, as its makers published it.
REDPANDA_BEFORE = {"frontend_bound": .510, "bad_speculation": .103, "retiring": .309,
                   "backend_bound": .078}
REDPANDA_AFTER = {"frontend_bound": .379, "bad_speculation": .095, "retiring": .366,
                  "backend_bound": .160}


def run(*arguments, **options):
    return subprocess.run([SANITIZED / "pmu_exporter", "report", *map(str, arguments)],
                          capture_output=True, text=True, **options)


def output(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def report(*arguments):
    return json.loads(output("--format=json", *arguments))


def zen4_counts(shares, cycles=3e9):
    """What a Zen 4 core, which has six slots a cycle, counts for these shares of level 1."""
    slots = {name: share * 6 * cycles for name, share in shares.items()}
    return {
        "ls_not_halted_cyc": cycles,
        "instructions": slots["retiring"],
        "ex_ret_ops": slots["retiring"],
        "de_src_op_disp.all": slots["retiring"] + slots["bad_speculation"],
        "de_no_dispatch_per_slot.no_ops_from_frontend": slots["frontend_bound"],
        "de_no_dispatch_per_slot.backend_stalls": slots["backend_bound"],
        "de_no_dispatch_per_slot.smt_contention": slots.get("smt_contention", 0),
    }


def write_perf_stat(path, counts):
    """As `perf stat -x,` does for one dict of counts, and with -I 1000 for a list of them."""
    timed = isinstance(counts, list)
    path.write_text("".join(
        f"{second:16.9f}," * timed + f"{count:.0f},,{event},1000000000,100.00,,\n"
        for second, interval in enumerate(counts if timed else [counts], 1)
        for event, count in interval.items()))
    return path


def zen4_run(path, shares, noise=0.003, seed=1, seconds=30):
    """In each second, slots move at random between the frontend and retiring."""
    chance = random.Random(seed)
    moves = [chance.gauss(0, noise) for _ in range(seconds)]
    return write_perf_stat(path, [
        zen4_counts(shares | {"frontend_bound": shares["frontend_bound"] + move,
                              "retiring": shares["retiring"] - move}) for move in moves])


def record(path, model, profile, seconds=30, cpus=2, **machine):
    """One service on every CPU of a simulated machine."""
    with Simulation(model, cpus=cpus, **machine) as sim:
        sim.start("/system.slice/job.service", profile)
        done = sim.execute("record", "-n", seconds, "-o", path)
        assert done.returncode == 0, done.stderr
    return path


def record_job(path, cgroups, way, blocks, program=BUILD / "tests/report/job"):
    """Records tests/report/job.c on this machine, in a cgroup named after `way`, with a profile.
    Returns the page faults that the job itself counted."""
    config = Path(f"{path}.yaml")
    config.write_text("cgroups: {budget: 1}")  # so that a busy machine's counts are not sampled
    done = subprocess.run(
        [BUILD / "pmu_exporter", "record", "-o", path, "--profile", "--interval=200ms",
         "--config.file", config, "--cgroup", cgroups.label("*"),
         "--", "sh", "-c", 'echo $$ >"$0" && exec "$@"',
         cgroups.make(way) / "cgroup.procs", program, way, str(blocks)],
        capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return int(done.stdout)
