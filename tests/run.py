"""Runs pytest twice, in parallel and then the tests marked `alone`, and prints one count."""

import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

NOTHING_COLLECTED = 5


def main() -> int:
    # A background job or nohup ignores these, and so would every program that a test starts.
    for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)
    counts: Counter[str] = Counter()
    broken = False
    for selection in (["-m", "not alone", "-n", "3"], ["-m", "alone"]):
        with tempfile.TemporaryDirectory() as folder:
            results = Path(folder) / "results.xml"
            status = subprocess.call(
                [sys.executable, "-m", "pytest", "-q", f"--junitxml={results}", "--durations=8"]
                + selection + sys.argv[1:])
            broken |= status not in (0, NOTHING_COLLECTED)
            for case in ElementTree.parse(results).iter("testcase"):
                outcomes = {child.tag for child in case}
                counts["failed" if outcomes & {"failure", "error"}
                       else "skipped" if "skipped" in outcomes else "passed"] += 1
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return int(broken or not counts["passed"])


if __name__ == "__main__":
    sys.exit(main())
