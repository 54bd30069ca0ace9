"""An arm64 guest in QEMU, driven through its console, and the exporter inside it.

The guest runs Debian's kernel with its armv8_pmuv3 driver. QEMU counts cycles and instructions;
every other event opens and stays at zero. Its clock is the instruction count, one a nanosecond,
and a CPU counts what the other runs as well, so keep one CPU busy at a time."""

import json
import os
import re
import select
import shlex
import subprocess

from harness import BUILD
from harness.exporter import OPENMETRICS, Scrape, wait_for
from workloads import counts_by_role

IMAGES = BUILD / "guest"
ANSWER_END = re.compile(rb"@@ (\d+)\n")
ANSWER_SECONDS = 300
CGROUPS = "/sys/fs/cgroup"

# On a fresh v2 mount the kernel refuses cgroup events until some controller is enabled.
V2 = f"mount -t cgroup2 none {CGROUPS} && echo +cpu +cpuset >{CGROUPS}/cgroup.subtree_control"
V1 = (f"mount -t tmpfs none {CGROUPS} && for name in perf_event cpu,cpuacct; do "
      f"mkdir {CGROUPS}/$name && mount -t cgroup -o $name none {CGROUPS}/$name; done")
HYBRID = f"{V1} && mkdir {CGROUPS}/unified && mount -t cgroup2 none {CGROUPS}/unified"


class Guest:
    def __init__(self, cpus=2, mounts=V2, pmu=True, slow=False):
        """A slow guest takes 32 ns for an instruction, so a load that runs for a given time, as the
        probe's does, is quick to emulate."""
        self.qemu = subprocess.Popen(
            ["qemu-system-aarch64", "-M", "virt", "-smp", str(cpus), "-m", "512",
             "-cpu", f"neoverse-n1,pmu={'on' if pmu else 'off'}",
             "-icount", f"shift={5 if slow else 0}",
             "-display", "none", "-serial", "stdio", "-nic", "none", "-no-reboot",
             "-kernel", IMAGES / "vmlinuz", "-initrd", IMAGES / "initramfs.cpio",
             "-append", "console=ttyAMA0 quiet panic=-1"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        try:
            self._answer()
            self.run(mounts)
        except AssertionError:
            self.__exit__()
            raise

    def _answer(self):
        data = b""
        while not (end := ANSWER_END.search(data)):
            assert select.select([self.qemu.stdout], [], [], ANSWER_SECONDS)[0], f"hung: {data}"
            more = os.read(self.qemu.stdout.fileno(), 1 << 16)
            assert more, f"the guest ended: {data}"
            data += more
        return int(end[1]), data[:end.start()].decode(errors="replace")

    def attempt(self, line):
        """The status and the output of a line of shell."""
        self.qemu.stdin.write(line.encode() + b"\n")
        return self._answer()

    def run(self, line):
        status, output = self.attempt(line)
        assert status == 0, f"{line}: {output}"
        return output

    def write(self, path, text):
        self.run(f"printf '%s\\n' {shlex.join(text.splitlines())} >{path}")

    def make_cgroup(self, name, hierarchy=CGROUPS):
        self.run(f"mkdir -p {hierarchy}/{name}")
        return f"{hierarchy}/{name}"

    def counts(self, line):
        """What the workloads on that line printed, by role."""
        return counts_by_role(self.run(line))

    def probe(self, prefix=""):
        return json.loads(self.run(f"{prefix} pmu_exporter probe --json"))

    def seconds_for(self, line):
        """By the guest's clock, which a loaded host does not stretch."""
        first, last = self.run(f"cat /proc/uptime; {line}; cat /proc/uptime").splitlines()
        return float(last.split()[0]) - float(first.split()[0])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.qemu.kill()
        self.qemu.communicate()


class GuestExporter:
    """A context manager. Leaving it checks that SIGTERM ends the daemon cleanly."""

    def __init__(self, guest, config="{}", prefix=""):
        self.guest = guest
        guest.write("/tmp/config.yaml", config)
        guest.run(f"{prefix} pmu_exporter --interval=200ms --config.file=/tmp/config.yaml "
                  "2>/tmp/log & daemon=$!")
        wait_for(self._is_ready, "the exporter to be ready", ANSWER_SECONDS)

    def _is_ready(self):
        assert self.guest.attempt("kill -0 $daemon")[0] == 0, self.log()
        return self.guest.attempt("wget -qO- http://127.0.0.1:10180/-/ready")[0] == 0

    def log(self):
        return self.guest.run("cat /tmp/log")

    def signal(self, name):
        self.guest.run(f"kill -{name} $daemon")

    def scrape(self):
        return Scrape(self.guest.run(
            f"wget -qO- --header='Accept: {OPENMETRICS}' http://127.0.0.1:10180/metrics"))

    def scrape_later(self, seconds=0.8):
        """Waits without polling, since a scrape's instructions would be counted."""
        self.guest.run(f"sleep {seconds}")
        return self.scrape()

    def scrape_until(self, condition, what, seconds=60.0):
        return wait_for(lambda: (scrape := self.scrape()) and condition(scrape) and scrape,
                        what, seconds)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        status, _ = self.guest.attempt("kill $daemon; wait $daemon")
        print(self.log())
        assert failure or status == 0, f"exit status {status}"
