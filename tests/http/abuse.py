"""`make test-abuse`: times ordinary scrapes of the daemon while wrk holds 1,000 connections and
150 more clients stall, never read or vanish. It asserts on speed, so `make test` leaves it out."""

import gzip
import os
import re
import resource
import statistics
import subprocess
import time
from pathlib import Path

import pytest

from harness import BUILD
from harness.certificates import Certificates, password_hash
from harness.cgroups import Cgroups, why_no_cgroups
from harness.exporter import Exporter, wait_for
from harness.web import descriptor_count, fetch, login, raw_client, resident_bytes, sample

SECONDS = 20
CGROUPS = 2000  # with long names: about 7 MB of metrics
MB = 1 << 20
GZIP = ["-H", "Accept-Encoding: gzip"]
GUESSES = """
request = function()
  return wrk.format(nil, nil, {Authorization = "Basic YWRhOmFh" .. math.random(10000000, 99999999)})
end
"""
STAMP = "pmu_exporter_snapshot_timestamp_seconds"

pytestmark = pytest.mark.skipif(bool(why_no_cgroups()), reason=why_no_cgroups())


@pytest.fixture(scope="module")
def selection():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with Cgroups() as cgroups:
        for number in range(CGROUPS):
            cgroups.make(f"{'p' * 250}/{'q' * 250}/{os.urandom(32).hex()}-{number}")
        yield f"--cgroup={cgroups.label('*/*/*')}"


def cpu_seconds(pid, thread):
    return sum(int((task / "schedstat").read_text().split()[0]) / 1e9
               for task in Path(f"/proc/{pid}/task").iterdir()
               if (task / "comm").read_text().strip() == thread)


def misbehave(url, held):
    """Of those that never read, each asks for another snapshot."""
    request = b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"
    for sends in (b"", request[:20], request):
        held.append(raw_client(url, sends))
        raw_client(url, sends).close()
    while len(held) > 150:
        held.pop(0).close()


@pytest.mark.parametrize("load", ["gzip", "plain", "reconnecting", "page", "tls", "guesses"])
def test_a_scrape_gets_through(load, selection, tmp_path):
    pki = Certificates(tmp_path)
    (tmp_path / "guesses.lua").write_text(GUESSES)
    (tmp_path / "web.yaml").write_text({
        "tls": "tls_server_config: {cert_file: server.crt, key_file: server.key}",
        "guesses": f"basic_auth_users: {{ada: '{password_hash('a', cost=10)}'}}"}.get(load, ""))
    flags = {"plain": [], "reconnecting": [*GZIP, "-H", "Connection: close"],
             "guesses": ["-s", tmp_path / "guesses.lua"]}.get(load, GZIP)

    def scrape():
        start = time.monotonic()
        response = fetch(exporter.url, headers={"Accept-Encoding": "gzip", **login("ada", "a")},
                         tls=pki.client() if load == "tls" else None)
        seconds = time.monotonic() - start
        assert response.status == 200
        return seconds, gzip.decompress(response.body)

    with Exporter(selection, f"--web.config.file={tmp_path}/web.yaml",
                  binary=BUILD / "pmu_exporter") as exporter:
        pid, held, delays, ages, peak = exporter.process.pid, [], [], [], 0
        warm_until = time.monotonic() + 17  # the gauges' window fills
        while time.monotonic() < warm_until:
            size = len(scrape()[1])
            time.sleep(1)
        memory, descriptors = resident_bytes(pid), descriptor_count(pid)
        for _ in range(50):
            misbehave(exporter.url, held)
        wrk = subprocess.Popen(["wrk", "-t1", "-c1000", f"-d{SECONDS}s", "--timeout=30s", *flags,
                                exporter.url + ("/" if load == "page" else "/metrics")],
                               stdout=subprocess.PIPE, text=True)
        while wrk.poll() is None:
            misbehave(exporter.url, held)
            seconds, body = scrape()
            delays.append(seconds)
            ages.append(time.time() - seconds - sample(body, STAMP))
            peak = max(peak, resident_bytes(pid))
            time.sleep(0.2)
        for client in held:
            client.close()
        rate = re.search(r"Requests/sec:\s*(\S+)", wrk.stdout.read())[1]
        wait_for(lambda: descriptor_count(pid) <= descriptors, "the descriptors", 12)
        for _ in range(3):
            time.sleep(1)
            scrape()
        print(f"\n{load}: {size / MB:.1f} MB body; wrk {rate}/s; {len(delays)} scrapes, median "
              f"{statistics.median(delays):.3f} s, worst {max(delays):.3f} s; oldest snapshot "
              f"{max(ages):.2f} s; memory {memory / MB:.0f}, {peak / MB:.0f} at the peak, then "
              f"{resident_bytes(pid) / MB:.0f} MB; bcrypt {cpu_seconds(pid, 'passwords'):.1f} s")
        assert max(delays) < 1
        assert max(ages) < 1.5, "collection lost its pace of 1 s"
        assert resident_bytes(pid) < memory * 1.1 + 2 * MB
