"""Correcting the forecaster to one site, from the errors that it would have made there. It needs no torch."""

from typing import NamedTuple, Self

import numpy as np

from forecaster.weather.history import FORECAST, LEAD_HOURS, Singles, Station
from forecaster.weather.model import Forecaster
from forecaster.weather.quantiles import P10, P50, P90, adjust, pinball_loss

LEARNING_HOURS = 120 * 24
LEAST_FORECASTS = 100  # about a month of them
MARGIN = 0.02  # a smaller win on a few weeks of weather is mostly luck

_EVERY = 7  # hours between trial forecasts, so that they start at all times of day
_DAYS_AHEAD = LEAD_HOURS // 24


class Correction(NamedTuple):
    """For each `[quantity, day ahead]`."""

    shift: Singles
    widen: Singles

    @classmethod
    def none(cls) -> Self:
        zeros = np.zeros((len(FORECAST), _DAYS_AHEAD), np.float32)
        return cls(zeros, zeros + 1)

    def apply(self, quantiles: Singles) -> Singles:
        return adjust(quantiles, *(part.repeat(24, axis=1) for part in self))


def improve(forecaster: Forecaster, station: Station, current: Correction) -> Correction | None:
    """Learn from the earlier weeks, and keep for each quantity whatever does best in the later ones.

    None if there is too little weather to tell.
    """
    starts = station.starts(_EVERY, history=7 * 24)
    if len(starts) < LEAST_FORECASTS:
        return None
    later = starts[len(starts) * 2 // 3 :]
    earlier = starts[starts + LEAD_HOURS <= later[0]]  # none of their outcomes is seen again
    fitted = _fit(forecaster.quantiles(station, earlier), station.after(earlier))
    rivals = [current, Correction.none(), fitted]

    quantiles, outcome = forecaster.quantiles(station, later), station.after(later)
    totals = np.nansum([pinball_loss(rival.apply(quantiles), outcome) for rival in rivals], axis=(1, 3))
    totals[-1] /= 1 - MARGIN
    winners = totals.argmin(axis=0), np.arange(len(FORECAST))
    return Correction(*(np.array(part)[winners] for part in zip(*rivals, strict=True)))


def _fit(quantiles: Singles, outcome: Singles) -> Correction:
    """The median miss, and the widening by which p10-p90 would then have held eight outcomes in ten."""
    correction = Correction.none()
    for row, day in np.ndindex(correction.shift.shape):
        span = np.s_[:, row, 24 * day : 24 * (day + 1)]
        known = np.isfinite(outcome[span] + quantiles[span][..., P50])
        if known.any(axis=1).sum() < LEAST_FORECASTS / 2:
            continue
        low, middle, high = quantiles[span][known].T[[P10, P50, P90]]
        misses = outcome[span][known] - middle
        correction.shift[row, day] = shift = np.median(misses)
        reach = np.where(misses > shift, high - middle, middle - low)
        needed = np.abs(misses - shift) / np.maximum(reach, 1e-4)
        correction.widen[row, day] = np.quantile(needed, 0.8).clip(0.3, 3)
    return correction
