"""Daily figures as a model judges them, beside the crop's calendar."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate
from typing import Any

import numpy as np

from forecaster.diseases.runs import Array, rolling_sum, settle

Figures = dict[str, Array]  # each `[member, day]`


@dataclass(frozen=True)
class Days:
    """What `measure` found, and an array `[day]` for each fact about the crop."""

    figures: Figures
    first: date
    age: Array  # days since planting; NaN if that is not known
    stage_day: Array  # 1 on the day that the model's first stage begins
    active: Array  # whether the crop is within the model's stages
    sprayed: Array
    watched: Array  # true from the first day that began after the first reading
    unwatched: int = 0  # active days before the date of the first reading
    guesses: bool = False  # whether the members are one past, with its gaps filled in different ways

    def __getitem__(self, name: str) -> Array:
        return self.figures[name]

    @property
    def dates(self) -> Array:
        result: Array = np.datetime64(self.first) + np.arange(len(self.active))
        return result

    def since(self, day: int, figures: Figures, restarted: bool) -> "Days":
        """The days from this one on, with a forecast's figures. A sum may have restarted on the first."""
        sprayed = self.sprayed[day:].copy()
        sprayed[0] |= restarted
        facts = (self.age[day:], self.stage_day[day:], self.active[day:], sprayed, self.watched[day:])
        return Days(figures, self.first + timedelta(day), *facts, self.unwatched)

    def least(self, name: str) -> Array:
        """What the figure certainly reached, whatever happened in the gaps."""
        values = self.figures[name]
        return values.min(axis=0, keepdims=True) if self.guesses else values

    def counted(self, name: str) -> Array:
        """The figure's part in the season's sums, which start with the model's stage or the first reading."""
        values = np.where(self.watched, self[name], self.least(name)) if self.guesses else self[name]
        result: Array = values * self.active
        return result

    def mean(self, name: str, days: int) -> Array:
        return settle(self.total(name, days) / days)

    def total(self, name: str, days: int) -> Array:
        return settle(rolling_sum(self[name], days))


def carry(step: Callable[[Any, list[float]], Any], state: tuple[Any, ...], *daily: Array) -> Array:
    """Step a state through the days, for rules that no array operation expresses. Gives its first item.

    The days on which all members agree, which in a forecast is the whole past, are stepped only once.
    """
    members, days = np.broadcast_shapes(*(values.shape for values in daily))
    differs = np.zeros(days + 1, dtype=bool)
    differs[-1] = True
    for values in daily:
        if values.ndim > 1:
            differs[:-1] |= (values != values[0]).any(axis=0)
    shared = int(differs.argmax())
    columns = [np.broadcast_to(values, (members, days)) for values in daily]
    past = np.stack([column[0, :shared] for column in columns], axis=-1).tolist()
    futures = np.stack([column[:, shared:] for column in columns], axis=-1).tolist()
    states = list(accumulate(past, step, initial=state))
    result = np.empty((members, days + 1))
    result[:, : shared + 1] = [state[0] for state in states]
    result[:, shared:] = [
        [state[0] for state in accumulate(future, step, initial=states[-1])] for future in futures
    ]
    return result[:, 1:]
