"""Takes the pictures of docs/reports.md."""

import base64
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from harness.cgroups import Cgroups
from harness.sim import Simulation
from harness.sim_work import COMPUTE, CONTENDED, FRONTEND_BOUND, MEMORY_BOUND, steady
from report.browser import Browser
from report.reporting import REDPANDA_AFTER, REDPANDA_BEFORE, output, record_job, zen4_run

DATABASE = MEMORY_BOUND.but(dram_read_bytes=9e9, dram_write_bytes=2e9)


def take(browser: Browser, path: Path, first: str, last: str) -> None:
    """The page from the top of one element to the bottom of another."""
    top, bottom, width = browser.driver.execute_script(
        "const [first, last] = [...arguments].map(selector =>"
        " document.querySelector(selector).getBoundingClientRect());"
        "return [Math.max(first.top + scrollY - 12, 0), last.bottom + scrollY + 12, innerWidth]",
        first, last)
    picture = browser.driver.execute_cdp_cmd("Page.captureScreenshot", {
        "captureBeyondViewport": True,
        "clip": {"x": 0, "y": top, "width": width, "height": bottom - top, "scale": 1}})
    subprocess.run(["pngquant", "--force", "--strip", "--nofs", "--output", path, "-"],
                   input=base64.b64decode(picture["data"]), check=True)


def start_services(sim: Simulation) -> None:
    sim.start("/system.slice/postgresql.service", DATABASE, range(10), steady(.9, .05))
    sim.start("/system.slice/envoy.service", FRONTEND_BOUND, range(10, 14), steady(.7, .05))
    sim.start("/system.slice/queue.service", CONTENDED, [14], steady(.8, .05))
    sim.start("/system.slice/encoder.service", COMPUTE, [15], steady(.5, .05))


def live_page(browser: Browser, folder: Path) -> None:
    with Simulation("sapphirerapids", cpus=16, sanitized=False) as sim:
        start_services(sim)
        exporter = sim.serve(config="dram: {peak_bytes_per_second: 250e9}")
        sim.run(30)
        browser.open(exporter.url)
        for _ in range(3):
            sim.run(1)
            time.sleep(1)
        take(browser, folder / "page.png", "header", "#cgroups")
        browser.leave()


def comparison(browser: Browser, folder: Path) -> None:
    zen4_run(Path("plain.csv"), REDPANDA_BEFORE, .01)
    zen4_run(Path("pgo.csv"), REDPANDA_AFTER, .01, seed=2)
    output("--cpu=zen4", "-o", "pgo.html", "plain.csv", "pgo.csv")
    browser.open(Path("pgo.html").resolve().as_uri(), dark=True)
    take(browser, folder / "report-comparison.png", "header", "#changes .scroller")


def flame_graph(browser: Browser, folder: Path) -> None:
    with Cgroups() as cgroups:
        record_job("job.pmu", cgroups, "fresh", 3000)
    output("-o", "job.html", "job.pmu")
    browser.open(Path("job.html").resolve().as_uri())
    browser.click("#profile .branch", "job ")
    take(browser, folder / "report-flame.png", "#profile", "#profile")


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    with Browser() as browser, tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for picture in (live_page, comparison, flame_graph):
            picture(browser, folder)


if __name__ == "__main__":
    main()
