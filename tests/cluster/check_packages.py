"""`make test-packages`: each way of installing gives a program that works outside the checkout."""

import json
import os
import shutil
import subprocess
import tarfile

import pytest
from pytest import approx

from harness import BUILD, ROOT
from harness.cgroups import Cgroups
from harness.exporter import Exporter

PAGES = 100000


def check_counting(binary):
    def faults(scrape):
        return scrape.value("pmu_cgroup_page_faults_total", cgroup=cgroups.label()) or 0

    toucher = f"""import mmap, sys
pages = mmap.mmap(-1, {PAGES} * mmap.PAGESIZE)
pages.madvise(mmap.MADV_NOHUGEPAGE)
open(sys.argv[1], "w").write("0")
pages[::mmap.PAGESIZE] = bytes({PAGES})"""
    with Cgroups() as cgroups, Exporter("--interval=100ms", binary=binary, cwd="/") as exporter:
        exporter.scrape()
        subprocess.run(["python3", "-c", toucher, cgroups.root / "cgroup.procs"], check=True)
        exporter.scrape_until(lambda scrape: faults(scrape) == approx(PAGES, rel=0.05), "faults")
        assert b"<html" in exporter.get("/")


def test_the_debian_package(tmp_path):
    [package] = BUILD.glob("pmu-exporter_*.deb")
    subprocess.run(["apt-get", "-qq", "install", "--simulate", package], check=True)
    subprocess.run(["dpkg-deb", "--extract", package, tmp_path], check=True)
    assert "ExecStart=/usr/bin/pmu_exporter " in (
        tmp_path / "lib/systemd/system/pmu_exporter.service").read_text()
    check_counting(tmp_path / "usr/bin/pmu_exporter")


def test_make_install_from_a_clone(tmp_path):
    environment = {name: text for name, text in os.environ.items()
                   if name not in ("BUILD", "MAKEFLAGS")}
    subprocess.run(["git", "clone", "-q", ROOT.as_uri(), tmp_path / "clone"], check=True)
    subprocess.run(["make", "-s", "install", f"PREFIX={tmp_path}/prefix"], cwd=tmp_path / "clone",
                   env=environment, check=True)
    shutil.rmtree(tmp_path / "clone")
    check_counting(tmp_path / "prefix/bin/pmu_exporter")


@pytest.mark.parametrize("architecture, machine", [("amd64", "x86_64"), ("arm64", "aarch64")])
def test_the_image_runs_with_nothing_but_its_own_files(architecture, machine, tmp_path):
    with tarfile.open(BUILD / f"cluster/image-{architecture}.tar") as archive:
        [manifest] = json.load(archive.extractfile("manifest.json"))
        image = json.load(archive.extractfile(manifest["Config"]))
        for layer in manifest["Layers"]:
            subprocess.run(["tar", "-xC", tmp_path], input=archive.extractfile(layer).read(),
                           check=True)
    assert image["architecture"] == architecture
    size = sum(path.lstat().st_size for path in tmp_path.rglob("*"))
    print(f"the {architecture} image holds {size / 1e6:.1f} MB")
    assert size < 40e6 and (tmp_path / "var/lib/dpkg/status.d/libc6").exists()

    # The emulator has no perf events, so the job is to explain the counts in a file.
    shutil.copy(shutil.which(f"qemu-{machine}-static"), tmp_path / "qemu")
    (tmp_path / "stat.csv").write_text("4000,,cycles,1000,100.00,,\n"
                                       "6000,,instructions,1000,100.00,,\n")
    report = subprocess.check_output(
        ["chroot", tmp_path, "/qemu", *image["config"]["Entrypoint"], "report", "--cpu=generic",
         "--format=openmetrics", "/stat.csv"], text=True)
    assert "pmu_node_instructions_per_cycle 1.5\n" in report
