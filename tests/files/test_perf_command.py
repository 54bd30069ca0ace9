"""The line of `probe --perf-command`, run by the installed perf on made-up PMUs.

Those all have the software PMU's type, and formats that leave `config` at 0. So perf parses and
prints each event as on the real CPU, and what it counts is cpu-clock."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
import yaml

from harness import ROOT
from harness.files import PROGRAM, dump

MODELS = sorted(path.stem for path in (ROOT / "metrics/cpus").glob("*.yaml")
                if "model" in yaml.load(path.read_text(), yaml.CSafeLoader))
# Left out, since they hold for one chip only, or their byte size is unconfirmed.
DRAM = {"dram_bytes/read", "dram_bytes/write"}
OPT_IN = {"neoverse-n1": DRAM | {"interconnect_bytes/receive", "interconnect_bytes/transmit"},
          "ampereone": DRAM, "ampereonex": DRAM}


def make_pmus(devices, events):
    bodies = {}
    for pmu, body in re.findall(r"(\w+)/([^/]+)/", events):
        bodies.setdefault(pmu, set()).update(body.split(","))
    for pmu, terms in (bodies | {"software": set()}).items():
        uncore = not pmu.startswith(("cpu", "software"))
        for name in [f"{pmu}_0", f"{pmu}_1"] if uncore else [pmu]:
            files = {"type": "1", "format/event": "config1:0-63"}
            files |= {"cpumask": "0"} if uncore else {"cpus": "0"} if "cpu_" in pmu else {}
            for term in terms:
                if "=" in term or term in ("edge", "inv", "any", "bynodeid"):
                    files[f"format/{term.split('=')[0]}"] = "config1:0-63"
                else:
                    files[f"events/{term}"] = "event=1"
            for path, text in files.items():
                (devices / name / path).parent.mkdir(parents=True, exist_ok=True)
                (devices / name / path).write_text(text + "\n")


@pytest.mark.skipif(not shutil.which("perf") or os.geteuid(), reason="needs perf, and root")
@pytest.mark.parametrize("model", MODELS)
def test_perf_takes_the_command_and_its_output_gives_every_metric(model, tmp_path):
    line = subprocess.run([PROGRAM, "probe", "--perf-command", "--cpu", model],
                          stdout=subprocess.PIPE, text=True, check=True).stdout
    make_pmus(tmp_path / "bus/event_source/devices", " ".join(shlex.split(line)))
    (tmp_path / "devices").mkdir()
    (tmp_path / "devices/system").symlink_to("/sys/devices/system")
    assert "-- sleep 10" in line
    line = line.replace("-- sleep 10", "-I 10 --interval-count 1")
    subprocess.run(line, shell=True, cwd=tmp_path, check=True,
                   env=os.environ | {"SYSFS_PATH": str(tmp_path), "LC_ALL": "C"})
    # Raw and portable events need a real PMU, so they get a count here.
    file = dump((tmp_path / "perf-stat.csv").read_text().replace("<not supported>", "1000"))
    assert (file.model, file.unknown, file.notes) == (model, [], [])
    lacking = {labels["metric"] for labels, _ in file.select("pmu_exporter_metric_status")
               if labels["scope"] in ("node", "socket") and labels["reason"] != "not_defined"}
    assert lacking == {"busy_seconds"} | OPT_IN.get(model, set())
