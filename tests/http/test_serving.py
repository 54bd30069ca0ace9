"""What the server answers."""

import gzip
import socket
from concurrent.futures import ThreadPoolExecutor, wait
from urllib.parse import urlsplit

import pytest

from harness.exporter import OPENMETRICS, Scrape
from harness.web import Publisher, ask, connect, fetch, raw_client, sample, start_error

GZIP = {"Accept-Encoding": "gzip"}
NUMBER = "pmu_node_page_faults_total"


@pytest.fixture
def server():
    with Publisher() as publisher:
        yield publisher


def test_formats_and_gzip_are_negotiated(server):
    server.publish()
    text = fetch(server.url)
    assert text.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
    assert text.headers["Content-Encoding"] is None and b"# EOF" not in text.body
    assert gzip.decompress(fetch(server.url, headers=GZIP).body) == text.body

    packed = fetch(server.url, headers={"Accept": OPENMETRICS, **GZIP})
    assert packed.headers["Content-Type"].startswith("application/openmetrics-text; version=1.0.0")
    assert packed.headers["Content-Encoding"] == "gzip"
    assert Scrape(gzip.decompress(packed.body).decode()).value(NUMBER) == 1


def test_a_list_may_span_header_lines(server):
    server.publish()
    with raw_client(server.url, b"GET /metrics HTTP/1.0\r\nAccept: text/html\r\n"
                    b"accept: application/openmetrics-text\r\n\r\n") as client:
        assert client.makefile("rb").read().endswith(b"# EOF\n")


def test_a_body_is_made_once_and_only_when_asked_for(server):
    def work():
        server.publish()
        body = fetch(server.url).body
        return [sample(body, f"pmu_exporter_{kind}_total") for kind in ("renders", "compressions")]

    for _ in range(5):
        server.publish()
    assert work() == [0, 0]
    for headers in [GZIP, {}, {"Accept": OPENMETRICS, **GZIP}, {"Accept": OPENMETRICS}] * 3:
        assert fetch(server.url, headers=headers).status == 200
    assert work() == [2, 2]


def test_one_connection_sees_each_new_snapshot(server):
    connection = connect(server.url)
    connection.connect()
    first = connection.sock
    for cgroups in (50, 2, 200):
        number = server.publish(cgroups)
        body = ask(connection).body
        assert sample(body, NUMBER) == number
        assert body.count(b"\npmu_cgroup_page_faults_total{") == cgroups
    assert connection.sock is first


def test_head_gives_the_length_and_other_methods_are_refused(server):
    server.publish()
    connection = connect(server.url)
    head = ask(connection, method="HEAD")
    assert int(head.headers["Content-Length"]) == len(ask(connection).body)
    refusal = fetch(server.url, method="POST")
    assert (refusal.status, refusal.headers["Allow"]) == (405, "GET, HEAD")


def test_routes_get_their_subject_and_policy(server):
    server.publish(cgroups=2)
    page = fetch(server.url, "/?subject=%2Fa%20b")
    assert (page.body, page.headers["Content-Type"]) == (b"3 series, about /a b", "text/html")
    assert page.headers["Content-Security-Policy"] == "default-src 'self'"
    for number in range(40):  # more than are cached
        packed = fetch(server.url, f"/data?subject={number % 20}", GZIP)
        assert gzip.decompress(packed.body).decode() == f"3 series, about {number % 20}"
    for path, status in [("/data", 200), ("/metrics", 200), ("/?subject=nobody", 404), ("/x", 404)]:
        response = fetch(server.url, path, GZIP)
        assert response.status == status
        assert response.headers["Content-Encoding"] == ("gzip" if status == 200 else None)
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert response.headers["X-Content-Type-Options"] == "nosniff"


def test_a_request_waits_for_a_fresh_snapshot(server):
    for _ in ("before the first", "after a stale one"):
        assert fetch(server.url, "/-/healthy").status == 200
        assert fetch(server.url, "/-/ready").status == 503
        with ThreadPoolExecutor() as pool:
            pending = pool.submit(fetch, server.url)
            assert not wait([pending], 0.2).done
            number = server.publish()
            assert sample(pending.result().body, NUMBER) == number
        assert fetch(server.url, "/-/ready").status == 200
        server.publish(fresh_seconds=-1)


def test_the_server_stops_while_requests_wait():
    with Publisher() as server:
        client = raw_client(server.url, b"GET /metrics HTTP/1.0\r\n\r\n")
        assert fetch(server.url, "/-/healthy").status == 200
    with client, pytest.raises((ConnectionResetError, EOFError)):
        if not client.recv(1):
            raise EOFError


@pytest.mark.parametrize("address", ["10180", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "",
                                     "127.0.0.1:http", "http://127.0.0.1:80", "[::1:80", "::1:80"])
def test_a_malformed_address_is_explained(address):
    assert f'"{address}" is not an address to listen on; write HOST:PORT' in start_error(address)


def test_a_port_in_use_is_explained(server):
    port = urlsplit(server.url).port
    for host in ("127.0.0.1", "localhost"):
        message = start_error(f"{host}:{port}")
        assert f"{host}:{port}: Address already in use" in message
        assert "--web.listen-address" in message


def test_an_address_of_another_machine_is_explained():
    assert "one of this machine's addresses" in start_error("192.0.2.1:0")


def test_a_restart_gets_the_same_port():
    with Publisher() as first:
        assert fetch(first.url, "/-/healthy", {"Connection": "close"}).status == 200
    with Publisher(address=urlsplit(first.url).netloc) as second:
        assert second.url == first.url


def test_no_host_means_both_ip_versions():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with Publisher(address=":0") as server:
        for host in ("127.0.0.1", "[::1]"):
            assert fetch(f"http://{host}:{urlsplit(server.url).port}", "/-/healthy").status == 200
