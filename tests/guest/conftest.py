from contextlib import ExitStack

import pytest

from guest.machine import IMAGES, Guest


@pytest.fixture
def boot():
    """Boots a guest, which ends with the test."""
    if not (IMAGES / "initramfs.cpio").exists():
        pytest.skip("the arm64 guest is built on Debian only, by `make guest`")
    with ExitStack() as guests:
        yield lambda **options: guests.enter_context(Guest(**options))
