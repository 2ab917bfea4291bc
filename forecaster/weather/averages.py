"""What is usual, and what is latest, in arrays whose last axis is a history's hours."""

import numpy as np

from forecaster.weather.history import HISTORY_HOURS, Hours, Singles

DAYS = HISTORY_HOURS // 24
DAY_AGES = np.arange(DAYS, dtype=np.float32)[::-1]

_APART = np.abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
_NEIGHBOURS = (1 / (1 + 300 * _APART**4)).astype(np.float32)  # they stand in for hours never measured
_BLUR = (np.exp(-((_APART / 4) ** 2)) / 7).astype(np.float32)


def by_day(values: Singles) -> Singles:
    return values.reshape(*values.shape[:-1], DAYS, 24)


def usual_day(values: Singles, weight: Singles, half_life: float) -> Singles:
    """The mean at each hour of the day, favouring recent days. `values` is zero where `weight` is."""
    memory = 0.5 ** (DAY_AGES / half_life)
    both = np.array([memory @ by_day(values), memory @ by_day(weight)])
    # One or two days show their own accidents as much as what is usual, so they are blurred.
    blur = 1 / np.maximum(both[1].max(axis=-1, keepdims=True), 1) ** 3
    total, count = both @ _NEIGHBOURS + blur * (both @ _BLUR)
    usual: Singles = total / (count + 1e-12)
    return usual


def last_known(values: Singles, known: np.ndarray) -> tuple[Singles, Hours]:
    """The value, and its age in hours."""
    age = known[..., ::-1].argmax(axis=-1, keepdims=True)
    return np.take_along_axis(values, HISTORY_HOURS - 1 - age, axis=-1), age
