"""How good forecasts were, beside the forecast that needs no model."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from farm.quantities import Quantity
from forecaster.weather.history import FORECAST, LEAD_HOURS, SOIL, Hours, Singles, Station
from forecaster.weather.quantiles import BAND

SPANS = {"1-24 h": slice(0, 24), "25-72 h": slice(24, LEAD_HOURS)}


class Score(NamedTuple):
    quantity: Quantity
    span: str
    error: float  # the median's, mean absolute
    naive_error: float
    coverage: float  # the share of outcomes from p10 to p90


def naive_forecast(station: Station, starts: Hours) -> Singles:
    """`[start, quantity, lead]`: the same hour yesterday, and for soil no change."""
    yesterday = station.before(starts, 24)[:, : len(FORECAST)]
    yesterday[:, SOIL] = yesterday[:, SOIL, -1:]
    return np.tile(yesterday, LEAD_HOURS // 24)


def band_of(quantiles: Singles) -> Singles:
    """p10, p50 and p90."""
    return quantiles[..., list(BAND.values())]


def score(band: Singles, station: Station, starts: Hours) -> list[Score]:
    """Over the hours that both the forecast and the naive one can be held to."""
    outcome, naive = station.after(starts), naive_forecast(station, starts)
    low, middle, high = np.moveaxis(band, -1, 0)
    measures = np.abs(middle - outcome), np.abs(naive - outcome), (low <= outcome) & (outcome <= high)
    fair = np.isfinite(middle + naive + outcome)
    return [
        Score(quantity, span, *(float(each[:, row, leads][fair[:, row, leads]].mean()) for each in measures))
        for row, quantity in enumerate(FORECAST)
        for span, leads in SPANS.items()
        if fair[:, row, leads].any()
    ]


def average(scores: Iterable[Score]) -> list[Score]:
    """The mean over sites, each counting the same."""
    groups: dict[tuple[Quantity, str], list[tuple[float, ...]]] = {}
    for each in sorted(scores, key=lambda each: (FORECAST.index(each.quantity), each.span)):
        groups.setdefault(each[:2], []).append(each[2:])
    return [Score(*key, *np.mean(figures, axis=0).tolist()) for key, figures in groups.items()]
