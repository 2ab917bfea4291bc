"""Histories as the models see them, in training and in service alike.

The constants here only bring each feature near the range -1 to 1.
"""

from typing import NamedTuple

import numpy as np

from forecaster.weather.air import AHEAD, COMMON_UNREST, DEW, WITH_DEW, Air
from forecaster.weather.averages import usual_day
from forecaster.weather.history import HUMIDITY, LEAD_HOURS, RAIN, SOIL, TEMPERATURE, Hours, Singles
from forecaster.weather.physics import day_angle, sun_height, year_angle
from forecaster.weather.soil import Soil, describe_soil

# Hours in each step of the past, oldest first: the further back, the less detail matters.
STEP_HOURS = np.repeat([24, 6, 3, 1], [4, 8, 12, 12])
GUESSES = 10  # for each quantity that is forecast

_POOL = np.repeat(np.eye(len(STEP_HOURS)) / STEP_HOURS, STEP_HOURS, axis=0).astype(np.float32)


class Inputs(NamedTuple):
    """What every model takes. The first axis counts forecasts."""

    steps: Singles  # [step, feature]: the past
    context: Singles  # [feature]: place, season, climate, and how much is known
    day: Singles  # [hour of the day ahead, feature]: first the GUESSES, which a network weighs


class Features(NamedTuple):
    """A model's output times `scale`, plus `base`, is in the quantity's own unit."""

    inputs: Inputs
    base: Singles  # [quantity, lead]; NaN for a quantity with no history
    scale: Singles  # [quantity, 1]


def describe(history: Singles, starts: Hours, latitude: float, longitude: float) -> Features:
    """`history` is `[start, quantity, hour]`, as from `Station.before`."""
    air, soil, rain = Air(history), describe_soil(history[:, SOIL]), history[:, RAIN, -len(_POOL) :]
    sun = sun_height(starts[:, None] + np.arange(24), latitude, longitude)
    context = [
        *_time_and_place(starts, sun, latitude, longitude),
        *_climate(air),
        np.isfinite(rain[:, -24:]).mean(axis=1, dtype=np.float32),
        *soil.traits,
        *air.persistence().T,
    ]
    inputs = Inputs(_steps(air, soil, rain, sun), np.array(context).T.clip(-8, 8), _day(air, soil, sun))
    usual = np.where(air.present[:, AHEAD, None], air.usual[:, AHEAD], np.nan)
    base = np.concatenate([usual, soil.latest[:, None].repeat(24, axis=2)], axis=1)
    scale = np.concatenate([air.scale[:, AHEAD], soil.scale[:, None]], axis=1)
    return Features(inputs, np.tile(base, LEAD_HOURS // 24), scale)


def _steps(air: Air, soil: Soil, rain: Singles, sun: Singles) -> Singles:
    steps = [
        _pool(air.departure),
        _pool(np.abs(air.departure[:, AHEAD])),
        np.arcsinh(_pool(soil.path[:, None])),
        np.sqrt(_pool(np.sqrt(np.fmax(rain[:, None], 0)))) * 2,
        _pool(air.weight[:, AHEAD]),
        _pool(np.tile(sun[:, None], len(_POOL) // 24)),
    ]
    return _join(steps)


def _time_and_place(starts: Hours, sun: Singles, latitude: float, longitude: float) -> list[Singles]:
    clock, season = day_angle(starts, longitude), year_angle(starts)
    north = 2 * np.sin(np.float32(np.radians(latitude)))
    return [
        *(np.sin(clock), np.cos(clock), np.sin(2 * clock), np.cos(2 * clock)),
        *(north * np.sin(season), north * np.cos(season), 4 * np.maximum(sun, 0).mean(axis=1) - 1),
    ]


def _climate(air: Air) -> list[Singles]:
    """What the air is like here and now, and how much of that is known."""
    return [
        # Levels are kept faint beside the noise added in training, or they would name the station.
        air.present[:, TEMPERATURE] * (air.level[:, TEMPERATURE, 0] - 18) / 35,
        air.present[:, HUMIDITY] * (air.level[:, HUMIDITY, 0] - 70) / 45,
        air.weight[:, HUMIDITY, -1] * (air.values[:, HUMIDITY, -1] - 70) / 45,
        *np.log(air.scale[:, WITH_DEW, 0] / COMMON_UNREST[WITH_DEW]).T / 2,
        *air.shape[:, AHEAD].std(axis=2).T / 2,
        *air.latest[:, WITH_DEW, 0].T,
        *np.log1p(air.age[:, AHEAD, 0].T, dtype=np.float32) / 3,
        *np.log1p(air.hours_known[:, AHEAD].T) / 3 - 2,
        *air.weight[:, DEW + 1 :, -24:].mean(axis=2).T,
    ]


def _day(air: Air, soil: Soil, sun: Singles) -> Singles:
    day = [
        air.guesses().reshape(len(sun), -1, 24),
        soil.guesses,
        np.stack(
            [sun, np.maximum(sun, 0), np.roll(sun, 3, axis=1), (air.usual[:, HUMIDITY] - 70) / 20], axis=1
        ),
        usual_day(np.abs(air.departure[:, AHEAD]), air.weight[:, AHEAD], half_life=14),
        air.shape[:, DEW:] / 2,
        air.departure[:, DEW:, -24:],
    ]
    return _join(day)


def _pool(values: Singles) -> Singles:
    return (values[..., -len(_POOL) :].reshape(-1, len(_POOL)) @ _POOL).reshape(*values.shape[:-1], -1)


def _join(features: list[Singles]) -> Singles:
    return np.ascontiguousarray(np.concatenate(features, axis=1).clip(-8, 8).swapaxes(1, 2))
