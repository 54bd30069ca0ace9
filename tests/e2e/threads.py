"""`make test-threads`: all that the daemon's threads share, used at once under ThreadSanitizer.
Its name keeps it out of `make test`."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

from e2e.watching import by_both_methods
from harness import BUILD
from harness.exporter import OPENMETRICS, Exporter
from workloads import churn

SECONDS = 10
REQUESTS = [("/metrics", {}), ("/metrics", {"Accept": OPENMETRICS}),
            ("/metrics", {"Accept-Encoding": "gzip"}), ("/metrics", {"Accept-Encoding": "gzip"}),
            ("/", {}), ("/-/healthy", {}), ("/-/ready", {})]


@by_both_methods
def test_scrapes_reloads_pauses_and_churn_do_not_race(cgroups, method):
    deadline = time.monotonic() + SECONDS

    def ask(path, headers):
        answers = 0
        while time.monotonic() < deadline:
            answers += bool(exporter.get(path, **headers))
            time.sleep(0.01)
        return answers

    with (Exporter("--interval=100ms", f"--cgroup={cgroups.label('*')}",
                   config=f"cgroups: {{method: {method}}}",
                   binary=BUILD / "threads" / "pmu_exporter") as exporter,
          ThreadPoolExecutor(len(REQUESTS)) as clients):
        jobs = churn(cgroups.root, count=10**6, per_second=100, linger=100)
        asking = [clients.submit(ask, *request) for request in REQUESTS]
        while time.monotonic() < deadline:
            for window in "1s", "2s", "bad":
                exporter.reload(f"{{window: {window}, cgroups: {{method: {method}}}}}")
                time.sleep(0.3)
            for number in signal.SIGUSR1, signal.SIGUSR2:
                exporter.process.send_signal(number)
                time.sleep(0.2)
        jobs.stop()
        assert all(client.result() > 10 for client in asking)
        assert "ThreadSanitizer" not in exporter.log()
