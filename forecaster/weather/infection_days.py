"""Judging trajectories by what the disease models get from them: the chance of an infection day tomorrow."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farm.weather import Floats, Weather
from forecaster.diseases.catalogue import MODELS
from forecaster.diseases.hours import Hours
from forecaster.weather.history import FORECAST, Station
from forecaster.weather.model import Forecaster

# The disease model, its daily figure, and the least that makes an infection day.
EVENTS = {
    "Hutton": ("hutton", "hours", 6),
    "TOMCAST ≥ 2": ("tomcast", "value", 2),
    "Brown spot": ("brown_spot_rule", "run", 8),
}

_AIR = FORECAST[:2]


class Chances(NamedTuple):
    """For each day, whether it was an infection day, and the chance that each method gave it."""

    happened: Floats
    forecast: Floats
    persistence: Floats  # 1 if the day before was one
    climate: Floats  # the share of such days in that month, over the station's whole record

    def brier(self, chance: Floats) -> float:
        return float(np.mean((chance - self.happened) ** 2))


def infection_chances(forecaster: Forecaster, stations: Sequence[Station]) -> dict[str, list[Chances]]:
    """For each event and station. A day is forecast as it begins, which for some models is at noon."""
    found: dict[str, list[Chances]] = {event: [] for event in EVENTS}
    for station in stations:
        for day_starts in {MODELS[name].day_starts for name, *_ in EVENTS.values()}:
            starts = station.starts(every=1, history=14 * 24)
            starts = starts[(starts + round(station.longitude / 15) - day_starts) % 24 == 0]
            around = station.before(starts + 48, 96)[:, : len(_AIR)].astype(float)
            whole = np.isfinite(around).all(axis=(1, 2))
            if whole.any():
                for event, chances in _chances(forecaster, station, starts[whole], around[whole], day_starts):
                    found[event].append(chances)
    return found


def _chances(
    forecaster: Forecaster, station: Station, starts: NDArray[np.int64], around: Floats, day_starts: int
) -> list[tuple[str, Chances]]:
    """`around` is `[start, quantity, hour]`, two days either side of each start."""
    events = [event for event, (name, *_) in EVENTS.items() if MODELS[name].day_starts == day_starts]
    today, yesterday = (slice(first, first + 48) for first in (24 - day_starts, -day_starts))
    shares = []
    for start, measured, quantiles in zip(starts, around, forecaster.quantiles(station, starts), strict=True):
        ahead = forecaster.patterns.trajectories(quantiles, int(start), station.longitude)
        members = _continued(measured[:, :48], ahead)[..., today]
        shares.append([_happens(event, members).mean() for event in events])
    months = starts.astype("M8[h]").astype("M8[M]").astype(int) % 12
    found = []
    for event, forecast in zip(events, np.transpose(shares), strict=True):
        happened = _happens(event, around[..., today])
        climate = np.bincount(months, happened)[months] / np.bincount(months)[months]
        found.append((event, Chances(happened, forecast, _happens(event, around[..., yesterday]), climate)))
    return found


def _continued(measured: Floats, ahead: Weather) -> Floats:
    future = np.stack([ahead[quantity] for quantity in _AIR], axis=1)
    return np.concatenate([np.broadcast_to(measured, (len(future), *measured.shape)), future], axis=2)


def _happens(event: str, air: Floats) -> Floats:
    """`air` is `[member, quantity, hour]`, two days from a midnight. The second is rated."""
    name, figure, least = EVENTS[event]
    hours = Hours(dict(zip(_AIR, np.ascontiguousarray(air.swapaxes(0, 1)), strict=True)))
    figures = MODELS[name].measure(hours, MODELS[name].limits)
    return np.asarray(figures[figure][:, 0] >= least, float)
