"""Uneven work. `make accuracy` measures the same with more seeds."""

import pytest

from sim.accuracy import measure, percentile_95


@pytest.mark.parametrize("model", ["zen5", "sapphirerapids"])
def test_bursty_changing_and_throttled_pods_at_the_95th_percentile(model):
    errors = measure(model, range(20))
    for pod in ("bursty", "phases", "throttled"):
        assert len(errors[pod, "level 1"]) == len(errors[pod, "MPKI"]) == 20
        assert percentile_95(errors[pod, "level 1"]) <= 2, pod
        assert percentile_95(errors[pod, "MPKI"]) <= 10, pod
