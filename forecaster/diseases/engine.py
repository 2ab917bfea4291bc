"""Run a model over measured weather, gaps and all, and on into a forecast."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, cached_property
from math import isfinite
from string import Formatter
from zoneinfo import ZoneInfo

import numpy as np

from farm.clock import start_of_hour
from farm.diseases import disease_named
from farm.quantities import Quantity
from farm.reasons import REASONS
from farm.risks import DayRisk, Level, Reason, Risk
from farm.weather import Weather
from forecaster.diseases.days import Days, Figures
from forecaster.diseases.history import History, LocalDays
from forecaster.diseases.hours import by_day
from forecaster.diseases.model import HUMIDITY, WETNESS, Model
from forecaster.diseases.runs import Array
from forecaster.diseases.settings import Wetness

RANK_DAYS = 45
_FEWEST_TO_RANK = 10
_LEVELS = {level.value: level for level in Level}


@dataclass(frozen=True)
class Calendar:
    """The crop's dates, as one model needs them."""

    planted: date | None
    opens: date  # the first day of the model's stages
    closes: date = date.max  # the last
    sprays: Collection[date] = ()


def lacks(model: Model, quantities: Collection[Quantity], wetness: Wetness) -> list[Reason]:
    """The sensors and settings without which the model cannot run."""
    needs = list(model.needs)
    if WETNESS in needs and WETNESS not in quantities:
        needs.remove(WETNESS)
        needs += [HUMIDITY, Quantity.WIND_SPEED] if wetness.estimator == "cart" else [HUMIDITY]
    sensors = [str(quantity) for quantity in dict.fromkeys(needs) if quantity not in quantities]
    settings = [name for name, value in model.limits.items() if value is None]
    return [Reason("needs_sensor", {"quantity": name}) for name in sensors] + [
        Reason("needs_setting", {"setting": name}) for name in settings
    ]


class Rating:
    """What a model makes of each day of a history."""

    def __init__(self, model: Model, history: History, calendar: Calendar) -> None:
        self.model, self.history = model, history
        self._gaps = history.gaps(model.needs)
        self.missing = by_day(self._gaps, model.day_starts).sum(axis=-1)
        guesses = bool(self._gaps.any())
        measured = model.measure(history.hours(guesses, model.ideal), model.limits)
        self.days = self._place(measured, calendar, guesses)
        self.figures = judge(model, self.days)
        self.least: Array = self.figures["level"].min(axis=0)  # the level that was certainly reached

    def _place(self, measured: Figures, calendar: Calendar, guesses: bool) -> Days:
        day, first = np.arange(self.history.size), self.history.first
        stage_day = day + 1 - (calendar.opens - first).days
        active = (stage_day >= 1) & (day <= (calendar.closes - first).days)
        sprayed = np.zeros(len(day), dtype=bool)
        sprayed[[index for spray in calendar.sprays if 0 <= (index := (spray - first).days) < len(day)]] = (
            True
        )
        blind = np.logical_and.accumulate(self._gaps)
        blind = by_day(blind, self.model.day_starts)
        return Days(
            measured,
            first,
            age=day - ((calendar.planted - first).days if calendar.planted else np.nan),
            stage_day=stage_day,
            active=active,
            sprayed=sprayed,
            watched=~blind[:, 0],
            unwatched=int((blind[:, -1] & active).sum()),
            guesses=guesses,
        )

    @cached_property
    def _verdict(self) -> tuple[Array, Array]:
        value = _agreed(self.model.simulate(self.days) if self.model.simulate else self.figures["value"])
        level = _agreed(self.figures["level"])
        # A gap in the day itself must leave both its level and its figure beyond doubt.
        spoilt = (self.missing == 24) | ((self.missing > 0) & np.isnan(value + level))
        level = np.where(spoilt | np.isnan(level), Level.UNKNOWN, level).astype(int)
        return np.where(self.days.active, level, Level.LOW), np.where(spoilt, np.nan, value)

    @property
    def level(self) -> Array:
        return self._verdict[0]

    @property
    def value(self) -> Array:
        return self._verdict[1]

    def forecast(self, ahead: Weather) -> Figures:
        """The figures of each trajectory, going on from the runs and sums that measured weather began."""
        model, history = self.model, self.history
        fork = min(max((ahead.hours.start - history.span.start) // 24 - 1, 0), history.size - 1)
        start = max(fork - model.memory_days, 0)
        measured = {}
        for name, tail in model.measure(history.continued(ahead, start), model.limits).items():
            measured[name] = whole = np.empty((len(tail), history.size), dtype=tail.dtype)
            whole[:, :fork], whole[:, fork:] = self.days[name][0, :fork], tail[:, fork - start :]
        return judge(model, replace(self.days, figures=measured, guesses=False))

    def spray_due(self, today: int, future: Figures) -> date | None:
        """The day that measured weather has set or, if sooner, the one that half the trajectories reach."""
        if "due_in" not in self.figures or not self.days.active[today]:
            return None
        due = today + float(self.figures["due_in"][:, today].max())
        if future:
            reached = np.logical_or.accumulate(future["due_in"][:, today:] <= 0, axis=-1)
            likely = (reached.mean(axis=0) >= 0.5) & self.days.active[today:]
            due = np.fmin(due, today + likely.argmax() if likely.any() else np.nan)
        return self.history.first + timedelta(int(due)) if isfinite(due) else None

    def start_of(self, day: int) -> int:
        return self.history.span.start + 24 * (day + 1) + self.model.day_starts

    def day_risks(self, days: range, cautious: bool = False) -> list[DayRisk]:
        """If `cautious`, an unknown day that certainly reached the warning level shows that level."""
        model, shown = self.model, slice(days.start, days.stop)
        level = np.where(self.least >= model.warns_at, self.least, self.level) if cautious else self.level
        hours = np.where(self.missing == 24, np.nan, _agreed(self.figures["hours"]))
        bridged = by_day(self.history.bridged(model.needs), model.day_starts).any(axis=-1)
        surest = self.figures["level"][:, shown].argmin(axis=0), np.array(days, dtype=int)
        shape = self.figures["level"].shape
        columns = [np.broadcast_to(values, shape)[surest].tolist() for values in self.figures.values()]
        figures = (dict(zip(self.figures, row, strict=True)) for row in zip(*columns, strict=True))
        rows = zip(
            days,
            figures,
            level[shown].tolist(),
            _or_none(self.value[shown].round(12)),
            _or_none(hours[shown]),
            _or_none(_ranks(hours)[shown]),
            bridged[shown].tolist(),
            strict=True,
        )
        return [
            DayRisk(
                date=self.history.first + timedelta(day),
                start=start_of_hour(self.start_of(day)),
                level=_LEVELS[level],
                value=value,
                reason=self._reason(day, level, figures),
                probability=None,
                favourable_hours=hours,
                rank=rank,
                interpolated=interpolated,
            )
            for day, figures, level, value, hours, rank, interpolated in rows
        ]

    def _reason(self, day: int, level: int, figures: dict[str, float]) -> Reason:
        if not self.days.active[day]:
            return Reason("out_of_stage")
        if level == Level.UNKNOWN:
            missing = int(self.missing[day])
            return Reason("missing_hours", {"hours": missing}) if missing else Reason("earlier_gap")
        key = self.model.reason if isinstance(self.model.reason, str) else self.model.reason(figures)
        numbers = {}
        for name in _numbers_of(key):
            if not isfinite(figures[name]):
                return Reason("dry")  # there were no hours to take a mean of
            number = round(float(figures[name]), 1)
            numbers[name] = int(number) if number.is_integer() else number
        return Reason(key, numbers)


def judge(model: Model, days: Days) -> Figures:
    figures = {**days.figures, **model.judge(days, model.limits)}
    figures["level"] = figures["level"] * days.active
    return figures


def blank_risk(field: str, model: Model) -> Risk:
    incubation = disease_named(model.disease).incubation_days
    return Risk(field, model.disease, model.name, model.warns_at, incubation, (), caveat=model.caveat)


def rate_weather(
    model: Model,
    weather: Weather,
    zone: ZoneInfo,
    planted: date | None = None,
    wetness: Wetness | None = None,
    sprays: Collection[date] = (),
) -> Risk:
    """Rate every day from `planted`, which is day 1 of whatever the model counts, to the weather's last."""
    local, wetness = LocalDays.of_weather(zone, weather), wetness or Wetness()
    planted = planted or local.date_of(weather.hours[0])
    lead = max(model.lead_days + model.memory_days, RANK_DAYS)
    last = max(local.date_of(weather.hours[-1]), planted)
    history = History(weather, local, planted - timedelta(lead), last, wetness)
    if lacking := lacks(model, history.series, wetness):
        return replace(blank_risk("", model), unavailable=lacking[0])
    rating = Rating(model, history, Calendar(planted, planted, sprays=sprays))
    days = rating.day_risks(range(lead, history.size))
    return replace(blank_risk("", model), days=days, spray_due=rating.spray_due(history.size - 1, {}))


def _agreed(guesses: Array) -> Array:
    """The figure where every guess at the gaps gives the same, and NaN where they differ."""
    if len(guesses) == 1:
        return guesses[0].astype(float)
    return np.where(guesses.max(axis=0) - guesses.min(axis=0) <= 1e-12, guesses[0], np.nan)


def _ranks(hours: Array) -> Array:
    """The share of the known days before each day that had fewer hours. A tie counts half."""
    padded = np.concatenate([np.full(RANK_DAYS, np.nan), hours])
    before = padded[np.arange(RANK_DAYS)[:, None] + np.arange(len(hours))]
    known = (~np.isnan(before)).sum(axis=0)
    below = ((before < hours).sum(axis=0) + (before <= hours).sum(axis=0)) / 2
    return np.where((known >= _FEWEST_TO_RANK) & ~np.isnan(hours), below / np.maximum(known, 1), np.nan)


def _or_none(values: Array) -> Iterable[float | None]:
    return (value if isfinite(value) else None for value in values.tolist())


@cache
def _numbers_of(key: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(REASONS[key]) if name]
