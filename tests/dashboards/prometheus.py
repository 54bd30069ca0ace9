"""A real Prometheus server, backfilled with recorded series."""

import json
import re
import subprocess
import urllib.error
import urllib.parse
import urllib.request

from harness.exporter import wait_for

EPOCH = 1_699_999_200  # the start of one of Prometheus's two-hour blocks


def backfill(series, folder):
    """`series` maps selectors to one value a minute from EPOCH on, None where there is none."""
    source = folder / "samples.txt"
    source.write_text("".join(
        f"{name} {value} {EPOCH + 60 * minute}\n" for name, values in series.items()
        for minute, value in enumerate(values) if value is not None) + "# EOF\n")
    subprocess.run(["promtool", "tsdb", "create-blocks-from", "openmetrics", "--quiet", source,
                    folder / "data"], check=True)


class Prometheus:
    """A context manager that serves the blocks in `folder`/data."""

    def __init__(self, folder):
        self.log = folder / "log"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        (folder / "prometheus.yaml").write_text("")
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
