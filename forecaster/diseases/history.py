"""Measured weather laid out in local days, with short gaps bridged and long ones guessed at."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from farm.clock import EPOCH, start_of_hour
from farm.quantities import Quantity
from farm.weather import Weather
from forecaster.diseases.hours import Hours, by_day
from forecaster.diseases.model import HUMIDITY, RAIN, SOIL_MOISTURE, TEMPERATURE, WETNESS
from forecaster.diseases.runs import Array, run_length
from forecaster.diseases.settings import Wetness

LONGEST_BRIDGE = 5  # hours
_BRIDGED = (TEMPERATURE, HUMIDITY, SOIL_MOISTURE, RAIN)

# A long gap is filled in each of these ways, and a day is known only if they all rate it alike. Between
# them they hold the worst and the best weather of every model. The first is also the past that forecasts
# continue.
_GUESSES: dict[Quantity, tuple[float, ...]] = {
    TEMPERATURE: (20, -10, 45, -10, 18, 23, 29, 45),
    HUMIDITY: (40, 10, 10, 100, 100, 100, 100, 100),
    RAIN: (0, 0, 0, 0, 25, 0, 25, 0),
    SOIL_MOISTURE: (0, 0, 0, 1, 1, 1, 1, 1),
}


@dataclass(frozen=True)
class LocalDays:
    """Local standard time. A UTC hour belongs to the day in which it starts."""

    offset: int  # whole hours ahead of UTC

    @classmethod
    def near(cls, zone: ZoneInfo, hour: int) -> "LocalDays":
        year = start_of_hour(hour).year
        # The lesser of winter's and summer's offsets, because `dst()` is negative in an Irish winter.
        seasons = (datetime(year, month, 1, tzinfo=UTC).astimezone(zone) for month in (1, 7))
        return cls(min(time.utcoffset() or timedelta() for time in seasons) // timedelta(hours=1))

    @classmethod
    def of_weather(cls, zone: ZoneInfo, weather: Weather) -> "LocalDays":
        return cls.near(zone, weather.hours[len(weather.hours) // 2])

    def date_of(self, hour: int) -> date:
        return EPOCH.date() + timedelta((hour + self.offset) // 24)

    def midnight(self, day: date) -> int:
        return (day - EPOCH.date()).days * 24 - self.offset

    def hours(self, first: date, last: date) -> range:
        """The hours that rate these days, with the day that leads into them."""
        return range(self.midnight(first) - 24, self.midnight(last) + 24)


class Cover(NamedTuple):
    complete: bool
    missing: Array  # each day's hours in a long gap
    bridged: Array  # whether it had a short one
    watched: Array  # whether it began after the first reading
    unwatched: Array  # whether its date had passed by then


class History:
    """The weather of the days from `first` to `last`. Hours from `now` on are to come, not missing."""

    def __init__(
        self,
        weather: Weather,
        local: LocalDays,
        first: date,
        last: date,
        wetness: Wetness,
        now: int | None = None,
    ) -> None:
        self.first, self.local, self.wetness = first, local, wetness
        self.span = local.hours(first, last)
        self.size = len(self.span) // 24 - 1
        self.series: dict[Quantity, Array] = {}
        self._gaps: dict[Quantity, Array] = {}
        self._bridged: dict[Quantity, Array] = {}
        self._covers: dict[object, Cover] = {}
        self._guessed: dict[object, Hours] = {}
        # The margin lets a gap at either end be bridged to a reading beyond it.
        margin = LONGEST_BRIDGE + 1
        wider = weather.during(range(self.span.start - margin, self.span.stop + margin))
        position = np.arange(len(wider.hours))
        present = len(position) if now is None else now - wider.hours.start
        self._passed = (position < present)[margin:-margin]
        for quantity, (values,) in wider.series.items():
            values[max(present + 1, 0) :] = np.nan
            if np.isnan(weather[quantity]).all():
                continue
            missing = np.isnan(values)
            if quantity in _BRIDGED:
                _bridge(values)
            if quantity == RAIN:  # a dry spell can be bridged, but how much fell in a shower is not known
                values[missing & (values > 0)] = np.nan
            gaps = np.isnan(values) & (position < present)
            if now is not None and not missing[max(present - margin, 0) :].all():
                gaps[np.flatnonzero(~missing)[-1] :] = False  # the next reading is merely on its way
            self.series[quantity] = values[None, margin:-margin]
            self._gaps[quantity] = gaps[margin:-margin]
            self._bridged[quantity] = (missing & ~np.isnan(values))[margin:-margin]
        self._flawless = {name for name in self.series if not (self._gaps[name] | self._bridged[name]).any()}
        self._flawless |= {WETNESS} if HUMIDITY in self._flawless else set()

    def cover(self, needs: tuple[Quantity, ...], starts: int) -> Cover:
        """How well these quantities are known, on days that start at this hour."""
        if self._flawless.issuperset(needs):
            needs, starts = (), 0  # so that models share one answer
        if (needs, starts) not in self._covers:
            gaps, bridged = np.zeros((2, len(self.span)), dtype=bool)
            for quantity in needs:
                estimated = quantity == WETNESS  # a gap in it counts only where humidity has one too
                lacking = self._gaps.get(quantity, self._passed)
                gaps |= lacking & self._gaps.get(HUMIDITY, self._passed) if estimated else lacking
                bridged |= self._bridged.get(HUMIDITY if estimated else quantity, False)
            blind = np.logical_and.accumulate(gaps)
            self._covers[needs, starts] = Cover(
                complete=not gaps.any(),
                missing=by_day(gaps, starts).sum(axis=-1),
                bridged=np.asarray(by_day(bridged, starts).any(axis=-1)),
                watched=~by_day(blind, starts)[:, 0],
                unwatched=by_day(blind)[:, -1],
            )
        return self._covers[needs, starts]

    def hours(self, guesses: bool, ideal: Mapping[Quantity, float]) -> Hours:
        """One member or, with `guesses`, one for each way of filling the gaps. Models share these."""
        key = (guesses, *ideal.items()) if guesses else ()
        if key not in self._guessed:
            series = {}
            for quantity, tried in _GUESSES.items():
                tried = (*tried, ideal.get(quantity, tried[-3])) if ideal else tried
                series[quantity] = self._filled(quantity, np.array(tried if guesses else tried[:1])[:, None])
            self._guessed[key] = Hours(series, self.series, self.wetness)
        return self._guessed[key]

    def _filled(self, quantity: Quantity, guesses: Array) -> Array:
        gaps = self._gaps.get(quantity, self._passed)
        return np.where(gaps, guesses, self.series.get(quantity, np.nan))


class Future:
    """A history's forecast."""

    def __init__(self, history: History, ahead: Weather) -> None:
        self.ahead, self._history = ahead, history
        first_day = (ahead.hours.start - history.span.start) // 24 - 1
        self.fork = min(max(first_day, 0), history.size - 1)  # the first day on which members differ
        self._hours: dict[int, Hours] = {}

    def hours(self, day: int) -> Hours:
        """One member for each trajectory, from the day with this index on. Models share these."""
        if day not in self._hours:
            earliest = min(self._hours, default=day)
            self._hours[day] = (
                self._hours[earliest].after(day - earliest) if earliest < day else self._join(day)
            )
        return self._hours[day]

    def _join(self, day: int) -> Hours:
        past = self._history.hours(False, {}).after(day)
        ahead = self.ahead.during(self._history.span[24 * day :])
        series, measured = {}, {}
        for quantity in {*_GUESSES, *self._history.series, *ahead.series}:
            known, filled = past.measured(quantity), past[quantity]
            guessed = np.isnan(known) & ~np.isnan(filled)
            if quantity in ahead:
                coming = np.isnan(known) & ~np.isnan(ahead[quantity][:1])
                np.copyto(ahead[quantity], known, where=~coming)
                known, guessed = ahead[quantity], guessed & ~coming
            measured[quantity] = known
            series[quantity] = np.where(guessed, filled, known) if guessed.any() else known
        return Hours(series, measured, self._history.wetness)


def _bridge(values: Array) -> None:
    """Draw straight lines across the short gaps that have a reading on both sides."""
    missing = np.isnan(values)
    known = np.flatnonzero(~missing)
    if len(known) and known[-1] - known[0] >= len(known):
        length = run_length(missing) + run_length(missing[::-1])[::-1] - 1
        short = np.flatnonzero(missing & (length <= LONGEST_BRIDGE))
        values[short] = np.interp(short, known, values[known], left=np.nan, right=np.nan).round(6)
