"""A Debian guest under QEMU (see make-node). Its ports are fixed and its shell has no password,
so it runs only in a network namespace of its own."""

import shlex
import socket
import subprocess

from harness import BUILD
from harness.exporter import OPENMETRICS, Scrape, wait_for

FILES = BUILD / "cluster/node"
HOST_ADDRESS = "10.0.2.1"  # as the guest sees this namespace's 127.0.0.1
NODE_ADDRESS = "10.0.2.15"
PATIENCE = 600


class Node:
    def __init__(self, folder, kernel_arguments=""):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "use `make test-cluster`"
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        # The API server reaches the kubelet at the node's own address. QEMU passes on any source
        # but 127.0.0.1 as it is, and the guest would drop its own.
        subprocess.run(["ip", "route", "replace", "local", NODE_ADDRESS, "dev", "lo",
                        "src", "127.0.0.1"], check=True)
        self.qemu = subprocess.Popen([
            "qemu-system-x86_64", "-accel", "tcg,thread=multi", "-M", "q35", "-cpu", "Nehalem",
            "-smp", "2", "-m", "2048", "-display", "none", "-no-reboot",
            "-serial", f"file:{folder}/console.log", "-kernel", FILES / "vmlinuz",
            "-drive", f"file={FILES}/disk.img,if=none,id=disk,format=raw,snapshot=on",
            "-device", "nvme,drive=disk,serial=1", "-nic",
            f"user,model=virtio,host={HOST_ADDRESS},hostfwd=tcp:127.0.0.1:23-{NODE_ADDRESS}:23,"
            f"hostfwd=tcp:{NODE_ADDRESS}:10250-{NODE_ADDRESS}:10250",
            "-append", "root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet mitigations=off "
            f"transparent_hugepage=never systemd.journald.forward_to_console=1 {kernel_arguments}"])

    def _exchange(self, command, data=b"", seconds=PATIENCE):
        with socket.create_connection(("127.0.0.1", 23), seconds) as connection:
            connection.sendall(command.replace("\n", " ").encode() + b"\n" + data)
            connection.shutdown(socket.SHUT_WR)
            output, _, status = connection.makefile(errors="replace").read().rpartition("\n")
        return output, status

    def _answers(self):
        assert self.qemu.poll() is None
        try:
            return self._exchange("true", seconds=5)[1] == "0"
        except OSError:
            return False

    def run(self, command, data=b""):
        output, status = self._exchange(command, data)
        assert status == "0", f"{command}: {output}"
        return output

    def write(self, path, data):
        path = shlex.quote(path)
        self.run(f'mkdir -p "$(dirname {path})"; cat >{path}',
                 data.encode() if isinstance(data, str) else data)

    def scrape_until(self, address, condition, what, flags=""):
        def attempt():
            output, status = self._exchange(
                f"sleep 1; curl -sSf {flags} -H 'Accept: {OPENMETRICS}' {address}/metrics")
            self.last_output = output
            return status == "0" and condition(scrape := Scrape(output)) and scrape

        try:
            return wait_for(attempt, what, PATIENCE / 4)
        except AssertionError:
            print(self.last_output)
            raise

    def cycle_second_cpu(self, address):
        """Takes it offline and back, and checks that the exporter counts on it again."""
        def faults(scrape):
            return scrape.value("pmu_cpu_page_faults_total", cpu=1)

        self.run("echo 0 >/sys/devices/system/cpu/cpu1/online; sleep 5;"
                 "echo 1 >/sys/devices/system/cpu/cpu1/online; sleep 5")
        before = faults(self.scrape_until(address, faults, "the CPU"))
        self.run("taskset -c 1 dd if=/dev/zero of=/dev/null bs=64M count=1")
        self.scrape_until(address, lambda scrape: faults(scrape) >= before + 16384, "its faults")

    def __enter__(self):
        try:
            wait_for(self._answers, "the guest to boot", PATIENCE)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.qemu.kill()
        self.qemu.wait()
