"""Training examples, drawn from variants of the stations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from forecaster.weather.features import Inputs, describe
from forecaster.weather.history import HISTORY_HOURS, LEAD_HOURS, Station
from forecaster.weather.variants import damage, vary

SPELL_HOURS = 120 * 24  # of one variant
PER_SPELL = 96


class Examples(NamedTuple):
    """In half precision, to fit in memory."""

    steps: np.ndarray
    context: np.ndarray
    day: np.ndarray
    outcome: np.ndarray  # [quantity, lead], scaled as a model's output; NaN where unknown
    scale: np.ndarray

    def inputs(self, rows: slice | np.ndarray) -> Inputs:
        return Inputs(*(part[rows].astype(np.float32) for part in self[:3]))


def draw_examples(stations: Sequence[Station], count: int, varied: bool = True) -> Examples:
    batches = _batches(stations, varied, np.random.default_rng(0))
    first = next(batches)
    examples = Examples(*(np.empty((count, *part.shape[1:]), np.float16) for part in first))
    for start, batch in zip(range(0, count, PER_SPELL), batches, strict=False):
        for whole, part in zip(examples, batch, strict=True):
            whole[start : start + PER_SPELL] = part[: count - start]
    return examples


def _batches(stations: Sequence[Station], varied: bool, random: Generator) -> Iterator[Examples]:
    usable = [station.starts(every=1) for station in stations]
    # A long record teaches more than a short one, but not in proportion: it is still one place.
    shares = np.sqrt([len(starts) for starts in usable])
    while True:
        index = random.choice(len(stations), p=shares / shares.sum())
        nearby = usable[index][np.abs(usable[index] - random.choice(usable[index])) < SPELL_HOURS // 2]
        starts = random.choice(nearby, PER_SPELL)
        hours = range(starts.min() - HISTORY_HOURS, starts.max() + LEAD_HOURS)
        station = replace(stations[index], weather=stations[index].weather.during(hours))
        station = vary(station, random) if varied else station
        history = station.before(starts)
        damage(history, random)
        inputs, base, scale = describe(history, starts, station.latitude, station.longitude)
        yield Examples(*inputs, (station.after(starts) - base) / scale, scale)
