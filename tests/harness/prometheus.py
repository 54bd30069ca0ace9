"""Debian's Prometheus."""

import json
import re
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from contextlib import contextmanager

from harness.exporter import wait_for


class Prometheus:
    """A context manager that serves the blocks in `folder`/data."""

    def __init__(self, folder, config=None):
        self.log = folder / "log"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        (folder / "prometheus.yaml").write_text(json.dumps(config or {}))
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["prometheus", f"--config.file={folder}/prometheus.yaml",
                 f"--storage.tsdb.path={folder}/data", "--web.listen-address=127.0.0.1:0"],
                stderr=log)

    def _address_once_ready(self):
        text = self.log.read_text()
        assert self.process.poll() is None, text
        return "Server is ready" in text and re.search(r'"Listening on" address=(\S+)', text)

    def __enter__(self):
        try:
            self.url = f"http://{wait_for(self._address_once_ready, 'Prometheus', 120)[1]}"
        except AssertionError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def ask(self, endpoint, **parameters):
        request = f"{self.url}/api/v1/{endpoint}", urllib.parse.urlencode(parameters).encode()
        try:
            with self.opener.open(*request, timeout=120) as response:
                return json.load(response)["data"]["result"]
        except urllib.error.HTTPError as refusal:
            raise AssertionError(f"{refusal.read().decode()}\n{parameters['query']}") from None


@contextmanager
def prometheus_scraping(target, folder, **jobs):
    """Scrapes every second, and yields a function from a query to its (labels, value) pairs. Each
    keyword names a job, and holds its further settings."""
    with Prometheus(folder, {"scrape_configs": [
            {"job_name": name, "scrape_interval": "1s", "static_configs": [{"targets": [target]}],
             **settings} for name, settings in (jobs or {"pmu": {}}).items()]}) as prometheus:
        yield lambda expression: [(row["metric"], float(row["value"][1]))
                                  for row in prometheus.ask("query", query=expression)]
