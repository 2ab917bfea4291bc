"""Hourly weather as a model sees it: whole days of local standard time, with no gaps."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from farm.quantities import Quantity
from forecaster.diseases.runs import Array, DayRuns, ratio, settle
from forecaster.diseases.settings import Wetness
from forecaster.diseases.wetness import wet_by_cart, wet_by_dew_point

NOON = -12  # a day that starts at noon the day before keeps its night whole
HUMID = 90  # %
RAINY = 0.1  # mm in an hour


class Hours:
    """Arrays `[member, hour]` from a midnight. The first day only leads into the others, and is not rated.

    Hours that are yet to come are NaN, so they meet no condition and count towards no mean.
    """

    def __init__(
        self,
        series: Mapping[Quantity, Array],
        measured: Mapping[Quantity, Array] | None = None,  # the same, before gaps were filled with guesses
        wetness: Wetness | None = None,
    ) -> None:
        self._series, self._wetness = series, wetness or Wetness()
        self._measured = series if measured is None else measured
        self.shape = np.broadcast_shapes(*(values.shape for values in series.values()))

    def __getitem__(self, quantity: Quantity) -> Array:
        return self._spread(self._series.get(quantity))

    def measured(self, quantity: Quantity) -> Array:
        """A quantity that the model can do without: NaN wherever it is not known."""
        return self._spread(self._measured.get(quantity))

    def after(self, days: int) -> "Hours":
        """The same weather without its first days."""
        series, measured = (
            {quantity: values[:, 24 * days :] for quantity, values in each.items()}
            for each in (self._series, self._measured)
        )
        return Hours(series, measured, self._wetness)

    def _spread(self, values: Array | None) -> Array:
        if values is not None and values.shape == self.shape:
            return values
        return np.broadcast_to(np.nan if values is None else values, self.shape)

    @cached_property
    def temperature(self) -> Array:
        return self[Quantity.AIR_TEMPERATURE]

    @cached_property
    def humidity(self) -> Array:
        return self[Quantity.RELATIVE_HUMIDITY]

    @cached_property
    def gauged_rain(self) -> Array:
        """Rain that is known to have fallen, for models that also work with no gauge."""
        result: Array = np.fmax(self.measured(Quantity.RAIN), 0)
        return result

    @cached_property
    def wet(self) -> Array:
        """Leaves wet for half the hour by the sensor or, where there is none, by estimate or in rain."""
        match self._wetness.estimator:
            case "humidity":
                estimate = self.humidity >= self._wetness.humidity
            case "dew_point":
                estimate = wet_by_dew_point(self.temperature, self.humidity)
            case "cart":
                wind = np.fmax(self.measured(Quantity.WIND_SPEED), 0)  # unknown wind is calm, the wetter case
                estimate = wet_by_cart(self.temperature, self.humidity, wind)
        wet: Array = estimate | (self.gauged_rain >= RAINY)
        if (sensor := self._measured.get(Quantity.LEAF_WETNESS)) is not None:
            wet = np.where(np.isnan(sensor), wet, sensor >= 50)
        return wet

    @cached_property
    def clock(self) -> Array:
        """The hour of the day."""
        return np.arange(self.shape[-1]) % 24

    def count(self, holds: Array, starts: int = 0) -> Array:
        # einsum adds short rows several times as fast as sum does.
        result: Array = np.einsum("mdh->md", by_day(holds.view(np.uint8), starts)).astype(int)
        return result

    def total(self, values: Array, starts: int = 0, where: Array | None = None) -> Array:
        return _add(values, _known(values, where), starts)

    def mean(self, values: Array, starts: int = 0, where: Array | None = None) -> Array:
        counted = _known(values, where)
        return ratio(_add(values, counted, starts), self.count(counted, starts))

    def highest(self, values: Array, starts: int = 0) -> Array:
        return _extreme(np.fmax, by_day(values, starts))

    def runs(self, holds: Array, starts: int = 0) -> DayRuns:
        return DayRuns(by_day(holds, starts), by_day(self.temperature, starts))

    # Figures of the calendar day that many models share

    @cached_property
    def low(self) -> Array:
        return _extreme(np.fmin, by_day(self.temperature))

    @cached_property
    def high(self) -> Array:
        return self.highest(self.temperature)

    @cached_property
    def daily_means(self) -> dict[str, Array]:
        return {
            "temperature": self.mean(self.temperature),
            "humidity": self.mean(self.humidity),
            "rain": settle(self.total(self[Quantity.RAIN])),
            "hours": self.count(self.humidity >= HUMID),
        }


def by_day(values: Array, starts: int = 0) -> Array:
    """A view `[member, day, hour]` of the rated days, which start this many hours from midnight."""
    return values[..., 24 + starts : values.shape[-1] + starts].reshape(*values.shape[:-1], -1, 24)


def _known(values: Array, where: Array | None) -> Array:
    known: Array = ~np.isnan(values)
    return known if where is None else known & where


def _add(values: Array, counted: Array, starts: int) -> Array:
    result: Array = np.einsum("mdh->md", by_day(np.where(counted, values, 0), starts))
    return result


def _extreme(pick: np.ufunc, days: Array) -> Array:
    # Reducing 24 long rows is much faster than reducing many rows of 24.
    result: Array = pick.reduce(np.ascontiguousarray(days.transpose(2, 0, 1)))
    return result
