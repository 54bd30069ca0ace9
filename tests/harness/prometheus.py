"""Debian's Prometheus, scraping every second."""

import json
import re
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

from harness.exporter import wait_for
from harness.web import fetch


@contextmanager
def prometheus_scraping(target, folder, **jobs):
    """Yields a function from a query to its (labels, value) pairs. Each keyword names a job, and
    holds its further settings."""
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [
        {"job_name": name, "scrape_interval": "1s", "static_configs": [{"targets": [target]}],
         **settings} for name, settings in (jobs or {"pmu": {}}).items()]}))
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(["prometheus", "--config.file=prometheus.yml",
                                   "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"],
                                  cwd=folder, stderr=log)

    def query(expression):
        response = fetch(f"http://{address}", f"/api/v1/query?query={quote(expression)}")
        return [(row["metric"], float(row["value"][1]))
                for row in json.loads(response.body)["data"]["result"]]

    try:
        wait_for(lambda: "Server is ready" in (folder / "log").read_text(), "Prometheus", 60)
        address = re.search(r'Listening on" address=(\S+)', (folder / "log").read_text())[1]
        yield query
    finally:
        server.kill()
        server.wait()
