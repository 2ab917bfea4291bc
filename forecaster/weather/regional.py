"""Blending in a regional forecast, as far as its past two weeks agree with the farm's own sensors."""

import numpy as np

from farm.quantities import Quantity
from farm.weather import Floats, Weather
from forecaster.weather.history import FORECAST, LEAD_HOURS, Singles
from forecaster.weather.quantiles import LEVELS, P10, P50, P90, adjust, normal_scores
from forecaster.weather.trajectories import MEMBERS

LEAST_HOURS = 24  # that both the sensors and the regional forecast cover

# Assumptions, not measurements. A service's past hours are its shortest forecasts, so they flatter it.
ERROR_GROWTH_PER_DAY = 0.25
SHARED_ERROR = 0.5  # the correlation of its errors with ours

_BAND_IN_DEVIATIONS = float(np.ptp(normal_scores(LEVELS[[P10, P90]])))
# A bias is fitted as a share of the regional value, a constant, and two daily waves. All but the constant are
# held back.
_CLOCK = 2 * np.pi / 24 * np.arange(24)
_DAILY = np.column_stack(
    [np.ones(24), np.sin(_CLOCK), np.cos(_CLOCK), np.sin(2 * _CLOCK), np.cos(2 * _CLOCK)]
)
_STIFFNESS = np.diag([6, 0, 3, 3, 3, 3])


def blend(quantiles: Singles, measured: Weather, regional: Weather, issued: int) -> Singles:
    """Weigh the two forecasts for the hours after `measured` by the inverse of their variances."""
    hours = range(measured.hours.stop, measured.hours.stop + LEAD_HOURS)
    growth = 1.2 + ERROR_GROWTH_PER_DAY * np.maximum(np.arange(hours.start, hours.stop) - issued, 0) / 24
    shift, widen = np.zeros(quantiles.shape[:2]), np.ones(quantiles.shape[:2])
    for row, quantity in enumerate(FORECAST):
        if (
            quantity in measured
            and quantity in regional
            and (local := _localise(quantity, measured, regional))
        ):
            values, past_error = local
            ours = np.maximum(quantiles[row, :, P90] - quantiles[row, :, P10], 1e-3) / _BAND_IN_DEVIATIONS
            ratio = past_error * growth / ours
            weight = np.where(np.isfinite(values), 1 / (1 + ratio**2), 0)
            shift[row] = weight * np.nan_to_num(values - quantiles[row, :, P50])
            own, other = 1 - weight, weight * ratio
            widen[row] = np.sqrt(own**2 + other**2 + 2 * SHARED_ERROR * own * other)
    return adjust(quantiles, shift, widen)


def with_rain(ahead: Weather, regional: Weather) -> Weather:
    """Share out the regional rain: almost none for each day's driest member, and double for its dampest."""
    rain = regional.during(ahead.hours)[Quantity.RAIN]
    if np.isnan(rain).all():
        return ahead
    ranks = np.arange(MEMBERS)[:, None]
    if Quantity.RELATIVE_HUMIDITY in ahead:
        dampness = ahead[Quantity.RELATIVE_HUMIDITY].reshape(MEMBERS, -1, 24).mean(axis=2)
        ranks = np.repeat(dampness.argsort(axis=0).argsort(axis=0), 24, axis=1)
    return Weather(ahead.hours, {**ahead.series, Quantity.RAIN: rain * (2 * ranks + 1) / MEMBERS})


def _localise(quantity: Quantity, measured: Weather, regional: Weather) -> tuple[Floats, float] | None:
    """The hours ahead as these sensors would read them, and the error with which that fits the past."""
    hours = range(measured.hours.start, measured.hours.stop + LEAD_HOURS)
    there = regional.during(hours)[quantity][0]
    gap = measured.during(hours)[quantity][0] - there
    both = np.isfinite(gap)
    if both.sum() < LEAST_HOURS:
        return None
    level = (there - there[both].mean()) / (there[both].std() + 1e-3)
    terms = np.column_stack([level, _DAILY[np.arange(hours.start, hours.stop) % 24]])
    known = terms[both]
    fitted = terms @ np.linalg.solve(known.T @ known + _STIFFNESS, known.T @ gap[both])
    # A fit to a day or two looks better than it is.
    error = (gap - fitted)[both].std() * (1 + 2 * LEAST_HOURS / both.sum())
    return (there + fitted)[-LEAD_HOURS:], float(error)
