"""Runs the daemon and scrapes it, checking every body with the strict OpenMetrics parser."""

import os
import re
import signal
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

from prometheus_client.openmetrics.parser import text_string_to_metric_families

from harness import SANITIZED

OPENMETRICS = "application/openmetrics-text;version=1.0.0"


def wait_for(condition, what, seconds=30.0):
    """Returns the first true result of condition()."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return result


class Scrape:
    def __init__(self, text):
        self.text = text
        self.samples = {}
        for family in text_string_to_metric_families(text):
            for sample in family.samples:
                self.samples.setdefault(sample.name, []).append((sample.labels, sample.value))
        for name, samples in self.samples.items():
            distinct = {tuple(sorted(labels.items())) for labels, _ in samples}
            assert len(distinct) == len(samples), f"a series of {name} is doubled"

    def select(self, name, **wanted):
        """The (labels, value) pairs of the series that have the labels given."""
        return [(labels, value) for labels, value in self.samples.get(name, [])
                if all(labels.get(key) == str(text) for key, text in wanted.items())]

    def value(self, name, **wanted):
        """The value of the one such series, or None when it is absent."""
        found = self.select(name, **wanted)
        assert len(found) <= 1, f"{name}{wanted} matches {len(found)} series"
        return found[0][1] if found else None

    def by(self, name, label, **wanted):
        return {labels[label]: value for labels, value in self.select(name, **wanted)}

    def reason(self, metric, scope="node"):
        """Why the metric is absent, or None when no reason is given."""
        found = self.select("pmu_exporter_metric_status", metric=metric, scope=scope)
        return found[0][0]["reason"] if found else None


class Exporter:
    """A context manager. Leaving it checks that SIGTERM ends the daemon cleanly."""

    def __init__(self, *flags, config=None, binary=SANITIZED / "pmu_exporter", prefix=(), **popen):
        self.folder = tempfile.TemporaryDirectory()
        self.config_path = Path(self.folder.name) / "config.yaml"
        self.log_path = Path(self.folder.name) / "log"
        command = [*prefix, binary, "--web.listen-address=127.0.0.1:0", *flags]
        if config is not None:
            self.config_path.write_text(config)
            command.append(f"--config.file={self.config_path}")
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen([str(word) for word in command], stderr=log, **popen)
        try:
            self.url = wait_for(self._logged_url, "the URL in the log")
        except AssertionError:
            self.process.kill()
            raise

    def _logged_url(self):
        found = re.search(r"serving (https?://\S+)/metrics", self.log())
        assert found or self.process.poll() is None, self.log()
        return found and found[1]

    def log(self):
        return self.log_path.read_text(errors="replace")

    def get(self, path, **headers):
        request = urllib.request.Request(self.url + path, headers=headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request, timeout=30) as response:
            return response.read()

    def scrape(self):
        return Scrape(self.get("/metrics", Accept=OPENMETRICS).decode())

    def scrape_until(self, condition, what, seconds=30.0):
        return wait_for(lambda: (scrape := self.scrape()) and condition(scrape) and scrape,
                        what, seconds)

    def reload(self, config):
        before = self.log().count("configuration")
        self.config_path.write_text(config)
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: self.log().count("configuration") > before, "the reload's log line")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.terminate()
        try:
            status = self.process.wait(30)
        finally:
            self.process.kill()
            log = self.log()
            self.folder.cleanup()
        # pytest shows it when a test fails, but a benchmark's figures would drown in it.
        if failure or status or "PYTEST_CURRENT_TEST" in os.environ:
            print(log)
        assert failure or status == 0, f"exit status {status}"
