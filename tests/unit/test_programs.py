"""Runs each cmocka program, built under ASan and UBSan."""

import subprocess

import pytest

from harness import ROOT, SANITIZED

PROGRAMS = sorted(path.stem for path in (ROOT / "tests" / "unit").glob("test_*.c"))


@pytest.mark.parametrize("program", PROGRAMS)
def test_unit(program):
    subprocess.run([SANITIZED / "tests" / "unit" / program], cwd=ROOT, check=True, timeout=120)
