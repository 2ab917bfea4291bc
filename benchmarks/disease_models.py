"""CPU time to rate a field: a 150-day season and 50 trajectories of 72 hours, beside plain Python loops.

python benchmarks/disease_models.py

"As risks" adds the reason and rank of each of the last 50 days. "Defaults" is that for the models that a
field uses unless told otherwise, and "with gaps" the same again with two long outages.
"""

import time
import timeit
from datetime import UTC, date, datetime, timedelta

import numpy as np
from plain_models import PLAIN

from farm.clock import hour_of
from farm.crops import CROPS
from farm.site import Farm
from farm.weather import Weather
from forecaster.diseases.catalogue import models_of
from forecaster.diseases.choice import models_for
from forecaster.diseases.engine import Calendar, Rating
from forecaster.diseases.history import Future, History, LocalDays
from forecaster.diseases.model import HUMIDITY, RAIN, SOIL_MOISTURE, TEMPERATURE
from forecaster.diseases.rating import hours_needed, rate_models
from forecaster.diseases.settings import RatedField, Wetness

FARM = Farm(timezone="UTC", latitude=30, longitude=0)
NOW = datetime(2026, 8, 28, tzinfo=UTC)
PLANTED = NOW.date() - timedelta(150)
MEMBERS, AHEAD = 50, 72
SETTINGS = {"saturated": 0.4, "efi_table": ((15, 30, 6, 2), (15, 30, 12, 5))}


def made_up_weather(hours, members, seed):
    """Humid nights of changing length, and showers."""
    random = np.random.default_rng(seed)
    wave = np.cos(2 * np.pi * (np.array(hours) - 14) / 24)
    spells = random.normal(size=(2, members, len(hours) // 24 + 1)).repeat(24, axis=-1)[..., : len(hours)]
    noise = random.normal(size=(members, len(hours)))
    series = {
        TEMPERATURE: 22 + 5 * wave + 2 * spells[0] + 0.3 * noise,
        HUMIDITY: np.minimum(83 - 16 * wave + 7 * spells[1] - noise, 100),
        RAIN: np.maximum(noise + spells[1] - 2, 0) * 4,
        SOIL_MOISTURE: 0.33 + 0.05 * spells[1],
    }
    return Weather(hours, {quantity: values.round(2) for quantity, values in series.items()})


def milliseconds(work, repeat=30):
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeat)) * 1000


def field_of(crop):
    stages = {stage: date(2026, 8, 22) for stage in CROPS[crop].unguessable}
    start = {next(iter(CROPS[crop].stages)): PLANTED}
    return RatedField(crop=crop, harvest=date(2026, 10, 1), stages=start | stages)


def plain_loops(models, measured, ahead):
    first = hour_of(NOW) - 24 * 161
    past = measured.during(range(first, ahead.hours.start))
    members = [
        [
            past[quantity][0].tolist() + ahead[quantity][member].tolist()
            for quantity in (TEMPERATURE, HUMIDITY, RAIN)
        ]
        for member in range(MEMBERS)
    ]
    return lambda: [list(PLAIN[model.name](weather, 11)) for model in models for weather in members]


def arrays(models, measured, ahead):
    """What the plain loops give: each day's level and value, and each trajectory's levels."""
    history = History(
        measured, LocalDays(0), PLANTED - timedelta(10), NOW.date() + timedelta(2), Wetness(), hour_of(NOW)
    )
    future = Future(history, ahead)
    ratings = [Rating(model, history, Calendar(PLANTED, PLANTED)) for model in models]
    return [(rating.verdicts(), rating.forecast(future)["level"]) for rating in ratings]


def time_crop(crop):
    field = field_of(crop)
    measured = made_up_weather(hours_needed(field, FARM, NOW)[:-1], 1, seed=1)
    ahead = made_up_weather(range(hour_of(NOW), hour_of(NOW) + AHEAD), MEMBERS, seed=2)
    gappy = measured.during(measured.hours)
    for values in gappy.series.values():
        values[:, 1000:1020] = values[:, -200:-190] = np.nan
    models = [
        model.tuned(**{name: value for name, value in SETTINGS.items() if name in model.thresholds})
        for model in models_of(crop)
    ]

    def risks(models, weather):
        found = rate_models("field", field, FARM, models, weather, ahead, NOW)
        assert all(risk.days[-1].probability is not None for risk in found)

    defaults = models_for(field, FARM.latitude, {})
    works = [
        lambda: arrays(models, measured, ahead),
        lambda: risks(models, measured),
        lambda: risks(defaults, measured),
        lambda: risks(defaults, gappy),
    ]
    row = f"{crop:<12}{len(models):>6}" + "".join(f"{milliseconds(work):>11.1f}" for work in works)
    if crop in ("rice", "potato"):
        looped = [model for model in models if model.name in PLAIN]
        plain = milliseconds(plain_loops(looped, measured, ahead), repeat=3)
        row += f"{plain:>13.0f}{plain / milliseconds(lambda: arrays(looped, measured, ahead)):>8.0f}x"
    print(row)


if __name__ == "__main__":
    print("ms          models all models   as risks   defaults  with gaps  plain loops   faster")
    for name in CROPS:
        time_crop(name)
