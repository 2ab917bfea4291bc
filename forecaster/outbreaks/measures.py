"""Measures of yes-or-no forecasts, with intervals."""

from typing import NamedTuple

import numpy as np

from forecaster.diseases.runs import Array
from learning.scoring import areas_under_roc

RESAMPLES = 1000
TAIL = 0.05  # beyond each end of an interval

CELLS = ("hits", "misses", "false_alarms", "correct_rejections")
# Each measure is one weighted sum of those cells over another.
_SHARES = {
    "sensitivity": ((1, 0, 0, 0), (1, 1, 0, 0)),
    "specificity": ((0, 0, 0, 1), (0, 0, 1, 1)),
    "precision": ((1, 0, 0, 0), (1, 0, 1, 0)),
    "negative_predictive_value": ((0, 0, 0, 1), (0, 1, 0, 1)),
    "miss_rate": ((0, 1, 0, 0), (1, 1, 0, 0)),
    "fall_out": ((0, 0, 1, 0), (0, 0, 1, 1)),
    "false_discovery_rate": ((0, 0, 1, 0), (1, 0, 1, 0)),
    "false_omission_rate": ((0, 1, 0, 0), (0, 1, 0, 1)),
    "accuracy": ((1, 0, 0, 1), (1, 1, 1, 1)),
    "f1": ((2, 0, 0, 0), (2, 1, 1, 0)),
}


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Array) -> "Estimate":
        """From the sample's own figure, followed by its resamples'."""
        return cls(float(values[0]), *np.nanquantile(values, (TAIL, 1 - TAIL)).tolist())


def resample(years: Array, dates: Array) -> Array:
    """`[sample, case]`: how often each case counts, with the sample itself first.

    Cases of one year, and still more of one week, share their luck. So draw years, and then their weeks.
    """
    random = np.random.default_rng(0)
    year = np.unique(years, return_inverse=True)[1]
    week = np.unique(dates.astype("M8[W]"), return_inverse=True)[1]
    count = year.max() + 1
    drawn = random.multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(np.int16)[:, year]
    drawn *= random.poisson(size=(RESAMPLES, week.max() + 1)).astype(np.int16)[:, week]
    return np.vstack([np.ones(len(years)), drawn], dtype=np.float32)


def measure(scores: Array, outbreak: Array, samples: Array) -> dict[str, Array]:
    """The cells and each measure, for each sample. A score above 0 is a yes."""
    yes = scores > 0
    cells = samples @ np.stack([yes & outbreak, ~yes & outbreak, yes & ~outbreak, ~yes & ~outbreak], axis=1)
    return {
        **dict(zip(CELLS, cells.T, strict=True)),
        **{name: _share(cells @ part, cells @ whole) for name, (part, whole) in _SHARES.items()},
        "mcc": _mcc(*cells.T.astype(float)),
        "auc": np.concatenate([areas_under_roc(scores, outbreak, part) for part in _in_parts(samples)]),
    }


def _in_parts(samples: Array) -> list[Array]:
    """To bound the memory."""
    return np.split(samples, range(50, len(samples), 50))


def _mcc(hits: Array, misses: Array, alarms: Array, rejections: Array) -> Array:
    """Matthews' correlation, which is 0 for a model that always says the same."""
    spread = np.sqrt((hits + misses) * (hits + alarms) * (rejections + misses) * (rejections + alarms))
    return np.nan_to_num(_share(hits * rejections - misses * alarms, spread))


def _share(part: Array, whole: Array) -> Array:
    result: Array = part / np.where(whole > 0, whole, np.nan)
    return result
