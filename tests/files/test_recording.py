"""The format of recordings, checked with a reader of its own that follows docs/recordings.md."""

import json
import random
import struct
import subprocess
import zlib
from pathlib import Path

import pytest
from pytest import approx

from harness import SANITIZED
from harness.exporter import Scrape
from harness.files import dump, refusal, run_dump, values_of

MAGIC = b"\x89PMUREC\n"
FAMILIES = ("pmu_node_", "pmu_cpu_", "pmu_cgroup_", "pmu_dram_", "pmu_exporter_metric_status")


def records(data):
    assert data.startswith(MAGIC)
    at = len(MAGIC)
    while at < len(data):
        kind, length = struct.unpack_from("<cI", data, at)
        end = at + 5 + length
        assert struct.unpack_from("<I", data, end) == (zlib.crc32(data[at:end]),)
        yield kind, data[at + 5:end]
        at = end + 4


def file_of(parts):
    framed = [struct.pack("<cI", kind, len(payload)) + payload for kind, payload in parts]
    return MAGIC + b"".join(record + struct.pack("<I", zlib.crc32(record)) for record in framed)


def edited(data, wanted, change):
    """Calls change() on the JSON of each record of that kind."""
    def edit(payload):
        change(document := json.loads(payload))
        return json.dumps(document).encode()
    return file_of((kind, edit(payload) if kind == wanted else payload)
                   for kind, payload in records(data))


def synthesize(path, model, seconds):
    return Scrape(subprocess.run(
        [SANITIZED / "tests/files/synthesize", path, model, "2", "10", str(seconds), "live"],
        stdout=subprocess.PIPE, text=True, check=True).stdout)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "file"
    live = synthesize(path, "neoverse-v2", 6)
    return path.read_bytes(), values_of(live, *FAMILIES)


@pytest.mark.parametrize("model", ["sapphirerapids", "zen5", "ampereone"])
def test_frames_come_back_as_they_were(model, tmp_path):
    live = values_of(synthesize(tmp_path / "file", model, 21), *FAMILIES)
    assert any("pmu_cgroup_topdown" in name for name in live)
    assert values_of(dump(tmp_path / "file"), *FAMILIES) == approx(live, rel=1e-5)


def test_a_removed_cgroup_gives_up_its_slot(tmp_path):
    synthesize(tmp_path / "file", "generic", 50)
    slots = [json.loads(payload)["slot"]
             for kind, payload in records((tmp_path / "file").read_bytes()) if kind == b"S"]
    assert len(slots) > len(set(slots)) == 2 + 2 + 10


def test_version_1_still_opens():
    """Never make this file again. Its values are those that the simulated machine really ran."""
    file = dump(Path(__file__).with_name("version-1.pmu"))
    web = {"cgroup": "/system.slice/web.service"}
    assert (file.model, file.cut_short, file.notes, file.unknown) == ("neoverse-v2", False, [], [])
    assert sum(file.lengths) == approx(10, abs=.01)
    assert file.value("pmu_cgroup_instructions_per_cycle", **web) == approx(.8, rel=.01)
    assert file.value("pmu_cgroup_cache_mpki", cache="llc", **web) == approx(9, rel=.01)
    assert sum(file.by("pmu_node_topdown_ratio", "category", level=1).values()) == approx(1)


def test_the_recorded_tables_count_and_not_this_releases(recording):
    def change(header):
        header["tables"]["metrics/cpus/neoverse-v2.yaml"] += (
            "metrics: {branch_misses: instructions / 8}\n")
    data = edited(recording[0], b"H", change)
    assert dump(data).value("pmu_node_branch_mpki") == approx(125)
    assert values_of(dump(data, "neoverse-v2"), *FAMILIES) == approx(recording[1], rel=1e-5)


def test_tables_that_no_longer_load_give_way_and_events_match_by_code(recording):
    data = edited(recording[0], b"H", lambda header: header["tables"].update(
        {"metrics/cpus/neoverse-v2.yaml": "model: neoverse-v2\nforgotten_key: 1"}))
    file = dump(edited(data, b"P", lambda plan: [
        event.update(name=f"old_{event['name']}", code=event["code"].replace("0x", "0x0"))
        for event in plan["events"]]))
    assert values_of(file, *FAMILIES) == approx(recording[1], rel=1e-5)
    assert file.noted("uses its own")


def test_an_event_with_another_code_is_another_event(recording):
    file = dump(edited(recording[0], b"P", lambda plan: [
        event.update(code="event=0x7777") for event in plan["events"]
        if event["name"] == "BR_MIS_PRED_RETIRED"]))
    assert (file.reason("branch_misses"), file.unknown) == ("not_in_file", ["BR_MIS_PRED_RETIRED"])
    assert file.value("pmu_node_cache_mpki", cache="l2") == approx(
        recording[1]["pmu_node_cache_mpki[('cache', 'l2')]"], rel=1e-5)


def test_later_releases_may_add_keys_and_records(recording):
    parts = list(records(edited(recording[0], b"H", lambda header: header.update(new=1))))
    file = dump(file_of([parts[0], (b"Z", b"new"), *parts[1:]]))
    assert (len(file.lengths), file.notes) == (6, [])


def test_a_later_version_is_refused(recording):
    assert "later pmu_exporter" in refusal(edited(recording[0], b"H",
                                                  lambda header: header.update(version=2)))


@pytest.mark.parametrize("tail", [b"", bytes(4096), b"F\xff\xff\xff\x7f"], ids=len)
@pytest.mark.parametrize("frames", [1, 6])
def test_every_whole_frame_outlives_a_cut(recording, frames, tail):
    parts = list(records(recording[0]))
    last = [i for i, (kind, _) in enumerate(parts) if kind == b"F"][frames - 1]
    file = dump(recording[0][:len(file_of(parts[:last + 1])) + 3] + tail)
    assert (len(file.lengths), file.cut_short) == (frames, True) and file.noted("cut short")


@pytest.mark.parametrize("size, words", [(8, "header is cut short"), (200, "header is cut short")])
def test_a_cut_in_the_header(recording, size, words):
    assert words in refusal(recording[0][:size])


def test_a_flipped_bit_is_never_read_as_a_count(recording):
    data = bytearray(recording[0])
    data[-100] ^= 4
    file = dump(bytes(data))
    assert (len(file.lengths), file.cut_short) == (5, True)


def test_a_label_name_cannot_break_out(recording):
    assert "before its first interval" in refusal(edited(
        recording[0], b"S", lambda subject: subject.update(labels={'a="1"} 1\nb{c': "d"})))


def test_nonsense_with_valid_checksums_is_harmless(recording):
    chance = random.Random(1)
    for _ in range(12):
        parts = [(kind, bytearray(payload)) for kind, payload in records(recording[0])]
        for _, payload in chance.sample([part for part in parts if part[0] == b"F"], 3):
            payload[chance.randrange(len(payload))] = chance.randrange(256)
        assert run_dump(file_of(parts), None).returncode in (0, 3)
