"""Runs ask_pods.c."""

import json
import subprocess

from cluster.api_server import cgroup_of
from harness import BUILD, SANITIZED
from harness.exporter import wait_for

ADDRESSES = [SANITIZED / "tests/cluster/ask_pods"]
# gcc 12's ThreadSanitizer cannot start under the address randomisation of recent kernels.
THREADS = ["/usr/bin/setarch", "-R", BUILD / "tests/cluster/ask_pods_threads"]


class Asker:
    """A context manager. Leaving it checks that the watch stops, with no sanitizer's report."""

    def __init__(self, api, *pod_labels, program=ADDRESSES):
        self.log_path = api.folder / "log"
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                [*program, *pod_labels], env=api.environment, stdin=subprocess.PIPE,
                stdout=subprocess.PIPE, stderr=log, text=True)

    def ask(self, path):
        print(path, file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        for key in "series", "info":
            assert len(dict(answer[key])) == len(answer[key]), "a label is doubled"
            answer[key] = dict(answer[key])
        return answer

    def names(self, pod, container="app"):
        """Waits for them."""
        path = cgroup_of(pod, container)
        return wait_for(lambda: (answer := self.ask(path))["named"] and answer, f"{pod}'s names")

    def knows(self, pod, container="app"):
        return self.ask(cgroup_of(pod, container))["named"]

    def log(self):
        return self.log_path.read_text()

    def wait_for_log(self, text):
        wait_for(lambda: text in self.log(), f"{text!r} in the log")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()
            print(self.log())
        assert self.process.returncode == 0
