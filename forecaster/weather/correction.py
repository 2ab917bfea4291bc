"""Correcting the forecaster to one site, from the errors that it would have made there. It needs no torch."""

from typing import NamedTuple, Self

import numpy as np

from forecaster.weather.history import FORECAST, LEAD_HOURS, Hours, Singles, Station
from forecaster.weather.model import Forecaster
from forecaster.weather.quantiles import P10, P50, P90, adjust, pinball_loss
from forecaster.weather.scores import naive_forecast

LEARNING_HOURS = 120 * 24
LEAST_FORECASTS = 100  # about a month of them
MARGIN = 0.02  # a smaller win on a few weeks of weather is mostly luck

_EVERY = 7  # hours between trial forecasts, so that they start at all times of day
_TERMS = 7


class Correction(NamedTuple):
    weights: Singles  # [quantity, term]
    widen: Singles  # [quantity, day ahead]

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros((len(FORECAST), _TERMS), np.float32), np.ones((len(FORECAST), 3), np.float32))

    def apply(self, quantiles: Singles, station: Station, starts: Hours) -> Singles:
        shift = _terms(quantiles, station, starts) @ self.weights[..., None]
        return adjust(quantiles, shift[..., 0], np.repeat(self.widen, 24, axis=1))


def improve(forecaster: Forecaster, station: Station, current: Correction) -> Correction | None:
    """Learn from the earlier weeks, and keep for each quantity whatever does best in the later ones.

    None if there is too little weather to tell.
    """
    starts = station.starts(_EVERY, history=7 * 24)
    if len(starts) < LEAST_FORECASTS:
        return None
    later = starts[len(starts) * 2 // 3 :]
    earlier = starts[starts + LEAD_HOURS <= later[0]]  # none of their outcomes is seen again
    fitted = _fit(forecaster.quantiles(station, earlier), station, earlier)
    rivals = [current, Correction.none(), fitted]

    quantiles, outcome = forecaster.quantiles(station, later), station.after(later)
    losses = np.array([pinball_loss(rival.apply(quantiles, station, later), outcome) for rival in rivals])
    totals = np.nansum(losses, axis=(1, 3))
    totals[-1] /= 1 - MARGIN
    winners = totals.argmin(axis=0), np.arange(len(FORECAST))
    return Correction(*(np.array(part)[winners] for part in zip(*rivals, strict=True)))


def _terms(quantiles: Singles, station: Station, starts: Hours) -> Singles:
    """`[start, quantity, lead, term]`: a bias for each time of day, and pulls towards simpler forecasts."""
    middle = quantiles[..., P50]
    doubt = (quantiles[..., P90] - quantiles[..., P10]) / 2
    clock = 2 * np.pi / 24 * ((starts[:, None, None] + np.arange(LEAD_HOURS)) % 24).astype(np.float32)
    biases = [doubt * wave(turns * clock) for turns in (1, 2) for wave in (np.sin, np.cos)]
    pulls = [naive_forecast(station, starts) - middle, middle.mean(axis=2, keepdims=True) - middle]
    return np.nan_to_num(np.stack([doubt, *biases, *pulls], axis=-1))


def _fit(quantiles: Singles, station: Station, starts: Hours) -> Correction:
    correction = Correction.none()
    terms, misses = _terms(quantiles, station, starts), station.after(starts) - quantiles[..., P50]
    for row in range(len(FORECAST)):
        known = np.isfinite(misses[:, row])
        if known.any(axis=1).sum() < LEAST_FORECASTS / 2:
            continue
        correction.weights[row] = _median_regression(terms[:, row][known], misses[:, row][known])
        miss = misses[:, row] - terms[:, row] @ correction.weights[row]
        reach = (
            np.where(miss > 0, quantiles[:, row, :, P90], quantiles[:, row, :, P10])
            - quantiles[:, row, :, P50]
        )
        needed = np.abs(miss) / np.maximum(np.abs(reach), 1e-4)
        widen = np.nanquantile(needed.reshape(len(starts), -1, 24), 0.8, axis=(0, 2))
        correction.widen[row] = np.nan_to_num(widen, nan=1).clip(0.3, 3)
    return correction


def _median_regression(terms: Singles, misses: Singles) -> Singles:
    """Least absolute error by reweighted least squares, held back towards no correction."""
    weights = np.zeros(terms.shape[1], np.float32)
    least = 0.2 * np.abs(misses).mean() + 1e-6
    for _ in range(6):
        weighted = terms.T / np.maximum(np.abs(misses - terms @ weights), least)
        gram = weighted @ terms
        weights = np.linalg.solve(gram + np.diag(0.3 * gram.diagonal() + 1e-6), weighted @ misses)
    return weights
