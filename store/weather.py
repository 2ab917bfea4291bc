"""A field's measured weather, put together from its sensors when it is read."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from farm.faults import DRIFT_HOURS, hours_back, lasting_doubts, vote
from farm.hourly import STEADY_HOURS, Summaries, as_weather, hourly_values, hours_held
from farm.quantities import Quantity
from farm.readings import SensorState
from farm.weather import Floats, Weather
from store.database import Database
from store.series import Key, list_series
from store.snapshot import Snapshot, snapshot


def field_weather(
    db: Database, sensors: Iterable[str], hours: range, quantities: Iterable[Quantity] = Quantity
) -> Weather:
    """Doubtful readings are left out, a failed sensor is replaced by the rest, and an odd one outvoted."""
    wider = range(hours.start - DRIFT_HOURS, hours.stop)
    wanted = set(quantities) - {Quantity.BATTERY}
    wanted |= {Quantity.RAIN_TOTAL} if Quantity.RAIN in wanted else set()
    heard: dict[Quantity, list[Floats]] = {}
    with snapshot(db) as store:
        chosen = (key for key in list_series(db, sensors) if key.quantity in wanted)
        for _, keys in groupby(chosen, attrgetter("sensor")):
            values = {key.quantity: Hourly(store, key, wider).values() for key in keys}
            for quantity, each in as_weather(wider, values).series.items():
                heard.setdefault(quantity, []).append(each[0])
    voted = {quantity: vote(quantity, np.array(each)) for quantity, each in heard.items()}
    return Weather(hours, {quantity: values[None, DRIFT_HOURS:] for quantity, values in voted.items()})


class Hourly:
    """One series' hours, with as many before them as it takes to judge and to fill the first."""

    def __init__(self, store: Snapshot, key: Key, hours: range) -> None:
        self._store, self._quantity, self._hours = store, key.quantity, hours
        state = store.states.get(key.sensor) or SensorState(key.sensor)
        self._steady, self._closing = bool(state.steady), bool(state.closing)
        ahead = key.quantity in (Quantity.RAIN, Quantity.RAIN_TOTAL)  # an hour's may be stamped with the next
        past = hours_held(key.quantity, self._steady) + hours_back(key.quantity)
        self.summaries: Summaries = store.summaries(key, range(hours.start - past, hours.stop + ahead))
        self.doubts: NDArray[np.uint8] = lasting_doubts(key.quantity, self.summaries)

    def values(self) -> Floats:
        sound = self.summaries.compress(self.doubts == 0) if self.doubts.any() else self.summaries
        values = hourly_values(self._quantity, sound, self._hours, self._steady, self._closing)
        if self._steady:
            values[max(self._store.last_steady_hour + STEADY_HOURS + 1 - self._hours.start, 0) :] = np.nan
        return values
