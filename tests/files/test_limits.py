"""Files past each limit of docs/recordings.md, given to `report` with little memory and time."""

import json
import resource
import struct
import subprocess
from pathlib import Path

import pytest

from files.test_recording import edited, file_of, records
from harness import BUILD

MB = 1 << 20
RECORDING = (Path(__file__).parent / "version-1.pmu").read_bytes()


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (512 * MB, 512 * MB))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def report(data):
    done = subprocess.run([BUILD / "pmu_exporter", "report", "--cpu=zen4", "-"], input=data,
                          capture_output=True, preexec_fn=capped)
    return done.returncode, (done.stderr + done.stdout).decode()


def counts(events, cgroups=("",)):
    return "".join(f"1.0,5,,{event},{cgroup and cgroup + ','}1000,100.00,,\n"
                   for cgroup in cgroups for event in events)


def named(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


PERF_STAT = {
    "line": (lambda: "x" * (2 * MB), "line over the limit"),
    "name": (lambda: counts(["cycles"], ["c" * 4097]), "4096 bytes in a name"),
    "other text": (lambda: "no counts here\n" * (5 * MB), "64 MiB"),
    "events": (lambda: counts(named("e", 4097)), "4096 events"),
    "subjects": (lambda: counts(["cycles"], named("c", 32769)), "32768"),
    "places": (lambda: counts(["cycles"], named("c", 262145)), "262144"),
    "counts": (lambda: counts(["cycles", *named("e", 2048)], named("c", 1024)), "2097152"),
}


@pytest.mark.parametrize("limit", PERF_STAT)
def test_a_perf_stat_file_is_refused(limit):
    make, complaint = PERF_STAT[limit]
    status, log = report(make().encode())
    assert status == 1 and complaint in log, log[:1000]


def with_record(kind, payload):
    """After the header and the plan, so that there is nothing to report."""
    parts = list(records(RECORDING))
    place = [kind for kind, _ in parts].index(b"P") + 1
    return file_of([*parts[:place], (kind, payload), *parts[place:]])


def plan_with(key, make):
    return edited(RECORDING, b"P", lambda plan: plan.update({key: make(plan)}))


def subjects(count):
    parts = list(records(RECORDING))
    place = [kind for kind, _ in parts].index(b"S")
    return file_of([*parts[:place], *((b"S", json.dumps(
        {"slot": slot, "scope": "cgroup", "name": f"/{slot}", "labels": {}, "info": {}}).encode())
        for slot in range(count)), *parts[place:]])


RECORDINGS = {
    "record": lambda: file_of(list(records(RECORDING))[:1]) + struct.pack("<cI", b"F", 2**32 - 1),
    "JSON": lambda: with_record(b"A", json.dumps(["x"] * (2 * MB)).encode()),
    "nesting": lambda: with_record(b"A", b"[" * MB),
    "stack": lambda: with_record(b"K", b"f;" * 40000 + b"\0" + struct.pack("<dB", 1, 1)),
    "events": lambda: plan_with("events", lambda plan: plan["events"] * 4097),
    "groups": lambda: plan_with("groups", lambda _: [[0]] * 513),
    "values": lambda: plan_with("groups", lambda _: [[0] * 4097]),
}


@pytest.mark.parametrize("count, status", [(262144, 0), (262145, 1)])
def test_the_limit_on_subjects(count, status):
    assert report(subjects(count))[0] == status


@pytest.mark.parametrize("limit", RECORDINGS)
def test_a_recording_is_damaged_from_there_on(limit):
    status, log = report(RECORDINGS[limit]())
    assert status == 1 and "damaged" in log, log[:1000]
