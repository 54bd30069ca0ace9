"""Where things are, for every test."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
SANITIZED = BUILD / "sanitized"
# Reference data that is not part of the project. Tests that need it skip without it.
VENDOR = Path(os.environ.get("VENDOR_DIR", ROOT.parent / "shared" / "vendor"))
READINGS = Path(os.environ.get("READINGS_DIR", ROOT.parent / "shared" / "readings"))
