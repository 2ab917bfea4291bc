"""From a spread for each hour to whole trajectories.

Past forecasts like this one lend the pattern of their errors: the member that follows a forecast whose night
came out damp and mild gets the damp, mild end of this night's spread, for as many hours. So quantities move
together, and humid spells last as long as real ones. This is the Schaake shuffle, on analogues.
"""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from farm.weather import Weather
from forecaster.weather.history import FORECAST, HUMIDITY, LEAD_HOURS, SOIL, TEMPERATURE, Hours, Singles
from forecaster.weather.physics import day_angle
from forecaster.weather.quantiles import LEVELS, P10, P50, P90, keep_possible, normal_scores

MEMBERS = 50

_SCORES = normal_scores(LEVELS)
_STEPS_PER_SCORE = 30  # fits four standard deviations in a byte


def _member_weights() -> Singles:
    """`[level, member]`: spaces the members evenly in probability."""
    wanted = normal_scores((np.arange(MEMBERS) + 0.5) / MEMBERS)
    below = (np.searchsorted(_SCORES, wanted) - 1).clip(0, len(LEVELS) - 2)
    share = (wanted - _SCORES[below]) / np.diff(_SCORES)[below]
    pick = np.eye(len(LEVELS))
    return np.asarray(pick[:, below] * (1 - share) + pick[:, below + 1] * share, np.float32)


_MEMBER_WEIGHTS = _member_weights()


class Patterns(NamedTuple):
    """Past forecasts: what each was like, and where in its spread the weather fell."""

    traits: Singles  # [forecast, trait]
    errors: NDArray[np.int8]  # [forecast, quantity, lead]

    @classmethod
    def of(cls, quantiles: Singles, outcome: Singles, starts: Hours, longitude: float) -> Self:
        gaps = np.maximum(np.diff(quantiles), 1e-4)
        crossed = (outcome[..., None] - quantiles[..., :-1]) / gaps
        inner = np.arange(1, len(LEVELS) - 1)  # the outer gaps stretch as far as needed
        crossed[..., inner] = np.maximum(crossed[..., inner], 0)
        crossed[..., inner - 1] = np.minimum(crossed[..., inner - 1], 1)
        scores = np.nan_to_num(_SCORES[0] + crossed @ np.diff(_SCORES)).clip(-4, 4)
        # Ranking adds jitter of its own, which would break up humid nights.
        beside = np.pad(scores, ((0, 0), (0, 0), (1, 1)), "edge")
        scores = 0.7 * scores + 0.15 * (beside[..., :-2] + beside[..., 2:])
        errors = (scores * _STEPS_PER_SCORE).round().astype(np.int8)
        return cls(_traits(quantiles, starts, longitude), errors)

    @classmethod
    def read(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)

    def write(self, path: Path) -> None:
        np.savez(path, traits=self.traits, errors=self.errors)

    def trajectories(self, quantiles: Singles, start: int, longitude: float) -> Weather:
        """`quantiles` is one forecast's. The same forecast always gives the same members."""
        unlike = np.subtract(
            self.traits.T, _traits(quantiles[None], np.array([start]), longitude).T, order="C"
        )
        nearest = np.argpartition(np.einsum("ij,ij->j", unlike, unlike), MEMBERS - 1)[:MEMBERS]
        order = self.errors[np.sort(nearest)].transpose(1, 2, 0).argsort(kind="stable")
        members = np.empty(order.shape)
        np.put_along_axis(members, order, keep_possible(quantiles @ _MEMBER_WEIGHTS), axis=-1)
        series = {
            quantity: np.ascontiguousarray(values.T)
            for quantity, values in zip(FORECAST, members, strict=True)
            if np.isfinite(values[0, 0])
        }
        return Weather(range(start, start + LEAD_HOURS), series)


def _traits(quantiles: Singles, starts: Hours, longitude: float) -> Singles:
    """Forecasts are alike if they start at the same time of day, and are as damp, sure and restless."""
    clock = day_angle(starts, longitude)
    dampness = quantiles[:, HUMIDITY, :, P50]
    doubt = np.log(np.maximum(quantiles[..., P90] - quantiles[..., P10], 0.1))
    overall = doubt.mean(axis=2)
    traits = [
        *(2 * np.sin(clock), 2 * np.cos(clock)),
        *((dampness.mean(axis=1) - 70) / 20, (dampness.max(axis=1) - 90) / 10),
        overall[:, TEMPERATURE] - 1.7,
        2 * (doubt[:, :SOIL, 0] - overall[:, :SOIL] + 1).mean(axis=1),  # how restless from hour to hour
    ]
    return np.asarray(np.nan_to_num(np.stack(traits, axis=1)), np.float32)
