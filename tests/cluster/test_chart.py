"""The Helm chart and the manifest made from it."""

import json
import re
import subprocess
import tarfile

import pytest
import yaml

from cluster.helm import CHART, HELM, helm
from harness import ROOT, SANITIZED

pytestmark = pytest.mark.skipif(not HELM, reason="no helm on PATH, and no micromamba to fetch it")

EVERYTHING = {
    "config": {"window": "30s", "kubernetes": {"pod_labels": ["team"]}},
    "webConfigSecret": "web", "hostNetwork": True, "priorityClassName": "high",
    "image": {"pullSecrets": ["registry"]}, "extraArgs": ["--log.level=debug"],
    "podLabels": {"a": "b"}, "podAnnotations": {"c": "d"},
    "podMonitor": {"enabled": True, "labels": {"release": "p"}, "endpoint": {"scheme": "https"}},
    "prometheusRule": {"enabled": True}, "dashboards": {"enabled": True},
    "networkPolicy": {"enabled": True},
}


def render(values, chart=CHART):
    """The objects, by kind."""
    kinds = {}
    output = helm("template", "r", chart, values=values).stdout
    for item in yaml.load_all(output, yaml.CSafeLoader):
        kinds.setdefault(item["kind"], []).append(item)
    return kinds


def pod_of(kinds):
    return kinds["DaemonSet"][0]["spec"]["template"]["spec"]


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["defaults", "everything"])
def test_lint(values):
    assert "0 chart(s) failed" in helm("lint", "--strict", CHART, values=values).stdout


@pytest.mark.parametrize("values, named", [
    ({"podmonitor": {}}, "podmonitor"), ({"port": "http"}, "port"),
    ({"networkPolicy": {"scrapers": []}}, "scrapers")])
def test_wrong_values_are_refused_by_name(values, named):
    result = helm("template", CHART, values=values, check=False)
    assert result.returncode != 0 and named in result.stderr


def test_the_manifest_is_current():
    rendered = subprocess.check_output([ROOT / "deploy/kubernetes/render", HELM], text=True)
    assert (ROOT / "deploy/kubernetes/pmu-exporter.yaml").read_text() == rendered, "make manifest"


def test_the_default_pod_has_few_rights():
    kinds = render({})
    pod = pod_of(kinds)
    [container] = pod["containers"]
    security = container["securityContext"]
    assert not security["privileged"] and security["readOnlyRootFilesystem"]
    assert security["capabilities"] == {"drop": ["ALL"], "add": ["PERFMON", "BPF", "SYS_ADMIN"]}
    assert not {"hostNetwork", "hostPID", "hostIPC"} & pod.keys()
    assert all(mount["readOnly"] for mount in container["volumeMounts"])
    assert kinds["ClusterRole"][0]["rules"] == [
        {"apiGroups": [""], "resources": ["pods"], "verbs": ["list", "watch"]}]

    version = subprocess.check_output([SANITIZED / "pmu_exporter", "--version"], text=True)
    assert container["image"].split(":")[1] in version.split()


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["defaults", "everything"])
def test_the_exporter_accepts_the_charts_configuration(values, tmp_path):
    [text] = [item["data"]["config.yaml"] for item in render(values)["ConfigMap"]
              if "config.yaml" in item["data"]]
    assert yaml.safe_load(text) == values.get("config", {})
    (tmp_path / "config.yaml").write_text(text)
    subprocess.run([SANITIZED / "pmu_exporter", "check-config", tmp_path / "config.yaml"],
                   check=True)


def test_a_packaged_chart_ships_the_repositorys_rules_and_dashboards(tmp_path):
    helm("package", CHART, "--destination", tmp_path)
    [package] = tmp_path.glob("*.tgz")
    with tarfile.open(package) as archive:
        assert not [name for name in archive.getnames() if "/src/" in name]
    # A release lives in a Secret of at most 1 MiB, which holds these files twice, in base64.
    assert package.stat().st_size < 250_000

    kinds = render(EVERYTHING, package)
    rules = yaml.safe_load((ROOT / "deploy/prometheus/rules.yaml").read_text())
    assert kinds["PrometheusRule"][0]["spec"] == rules
    shipped = {name: json.loads(text) for item in kinds["ConfigMap"]
               for name, text in item["data"].items()
               if item["metadata"]["labels"].get("grafana_dashboard") == "1"}
    assert shipped and shipped == {f"pmu-exporter-{path.name}": json.loads(path.read_text())
                                   for path in (ROOT / "dashboards").glob("*.json")}


def job_of_the_pod_monitor():
    """What the Prometheus Operator makes of it: the target gets the labels of its pod first."""
    [endpoint] = render(EVERYTHING)["PodMonitor"][0]["spec"]["podMetricsEndpoints"]
    operators = [{"target_label": name, "replacement": "the exporter's own"}
                 for name in ("namespace", "pod", "container", "job")]
    ours = [{re.sub("[A-Z]", r"_\g<0>", key).lower(): value for key, value in rule.items()}
            for rule in endpoint["relabelings"]]
    return {"job_name": "podMonitor/r/0", "honor_labels": endpoint["honorLabels"],
            "relabel_configs": operators + ours}


def job_of_the_manual():
    text = (ROOT / "docs/deployment.md").read_text()
    [job] = yaml.safe_load(re.search(r"```yaml\n(scrape_configs:.*?)```", text, re.S)[1])[
        "scrape_configs"]
    del job["kubernetes_sd_configs"]
    return job


@pytest.mark.parametrize("make_job", [job_of_the_pod_monitor, job_of_the_manual])
def test_prometheus_adds_the_node_and_no_pod_of_its_own(make_job, tmp_path):
    job = make_job() | {"static_configs": [{"targets": ["127.0.0.1:1"], "labels": {
        "__meta_kubernetes_pod_node_name": "n1",
        "__meta_kubernetes_pod_container_port_name": "metrics"}}]}
    (tmp_path / "job.yml").write_text(json.dumps({"scrape_configs": [job]}))
    [target] = json.loads(subprocess.check_output(
        ["promtool", "check", "service-discovery", "--timeout=1s", tmp_path / "job.yml",
         job["job_name"]]))
    assert job["honor_labels"]
    assert {name: value for name, value in target["labels"].items() if name[0] != "_"} == {
        "job": "pmu-exporter", "node": "n1", "instance": "n1"}
