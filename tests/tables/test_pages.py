"""The generated pages are current."""

import re

from harness import ROOT
from tables.catalog import DESCRIBE
from tables.pages import pages


def test_the_pages_are_what_the_tables_give():
    stale = [path.name for path, text in pages(DESCRIBE).items() if path.read_text() != text]
    assert not stale, "run `make docs`"


def test_the_metrics_page_names_every_metric_of_the_exporter_itself():
    sources = [*ROOT.glob("metrics/*.c"), *ROOT.glob("exporter/*/*.c")]
    names = {name for path in sources
             for name in re.findall(r'"((?:pmu|process)_\w+)",\s*VITAL_', path.read_text())}
    documented = re.findall(r"`(\w+?)(?:_total|_info)?`", (ROOT / "docs/metrics.md").read_text())
    assert len(names) > 5
    assert not names - set(documented)
