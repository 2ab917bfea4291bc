"""A classifier's inputs for one day: the three weeks that end with it, and its place in the year."""

import numpy as np

from forecaster.diseases.days import Figures
from forecaster.diseases.runs import Array, ratio

STEPS, STEP_DAYS = 7, 3
WINDOW_DAYS = STEPS * STEP_DAYS
LEAST_DAYS = 14  # of the window, for a figure to be known


def weather_steps(figures: Figures, days: Array) -> Array:
    """`[member, day, step, figure]` for the days with these indices, oldest step first.

    An unknown day is given the window's mean. A figure with too many of those is NaN.
    """
    table = np.stack(np.broadcast_arrays(*figures.values()), axis=-1)
    window = days[:, None] + np.arange(1 - WINDOW_DAYS, 1)
    inside = (window >= 0) & (window < table.shape[1])
    values = np.where(inside[..., None], table.take(window, axis=1, mode="clip"), np.nan)
    known = (~np.isnan(values)).sum(axis=2, keepdims=True)
    mean = ratio(np.nansum(values, axis=2, keepdims=True), known * (known >= LEAST_DAYS))
    filled = np.where(np.isnan(values), mean, values) + 0 * mean
    steps: Array = filled.reshape(len(table), len(days), STEPS, STEP_DAYS, len(figures)).mean(axis=3)
    rain = [name == "rain" for name in figures]
    steps[..., rain] = np.log1p(steps[..., rain])  # or one storm would outweigh the rest
    return steps.astype(np.float32)


def calendar_of(dates: Array) -> Array:
    """`[day, 4]`: two annual harmonics."""
    angles = 2 * np.pi * day_of_year(dates)[:, None] / 365.25 * (1, 2)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)


def day_of_year(dates: Array) -> Array:
    result: Array = (dates - dates.astype("M8[Y]")).astype(int)
    return result
