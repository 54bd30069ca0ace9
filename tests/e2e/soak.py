"""`make soak`: 20 minutes of short-lived cgroups under the release build, by both methods at once.
Its name keeps it out of `make test`."""

import re
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from pytest import approx

from e2e.watching import History, bpf_objects, descriptor_info, descriptors, serving, taken_at
from harness import BUILD
from harness.exporter import Exporter
from workloads import churn

SECONDS = 1200
PER_SECOND = 90
# A job lives for a second, and its series stay for two windows of 15 s more.
LONGEST_SERIES_SECONDS = 40
FAULTS = "pmu_cgroup_page_faults_total"


class Watch:
    def __init__(self, exporter, label):
        self.exporter = exporter
        self.history = History(serving(exporter, label))
        self.faults = {}
        self.first_seen = {}
        self.vitals = []

    def scrape(self):
        scrape = self.history.add(self.exporter.scrape())
        self.faults.update(scrape.by(FAULTS, "cgroup"))
        # How many series there are follows the pace of the churn, which a loaded machine varies.
        for label in scrape.by(FAULTS, "cgroup"):
            age = taken_at(scrape) - self.first_seen.setdefault(label, taken_at(scrape))
            assert "/jobs/" not in label or age <= LONGEST_SERIES_SECONDS, f"{label} stays"
        return scrape

    def note_vitals(self):
        pid = self.exporter.process.pid
        self.vitals.append({
            "series": sum(map(len, self.scrape().samples.values())),
            "resident_kib": int(re.search(r"VmRSS:\s*(\d+)",
                                          Path(f"/proc/{pid}/status").read_text())[1]),
            "descriptors": descriptors(pid),
            "bpf_objects": len(bpf_objects(pid)),
            "bpf_bytes": sum(map(int, re.findall(r"memlock:\s*(\d+)", descriptor_info(pid)))),
        })

    def typical(self, vital, quarter):
        size = len(self.vitals) // 4
        return median(each[vital] for each in self.vitals[quarter * size:(quarter + 1) * size])


def test_soak(cgroups):
    parent, label = cgroups.make("jobs"), cgroups.label("jobs")
    with ExitStack() as daemons:
        watches = {method: Watch(daemons.enter_context(Exporter(
            f"--cgroup={label}", f"--cgroup={label}/*", config=f"cgroups: {{method: {method}}}",
            binary=BUILD / "pmu_exporter")), label) for method in ("bpf", "perf")}
        jobs = churn(parent, SECONDS * PER_SECOND, PER_SECOND, linger=PER_SECOND)
        while jobs.process.poll() is None:
            time.sleep(10)
            for watch in watches.values():
                watch.note_vitals()
        while max(len(watch.scrape().select(FAULTS)) for watch in watches.values()) > 2:
            time.sleep(2)

    own = jobs.wait()
    print(f"{own['operations']} cgroups, {own['page_faults']} page faults")
    for method, watch in watches.items():
        del watch.faults["/"]
        print(f"{method}: {len(watch.faults)} cgroups served, {sum(watch.faults.values())} faults")
        for name, total in sorted(watch.history.totals.items()):
            if name.startswith(("pmu_node", "pmu_cgroup")):
                print(f"  {name}: {total:.1f}")
        for vital in watch.vitals[0]:
            print(f"  {vital} by quarter: {[watch.typical(vital, each) for each in range(4)]}")
    for method, watch in watches.items():
        watch.history.assert_cgroups_add_up()
        assert sum(watch.faults.values()) == approx(own["page_faults"], rel=0.02), method
        for vital in watch.vitals[0].keys() - {"series"}:
            assert watch.typical(vital, 3) <= 1.05 * watch.typical(vital, 1), (method, vital)
