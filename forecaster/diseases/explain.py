"""From a model's figures to what is shown beside them: a reason, and a rank."""

from functools import cache
from math import isfinite
from string import Formatter
from typing import Any

import numpy as np

from farm.reasons import REASONS
from farm.risks import Reason
from forecaster.diseases.days import Figures
from forecaster.diseases.model import Model
from forecaster.diseases.runs import Array

RANK_DAYS = 45
_FEWEST_TO_RANK = 10


def reasons(model: Model, figures: Figures) -> list[Reason]:
    """A reason for each day of figures `[day]`."""
    if isinstance(model.reason, str):
        keys = [model.reason] * len(figures["level"])
    else:
        rows = zip(*(values.tolist() for values in figures.values()), strict=True)
        keys = [model.reason(dict(zip(figures, row, strict=False))) for row in rows]
    numbers = {
        name: _readable(figures[name]) for name in {name for key in set(keys) for name in _numbers_of(key)}
    }
    found = []
    for day, key in enumerate(keys):
        named = {name: numbers[name][day] for name in _numbers_of(key)}
        # A number is missing when there were no wet hours to take a mean of.
        found.append(Reason("dry") if None in named.values() else Reason(key, named))
    return found


def ranks(hours: Array, shown: slice) -> Array:
    """The share of the known days before each day that had fewer hours. A tie counts half."""
    padded = np.concatenate([np.full(RANK_DAYS, np.nan), hours])
    before = padded[np.arange(RANK_DAYS)[:, None] + np.arange(shown.start, shown.stop)]
    signs = np.sign(hours[shown] - before)
    known = ~np.isnan(signs)
    count = known.sum(axis=0)
    balance = np.where(known, signs, 0).sum(axis=0) / np.maximum(count, 1)
    return np.where(count >= _FEWEST_TO_RANK, (1 + balance) / 2, np.nan)


def _readable(values: Array) -> list[Any]:
    """To one decimal, with none on a whole number."""
    if values.dtype.kind == "i":
        return list(values.tolist())
    rounded = values.astype(float).round(1).tolist()
    return [int(value) if value.is_integer() else value if isfinite(value) else None for value in rounded]


@cache
def _numbers_of(key: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(REASONS[key]) if name]
