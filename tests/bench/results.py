"""Prints measurements as medians with their spread, and judges them against their targets."""

from collections.abc import Iterator, Sequence
from statistics import median, quantiles
from typing import TypeVar

Item = TypeVar("Item")


def interleaved(items: Sequence[Item], rounds: int) -> Iterator[Item]:
    """Each item once a round, and each round starting one further on."""
    for number in range(rounds):
        for place in range(len(items)):
            yield items[(number + place) % len(items)]


def rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


class Results:
    def __init__(self) -> None:
        self.missed = 0

    def heading(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def figure(self, name: str, values: Sequence[float], unit: str) -> float:
        """Prints the median and the quartiles, and returns the median."""
        spread = ""
        if len(values) > 1:
            low, _, high = quantiles(values, n=4, method="inclusive")
            spread = f" ({rounded(low)} to {rounded(high)}, n={len(values)})"
        print(f"  {name:<52}{rounded(median(values)):>9} {unit}{spread}", flush=True)
        return median(values)

    def target(self, name: str, value: float, limit: float) -> None:
        self.missed += value > limit
        verdict = "MISSED" if value > limit else "met"
        print(f"  {verdict}: {name}: {rounded(value)}, at most {rounded(limit)}", flush=True)
