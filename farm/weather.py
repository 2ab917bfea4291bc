"""Hourly weather, measured or forecast."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from farm.quantities import Quantity

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Weather:
    """An array `[member, hour]` for each quantity that is known at all, with NaN where an hour is not.

    Measured weather has one member. A forecast has one for each trajectory. Rain is the hour's total, and
    the rest are its means.
    """

    hours: range  # see `farm.clock.hour_of`
    series: Mapping[Quantity, Floats]

    def __getitem__(self, quantity: Quantity) -> Floats:
        return self.series[quantity]

    def __contains__(self, quantity: Quantity) -> bool:
        return quantity in self.series

    def during(self, hours: range) -> "Weather":
        """The same weather, cut or padded with NaN to these hours."""
        return Weather(
            hours, {name: shift(values, self.hours, hours) for name, values in self.series.items()}
        )


def shift(values: Floats, held: range, wanted: range) -> Floats:
    """Cut or pad the last axis of `values` from the hours that it holds to those wanted."""
    result = np.full((*values.shape[:-1], len(wanted)), np.nan)
    start, stop = max(held.start, wanted.start), min(held.stop, wanted.stop)
    if start < stop:
        shared = values[..., start - held.start : stop - held.start]
        result[..., start - wanted.start : stop - wanted.start] = shared
    return result
