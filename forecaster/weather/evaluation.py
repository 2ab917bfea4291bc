"""Comparing a folder's models, and their blends, at stations that they never saw."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from forecaster.weather.history import Singles, Station
from forecaster.weather.model import Forecaster
from forecaster.weather.quantiles import P50
from forecaster.weather.scores import Score, average, band_of, naive_forecast, score
from forecaster.weather.settings import BLEND, Kind

EVERY = 23  # hours between forecasts, so that they start at all times of day
HISTORY = 14 * 24  # the least that a record must have run

CANDIDATES = [*((kind,) for kind in Kind), (Kind.ANN, Kind.RNN), BLEND, tuple(Kind)]


class Comparison(NamedTuple):
    scores: dict[str, list[Score]]
    by_lead: dict[str, Singles]  # mean absolute errors `[quantity, lead]`


def compare(folder: Path, stations: Sequence[Station]) -> Comparison:
    """Each station counts the same, however long its record."""
    forecasters = {kind: Forecaster(folder, [kind]) for kind in Kind}
    scores: dict[str, list[Score]] = {}
    curves: dict[str, list[np.ma.MaskedArray]] = {}
    for station in stations:
        starts = station.starts(EVERY, HISTORY)
        alone = {kind: forecaster.quantiles(station, starts) for kind, forecaster in forecasters.items()}
        middles = {"yesterday / no change": naive_forecast(station, starts)}
        for kinds in CANDIDATES:
            name, blended = " + ".join(kinds), np.mean([alone[kind] for kind in kinds], axis=0)
            scores.setdefault(name, []).extend(score(band_of(blended), station, starts))
            if len(kinds) == 1 or kinds == BLEND:
                middles[name] = blended[..., P50]
        for name, middle in middles.items():
            errors = np.ma.masked_invalid(np.abs(middle - station.after(starts)))
            curves.setdefault(name, []).append(errors.mean(axis=0))
    return Comparison(
        {name: average(each) for name, each in scores.items()},
        {name: np.ma.stack(each).mean(axis=0).filled(np.nan) for name, each in curves.items()},
    )
