"""A scripted stand-in for the Kubernetes API server, and pods to serve from it."""

import hashlib
import json
import queue
import ssl
import subprocess
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

NODE = "node-1.example"


def make_certificate(folder, name, address="127.0.0.1"):
    """A self-signed certificate, so its own authority. Returns its file and its key's."""
    files = folder / f"{name}.crt", folder / f"{name}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-noenc", "-subj", f"/CN={name}", "-addext",
                    f"subjectAltName=IP:{address}", "-out", files[0], "-keyout", files[1]],
                   check=True, capture_output=True)
    return files


def container_id(pod_name, container="app"):
    return hashlib.sha256(f"{pod_name}/{container}".encode()).hexdigest()


def pod_uid(pod_name):
    return str(uuid.uuid5(uuid.NAMESPACE_DNS, pod_name))


def cgroup_of(pod_name, container="app"):
    return f"/kubepods/burstable/pod{pod_uid(pod_name)}/{container_id(pod_name, container)}"


def make_pod(name, version=1, owner=None, image="shop/app:1", **metadata):
    """`owner` is "KIND/NAME"."""
    if owner:
        kind, owner_name = owner.split("/")
        metadata["ownerReferences"] = [{"kind": "ConfigMap", "name": "no-controller"},
                                       {"kind": kind, "name": owner_name, "controller": True}]
    return {
        "metadata": {"name": name, "namespace": "shop", "uid": pod_uid(name),
                     "resourceVersion": str(version),
                     "creationTimestamp": "2026-03-01T12:00:07Z", **metadata},
        "spec": {"containers": [{"name": "app", "image": image}]},
        "status": {"qosClass": "Burstable", "containerStatuses": [
            {"name": "app", "image": "sha256:00",
             "containerID": f"containerd://{container_id(name)}"}]},
    }


class Request(BaseHTTPRequestHandler):
    """Waits in ApiServer.requests until the test answers it."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.arrived = time.monotonic()
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        self.finished = threading.Event()
        self.close_connection = True
        self.server.open_requests.append(self)
        self.server.requests.put(self)
        self.finished.wait()

    def log_message(self, *_):
        pass

    def begin(self, status=200, headers=()):
        self.send_response(status)
        for name, value in [("Transfer-Encoding", "chunked"), *headers]:
            self.send_header(name, value)
        self.end_headers()
        return self

    def send(self, data):
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def event(self, kind, item):
        self.send(json.dumps({"type": kind, "object": item}).encode() + b"\n")

    def end(self):
        self.send(b"")
        self.cut()

    def cut(self):
        self.finished.set()

    def reply(self, body, status=200, headers=()):
        self.begin(status, headers).send(json.dumps(body).encode())
        self.end()

    def page(self, pods, version=10, more=""):
        assert "watch" not in self.query
        self.reply({"metadata": {"resourceVersion": str(version), "continue": more},
                    "items": pods})

    def refuse(self, status, message="", headers=()):
        self.reply({"kind": "Status", "code": status, "message": message}, status, headers)


class ApiServer(ThreadingHTTPServer):
    def __init__(self, folder, certified_address="127.0.0.1"):
        super().__init__(("127.0.0.1", 0), Request)
        self.folder, self.requests, self.open_requests = folder, queue.Queue(), []
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*make_certificate(folder, "ca", certified_address))
        self.socket = context.wrap_socket(self.socket, server_side=True)
        (folder / "token").write_text("first\n")
        self.environment = {
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(self.server_port),
            "PMU_EXPORTER_NODE_NAME": NODE,
            "PMU_EXPORTER_SERVICE_ACCOUNT": str(folder),
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def next(self):
        request = self.requests.get(timeout=60)
        assert urlsplit(request.path).path == "/api/v1/pods"
        assert request.query["fieldSelector"].split(",") == [
            f"spec.nodeName={NODE}", "status.phase!=Succeeded", "status.phase!=Failed"]
        return request

    def watch(self, version):
        request = self.next()
        assert (request.query.get("watch"), request.query["resourceVersion"]) == (
            "true", str(version))
        return request

    def start(self, *pods):
        """Lists those pods, and returns the open watch."""
        self.next().page(pods)
        return self.watch(10).begin()

    def __exit__(self, *_):
        self.shutdown()
        for request in self.open_requests:
            request.cut()
        self.server_close()
