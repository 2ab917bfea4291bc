"""What a forecast starts from: four weeks of hourly weather, and where on Earth it was measured."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from farm.quantities import Quantity
from farm.weather import Weather, shift
from learning.folder import Source

Singles = NDArray[np.float32]
Hours = NDArray[np.int64]

HISTORY_HOURS = 28 * 24
LEAD_HOURS = 72

FORECAST = (Quantity.AIR_TEMPERATURE, Quantity.RELATIVE_HUMIDITY, Quantity.SOIL_MOISTURE)
HEARD = (*FORECAST, Quantity.RAIN, Quantity.WIND_SPEED, Quantity.SOLAR_RADIATION)
TEMPERATURE, HUMIDITY, SOIL, RAIN, WIND, SUNSHINE = range(len(HEARD))


@dataclass(frozen=True)
class Station:
    """Measured weather, and its place."""

    weather: Weather
    latitude: float
    longitude: float

    def table(self, hours: range) -> Singles:
        """`[quantity, hour]` for all that is HEARD, with NaN for what was not measured."""
        table = np.full((len(HEARD), len(hours)), np.nan, np.float32)
        for row, quantity in enumerate(HEARD):
            if quantity in self.weather:
                table[row] = shift(self.weather[quantity][0], self.weather.hours, hours)
        return table

    def before(self, starts: Hours, length: int = HISTORY_HOURS) -> Singles:
        """`[start, quantity, hour]`: the hours that lead up to each start."""
        table = self.table(range(starts.min() - length, starts.max()))
        windows: Singles = sliding_window_view(table, length, axis=1).swapaxes(0, 1)[starts - starts.min()]
        return windows

    def after(self, starts: Hours) -> Singles:
        """`[start, quantity, lead]`: what a forecast from each start should have said."""
        return self.before(starts + LEAD_HOURS, LEAD_HOURS)[:, : len(FORECAST)]

    def starts(self, every: int, history: int = 24) -> Hours:
        """Hours from which a forecast can be both made and checked."""
        known = np.isfinite(self.table(self.weather.hours)[: len(FORECAST)]).sum(axis=0) > 0
        offsets = np.arange(history, len(known) - LEAD_HOURS + 1, every)
        starts: Hours = offsets[known[offsets - 1] & known[offsets]] + self.weather.hours.start
        return starts


class Record(NamedTuple):
    """A station to train on, and whom to credit for it."""

    source: Source
    station: Station
