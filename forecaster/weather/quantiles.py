"""A forecast's spread: for each quantity and hour, the values below which set shares of outcomes fall."""

from statistics import NormalDist

import numpy as np

from farm.quantities import SCALES
from forecaster.weather.history import FORECAST, Singles

LEVELS = np.array([0.02, 0.1, 0.27, 0.5, 0.73, 0.9, 0.98], np.float32)
P10, P50, P90 = 1, 3, 5
BAND = {"p10": P10, "p50": P50, "p90": P90}

_LOWEST = np.array([SCALES[quantity].lowest for quantity in FORECAST], np.float32)[:, None, None]
_HIGHEST = np.array([SCALES[quantity].highest for quantity in FORECAST], np.float32)[:, None, None]


def normal_scores(levels: np.ndarray) -> np.ndarray:
    return np.array([NormalDist().inv_cdf(level) for level in levels.tolist()])


def keep_possible(values: Singles) -> Singles:
    """Clip `[..., quantity, lead, any]` to what each quantity can be."""
    return values.clip(_LOWEST, _HIGHEST)


def adjust(quantiles: Singles, shift: np.ndarray | float = 0, widen: np.ndarray | float = 1) -> Singles:
    """Move the middle and stretch the spread, by amounts given for each `[..., quantity, lead]`."""
    middle = quantiles[..., P50, None]
    spread = (quantiles - middle) * np.asarray(widen, np.float32)[..., None]
    return keep_possible(middle + np.asarray(shift, np.float32)[..., None] + spread)


def pinball_loss(quantiles: Singles, outcome: Singles) -> Singles:
    """Least for the true spread, so it rewards a forecast both for being near and for being honest."""
    miss = outcome[..., None] - quantiles
    loss: Singles = np.maximum(LEVELS * miss, (LEVELS - 1) * miss).mean(axis=-1)
    return loss
