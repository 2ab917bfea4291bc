"""A field's measured weather, put together from its sensors when it is read."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np

from farm.clock import HOUR, hour_of
from farm.faults import DRIFT_HOURS, RUN_GAP_HOURS, drifted, hours_back, lasting_doubts, vote
from farm.hourly import STEADY_HOURS, as_weather, hourly_values, hours_held
from farm.quantities import Quantity
from farm.readings import Doubt
from farm.weather import Floats, Weather
from store.database import Database
from store.sensors import is_steady
from store.series import list_series
from store.snapshot import snapshot


def field_weather(db: Database, sensors: Iterable[str], hours: range) -> Weather:
    """Doubtful readings are left out, a failed sensor is replaced by the rest, and an odd one outvoted."""
    heard = _by_quantity(db, sensors, range(hours.start - DRIFT_HOURS, hours.stop))
    voted = {quantity: vote(quantity, np.vstack([*each.values()])) for quantity, each in heard.items()}
    return Weather(hours, {quantity: values[None, DRIFT_HOURS:] for quantity, values in voted.items()})


def faults(db: Database, sensor: str, now: datetime, neighbours: Iterable[str] = ()) -> dict[Quantity, Doubt]:
    """What is wrong with a sensor at present. Drift shows only beside the other sensors of its field."""
    hour, found = hour_of(now), {}
    if len(sensors := {sensor, *neighbours}) >= 3:
        for quantity, each in _by_quantity(db, sensors, range(hour - DRIFT_HOURS, hour + 1)).items():
            apart = drifted(quantity, np.vstack([*each.values()]))[:, -1]
            if dict(zip(each, apart, strict=True)).get(sensor):
                found[quantity] = Doubt.DRIFTED
    with snapshot(db) as store:
        for key in list_series(db, sensor):
            summaries = store.summaries(key, range(hour - RUN_GAP_HOURS - hours_back(key.quantity), hour + 1))
            recent = lasting_doubts(key.quantity, summaries)[summaries["hour"] >= hour - RUN_GAP_HOURS]
            if not len(recent):  # an unplugged probe is not silent: it sends its failure code
                recent = store.readings(key, (hour - RUN_GAP_HOURS) * HOUR, (hour + 1) * HOUR)["doubt"]
            if len(recent) and recent[-1]:
                found[key.quantity] = Doubt(recent[-1])
    return found


def _by_quantity(db: Database, sensors: Iterable[str], hours: range) -> dict[Quantity, dict[str, Floats]]:
    """For each quantity, the hourly values of each sensor that measures it."""
    heard: dict[Quantity, dict[str, Floats]] = {}
    with snapshot(db) as store:
        for sensor in sensors:
            steady = is_steady(db, sensor)
            known = store.last_steady_hour() + STEADY_HOURS + 1 - hours.start if steady else len(hours)
            values: dict[Quantity, Floats] = {}
            for key in list_series(db, sensor):
                if key.quantity is not Quantity.BATTERY:
                    past = hours_held(key.quantity, steady) + hours_back(key.quantity)
                    summaries = store.summaries(key, range(hours.start - past, hours.stop))
                    sound = summaries.take(np.flatnonzero(lasting_doubts(key.quantity, summaries) == 0))
                    values[key.quantity] = hourly_values(key.quantity, sound, hours, steady)
                    values[key.quantity][max(known, 0) :] = np.nan
            for quantity, each in as_weather(hours, values).series.items():
                heard.setdefault(quantity, {})[sensor] = each[0]
    return heard
