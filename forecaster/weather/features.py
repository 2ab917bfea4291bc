"""Histories as the models see them, in training and in service alike.

Weather becomes its departure from the site's own usual day, in units of the site's own unrest. That is what
lets a model that has seen a few stations forecast at any other.
"""

from typing import NamedTuple

import numpy as np

from forecaster.weather.history import (
    HISTORY_HOURS,
    HUMIDITY,
    LEAD_HOURS,
    RAIN,
    SOIL,
    SUNSHINE,
    TEMPERATURE,
    WIND,
    Hours,
    Singles,
)
from forecaster.weather.physics import day_angle, dew_point, humidity_at, sun_height, year_angle

# Hours in each step of the past, oldest first: the further back, the less detail matters.
STEP_HOURS = np.repeat([24, 6, 3, 1], [4, 8, 12, 12])
GUESSES = 8  # for each quantity that is forecast

_DAYS = HISTORY_HOURS // 24
_AGES = np.arange(_DAYS, dtype=np.float32)[::-1]
_POOL = np.repeat(np.eye(len(STEP_HOURS)) / STEP_HOURS, STEP_HOURS, axis=0).astype(np.float32)
_APART = np.abs((np.arange(24)[:, None] - np.arange(24) + 12) % 24 - 12)
_NEIGHBOURS = (1 / (1 + 300 * _APART**4)).astype(np.float32)  # they stand in for hours never measured
_BLUR = (np.exp(-((_APART / 4) ** 2)) / 7).astype(np.float32)
_TINY = 1e-12

# The unrest of temperature, humidity, dew point, wind and sunshine: at the calmest site, and at a common one.
_LEAST_UNREST = np.array([0.3, 1.5, 0.3, 0.1, 10], np.float32)
_COMMON_UNREST = np.array([2, 9, 2, 0.8, 50], np.float32)
_LEAST_SOIL_UNREST = 0.002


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


class _Soil(NamedTuple):
    latest: Singles
    scale: Singles
    path: Singles
    guesses: Singles


def describe(history: Singles, starts: Hours, latitude: float, longitude: float) -> Features:
    """`history` is `[start, quantity, hour]`, as from `Station.before`."""
    sun = sun_height(starts[:, None] + np.arange(24), latitude, longitude)
    temperature, humidity = history[:, TEMPERATURE], history[:, HUMIDITY]
    dew = dew_point(temperature, humidity)
    air = np.stack([temperature, humidity, dew, history[:, WIND], history[:, SUNSHINE]], axis=1)
    known = np.isfinite(air)
    weight = known.astype(np.float32)
    air[~known] = 0

    usual = _usual_day(air, weight, half_life=7)
    departure = (_by_day(air) - usual[:, :, None]).reshape(air.shape) * weight
    hours_known = weight.sum(axis=2)
    # The first day is its own usual day, and so says nothing of unrest.
    unrest = (np.abs(departure).sum(axis=2) + 24 * _COMMON_UNREST) / np.maximum(hours_known, 24)
    scale = (unrest + _LEAST_UNREST)[..., None]
    departure /= scale
    latest, age = _latest(departure, known)

    soil = _describe_soil(history[:, SOIL])
    rain = np.sqrt(np.fmax(history[:, RAIN, -len(_POOL) :], 0))
    level = usual.mean(axis=2, keepdims=True)
    shape = (usual - level) / scale
    size = np.abs(departure[:, :2])
    steps = [
        _pool(departure),
        _pool(size),
        np.arcsinh(_pool(soil.path[:, None])),
        np.sqrt(_pool(rain[:, None])) * 2,
        _pool(weight[:, :2]),
        _pool(np.tile(sun[:, None], len(_POOL) // 24)),
    ]

    present = hours_known > 0
    north, season = np.float32(np.radians(latitude)), year_angle(starts)
    clock = day_angle(starts, longitude)
    daylight = np.maximum(sun, 0).mean(axis=1)
    context = [
        *(np.sin(clock), np.cos(clock), np.sin(2 * clock), np.cos(2 * clock)),
        *(2 * np.sin(north) * np.sin(season), 2 * np.sin(north) * np.cos(season), 4 * daylight - 1),
        # Climate is kept faint beside the noise added in training, or it would name the station.
        present[:, 0] * (level[:, 0, 0] - 18) / 35,
        present[:, 1] * (level[:, 1, 0] - 70) / 45,
        (air[:, 1, -1] - 70) / 45 * weight[:, 1, -1],
        *np.log(scale[:, :3, 0] / _COMMON_UNREST[:3]).T / 2,
        *shape[:, :2].std(axis=2).T / 2,
        *latest[:, :3, 0].T,
        *np.log1p(age[:, :2, 0].T, dtype=np.float32) / 3,
        *np.log1p(hours_known[:, :2].T) / 3 - 2,
        *weight[:, 3:, -24:].mean(axis=2).T,
        np.isfinite(history[:, RAIN, -24:]).mean(axis=1, dtype=np.float32),
        np.log(soil.scale[:, 0] / _LEAST_SOIL_UNREST) / 2,
        np.isfinite(history[:, SOIL, -24:]).mean(axis=1, dtype=np.float32),
        *_persistence(departure[:, :3]).T,
    ]

    guesses = _air_guesses(departure[:, :2], weight[:, :2], shape[:, :2], latest[:, :2])
    dew_now = usual[:, 2, -1:] + latest[:, 2] * scale[:, 2]
    dampest = air[:, 1].max(axis=1, keepdims=True)
    limits = [  # the night's floor, and the day's humidity should the air keep its moisture
        np.stack([dew_now - usual[:, 0], humidity_at(usual[:, 0], dew_now) - usual[:, 1]], axis=1)
        * present[:, 2, None, None],
        np.stack([usual[:, 2] - usual[:, 0], dampest - usual[:, 1]], axis=1) * present[:, 1, None, None],
    ]
    guesses += [limit / scale[:, :2] / 3 for limit in limits]
    day = [
        np.stack(guesses, axis=2).reshape(len(starts), -1, 24),
        soil.guesses,
        np.stack([sun, np.maximum(sun, 0), np.roll(sun, 3, axis=1), (usual[:, 1] - 70) / 20], axis=1),
        _usual_day(size, weight[:, :2], half_life=14),
    ]

    base = np.where(present[:, :2, None], usual[:, :2], np.nan)
    base = np.concatenate([base, np.repeat(soil.latest[:, None], 24, axis=2)], axis=1)
    inputs = Inputs(_join(steps), np.stack(context, axis=1).clip(-8, 8), _join(day))
    return Features(
        inputs, np.tile(base, LEAD_HOURS // 24), np.concatenate([scale[:, :2], soil.scale[:, None]], axis=1)
    )


def _persistence(departure: Singles) -> Singles:
    """How long departures last here: days under passing fronts, hours under tropical showers."""
    variance = np.vecdot(departure, departure) + 24
    lasting = [np.vecdot(departure[..., lag:], departure[..., :-lag]) / variance for lag in (3, 12, 24, 48)]
    together = np.vecdot(departure[:, :1], departure[:, 1:]) / np.sqrt(variance[:, :1] * variance[:, 1:])
    persistence: Singles = 2 * np.concatenate([lasting[0] - 0.6, *lasting[1:], together], axis=1)
    return persistence


def _air_guesses(departure: Singles, weight: Singles, shape: Singles, latest: Singles) -> list[Singles]:
    """Ways in which the coming days might depart from the usual one."""
    yesterday = departure[..., -24:]
    lately = _usual_day(departure, weight, half_life=2)
    return [
        np.broadcast_to(latest, shape.shape),
        np.broadcast_to(yesterday.mean(axis=2, keepdims=True), shape.shape),
        yesterday,
        lately - lately.mean(axis=2, keepdims=True),
        _usual_day(departure, weight, half_life=1000),
        shape,
    ]


def _describe_soil(moisture: Singles) -> _Soil:
    """Soil has no usual level to return to: it jumps and then drains. So its last value is the base."""
    known = np.isfinite(moisture)
    latest, _ = _latest(moisture, known)
    change = moisture[:, 24:] - moisture[:, :-24]
    drying = np.fmax(-change, 0)
    memory = np.repeat(0.5 ** (_AGES[1:] / 3), 24)
    pace = drying @ memory / (np.isfinite(change) @ memory + _TINY)
    surge = np.fmax(np.abs(change[:, -1]), 0) / 4
    scale = (pace + surge + _LEAST_SOIL_UNREST)[:, None]
    path = np.where(known, (moisture - latest) / scale, 0)

    rise = np.diff(moisture, prepend=np.float32(np.nan)) / scale
    calm = np.abs(rise) < 0.7  # leaves out rain and irrigation, and unknown hours
    rise = np.where(calm, rise, 0)
    rhythm = _usual_day(rise, calm.astype(np.float32), half_life=4)
    drift = rhythm.mean(axis=1, keepdims=True)
    levels = [
        path[:, -2:-1],
        path[:, -5:-4],
        path[:, -25:-24],
        path[:, -72:].min(axis=1, keepdims=True) / 3,
        path.min(axis=1, keepdims=True) / 6,
        24 * drift,
    ]
    guesses = [np.cumsum(rhythm - drift, axis=1), np.cumsum(rise[:, -24:], axis=1)]
    guesses += [np.broadcast_to(level, rhythm.shape) for level in levels]
    return _Soil(latest, scale, path, np.stack(guesses, axis=1))


def _by_day(values: Singles) -> Singles:
    return values.reshape(*values.shape[:-1], _DAYS, 24)


def _usual_day(values: Singles, weight: Singles, half_life: float) -> Singles:
    """The mean at each hour of the day, favouring recent days. `values` is zero where `weight` is."""
    memory = 0.5 ** (_AGES / half_life)
    total, count = memory @ _by_day(values), memory @ _by_day(weight)
    # One or two days show their own accidents as much as what is usual, so they are blurred.
    blur = 1 / np.maximum(count.max(axis=-1, keepdims=True), 1) ** 3
    total, count = (part @ _NEIGHBOURS + blur * (part @ _BLUR) for part in (total, count))
    usual: Singles = total / (count + _TINY)
    return usual


def _latest(values: Singles, known: np.ndarray) -> tuple[Singles, Hours]:
    """The last known value, and its age in hours."""
    age = known[..., ::-1].argmax(axis=-1, keepdims=True)
    return np.take_along_axis(values, HISTORY_HOURS - 1 - age, axis=-1), age


def _pool(values: Singles) -> Singles:
    return (values[..., -len(_POOL) :].reshape(-1, len(_POOL)) @ _POOL).reshape(*values.shape[:-1], -1)


def _join(features: list[Singles]) -> Singles:
    return np.ascontiguousarray(np.concatenate(features, axis=1).clip(-8, 8).swapaxes(1, 2))
