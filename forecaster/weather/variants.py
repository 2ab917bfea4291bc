"""Training stations as they might have been: elsewhere, under glass, irrigated, or with failing sensors.

A few stations are too few to learn from, and none of them is a farm. Variants are for training only.
"""

import numpy as np
from numpy.random import Generator

from farm.weather import Weather
from forecaster.weather.history import (
    HEARD,
    HISTORY_HOURS,
    HUMIDITY,
    RAIN,
    SOIL,
    SUNSHINE,
    TEMPERATURE,
    WIND,
    Singles,
    Station,
)
from forecaster.weather.physics import daylight, dew_point, humidity_at
from forecaster.weather.simulation import put_under_glass, running_mean, simulate_soil

# How often a variant lacks each instrument.
ABSENT = {TEMPERATURE: 0.015, HUMIDITY: 0.025, RAIN: 0.25, WIND: 0.35, SUNSHINE: 0.3}


def vary(station: Station, random: Generator) -> Station:
    hours = station.weather.hours
    table = station.table(hours)
    sun = daylight(station)
    table[SUNSHINE, (sun == 0) & np.isfinite(table[SUNSHINE]).any()] = 0
    if random.random() < 0.4:  # hourly means, not instants
        for row in (TEMPERATURE, HUMIDITY, WIND):
            table[row, :-1] = (table[row, :-1] + table[row, 1:]) / 2
    if random.random() < 0.35:
        _mix_days(table, random)
    _move_climate(table, random)
    if np.isfinite(table[SOIL]).any() and random.random() < 0.75:
        table[SOIL] = table[SOIL] * random.uniform(0.7, 2) + random.uniform(0, 0.2)
    elif np.isfinite(table[RAIN]).any() and random.random() < 0.7:
        table[SOIL] = simulate_soil(table[RAIN], sun, random)
    else:
        table[SOIL] = np.nan
    table[SOIL] = table[SOIL].round(random.choice([2, 3, 4], p=[0.1, 0.6, 0.3]))
    if random.random() < 0.03:
        put_under_glass(table, sun, random)
    for row, chance in ABSENT.items():
        if random.random() < chance:
            table[row] = np.nan
    return Station(
        Weather(hours, dict(zip(HEARD, table[:, None].astype(float), strict=True))),
        station.latitude + random.normal(0, 3),
        station.longitude + random.normal(0, 7),
    )


def damage(history: Singles, random: Generator) -> None:
    """Cut some of these histories short, and give some of them gaps."""
    ages = np.arange(HISTORY_HOURS)[::-1]
    for sample, luck in zip(history, random.random((len(history), 5)), strict=True):
        if luck[0] < 0.35:
            days = random.choice([random.uniform(0.05, 2), random.uniform(1, 7), random.uniform(7, 21), 14])
            sample[:, ages >= 24 * days] = np.nan
        if luck[4] < 0.06 and np.isfinite(sample[SOIL, -1]):  # a soil probe alone
            sample[np.arange(len(HEARD)) != SOIL] = np.nan
        if luck[1] < 0.1:
            start = random.exponential(60) * (luck[2] < 0.6)
            rows = slice(None) if luck[3] < 0.7 else random.integers(len(HEARD))
            sample[rows, (ages >= start) & (ages < start + random.exponential(20))] = np.nan
        elif luck[1] < 0.13:
            sample[:, random.random(HISTORY_HOURS) < 0.7 * luck[2]] = np.nan
        elif luck[1] < 0.14:
            sample[:, ages % random.choice([2, 3, 6]) > 0] = np.nan


def _mix_days(table: Singles, random: Generator) -> None:
    """Make weather that never happened, and so cannot be learned by heart, by adding some of other days'."""
    days = table[:, : table.shape[1] // 24 * 24].reshape(len(HEARD), -1, 24)
    rows = [TEMPERATURE, HUMIDITY, WIND, SUNSHINE]
    air = days[rows]
    air[1] = np.sqrt(np.maximum(air[0] - dew_point(air[0], air[1]), 0))  # mixes without passing saturation
    usual = running_mean(air, 45, axis=1)
    angle, apart = random.uniform(0.2, np.pi / 4), random.integers(5, 25) * random.choice([-1, 1])
    other = np.nan_to_num(np.roll(air - usual, apart, axis=1))
    air = usual + np.cos(angle) * (air - usual) + np.sin(angle) * other
    air[1] = humidity_at(air[0], air[0] - np.maximum(air[1], 0) ** 2)
    days[rows] = air
    days[RAIN] = np.cos(angle) * days[RAIN] + np.sin(angle) ** 2 * np.nan_to_num(
        np.roll(days[RAIN], apart, 0)
    )


def _move_climate(table: Singles, random: Generator) -> None:
    """Change the daily swing, the swing between days, the warmth and the dampness."""
    temperature = table[TEMPERATURE]
    dryness = temperature - dew_point(temperature, table[HUMIDITY])
    daily_mean = running_mean(temperature, 24)
    season = running_mean(temperature, 30 * 24)
    swing, spells, drier = np.exp(random.normal([0.1, 0.05, 0], [0.22, 0.2, 0.2]))
    temperature = season + spells * (daily_mean - season) + swing * (temperature - daily_mean)
    temperature += random.normal(0, 3)
    dryness = drier * (dryness + (swing - 1) * (dryness - running_mean(dryness, 24)))
    humidity = humidity_at(temperature, temperature - dryness + random.normal(0.2, 0.5))
    table[TEMPERATURE], table[HUMIDITY] = temperature, np.minimum(humidity, random.uniform(94, 106))
