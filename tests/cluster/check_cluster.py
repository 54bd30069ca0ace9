"""`make test-cluster`: the chart on a real kubelet and containerd. The tests of a cluster run in
order, and build on each other. Expected names come from the API server."""

import json
import subprocess
import time

import pytest
from pytest import approx

from cluster import capabilities
from cluster.api_server import make_certificate
from cluster.helm import CHART, helm
from cluster.kubernetes import TOOLS, ControlPlane, join, kubectl
from cluster.node import PATIENCE, Node
from harness import BUILD, ROOT
from harness.exporter import wait_for

FAULTS = "pmu_cgroup_page_faults_total"
PAGES = 65536
# Each SIGUSR1 makes it touch that many new pages.
WORKER = f"""trap exit TERM
trap 'busybox dd if=/dev/zero of=/dev/null bs={PAGES * 4}k count=1; : >/done' USR1
busybox sleep inf & while :; do wait; done"""
# Emulation makes the hook so slow that the default budget would sample it, and a burst of a few
# seconds would be an estimate. The whole budget gives counts that can be compared.
VALUES = {"image": {"tag": "amd64"}, "networkPolicy": {"enabled": True},
          "dashboards": {"enabled": True},
          "config": {"window": "5s", "cgroups": {"budget": 1},
                     "kubernetes": {"pod_labels": ["app"]}}}


def container(name="main", **more):
    return {"name": name, "image": "localhost/app:1", "command": ["busybox", "sh", "-c", WORKER],
            **more}


def template(app, **more):
    return {"metadata": {"labels": {"app": app}},
            "spec": {"containers": [container()], "hostNetwork": True, **more}}


def create(kind, name, spec):
    group = "batch" if "Job" in kind else "apps"
    if group == "apps":
        spec = spec | {"selector": {"matchLabels": {"app": name}}}
    kubectl("create", "-n", "shop", "-f", "-", data={
        "apiVersion": f"{group}/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})


def ready_pods(selector, count=1):
    """Waits for them. The oldest comes first."""
    def attempt():
        time.sleep(2)  # kubectl would take the processor from the guest
        pods = json.loads(kubectl("get", "pods", "-A", "-l", selector, "-o", "json"))["items"]
        ready = [pod for pod in pods if "deletionTimestamp" not in pod["metadata"] and any(
            (each["type"], each["status"]) == ("Ready", "True")
            for each in pod["status"].get("conditions", []))]
        return len(ready) >= count and sorted(
            ready, key=lambda pod: pod["metadata"]["creationTimestamp"])

    return wait_for(attempt, f"ready pods with {selector}", PATIENCE)


def container_id(pod):
    return pod["status"]["containerStatuses"][0]["containerID"].split("/")[-1]


def name_of(pod):
    return pod["metadata"]["name"]


class Cluster:
    def __init__(self, node, control_plane):
        self.node, self.control_plane = node, control_plane

    def install(self, **values):
        helm("upgrade", "--install", "pmu-exporter", CHART, "--namespace=monitoring",
             "--create-namespace", values=VALUES | values)
        kubectl("rollout", "status", "-n", "monitoring", "daemonset/pmu-exporter",
                f"--timeout={PATIENCE}s")
        [self.exporter] = ready_pods("app.kubernetes.io/name=pmu-exporter")
        self.address = self.exporter["status"]["podIP"] + ":10180"
        self.pid = self.pid_of(self.exporter)

    def pid_of(self, pod):
        tasks = [line.split() for line in self.node.run("ctr -n k8s.io tasks list").splitlines()]
        return next(pid for name, pid, _ in tasks if name == container_id(pod))

    def capabilities(self):
        return capabilities.held(self.node.run(f"cat /proc/{self.pid}/task/*/status"))

    def scrape_until(self, condition, what):
        return self.node.scrape_until(self.address, condition, what)

    def labels_of(self, pod, container="main"):
        wanted = {"pod": name_of(pod), "container": container}
        scrape = self.scrape_until(lambda scrape: scrape.select("pmu_cgroup_info", **wanted),
                                   f"the series of {wanted}")
        [(labels, _)] = scrape.select("pmu_cgroup_info", **wanted)
        return labels

    def check_work(self, pod):
        """Has the pod work, and returns the labels of the series that showed it."""
        def faults(scrape):
            return scrape.value(FAULTS, pod=name_of(pod), container="main") or 0

        before = faults(self.scrape_until(lambda _: True, "a scrape"))
        pid = self.pid_of(pod)
        self.node.run(f"rm -f /proc/{pid}/root/done; kill -USR1 {pid};"
                      f"until [ -e /proc/{pid}/root/done ]; do sleep 1; done; sleep 3")
        after = self.scrape_until(lambda scrape: faults(scrape) > before + PAGES / 2, "the work")
        print(f"{name_of(pod)} touched {PAGES} pages, and {faults(after) - before:.0f} were served")
        assert faults(after) - before == approx(PAGES, rel=0.05)
        return after.select(FAULTS, pod=name_of(pod), container="main")[0][0]


@pytest.fixture(scope="module", params=[("systemd", 1), ("cgroupfs", 0)],
                ids=["v2-systemd", "v1-cgroupfs"])
def cluster(request, tmp_path_factory):
    driver, unified = request.param
    folder = tmp_path_factory.mktemp(driver)
    print(f"The logs are in {folder}")
    with (Node(folder, f"systemd.unified_cgroup_hierarchy={unified}") as node,
          ControlPlane(folder) as control_plane):
        control_plane.start()
        join(node, driver, folder)
        kubectl("create", "namespace", "shop")
        running = Cluster(node, control_plane)
        running.method = "bpf" if unified else "perf"
        running.install()
        yield running


def test_the_daemonset_is_ready_at_debians_paranoid_level(cluster):
    assert cluster.node.run("sysctl -n kernel.perf_event_paranoid") == "3\n"
    scrape = cluster.scrape_until(lambda scrape: scrape.value("pmu_exporter_kubernetes_up"), "API")
    assert scrape.value("pmu_exporter_info", cgroup_method=cluster.method) == 1
    assert cluster.capabilities() == {"perfmon", "bpf", "sys_admin"}
    mounts = map(str.split, cluster.node.run(f"cat /proc/{cluster.pid}/mounts").splitlines())
    assert {row[3][:2] for row in mounts if row[1] in ("/", "/host/cgroup")} == {"ro"}


def test_a_deployments_work_shows_under_its_names(cluster):
    create("Deployment", "web-api", {"template": template(
        "web-api", initContainers=[container("sidecar", restartPolicy="Always")])})
    [pod] = ready_pods("app=web-api")
    info = cluster.labels_of(pod)
    labels = cluster.check_work(pod)
    assert container_id(pod) in labels["cgroup"]
    assert labels == {"namespace": "shop", "pod": name_of(pod), "container": "main",
                      "workload": "web-api", "workload_kind": "Deployment",
                      "revision": pod["metadata"]["labels"]["pod-template-hash"],
                      "cgroup": labels["cgroup"]}
    assert info.items() >= {"image": "localhost/app:1", "qos_class": "BestEffort",
                            "pod_uid": pod["metadata"]["uid"], "label_app": "web-api"}.items()

    kubectl("debug", "-n", "shop", name_of(pod), "--profile=baseline", "--image=localhost/app:1",
            "--container=debugger")
    cluster.labels_of(pod, "debugger")
    pods_cgroup = labels["cgroup"].rpartition("/")[0]
    served = cluster.scrape_until(lambda _: True, "a scrape").select(FAULTS)
    assert sorted(each.get("container", "pause") for each, _ in served
                  if each["cgroup"].startswith(pods_cgroup)) == ["debugger", "main", "sidecar"]


def test_a_recording_made_in_the_pod_has_the_workloads_labels(cluster, tmp_path):
    [pod] = ready_pods("app=web-api")
    path = tmp_path / "before.pmu"
    with path.open("wb") as file:
        recorder = subprocess.Popen(
            [TOOLS / "kubectl", "-n", "monitoring", "exec", name_of(cluster.exporter), "--",
             "pmu_exporter", "record", "--path.cgroupfs", "/host/cgroup", "-n", "40", "-o", "-"],
            stdout=file)
    try:
        wait_for(lambda: b"web-api" in path.read_bytes(), "the pod's name in the recording", 60)
        cluster.check_work(pod)
        assert recorder.wait(PATIENCE) == 0
    finally:
        recorder.kill()
    report = json.loads(subprocess.check_output(
        [BUILD / "pmu_exporter", "report", "--format=json", path,
         "--cgroup=namespace=shop,workload=web-api"]))
    # It has the default budget, so the burst is sampled.
    assert report["selection"]["totals"]["page_faults"] == approx(PAGES, rel=0.25)


def test_a_rollout_shows_two_revisions(cluster):
    # The new pod will not count as available for an hour, so the old one stays.
    kubectl("patch", "-n", "shop", "deployment/web-api", "--patch", json.dumps({"spec": {
        "minReadySeconds": 3600, "progressDeadlineSeconds": 7200,
        "template": {"spec": {"containers": [{"name": "main", "image": "localhost/app:2"}]}}}}))
    old, new = ready_pods("app=web-api", 2)
    assert cluster.labels_of(new)["image"] == "localhost/app:2"
    revisions = [cluster.check_work(pod)["revision"] for pod in (old, new)]
    assert revisions == [pod["metadata"]["labels"]["pod-template-hash"] for pod in (old, new)]
    assert revisions[0] != revisions[1]


def test_a_restart_of_the_api_server_loses_nothing(cluster):
    pod = ready_pods("app=web-api")[0]
    before = cluster.scrape_until(lambda _: True, "a scrape")
    cluster.control_plane.stop("kube-apiserver")
    try:
        cluster.scrape_until(lambda scrape: not scrape.value("pmu_exporter_kubernetes_up"), "down")
        assert cluster.check_work(pod)["workload"] == "web-api"
    finally:
        cluster.control_plane.start_api_server()
    create("StatefulSet", "db", {"template": template("db")})
    [later] = ready_pods("app=db")
    assert cluster.labels_of(later).items() >= {
        "workload": "db", "workload_kind": "StatefulSet",
        "revision": later["metadata"]["labels"]["controller-revision-hash"]}.items()

    after = cluster.scrape_until(lambda scrape: scrape.value("pmu_exporter_kubernetes_up"), "up")
    for labels, value in before.select(FAULTS, namespace="shop"):
        assert after.value(FAULTS, **labels) >= value
    assert cluster.pid_of(cluster.exporter) == cluster.pid


def test_a_deleted_pods_series_go_away(cluster):
    kubectl("delete", "-n", "shop", "deployment/web-api")
    scrape = cluster.scrape_until(lambda scrape: "web-api" not in scrape.text, "them to go")
    assert scrape.select(FAULTS, workload="db")


def test_cron_jobs_daemon_sets_and_static_pods_are_named(cluster):
    create("CronJob", "sum", {
        "schedule": "* * * * *", "concurrencyPolicy": "Forbid",
        "jobTemplate": {"spec": {"template": template("sum", restartPolicy="Never")}}})
    cluster.node.write("/etc/kubernetes/static/fixed.json", json.dumps({
        "apiVersion": "v1", "kind": "Pod", "spec": template("fixed")["spec"],
        "metadata": {"name": "fixed", "namespace": "shop", "labels": {"app": "fixed"}}}))
    for workload, kind in ("sum", "CronJob"), ("fixed", "StaticPod"):
        labels = cluster.labels_of(ready_pods(f"app={workload}")[0])
        assert (labels["workload"], labels["workload_kind"]) == (workload, kind)
    labels = cluster.labels_of(cluster.exporter, "pmu-exporter")
    assert (labels["workload"], labels["workload_kind"]) == ("pmu-exporter", "DaemonSet")


def test_at_paranoid_2_the_pod_counts_on_without_sys_admin(cluster):
    cluster.node.run("sysctl kernel.perf_event_paranoid=2")
    cluster.install(podLabels={"paranoid": "2"})
    assert cluster.capabilities() == {"perfmon", "bpf"}
    cluster.node.run(f"kill -HUP {cluster.pid}")
    cluster.node.cycle_second_cpu(cluster.address)
    [pod] = ready_pods("app=db")
    cluster.labels_of(pod)
    cluster.check_work(pod)


def test_a_mounted_web_configuration_turns_on_tls(cluster, tmp_path):
    certificate, _ = make_certificate(tmp_path, "tls")
    (tmp_path / "web.yaml").write_text("tls_server_config: {cert_file: tls.crt, key_file: tls.key}")
    kubectl("create", "secret", "generic", "-n", "monitoring", "web", f"--from-file={tmp_path}")
    cluster.install(webConfigSecret="web")
    cluster.node.write("/tmp/tls.crt", certificate.read_bytes())
    scrape = cluster.node.scrape_until("https://127.0.0.1", lambda _: True, "a scrape over TLS",
                                       f"--cacert /tmp/tls.crt --connect-to ::{cluster.address}")
    assert scrape.value("pmu_exporter_info") == 1


def test_the_plain_manifest_is_accepted(cluster):
    helm("uninstall", "pmu-exporter", "--namespace=monitoring")
    applied = kubectl("apply", "--validate=strict", "-f",
                      ROOT / "deploy/kubernetes/pmu-exporter.yaml")
    assert "daemonset.apps/pmu-exporter created" in applied
    kubectl("set", "image", "-n", "pmu-exporter", "daemonset/pmu-exporter",
            "*=localhost/pmu-exporter:amd64")
    kubectl("rollout", "status", "-n", "pmu-exporter", "daemonset/pmu-exporter",
            f"--timeout={PATIENCE}s")
    pod = ready_pods("app.kubernetes.io/name=pmu-exporter")[-1]
    cluster.address = pod["status"]["podIP"] + ":10180"
    assert cluster.labels_of(pod, "pmu-exporter")["namespace"] == "pmu-exporter"
