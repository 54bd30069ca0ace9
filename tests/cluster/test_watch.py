"""List and watch against a scripted server, under AddressSanitizer and ThreadSanitizer."""

import json
import os
import subprocess
import threading
import time

import pytest

from cluster.api_server import ApiServer, cgroup_of, make_certificate, make_pod
from cluster.asker import ADDRESSES, THREADS, Asker
from harness.cgroups import Cgroups, why_no_cgroups
from harness.exporter import Exporter


@pytest.fixture(params=[ADDRESSES, THREADS], ids=["addresses", "threads"])
def asker(api, request):
    with Asker(api, program=request.param) as running:
        yield running


def test_pages_are_followed_and_an_expired_one_starts_the_list_again(api, asker):
    first = api.next()
    assert first.query["resourceVersion"] == "0" and int(first.query["limit"]) > 0
    first.page([make_pod("a")], more="x+/=&y")
    second = api.next()
    assert second.query["continue"] == "x+/=&y" and "resourceVersion" not in second.query
    second.refuse(410)

    again = api.next()
    assert "continue" not in again.query and "resourceVersion" not in again.query
    again.page([make_pod("a")], 20, more="2")
    api.next().page([], 20, more="3")
    api.next().page([make_pod("b")], 20)
    api.watch(20)
    assert asker.knows("a") and asker.knows("b")


def test_a_watch_resumes_after_its_last_whole_event(api, asker):
    watch = api.start()
    assert watch.query["allowWatchBookmarks"] == "true"
    watch.event("ADDED", make_pod("a", 11))
    watch.event("BOOKMARK", {"metadata": {"resourceVersion": "15"}})
    watch.end()

    watch = api.watch(15).begin()
    watch.event("ADDED", make_pod("b", 16))
    watch.send(b'{"type": "ADDED", "object": {"metadata": {"resourceVersion": "17"')
    watch.cut()
    api.watch(16)
    assert asker.knows("a") and asker.knows("b")


@pytest.mark.parametrize("fault", [
    lambda watch: watch.refuse(410),
    lambda watch: watch.refuse(504, "Too large resource version"),
    lambda watch: watch.begin().event("ERROR", {"code": 410, "message": "too old"}),
    lambda watch: watch.begin().send(b"<html>\n"),
    lambda watch: watch.begin().send(b"[]\n"),
], ids=["gone", "from the future", "error event", "not json", "no event"])
def test_a_lost_place_is_found_by_a_new_list(api, fault):
    with Asker(api) as asker:
        api.next().page([make_pod("a")])
        fault(api.watch(10))
        fresh = api.next()
        assert asker.knows("a") and "resourceVersion" not in fresh.query
        fresh.page([make_pod("a"), make_pod("b")], 30)
        api.watch(30)
        assert asker.knows("b")


def test_failures_back_off_keep_the_names_and_are_logged_once(api):
    with Asker(api) as asker:
        api.next().page([make_pod("a")])
        api.watch(10).refuse(429, headers=[("Retry-After", "1")])
        arrivals = []
        for _ in range(3):
            watch = api.watch(10)
            arrivals.append(watch.arrived)
            watch.refuse(403, "pods is forbidden")
        assert arrivals[0] - api.open_requests[1].arrived >= 1
        assert arrivals[1] - arrivals[0] >= 0.2 and arrivals[2] - arrivals[1] >= 0.4
        assert asker.knows("a")
        assert asker.log().count("pods is forbidden; let the service account list and watch") == 1


def test_a_rotated_token_is_used(api, asker):
    request = api.next()
    assert request.headers["Authorization"] == "Bearer first"
    (api.folder / "token").write_text("second")
    request.refuse(401)
    assert api.next().headers["Authorization"] == "Bearer second"
    assert "first" not in asker.log()


def test_another_authority_gets_no_token_until_it_is_trusted(api):
    authority = api.folder / "ca.crt"
    right = authority.read_text()
    authority.write_text(make_certificate(api.folder, "other")[0].read_text())
    with Asker(api) as asker:
        asker.wait_for_log("certificate")
        assert api.requests.empty()
        authority.write_text(authority.read_text() + right)
        api.start(make_pod("a"))
        assert asker.knows("a")


def test_a_certificate_for_another_address_gets_no_token(tmp_path):
    with ApiServer(tmp_path, certified_address="127.0.0.2") as api, Asker(api) as asker:
        asker.wait_for_log("does not match")
        assert api.requests.empty()


def test_slow_replies_delay_neither_answers_nor_the_end(api, asker):
    listing = api.next()
    assert not asker.knows("a")
    listing.page([make_pod("a")])
    watch = api.watch(10).begin()
    line = json.dumps({"type": "ADDED", "object": make_pod("b", 11)}).encode()
    for start in range(0, len(line), 40):
        watch.send(line[start:start + 40])
        time.sleep(0.01)
        assert asker.knows("a") and not asker.knows("b")
    watch.send(b"\n" + line[:50])
    asker.names("b")


def test_an_endless_reply_is_given_up(api):
    with Asker(api) as asker:
        listing = api.next().begin()
        with pytest.raises(OSError):
            for _ in range(100):
                listing.send(b" " * (1 << 20))
        asker.wait_for_log("over 64 MiB")
        api.start(make_pod("a"))
        assert asker.knows("a")


def test_churn_forgets_only_the_long_departed(api, asker):
    watch = api.start(make_pod("stays"), make_pod("unlisted"))
    watch.event("ERROR", {"code": 410})
    watch = api.start(make_pod("stays"))

    def churn():
        for number in range(400):
            watch.event("ADDED", make_pod(f"p{number}"))
            watch.event("DELETED", make_pod(f"p{number}"))

    sender = threading.Thread(target=churn)
    sender.start()
    while sender.is_alive():
        assert asker.knows("stays")
    asker.names("p399")
    assert [asker.knows(pod) for pod in ("stays", "p200", "p0", "unlisted")] == [
        True, True, False, False]


def test_nothing_is_contacted_without_the_nodes_name(api):
    del api.environment["PMU_EXPORTER_NODE_NAME"]
    with Asker(api) as asker:
        assert asker.process.wait(30) == 0
        assert "set PMU_EXPORTER_NODE_NAME" in asker.log() and api.requests.empty()


def test_a_nodes_name_without_a_server_is_refused():
    result = subprocess.run(ADDRESSES, env={"PMU_EXPORTER_NODE_NAME": "n"}, capture_output=True,
                            text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 1 and "set KUBERNETES_SERVICE_HOST" in result.stderr


@pytest.mark.skipif(bool(why_no_cgroups()), reason=why_no_cgroups())
def test_the_daemon_serves_a_container_only_once_it_has_its_names(api):
    with Cgroups() as cgroups:
        app, pause = cgroup_of("p")[1:], cgroup_of("p", "pause")[1:]
        folder = cgroups.make(app)
        cgroups.make(pause)
        with Exporter("--interval=100ms", env=os.environ | api.environment) as exporter:
            def served(scrape):
                series = scrape.select("pmu_cgroup_page_faults_total")
                return [labels for labels, _ in series if cgroups.label() + "/" in labels["cgroup"]]

            def work():
                subprocess.run(["sh", "-c", 'echo $$ >"$0/cgroup.procs"; exec true', folder],
                               check=True)

            work()
            before = exporter.scrape_until(
                lambda scrape: scrape.value("pmu_exporter_cgroups", state="unnamed"), "the cgroups")
            assert not served(before) and before.value("pmu_exporter_kubernetes_up") == 0
            assert before.value("pmu_exporter_kubernetes_pods") is None

            watch = api.start(make_pod("p", owner="DaemonSet/logs"))
            named = exporter.scrape_until(lambda scrape: work() or served(scrape), "the names")
            assert [(labels["cgroup"], labels["workload"]) for labels in served(named)] == [
                (cgroups.label(app), "logs")]
            assert named.value("pmu_cgroup_info", pod="p", image="shop/app:1") == 1
            exporter.scrape_until(lambda scrape: scrape.value("pmu_exporter_kubernetes_up"), "up")

            watch.cut()
            down = exporter.scrape_until(
                lambda scrape: scrape.value("pmu_exporter_kubernetes_failures_total"), "a failure")
            assert served(down) == served(named) and down.value("pmu_exporter_kubernetes_up") == 0
            assert down.value("pmu_exporter_kubernetes_pods") == 1
