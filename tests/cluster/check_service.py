"""`make test-cluster`: the .deb and its unit under a real systemd, on Debian's kernel."""

import pytest
from pytest import approx

from cluster import capabilities
from cluster.node import Node
from harness import BUILD

ADDRESS = "127.0.0.1:10180"
PAGES = 65536


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with Node(tmp_path_factory.mktemp("service")) as running:
        [package] = BUILD.glob("pmu-exporter_*.deb")
        running.write("/tmp/package.deb", package.read_bytes())
        running.run("dpkg -i /tmp/package.deb")
        yield running


def check_work(node, unit):
    def faults(scrape):
        return scrape.value("pmu_cgroup_page_faults_total", cgroup=f"/system.slice/{unit}.service")

    node.run(f"""mkfifo /tmp/{unit}; systemd-run --unit={unit} sh -c 'read _ </tmp/{unit};
        dd if=/dev/zero of=/dev/null bs={PAGES * 4}k count=1; echo >/tmp/{unit}; sleep inf'""")
    node.run(f"sleep 5; echo >/tmp/{unit}; read _ </tmp/{unit}; sleep 3")
    scrape = node.scrape_until(ADDRESS, faults, "the work")
    print(f"{unit} touched {PAGES} pages, and {faults(scrape):.0f} were served")
    assert faults(scrape) == approx(PAGES, rel=0.05)
    assert scrape.value("pmu_exporter_info", cgroup_method="bpf") == 1


def test_installing_starts_the_service(node):
    node.scrape_until(ADDRESS, lambda _: True, "the service")
    assert node.run("systemctl is-enabled pmu_exporter") == "enabled\n"
    assert node.run("systemd-analyze verify --man=no pmu_exporter.service") == ""
    check_work(node, "installed")


@pytest.mark.parametrize("paranoid, kept", [(3, {"perfmon", "bpf", "sys_admin"}),
                                            (2, {"perfmon", "bpf"})])
def test_reload_and_hotplug_work_after_the_drop(node, paranoid, kept):
    node.write("/etc/default/pmu_exporter", "ARGS='--config.file=/etc/pmu.yaml'")
    node.write("/etc/pmu.yaml", "{cpu: {include: 0}, cgroups: {method: none}}")
    node.run(f"sysctl kernel.perf_event_paranoid={paranoid}; systemctl restart pmu_exporter")
    before = node.scrape_until(ADDRESS, lambda _: True, "the service")
    assert before.by("pmu_cpu_page_faults_total", "cpu").keys() == {"0"}
    pid = node.run("systemctl show -P MainPID pmu_exporter").strip()
    assert capabilities.held(node.run(f"cat /proc/{pid}/task/*/status")) == kept

    # So the reload has to open another CPU's events, and to load the hook for the first time.
    node.write("/etc/pmu.yaml", "{}")
    node.run("systemctl reload pmu_exporter")
    node.cycle_second_cpu(ADDRESS)
    check_work(node, f"paranoid{paranoid}")
    assert node.run("systemctl show -P MainPID pmu_exporter").strip() == pid


def test_purging_stops_it_and_leaves_nothing(node):
    node.run("dpkg --purge pmu-exporter; ! pgrep -x pmu_exporter")
    assert node.run("find /etc /usr /var/lib -name '*pmu?exporter*'") == ""
