"""Runs of hours or days, along the last axis of an array."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_ABOVE_FREEZING = 100.0  # added to temperatures, so that their running sum never falls


def settle(mean: Array) -> Array:
    """Round away floating-point noise, which would put a mean on the wrong side of a band's edge."""
    return np.rint(mean * 1e6) / 1e6


def half_up(values: Array) -> Array:
    return np.floor(settle(values) + 0.5)


def between(values: Array, lowest: float, highest: float) -> Array:
    return (values >= lowest) & (values <= highest)


def ratio(total: Array, count: Array) -> Array:
    """A mean, which is NaN where there was nothing to average."""
    return settle(total / np.where(count > 0, count, np.nan))


def earlier(values: Array, steps: int = 1) -> Array:
    """Each step's predecessor, and zero where there is none."""
    result = np.zeros(values.shape, values.dtype)
    result[..., steps:] = values[..., :-steps]
    return result


def rolling_sum(values: Array, steps: int) -> Array:
    """The sum of the last so many steps, this one included."""
    total = values.cumsum(axis=-1, dtype=float)
    total[..., steps:] -= total[..., :-steps].copy()
    return total


def sum_since(values: Array, breaks: Array) -> Array:
    """The running sum of values that are never negative, from the step after the last break."""
    total = values.cumsum(axis=-1, dtype=float)
    result: Array = total - np.maximum.accumulate(total * breaks, axis=-1)
    return result


def run_length(holds: Array) -> Array:
    """For how many steps in a row it has held, this one included."""
    steps = np.arange(1, holds.shape[-1] + 1, dtype=np.int32)
    result: Array = steps - np.maximum.accumulate(steps * ~holds, axis=-1)
    return result


class Spell(NamedTuple):
    """At each wet hour, the wet hours of its spell so far and their mean temperature. Else 0 and NaN."""

    hours: Array
    temperature: Array


def spell_breaks(wet: Array, dry_hours: float) -> Array:
    """Where a spell is over, because it has been dry for this long."""
    return run_length(~wet) >= dry_hours


def spells(wet: Array, temperature: Array, breaks: Array | None = None) -> Spell:
    """Follow runs across days. A dry hour ends one, unless `breaks` says otherwise."""
    wet = wet & ~np.isnan(temperature)
    hours = run_length(wet) if breaks is None else sum_since(wet, breaks) * wet
    breaks = ~wet if breaks is None else breaks
    warmth = sum_since(np.where(wet, temperature + _ABOVE_FREEZING, 0), breaks)
    return Spell(hours, ratio(settle(warmth - _ABOVE_FREEZING * hours), hours))


class DayRuns:
    """Every run in `[member, day, hour]`, cut at the ends of its day, as flat arrays in order of time."""

    def __init__(self, holds: Array, temperature: Array) -> None:
        self._shape = holds.shape[:2]
        holds = holds & ~np.isnan(temperature)
        padded = np.zeros((*self._shape, 26), dtype=bool)
        padded[..., 1:-1] = holds
        flat = padded.ravel()
        edges = np.flatnonzero(flat[1:] != flat[:-1])
        self.cell, self.start = np.divmod(edges[::2], 26)  # which member's day, and which of its hours
        self.hours = edges[1::2] - edges[::2]
        firsts = self.hours.cumsum() - self.hours
        self.temperature = settle(np.add.reduceat(temperature[holds], firsts) / self.hours)

    def positions(self, starts: int) -> Array:
        """Where each run starts in the flattened `[member, hour]` weather, whose days start at this hour."""
        result: Array = 24 * (self.cell + self.cell // self._shape[1] + 1) + starts + self.start
        return result

    def total(self, values: Array) -> Array:
        """Add a figure of each run into its day."""
        return np.bincount(self.cell, values, self._shape[0] * self._shape[1]).reshape(self._shape)

    def longest(self, among: Array | bool = True) -> Array:
        result = np.zeros(self._shape, dtype=self.hours.dtype)
        np.maximum.at(result.ravel(), self.cell, self.hours * among)
        return result

    def first(self, among: Array) -> Spell:
        """Each day's first run among those given."""
        runs = np.flatnonzero(among)
        runs = runs[np.diff(self.cell[runs], prepend=-1) > 0]
        spell = Spell(np.zeros(self._shape), np.full(self._shape, np.nan))
        spell.hours.ravel()[self.cell[runs]] = self.hours[runs]
        spell.temperature.ravel()[self.cell[runs]] = self.temperature[runs]
        return spell
