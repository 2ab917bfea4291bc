"""What no training station has: a greenhouse, and soil that is irrigated or flooded."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import uniform_filter1d

from forecaster.weather.history import HUMIDITY, RAIN, TEMPERATURE, WIND, Singles
from forecaster.weather.physics import dew_point, humidity_at


def put_under_glass(table: Singles, sun: Singles, random: Generator) -> None:
    """A greenhouse: warmed by the sun, heated below one setting, vented above another, and kept damp."""
    dew = dew_point(table[TEMPERATURE], table[HUMIDITY])
    inside = table[TEMPERATURE] + 1 + random.uniform(3, 12) * sun
    heating, venting = random.uniform(0, 18), random.uniform(22, 30)
    inside = np.maximum(inside, heating + 0.05 * (inside - heating))
    inside = np.minimum(inside, venting + 0.3 * (inside - venting))
    table[TEMPERATURE] = inside
    table[HUMIDITY] = humidity_at(inside, dew + random.uniform(0.3, 0.7) * (inside - dew))
    table[[RAIN, WIND]] = np.nan


def simulate_soil(rain: Singles, sun: Singles, random: Generator, watering: str | None = None) -> Singles:
    """A leaking bucket under the real rain: rain-fed, `irrigated` when dry, or `flooded` like a paddy."""
    watering = watering or random.choice(["rain", "irrigated", "flooded"], p=[0.8, 0.14, 0.06])
    driest = random.uniform(0.03, 0.18)
    capacity = driest + random.uniform(0.08, 0.22)
    saturated = capacity + random.uniform(0.04, 0.15)
    refill_at = {"irrigated": random.uniform(driest + 0.03, capacity), "flooded": saturated}.get(watering, 0)
    drainage, uptake = np.exp(random.normal([-2.9, -4.8], 0.5))
    soaking = random.uniform(0.35, 0.9)
    inflow = np.fmax(rain - random.uniform(0, 0.6), 0) / random.uniform(50, 200)
    demand = uptake * (sun + 0.04) * np.exp(running_mean(random.normal(0, 2, len(sun)).astype("f"), 36))
    level, pond, levels = capacity, 0.0, []
    for water, thirst in zip(inflow.tolist(), demand.tolist(), strict=True):
        pond += water + (saturated - level if level < refill_at and thirst > uptake / 3 else 0)
        level = min(level + soaking * pond, saturated)
        pond *= 1 - soaking
        if watering != "flooded":
            level -= drainage * max(level - capacity, 0) + thirst * min(
                level - driest, 0.6 * (capacity - driest)
            )
        levels.append(level)
    warmth = random.normal(0.002, 0.004) * np.roll(sun, random.integers(1, 5))  # probes feel temperature
    noise = random.normal(0, random.uniform(0, 0.0008), len(sun))
    return np.asarray(levels + warmth + noise, np.float32)


def running_mean(values: Singles, length: int, axis: int = 0) -> Singles:
    known = np.isfinite(values)
    total, count = (
        uniform_filter1d(part, length, axis) for part in (np.where(known, values, 0), np.float32(known))
    )
    mean: Singles = total / np.maximum(count, 1e-3)
    return mean
