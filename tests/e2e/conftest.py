import pytest

from harness.cgroups import Cgroups, why_no_cgroups

pytest.register_assert_rewrite("e2e.watching")


@pytest.fixture
def cgroups():
    if reason := why_no_cgroups():
        pytest.skip(reason)
    with Cgroups() as made:
        yield made
