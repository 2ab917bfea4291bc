"""Faults that show only over hours: a sensor that has stuck, or has drifted from its neighbours."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from farm.hourly import Summaries
from farm.quantities import Quantity
from farm.readings import Doubt
from farm.weather import Floats

# Longer than real weather stands still. Soil does so for weeks, in a paddy or a drought.
STUCK_HOURS = {Quantity.AIR_TEMPERATURE: 24, Quantity.RELATIVE_HUMIDITY: 48, Quantity.WIND_SPEED: 168}
PINNED_HUMIDITY, PINNED_HOURS = 99, 48  # cheap probes fail so
RUN_GAP_HOURS = 3  # a longer silence ends a run

# A day's mean departure from the other sensors that a place in the same field does not explain.
DRIFTS = {Quantity.AIR_TEMPERATURE: 3, Quantity.RELATIVE_HUMIDITY: 10}
DRIFT_HOURS = 24


def hours_back(quantity: Quantity) -> int:
    """How much of the past `lasting_doubts` needs to judge an hour."""
    return STUCK_HOURS.get(quantity, 0) + RUN_GAP_HOURS


def lasting_doubts(quantity: Quantity, summaries: Summaries) -> NDArray[np.uint8]:
    """Each hour's doubt. A run is doubted from when it grows too long: fog that ends in time is real."""
    doubts = np.zeros(len(summaries), np.uint8)
    if quantity in STUCK_HOURS and len(summaries):
        hours, values, flat = summaries["hour"], summaries["value"].copy(), summaries["flat"].copy()
        same = flat[1:] & flat[:-1] & (values[1:] == values[:-1])
        doubts[_lasted(hours, same, STUCK_HOURS[quantity])] = Doubt.STUCK
        if quantity is Quantity.RELATIVE_HUMIDITY:
            high = values >= PINNED_HUMIDITY
            doubts[_lasted(hours, high[1:] & high[:-1], PINNED_HOURS)] = Doubt.PINNED
    return doubts


def _lasted(hours: NDArray[np.int32], continues: NDArray[np.bool_], long: int) -> NDArray[np.bool_]:
    """Whether each hour's run began at least this long ago."""
    steps, fewest = continues.nonzero()[0], long // RUN_GAP_HOURS - 1
    if not (steps[fewest:] - steps[:-fewest] == fewest).any():  # too few in a row, which is quick to see
        return np.zeros(len(hours), bool)
    begins = np.concatenate(([True], ~continues | (hours[1:] - hours[:-1] > RUN_GAP_HOURS)))
    return hours - np.maximum.accumulate(np.where(begins, hours, hours[0])) >= long


def drifted(quantity: Quantity, values: Floats, middle: Floats | None = None) -> NDArray[np.bool_]:
    """For `[sensor, hour]`, where a sensor has stood apart for the past day. It takes three to tell."""
    if quantity not in DRIFTS or len(values) < 3:
        return np.zeros(values.shape, bool)
    known, middle = ~np.isnan(values), _median(values) if middle is None else middle
    if not (np.abs(values - middle) > DRIFTS[quantity]).any():  # so no day's mean can be
        return np.zeros(values.shape, bool)
    voted = known & (known.sum(axis=0) >= 3)
    departures, votes = _daily_sums(np.where(voted, values - middle, 0)), _daily_sums(voted * 1.0)
    return (votes >= DRIFT_HOURS / 2) & (np.abs(departures) > DRIFTS[quantity] * votes)


def vote(quantity: Quantity, values: Floats) -> Floats:
    """One value an hour from `[sensor, hour]`: the median of the sensors that have not drifted."""
    if len(values) == 1:
        return np.asarray(values[0])
    middle = _median(values)
    apart = drifted(quantity, values, middle)
    return _median(np.where(apart, np.nan, values)) if apart.any() else middle


def _median(values: Floats) -> Floats:
    """`np.nanmedian` down the sensors, without its cost and its warnings."""
    ordered, known = _sorted(values), (~np.isnan(values)).sum(axis=0)
    hours = np.arange(values.shape[1])
    lower, upper = (ordered.take(row * len(hours) + hours) for row in ((known - 1) // 2, known // 2))
    middle: Floats = (lower + upper) / 2
    return middle


def _sorted(values: Floats) -> Floats:
    """Down the sensors, with NaN last. For a few, swapping whole rows is quicker than sorting each hour."""
    if len(values) > 8:
        return np.sort(values, axis=0)
    rows = list(values)
    for low, high in combinations(range(len(rows)), 2):
        rows[low], rows[high] = np.fmin(rows[low], rows[high]), np.maximum(rows[low], rows[high])
    return np.array(rows)


def _daily_sums(values: Floats) -> Floats:
    sums = values.cumsum(axis=1)
    sums[:, DRIFT_HOURS:] = sums[:, DRIFT_HOURS:] - sums[:, :-DRIFT_HOURS]
    return sums
