"""An event that only corrects others, in the daemon on the simulated PMU."""

import pytest

from harness.sim import Simulation, served


def test_a_guest_that_filters_a_correction_keeps_its_tree():
    with Simulation("sapphirerapids", cpus=2, hypervisor="Google") as sim:
        sim.set_gain(0, "INT_MISC.UOP_DROPPING")
        sim.start("/work")
        sim.serve()
        sim.run(20)
        got, truth = served(sim.scrape()), sim.truth()
    for category in "retiring", "backend_bound", "backend_bound/memory_bound":
        assert got.share(category) == pytest.approx(truth.share(category), abs=.01)
