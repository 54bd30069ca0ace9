"""The folders depend on each other in the order of the table in docs/architecture.md."""

import re

from harness import ROOT

# These include nothing of exporter/ themselves.
COMMON = {"exporter/host/log.h", "exporter/cgroups/names.h", "exporter/counting/hook_shared.h"}


def test_a_folder_includes_only_from_those_above_it():
    folders = re.findall(r"^\| `(\S+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    assert {f"exporter/{path.name}" for path in ROOT.glob("exporter/*/")} < set(folders)
    upward = [
        (source.name, header)
        for row, folder in enumerate(folders) for source in (ROOT / folder).glob("*.[ch]")
        for header in re.findall(r'^#include "(.+/.+)"', source.read_text(), re.M)
        if header.rpartition("/")[0] not in folders[:row + 1]
        and not (header in COMMON and folder.startswith("exporter/"))]
    assert not upward
