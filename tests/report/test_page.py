"""The live page and the HTML report in a browser. Each test also asserts that the console stayed
empty, and that nothing was asked of another origin."""

import subprocess
import urllib.request

import pytest
from selenium.webdriver import ActionChains, Keys

from harness import BUILD
from harness.cgroups import Cgroups, why_no_cgroups
from harness.sim import Simulation
from harness.sim_work import FRONTEND_BOUND, MEMORY_BOUND
from report.browser import Browser
from report.reporting import REDPANDA_AFTER, REDPANDA_BEFORE, output, record_job, report, zen4_run

MARKUP = "<img src=x onerror=alert(1)><!--<script>&amp;\"'#%"
DATABASE = "/system.slice/db.service"


@pytest.fixture(scope="module")
def chromium():
    with Browser() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    yield chromium
    chromium.leave()


def assert_quiet(browser, origin):
    assert browser.messages() == []
    requests = browser.requests()
    assert requests and all(url.startswith(origin) for url in requests), requests
    assert browser.texts("main img, main script") == []


def open_report(browser, path, *arguments, **options):
    output("-o", path, *arguments)
    browser.open(path.as_uri(), **options)


def start_services(sim):
    sim.start(DATABASE, MEMORY_BOUND, cpus=[0, 1, 2])
    sim.start(f"/{MARKUP}", FRONTEND_BOUND, cpus=[3])


def share_of(browser, drawing, title):
    [text] = [text for text in browser.texts(f"{drawing} .branch") if text.startswith(title)]
    return float(text.removeprefix(title).removesuffix("%"))


def drill_down(browser):
    assert browser.texts("h1") == ["Whole node"]
    browser.click("#cgroups a", DATABASE)
    browser.wait("h1", DATABASE)
    browser.wait(".sunburst .branch.marked", "Memory bound")
    assert share_of(browser, ".sunburst", "Memory bound") == pytest.approx(66, abs=1)
    assert browser.texts(".verdict h3") == ["Loads miss the caches"]

    browser.click(".sunburst .branch", "Backend bound")
    assert not any("Retiring" in text for text in browser.texts(".sunburst .branch"))
    ActionChains(browser.driver).send_keys(Keys.ENTER).perform()  # the centre kept the focus
    browser.wait(".sunburst .branch", "Retiring")
    browser.click("button", "Icicle")
    browser.click(".icicle .branch", "Memory bound")
    assert share_of(browser, ".icicle", "DRAM bound") == pytest.approx(.4 * 66, abs=1)
    assert not any("Core bound" in text for text in browser.texts(".icicle .branch"))
    browser.click("button", "Sunburst")

    browser.click("#cgroups a", MARKUP)
    browser.wait("h1", f"/{MARKUP}")
    browser.wait(".verdict h3", "Frontend bound")
    browser.click("#cpus a", "CPU 1")
    browser.wait("h1", "CPU 1")
    browser.driver.back()
    browser.wait("h1", MARKUP)


def test_the_live_page_drills_down_and_follows(browser):
    with Simulation("sapphirerapids", cpus=4) as sim:
        start_services(sim)
        exporter = sim.serve(config="dram: {peak_bytes_per_second: 10e9}")
        sim.run(30)
        browser.open(exporter.url)
        assert browser.texts("#dram td:last-child")[0].startswith("98.")
        exporter.reload("{}")
        sim.run(30)
        browser.wait("#dram", "no peak is set")
        browser.wait("#over-time", "IPC")
        drill_down(browser)
        assert_quiet(browser, exporter.url)
        with urllib.request.urlopen(exporter.url) as response:
            assert "unsafe" not in response.headers["Content-Security-Policy"]
    browser.wait("[role=alert]", "does not answer")


def test_without_a_pmu_the_page_has_the_kernels_figures_and_a_remedy(browser):
    with Simulation("zen5", cpus=4, pmu=False, uncore=False, hypervisor="Google") as sim:
        start_services(sim)
        exporter = sim.serve()
        sim.run(30)
        browser.open(exporter.url, width=360, dark=True)
        assert browser.texts("#cgroups tbody tr:first-child td")[:3] == [DATABASE, "", "3.00"]
        assert browser.texts("#cpus a b") == ["100%"] * 4
        assert "no hardware PMU" in browser.texts("#absent")[0]
        assert "PMU" in browser.texts("main > .notice")[0]
        assert browser.texts(".sunburst, .verdict") == []
        assert not browser.overflows()
        assert_quiet(browser, exporter.url)


def test_the_report_drills_down_and_fits_a_phone(browser, tmp_path):
    with Simulation("sapphirerapids", cpus=4) as sim:
        start_services(sim)
        sim.execute("record", "-n", 30, "-o", tmp_path / "job")
    open_report(browser, tmp_path / "job.html", tmp_path / "job", width=360)
    assert not browser.overflows()
    assert "idle 0.0%" in browser.texts("#cpus a")[0]
    assert {"Top-down", "IPC", "DRAM bandwidth"} <= {
        text.strip() for text in browser.texts("#over-time figcaption")}
    drill_down(browser)
    assert_quiet(browser, (tmp_path / "job.html").as_uri())


def test_a_comparison_has_both_trees_and_the_changes(browser, tmp_path):
    files = [zen4_run(tmp_path / name, shares, noise=0)
             for name, shares in ((MARKUP, REDPANDA_BEFORE), ("after", REDPANDA_AFTER))]
    open_report(browser, tmp_path / "both.html", "--cpu=zen4", "--fail-if=ipc<-5%", *files)
    assert "Frontend bound 51.0%" in browser.texts("#before .branch")
    assert "Frontend bound 37.9%" in browser.texts("#after .branch")
    assert "Frontend bound▼ better51.0%37.9%-13.1\xa0points±0.0\xa0points" in browser.texts("tr")
    assert browser.texts(".notice.passed")[0].startswith("Gate passed")
    browser.click("header button", "Before")
    browser.wait(".provenance", MARKUP)
    assert_quiet(browser, (tmp_path / "both.html").as_uri())


@pytest.mark.alone
@pytest.mark.skipif(bool(why_no_cgroups()), reason=why_no_cgroups())
def test_a_real_change_to_a_real_job_shows(browser, tmp_path):
    program, files = tmp_path / "pmu_report_job", [tmp_path / "fresh", tmp_path / "reused"]
    subprocess.run(["objcopy", f"--redefine-sym=fill_block={MARKUP.replace(';', '')}",
                    BUILD / "tests/report/job", program], check=True)
    with Cgroups() as cgroups:
        faults = [record_job(path, cgroups, path.name, 5000, program) for path in files]
        selection = f"--cgroup={cgroups.label('*')}"
    found = report(selection, *files)
    changes = {change["metric"]: change for change in found["changes"]}
    assert changes["page_faults_total"]["before"] == pytest.approx(faults[0], rel=.02)
    assert changes["page_faults_total"]["after"] < faults[0] / 100
    assert changes["page_faults"]["judgement"] == "lower"
    assert found["summary"].startswith("Page faults fell")
    early = report("--to=0.4", files[1])["profile"]["samples"]
    assert early + report("--from=0.4", files[1])["profile"]["samples"] == (
        found["after"]["profile"]["samples"]) > early > 0

    open_report(browser, tmp_path / "both.html", selection, *files)
    browser.click("#profile-before .branch", program.name)
    names = [text.rpartition(" ")[0] for text in browser.texts("#profile-before .branch")]
    assert names[0] == program.name and {"checksum", MARKUP.replace(";", "")} <= set(names)
    browser.click("#profile-after .branch", program.name)
    assert browser.texts("#profile-after button")[0] == "checksum"
    browser.click("#profile-after button", "checksum")
    assert browser.texts("#profile-after .marked")[0].startswith("checksum")
    assert_quiet(browser, (tmp_path / "both.html").as_uri())
