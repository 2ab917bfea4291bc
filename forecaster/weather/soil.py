"""Soil moisture as the models see it. It has no usual level to return to, so its last value is the base."""

from typing import NamedTuple

import numpy as np

from forecaster.weather.averages import DAY_AGES, last_known, usual_day
from forecaster.weather.history import Singles

_LEAST_UNREST = 0.002
# Until a probe has shown its own pace, it is taken to lose this share of its water a day.
_COMMON_DRYING, _COMMON_HOURS = 0.02, 6
_MEMORY = np.repeat(0.5 ** (DAY_AGES[1:] / 3), 24)
_HOURS_BACK = np.array([1, 4, 12, 24, 48])


class Soil(NamedTuple):
    """The first axis counts forecasts."""

    latest: Singles  # [1]
    scale: Singles  # [1]
    path: Singles  # [hour]: the history, from `latest` and in units of `scale`
    guesses: Singles  # [guess, hour of the day ahead]
    traits: list[Singles]


def describe_soil(moisture: Singles) -> Soil:
    known = np.isfinite(moisture)
    latest, _ = last_known(moisture, known)
    wetness = np.fmax(latest[:, 0], 0)
    change = moisture[:, 24:] - moisture[:, :-24]
    dried = np.fmax(-change, 0) @ _MEMORY + _COMMON_HOURS * _COMMON_DRYING * wetness
    pace = dried / (np.isfinite(change) @ _MEMORY + _COMMON_HOURS)
    surge = np.fmax.reduce(np.abs(moisture[:, -25:] - latest), axis=1, initial=0) / 4
    scale = (pace + surge + _LEAST_UNREST)[:, None]
    path = np.where(known, (moisture - latest) / scale, 0)

    rise = np.diff(moisture, prepend=np.float32(np.nan)) / scale
    calm = np.abs(rise) < 0.7  # leaves out rain and irrigation, and unknown hours
    rise = np.where(calm, rise, 0)
    rhythm = usual_day(rise, calm.astype(np.float32), half_life=4)
    drift = rhythm.mean(axis=1, keepdims=True)
    guesses = np.empty((len(moisture), len(_HOURS_BACK) + 5, 24), np.float32)
    guesses[:, 0], guesses[:, 1] = np.cumsum(rhythm - drift, axis=1), np.cumsum(rise[:, -24:], axis=1)
    driest = path[:, -72:].min(axis=1) / 3, path.min(axis=1) / 6
    guesses[:, 2:] = np.column_stack([path[:, -1 - _HOURS_BACK], *driest, 24 * drift])[..., None]

    # A smooth probe, whose days repeat each other, earns a narrower spread.
    jitter = np.abs(np.diff(rise[:, -48:])).sum(axis=1) / (calm[:, -48:].sum(axis=1, dtype=np.float32) + 1)
    bend = np.abs(change[:, -48:] - change[:, -72:-24]) / scale
    gentle = bend < 2
    surprise = (bend.sum(axis=1, where=gentle) + 1) / (gentle.sum(axis=1, dtype=np.float32) + 2)
    traits = [
        np.log(scale[:, 0] / _LEAST_UNREST) / 2,
        np.log(jitter + 0.005) / 2 + 1,
        np.log(surprise) / 2 + 0.5,
        4 * wetness - 0.7,
        known[:, -24:].mean(axis=1, dtype=np.float32),
    ]
    return Soil(latest, scale, path, guesses, traits)
