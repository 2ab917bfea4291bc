"""Made-up years in which humid spells bring blight, whatever the date."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from farm.clock import hour_of
from farm.quantities import Quantity
from farm.weather import Weather
from forecaster.outbreaks.cases import Question, gather
from forecaster.outbreaks.daily import Site
from forecaster.outbreaks.scouting import Visit

FIRST = date(2020, 1, 1)
START = hour_of(datetime(2020, 1, 1, tzinfo=UTC))
YEARS = 3
QUESTION = Question(lead=3, at_least=1)


def weather_of(damp, start=START):
    """A day of each dampness, from 0 to 1, as `[member, day]`."""
    damp = np.atleast_2d(damp).repeat(24, axis=1)
    noise = np.random.default_rng(0).normal(size=(2, damp.shape[1]))
    sun = -np.cos((np.arange(damp.shape[1]) - 3) * np.pi / 12)
    series = {
        Quantity.AIR_TEMPERATURE: 16 + (5 - 3 * damp) * sun + 0.3 * noise[0],
        Quantity.RELATIVE_HUMIDITY: np.minimum(68 + 25 * damp - (14 - 9 * damp) * sun + 0.7 * noise[1], 99.9),
    }
    return Weather(range(start, start + damp.shape[1]), series)


DAMP = np.random.default_rng(1).random(YEARS * 61).repeat(6)
WEATHER = weather_of(DAMP)
SITE = Site.of(WEATHER, ZoneInfo("UTC"), ["late_blight"])


def visits(by_weather=True):
    """Every third day from May to September."""
    random = np.random.default_rng(2)
    found = []
    for index in range(0, len(DAMP), 3):
        if (day := FIRST + timedelta(index)).month in range(5, 10):
            chance = DAMP[index - 11 : index - 2].mean() if by_weather else (day.month - 4) / 6
            blighted = chance + random.normal(0, 0.05 if by_weather else 0.2) > 0.55
            found.append(Visit(day, "north", "late_blight", float(blighted)))
    return found


def cases(by_weather=True):
    return gather("late_blight", visits(by_weather), {"north": SITE}, QUESTION)
