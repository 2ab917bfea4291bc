"""Lookup tables, and the step from a figure to a level."""

from collections.abc import Mapping, Sequence

import numpy as np

from forecaster.diseases.runs import Array


def above(edge: float) -> float:
    """Where a band starts that leaves its edge to the one below. Means have six decimals."""
    return edge + 1e-7


def one_each(*least_hours: int) -> dict[int, float]:
    """The scores 1, 2, 3 and so on, from the least hours that earn each."""
    return {hours: score for score, hours in enumerate(least_hours, 1)}


class HoursTable:
    """A score by temperature and hours, from `{where a band starts: {least hours: score}}`.

    The last band is empty, and closes the table.
    """

    def __init__(self, bands: Mapping[float, Mapping[int, float]]) -> None:
        self._edges = np.array(list(bands))
        self._scores = np.zeros((len(bands) + 1, 26))
        for row, scores in zip(self._scores[1:], bands.values(), strict=True):
            for hours, score in sorted(scores.items()):
                row[hours:] = score

    def __call__(self, temperature: Array, hours: Array) -> Array:
        band = self._edges.searchsorted(temperature, side="right")
        result: Array = self._scores[band, np.minimum(hours, 25).astype(int)]
        return result


def steps(values: Array, table: Mapping[int, float]) -> Array:
    """Look up `{where a step starts: its value}`. Below the first step, the last one's value holds."""
    result: Array = np.array(list(table.values()))[np.searchsorted(list(table), values, side="right") - 1]
    return result


def curve(values: Array, points: Sequence[float] | Array, heights: Sequence[float] | Array) -> Array:
    """Straight lines between points, and zero outside them."""
    result: Array = np.interp(values, points, heights, left=0, right=0)
    return result


def levels(moderate: Array, high: Array) -> Array:
    result: Array = np.maximum(moderate, high * np.int8(2))
    return result


def grade(values: Array, moderate: float, high: float) -> Array:
    return levels(values >= moderate, values >= high)
