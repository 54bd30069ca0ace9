"""The HTTP server on its own (tests/http/publisher.c), and clients for it."""

import base64
import http.client
import re
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from harness import SANITIZED

PUBLISHER = Path("tests/http/publisher")


def connect(url, tls=None, source="127.0.0.1"):
    place = urlsplit(url)
    options = {"timeout": 30, "source_address": None if ":" in place.hostname else (source, 0)}
    if tls:
        return http.client.HTTPSConnection(place.netloc, context=tls, **options)
    return http.client.HTTPConnection(place.netloc, **options)


def ask(connection, path="/metrics", headers=None, method="GET"):
    """The response, with its bytes as `body`."""
    connection.request(method, path, headers=headers or {})
    response = connection.getresponse()
    response.body = response.read()
    return response


def fetch(url, path="/metrics", headers=None, method="GET", **options):
    connection = connect(url, **options)
    try:
        return ask(connection, path, headers, method)
    finally:
        connection.close()


def raw_client(url, sends=b""):
    """A socket with a small window, so that a large body cannot be sent to it unread."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.settimeout(30)
    client.connect(("127.0.0.1", urlsplit(url).port))
    client.sendall(sends)
    return client


def login(name, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{name}:{password}".encode()).decode()}


def sample(body, name):
    return float(re.search(rf"^{name} (\S+)$", body.decode(), re.M)[1])


def resident_bytes(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024


def descriptor_count(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def start_error(*arguments):
    result = subprocess.run([SANITIZED / PUBLISHER, *arguments], stdin=subprocess.DEVNULL,
                            capture_output=True, text=True, timeout=30)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    return result.stderr


class Publisher:
    """A context manager. Leaving it checks that the server stops cleanly, without a leak."""

    def __init__(self, *web_config, address="127.0.0.1:0", build=SANITIZED, prefix=()):
        self.log_file = tempfile.NamedTemporaryFile("r")
        self.process = subprocess.Popen(
            [*prefix, build / PUBLISHER, address, *web_config], text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log_file)
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.log()

    def log(self):
        return Path(self.log_file.name).read_text()

    def publish(self, cgroups=1, fresh_seconds=600):
        print(cgroups, fresh_seconds, file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline())

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()
            print(self.log())
            self.log_file.close()
        assert failure or self.process.returncode == 0
