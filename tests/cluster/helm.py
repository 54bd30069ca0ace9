"""The chart, and the helm that the Makefile finds or installs."""

import json
import shutil
import subprocess

from harness import BUILD, ROOT

CHART = ROOT / "deploy/helm/pmu-exporter"
HELM = shutil.which("helm") or shutil.which(BUILD / "tools/helm/bin/helm")


def helm(*words, values=None, check=True):
    flags = [] if values is None else ["--values=-"]
    result = subprocess.run([HELM, *words, *flags], input=json.dumps(values), text=True,
                            capture_output=True)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result
