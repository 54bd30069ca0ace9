"""Real cgroups for a test, under a root of its own in the v2 hierarchy."""

import os
import tempfile
import time
from pathlib import Path
from typing import Self


def v2_mount() -> Path | None:
    for line in Path("/proc/self/mounts").read_text().splitlines():
        _, folder, kind, *_ = line.split()
        if kind == "cgroup2":
            return Path(folder)
    return None


def why_no_cgroups() -> str:
    """The reason to skip a test that counts in cgroups of its own, or "" where it can run."""
    mount = v2_mount()
    if os.geteuid() != 0:
        return "making cgroups and counting every CPU need root"
    if not mount or not os.access(mount, os.W_OK):
        return "no writable cgroup v2 hierarchy is mounted"
    if ":perf_event:" in Path("/proc/self/cgroup").read_text():
        return "the perf_event controller is on cgroup v1"
    return ""


class Cgroups:
    """A context manager. Leaving it kills what still runs inside, and removes the cgroups."""

    def __init__(self) -> None:
        mount = v2_mount()
        assert mount, why_no_cgroups()
        self.root = Path(tempfile.mkdtemp(prefix="pmu_test_", dir=mount))
        self.root.chmod(0o755)

    def make(self, name: str) -> Path:
        (self.root / name).mkdir(parents=True)
        return self.root / name

    def label(self, name: str = "") -> str:
        """The `cgroup` label of that cgroup or of the root; given a pattern, a glob."""
        return str(Path("/", self.root.name, name))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        (self.root / "cgroup.kill").write_text("1")
        while "populated 1" in (self.root / "cgroup.events").read_text():
            time.sleep(0.01)
        for folder, _children, _files in os.walk(self.root, topdown=False):
            os.rmdir(folder)
