"""Weather to order, in UTC from the midnight that starts `FIRST`."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from farm.quantities import Quantity
from farm.weather import Weather
from forecaster.diseases.catalogue import MODELS
from forecaster.diseases.engine import rate_weather
from forecaster.diseases.history import LocalDays

FIRST = date(2026, 6, 1)
START = LocalDays(0).midnight(FIRST)
GREENWICH = ZoneInfo("UTC")
NAMES = {
    "temperature": Quantity.AIR_TEMPERATURE,
    "humidity": Quantity.RELATIVE_HUMIDITY,
    "rain": Quantity.RAIN,
    "wetness": Quantity.LEAF_WETNESS,
    "wind": Quantity.WIND_SPEED,
    "soil": Quantity.SOIL_MOISTURE,
    "soil_temperature": Quantity.SOIL_TEMPERATURE,
}


def steady(days, **values):
    """Dry at 20 °C unless told otherwise. A quantity given as None is not measured."""
    values = {"temperature": 20, "humidity": 50, "rain": 0, **values}
    series = {
        NAMES[name]: np.full((1, 24 * days), value, float)
        for name, value in values.items()
        if value is not None
    }
    return Weather(range(START, START + 24 * days), series)


def put(weather, day, hour, hours, **values):
    """Change a stretch that starts at this hour of this day, counted from 0."""
    for name, value in values.items():
        weather[NAMES[name]][:, 24 * day + hour : 24 * day + hour + hours] = value
    return weather


def cut(weather, day, hour, hours):
    for values in weather.series.values():
        values[:, 24 * day + hour : 24 * day + hour + hours] = np.nan
    return weather


def on(day):
    return FIRST + timedelta(day)


def rate(name, weather, planted=0, sprays=(), wetness=None, **limits):
    model = MODELS[name].tuned(**limits)
    return rate_weather(model, weather, GREENWICH, on(planted), wetness, [on(day) for day in sprays]).days


def letters(days):
    """The levels, such as "ulmh"."""
    return "".join(str(day.level)[0] for day in days)


def values(days):
    return [day.value for day in days]
