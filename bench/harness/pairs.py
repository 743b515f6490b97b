"""Paired rounds, whose ratios hold even where the machine's speed drifts."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import TypeVar

Result = TypeVar("Result")


def alternate(
    rounds: int, first: Callable[[], Result], second: Callable[[], Result]
) -> list[tuple[Result, Result]]:
    """Pairs of runs. The sides take turns to lead, so that neither always follows the other."""
    pairs = []
    for number in range(rounds):
        if number % 2 == 0:
            pairs.append((first(), second()))
        else:
            leader = second()
            pairs.append((first(), leader))
    return pairs


def paired(pairs: Sequence[tuple[float, float]]) -> list[str]:
    """Each side's median, then the median and range of the second over the first."""
    ratios = [second / first for first, second in pairs]
    medians = [median(side) for side in zip(*pairs, strict=True)]
    sides = [f"{value:.0f}" if value >= 100 else f"{value:.2f}" for value in medians]
    return [*sides, f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"]
