"""Clients that stall, never read or vanish. `make test-abuse` does it at full size, timed."""

import http.client
import resource
import select
import socket
import struct
import time
from pathlib import Path

import pytest

from harness import BUILD
from harness.exporter import wait_for
from harness.web import (Publisher, descriptor_count, fetch, raw_client, resident_bytes, sample)

REQUEST = b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"
MB = 1 << 20


def was_dropped(client):
    poller = select.poll()
    poller.register(client, select.POLLRDHUP)
    return bool(poller.poll(0))


def response_on(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    return response


def test_deadlines_end_a_wait_and_a_trickle():
    with Publisher() as server:
        server.publish(fresh_seconds=-1)
        before, start = descriptor_count(server.process.pid), time.monotonic()
        raw_client(server.url, b"GET /").close()
        silent, trickling = raw_client(server.url), raw_client(server.url, b"GET /metrics")
        stale = fetch(server.url)
        assert stale.status == 503 and b"pmu_" not in stale.body
        assert time.monotonic() - start >= 5

        def trickle():
            return was_dropped(trickling) or not trickling.send(b"s")

        wait_for(trickle, "the trickling client's end")
        wait_for(lambda: was_dropped(silent), "the silent client's end")
        assert time.monotonic() - start >= 10
        wait_for(lambda: descriptor_count(server.process.pid) == before, "the descriptors")


@pytest.mark.parametrize("files, limit", [(200, 50), (8192, 1200)])
def test_at_the_limit_the_stalest_client_makes_room(files, limit):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < files:
        pytest.skip(f"needs {files} open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with Publisher(prefix=["prlimit", f"--nofile={files}"]) as server:
        server.publish()
        before = descriptor_count(server.process.pid)
        clients = [raw_client(server.url, b"GET /") for _ in range(limit + 20)]
        assert fetch(server.url).status == 200
        assert [was_dropped(client) for client in clients] == [True] * 21 + [False] * (limit - 1)
        for client in clients:
            client.close()
        wait_for(lambda: descriptor_count(server.process.pid) == before, "the descriptors")


def test_clients_may_reset_at_any_point():
    with Publisher() as server:
        before = descriptor_count(server.process.pid)
        for fresh_seconds in (-1, 600):
            server.publish(2000, fresh_seconds)
            for length in range(len(REQUEST) + 1):
                with raw_client(server.url, REQUEST[:length]) as client:
                    if fresh_seconds > 0 and length == len(REQUEST):
                        assert client.recv(100)
                    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        assert fetch(server.url).status == 200
        wait_for(lambda: descriptor_count(server.process.pid) == before, "the descriptors")


def test_a_slow_reader_gets_its_own_snapshot_whole():
    with Publisher() as server:
        number = server.publish(1000)
        expected = fetch(server.url).body
        slow = response_on(raw_client(server.url, REQUEST))
        for _ in range(3):
            server.publish(1000)
            assert sample(fetch(server.url).body, "pmu_node_page_faults_total") > number
        assert slow.read() == expected


def test_readers_that_never_read_pin_a_bounded_amount():
    # Not under ASan, which holds on to freed memory.
    with Publisher(build=BUILD) as server:
        for _ in range(5):  # until the publisher's own memory is steady
            server.publish(5000)
            size = len(fetch(server.url).body)
        before = resident_bytes(server.process.pid)
        readers = []
        for _ in range(30):
            server.publish(5000)
            readers.append([response_on(raw_client(server.url, REQUEST)) for _ in range(5)])
        assert size > 5 * MB
        # Without the limit it would be 30 bodies. The heap's gaps take about as much as they hold.
        assert resident_bytes(server.process.pid) - before < 2 * (32 * MB + size)
        with pytest.raises((ConnectionResetError, http.client.IncompleteRead)):
            readers[0][0].read()
        assert len(readers[-2][0].read()) >= size


def test_rendering_reuses_its_memory():
    def faults_of_a_scrape():
        def faults():
            return int(stat.read_text().split()[9])

        server.publish(5000)
        before = faults()
        assert fetch(server.url, headers={"Accept-Encoding": "gzip"}).status == 200
        return faults() - before

    with Publisher(build=BUILD) as server:
        [stat] = [path for path in Path(f"/proc/{server.process.pid}/task").glob("*/stat")
                  if "(http)" in path.read_text()]
        faults = [faults_of_a_scrape() for _ in range(5)]
        assert faults[-1] < 200, "the body has 1,700 pages"


def test_hasty_clients_take_turns_and_others_pass_them():
    with Publisher() as server:
        server.publish(1000)
        expected = fetch(server.url).body
        hasty = []
        for _ in range(17):
            hasty.append(raw_client(server.url, REQUEST.replace(b"GET", b"HEAD") + REQUEST))
            if len(hasty) < 17:
                wait_for(lambda: hasty[-1].recv(4096, socket.MSG_PEEK).count(b"200 OK") == 2,
                         "the second response")
        head = hasty[-1].makefile("rb")
        while head.readline().strip():
            pass
        assert fetch(server.url).body == expected
        assert not select.select(hasty[-1:], [], [], 0.1)[0]
        hasty[0].close()
        assert response_on(hasty[-1]).read() == expected


def test_oversized_requests_are_refused():
    with Publisher() as server:
        server.publish()
        assert fetch(server.url, headers={"Cookie": "a=bc" * 1024, "X": "y" * 4096}).status == 200
        for request, status in [(b"GET /" + b"a" * 16384, 414),
                                (b"GET / HTTP/1.1\r\nX: " + b"a" * 16384, 431)]:
            assert response_on(raw_client(server.url, request[:16384])).status == status
        upload = raw_client(server.url, b"GET / HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\nab")
        wait_for(lambda: was_dropped(upload), "the upload's end", 8)
