"""The labels that a pod's record gives."""

import calendar

from cluster.api_server import cgroup_of, container_id, make_pod, pod_uid
from cluster.asker import Asker

DUE = calendar.timegm((2026, 3, 1, 12, 0, 0)) // 60
HASH = {"pod-template-hash": "6d4cf56db6"}
CHECKSUM = None
# The pod's owner and labels; then its workload, workload_kind and revision.
WORKLOADS = {
    "a": ("ReplicaSet/web-api-6d4cf56db6", HASH, "web-api", "Deployment", "6d4cf56db6"),
    "b": ("ReplicaSet/by-hand", HASH, "by-hand", "ReplicaSet", CHECKSUM),
    "c": ("ReplicaSet/web-77b", {"rollouts-pod-template-hash": "77b"}, "web", "Rollout", "77b"),
    "d": ("StatefulSet/db", {"controller-revision-hash": "db-5b"}, "db", "StatefulSet", "db-5b"),
    "e": ("DaemonSet/logs", {"controller-revision-hash": "79f"}, "logs", "DaemonSet", "79f"),
    "f": (f"Job/nightly-sum-{DUE}", {}, "nightly-sum", "CronJob", CHECKSUM),
    "g": ("Job/backup-20260301", {}, "backup-20260301", "Job", CHECKSUM),
    "h": (f"Job/load-{DUE * 60}", {}, f"load-{DUE * 60}", "Job", CHECKSUM),
    "i": ("Job/migrate", {}, "migrate", "Job", CHECKSUM),
    "j": ("Cluster/postgres", {}, "postgres", "Cluster", CHECKSUM),
    "etcd-node-1": ("Node/node-1", {}, "etcd", "StaticPod", CHECKSUM),
    "bare": (None, {}, "bare", "Pod", CHECKSUM),
}


def test_workloads_have_the_names_that_people_deploy_by(api):
    with Asker(api) as asker:
        api.start(make_pod("newer", image="shop/app:2"),
                  *(make_pod(name, owner=row[0], labels=row[1]) for name, row in WORKLOADS.items()))
        checksum = asker.names("bare")["series"]["revision"]
        assert asker.names("newer")["series"]["revision"] != checksum
        for name, (_, _, workload, kind, revision) in WORKLOADS.items():
            assert asker.names(name)["series"] == {
                "namespace": "shop", "pod": name, "container": "app", "workload": workload,
                "workload_kind": kind, "revision": revision or checksum}


def test_every_kind_of_container_is_named_but_the_pause_container(api):
    pod = make_pod("p")
    for kind, runtime in ("init", "cri-o"), ("ephemeral", "docker"):
        pod["spec"][f"{kind}Containers"] = [{"name": "waiting"}, {"name": kind, "image": runtime}]
        pod["status"][f"{kind}ContainerStatuses"] = [
            {"name": kind, "containerID": f"{runtime}://{container_id('p', kind)}"},
            {"name": "waiting"}]
    with Asker(api) as asker:
        api.start(pod)
        for container, image in ("app", "shop/app:1"), ("init", "cri-o"), ("ephemeral", "docker"):
            answer = asker.names("p", container)
            assert answer["series"]["container"] == container
            assert answer["info"] == {"image": image, "qos_class": "Burstable",
                                      "pod_uid": pod_uid("p")}
        assert not asker.knows("p", "pause")


def test_a_static_pod_is_found_through_its_mirror(api):
    config_hash = "ab" * 16
    with Asker(api) as asker:
        api.start(make_pod("etcd-n", owner="Node/n",
                           annotations={"kubernetes.io/config.mirror": config_hash}))
        container = asker.ask(f"/kubepods/pod{config_hash}/{container_id('etcd-n')}")["series"]
        assert container["workload"] == "etcd" and container.pop("container") == "app"
        assert asker.ask(f"/kubepods/pod{config_hash}")["series"] == container


def test_only_listed_pod_labels_are_copied_each_under_a_name_of_its_own(api):
    with Asker(api, "app.kubernetes.io/name", "a.b", "a/b", "missing") as asker:
        api.start(make_pod("p", labels={"app.kubernetes.io/name": "x", "a/b": "y", "other": "z"},
                           annotations={"odd": "\0 \N{ROCKET}"}))
        copied = {key: value for key, value in asker.names("p")["info"].items() if "label" in key}
        assert copied == {"label_app_kubernetes_io_name": "x", "label_a_b_": "y"}


def test_a_container_keeps_its_series_whatever_happens_to_its_pod(api):
    with Asker(api, "team") as asker:
        watch = api.start(make_pod("p", owner="ReplicaSet/web-6d4cf56db6", labels=HASH))
        before = asker.names("p")

        orphan = make_pod("p", image="shop/app:2", labels={"team": "blue"})
        watch.event("MODIFIED", orphan)
        orphan["status"]["containerStatuses"][0]["containerID"] = "x://" + container_id("p", "2nd")
        watch.event("MODIFIED", orphan)
        watch.event("DELETED", orphan)
        assert asker.names("p", "2nd")["info"]["image"] == "shop/app:2"

        after = asker.names("p")
        assert after["series"] == before["series"]
        assert after["info"] == before["info"] | {"label_team": "blue"}
        assert after["generation"] > before["generation"]


def test_the_generation_rests_while_no_name_changes(api):
    with Asker(api) as asker:
        watch = api.start(make_pod("p"))
        before = asker.names("p")["generation"]
        watch.event("MODIFIED", make_pod("p", 11, annotations={"seen": "again"}))
        watch.end()
        api.watch(11)
        assert asker.ask(cgroup_of("p"))["generation"] == before
