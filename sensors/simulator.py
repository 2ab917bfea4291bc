"""Made-up weather for trying the daemon with no hardware: dry days, with humid spells among them."""

import numpy as np

from farm.quantities import Quantity
from farm.weather import Floats, Weather

DRY_DAYS, SPELL_DAYS = (12, 26), (3, 6)


def simulate(hours: range, longitude: float, warmth: float, seed: int) -> Weather:
    """`warmth` is the mean temperature. The same seed gives the same spells, whatever the warmth."""
    random = np.random.default_rng(seed)
    sun = np.cos((np.array(hours) + longitude / 15 - 14.5) * np.pi / 12)  # 1 in the afternoon, -1 before dawn
    cloud = _smooth(_spells(random, len(hours)), 18)

    def wander(size: float) -> Floats:
        return size * _smooth(random.normal(0, 6, len(hours)), 36) + random.normal(0, size / 8, len(hours))

    temperature = warmth - 1.5 * cloud + (5.5 - 3 * cloud) * sun + wander(1)
    humidity = 66 + 27 * cloud - (15 - 9 * cloud) * sun + wander(2)
    rain = random.exponential(2, len(hours)) * (random.random(len(hours)) < 0.25 * cloud)
    soil = 0.2 + 0.22 * np.tanh(np.convolve(rain, np.exp(-np.arange(500) / 120))[: len(hours)] / 40)
    series = {
        Quantity.AIR_TEMPERATURE: temperature.round(1),
        Quantity.RELATIVE_HUMIDITY: humidity.clip(15, 100).round(1),
        Quantity.RAIN: rain.round(1),
        Quantity.SOIL_MOISTURE: soil.round(3),
    }
    return Weather(hours, {quantity: values[None] for quantity, values in series.items()})


def _spells(random: np.random.Generator, count: int) -> Floats:
    spells, hour = np.zeros(count), 0
    while hour < count:
        start = hour + 24 * int(random.integers(*DRY_DAYS))
        hour = start + 24 * int(random.integers(*SPELL_DAYS))
        spells[start:hour] = 1
    return spells


def _smooth(values: Floats, hours: int) -> Floats:
    return np.convolve(values, np.ones(hours) / hours)[: len(values)].astype(np.float64)
