import fcntl
import json
import shutil
from functools import partial

import pytest

from dashboards import fleet
from dashboards.grafana import Dashboard
from dashboards.prometheus import backfill
from harness.prometheus import Prometheus


@pytest.fixture(scope="session")
def recording(tmp_path_factory, worker_id):
    """A folder with the fleet's series and Prometheus's blocks, made once for all workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "fleet"
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "series.json").exists():
            folder.mkdir(exist_ok=True)
            series = fleet.record(tmp_path_factory.mktemp("machines"))
            backfill(series, folder)
            (folder / "series.json").write_text(json.dumps(series))
    return folder


@pytest.fixture(scope="session")
def view(recording, tmp_path_factory):
    """Opens a dashboard: see grafana.Dashboard."""
    folder = tmp_path_factory.mktemp("prometheus")
    shutil.copytree(recording / "data", folder / "data")
    with Prometheus(folder) as prometheus:
        yield partial(Dashboard, prometheus)
