"""The vectorised models against plain loops that were written apart from them, on real seasons."""

from datetime import date, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from benchmarks.plain_models import PLAIN
from farm.weather import Weather
from forecaster.diseases.catalogue import MODELS
from forecaster.diseases.engine import rate_weather
from forecaster.diseases.history import LocalDays
from forecaster.diseases.model import HUMIDITY, RAIN, TEMPERATURE
from sensors.loggers.weather import read_weather

SEASONS = [
    ("ie-oak-park", "Europe/Dublin", 0, date(2012, 5, 1)),
    ("cn-guangzhou", "Asia/Shanghai", 8, date(2014, 3, 15)),
    ("us-newton", "America/New_York", -5, date(2021, 5, 1)),
    ("cr-las-cruces", "America/Costa_Rica", -6, date(2021, 6, 1)),
]


@cache
def season(path, offset, planted):
    hours = LocalDays(offset).hours(planted - timedelta(10), planted + timedelta(149))
    weather, series = read_weather(path).during(hours), {}
    for quantity in (TEMPERATURE, HUMIDITY, RAIN):
        (values,) = weather[quantity]
        known = np.flatnonzero(~np.isnan(values))
        series[quantity] = np.interp(np.arange(len(values)), known, values[known]).round(2)[None]
    return Weather(hours, series)


@pytest.mark.parametrize("name", PLAIN)
def test_every_day_agrees(data, name):
    levels = set()
    for station, zone, offset, planted in SEASONS:
        weather = season(data / "weather" / f"{station}.csv.gz", offset, planted)
        expected = list(PLAIN[name]([values[0].tolist() for values in weather.series.values()], 11))
        days = rate_weather(MODELS[name], weather, ZoneInfo(zone), planted).days
        assert [day.value for day in days] == pytest.approx([value for _, value in expected], abs=2e-6)
        assert [day.level for day in days] == [level for level, _ in expected]
        levels |= {day.level for day in days}
    assert len(levels) > 1
