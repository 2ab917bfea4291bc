"""Run a model over measured weather, gaps and all, and on into a forecast."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import starmap
from math import isfinite
from zoneinfo import ZoneInfo

import numpy as np

from farm.clock import start_of_hour
from farm.diseases import disease_named
from farm.quantities import Quantity
from farm.risks import DayRisk, Level, Reason, Risk
from farm.weather import Weather
from forecaster.diseases.days import Days, Figures
from forecaster.diseases.explain import RANK_DAYS, ranks, reasons
from forecaster.diseases.history import Future, History, LocalDays
from forecaster.diseases.model import HUMIDITY, WETNESS, Model
from forecaster.diseases.runs import Array
from forecaster.diseases.settings import Wetness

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
        self._cover = history.cover(model.needs, model.day_starts)
        measured = model.measure(history.hours(not self._cover.complete, model.ideal), model.limits)
        self.days = self._place(measured, calendar)
        self.figures = judge(model, self.days)

    def _place(self, measured: Figures, calendar: Calendar) -> Days:
        day, first = np.arange(self.history.size), self.history.first
        stage_day = day + (1 - (calendar.opens - first).days)
        active = (stage_day >= 1) & (day <= (calendar.closes - first).days)
        sprayed = np.zeros(len(day), dtype=bool)
        for spray in calendar.sprays:
            sprayed |= day == (spray - first).days
        return Days(
            measured,
            first,
            age=day - ((calendar.planted - first).days if calendar.planted else np.nan),
            stage_day=stage_day,
            active=active,
            sprayed=sprayed,
            watched=self._cover.watched,
            unwatched=int(np.count_nonzero(self._cover.unwatched & active)),
            guesses=not self._cover.complete,
        )

    def verdicts(self, cautious: bool = False) -> tuple[Array, Array]:
        """Each day's level, and its value or NaN.

        If `cautious`, an unknown day that certainly reached the warning level shows that level.
        """
        model, levels, missing = self.model, self.figures["level"], self._cover.missing
        value = _agreed(model.simulate(self.days, self.figures) if model.simulate else self.figures["value"])
        if self._cover.complete:
            return levels[0], value
        level, least = _agreed(levels), levels.min(axis=0)
        # A gap in the day itself must leave both its level and its figure beyond doubt.
        spoilt = (missing == 24) | ((missing > 0) & np.isnan(value + level))
        unknown = (spoilt | np.isnan(level)) & self.days.active & ~(cautious & (least >= model.warns_at))
        return np.where(unknown, Level.UNKNOWN.value, least), np.where(spoilt, np.nan, value)

    def forecast(self, future: Future) -> Figures:
        """Each trajectory's figures, going on from the runs and sums that measured weather began.

        They end on the history's last day, and reach back only as far as the model needs.
        """
        model, fork = self.model, future.fork
        if not self.days.active[max(fork - 1, 0) :].any():
            return {"level": np.zeros((1, self.history.size), dtype=int)}
        start = min(
            max(fork - model.memory_days, 0), self._last("broken", fork) if "broken" in self.figures else fork
        )
        counted_from = min(int(self.days.active.argmax()), fork) if model.sums_season else fork
        restart = self._last("restarts", fork) if "restarts" in self.figures else 0
        first = restart or max(counted_from - model.lead_days - 1, 0)
        measured = {}
        for name, tail in model.measure(future.hours(start), model.limits).items():
            # Sums go on from what they had certainly reached, as they do in the measured rating.
            past = self.days.least(name) if name == "value" else self.days[name]
            measured[name] = whole = np.empty((len(tail), self.history.size - first), dtype=tail.dtype)
            whole[:, : fork - first] = past[0, first:fork]
            whole[:, fork - first :] = tail[:, fork - start :]
        return judge(model, self.days.since(first, measured, restarted=restart > 0))

    def _last(self, flag: str, before: int) -> int:
        """The last day on which this figure held, or else the first day of all."""
        days = np.flatnonzero(self.figures[flag][0, :before])
        return int(days[-1]) if len(days) else 0

    def spray_due(self, today: int, future: Figures) -> date | None:
        """The day that measured weather has set or, if sooner, the one that half the trajectories reach."""
        if "due_in" not in self.figures or not self.days.active[today]:
            return None
        due = today + float(self.figures["due_in"][:, today].max())
        if "due_in" in future:
            reached = np.logical_or.accumulate(future["due_in"][:, today - self.history.size :] <= 0, axis=-1)
            likely = (reached.mean(axis=0) >= 0.5) & self.days.active[today:]
            due = np.fmin(due, today + likely.argmax() if likely.any() else np.nan)
        return self.history.first + timedelta(int(due)) if isfinite(due) else None

    def start_of(self, day: int) -> int:
        return self.history.span.start + 24 * (day + 1) + self.model.day_starts

    def day_risks(self, days: range, cautious: bool = False, ranked: bool = False) -> list[DayRisk]:
        shown = slice(days.start, days.stop)
        levels, values = self.verdicts(cautious)
        hours = np.where(self._cover.missing == 24, np.nan, _agreed(self.figures["hours"]))
        rows = zip(
            _dates(self.history.first + timedelta(days.start), len(days)),
            _starts(self.start_of(days.start), len(days)),
            map(_LEVELS.__getitem__, levels[shown].tolist()),
            _or_none(values[shown].round(12)),
            self._reasons(shown, levels[shown]),
            [None] * len(days),
            _or_none(hours[shown]),
            _or_none(ranks(hours, shown)) if ranked else [None] * len(days),
            self._cover.bridged[shown].tolist(),
            strict=True,
        )
        return list(starmap(DayRisk, rows))

    def _reasons(self, shown: slice, levels: Array) -> list[Reason]:
        # Of several guesses at the gaps, the one with the lowest level explains what is certain.
        shape = self.figures["level"].shape
        surest = (
            (self.figures["level"][:, shown].argmin(axis=0), np.r_[shown]) if shape[0] > 1 else (0, shown)
        )
        figures = {
            name: (values if values.shape == shape else np.broadcast_to(values, shape))[surest]
            for name, values in self.figures.items()
        }
        found = reasons(self.model, figures)
        for index in np.flatnonzero(levels == Level.UNKNOWN.value).tolist():
            missing = int(self._cover.missing[shown][index])
            found[index] = Reason("missing_hours", {"hours": missing}) if missing else Reason("earlier_gap")
        for index in np.flatnonzero(~self.days.active[shown]).tolist():
            found[index] = Reason("out_of_stage")
        return found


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
    days = rating.day_risks(range(lead, history.size), ranked=True)
    return replace(blank_risk("", model), days=days, spray_due=rating.spray_due(history.size - 1, {}))


def _agreed(guesses: Array) -> Array:
    """The figure where every guess at the gaps gives the same, and NaN where they differ."""
    if len(guesses) == 1:
        return np.asarray(guesses[0], dtype=float)
    return np.where(guesses.max(axis=0) - guesses.min(axis=0) <= 1e-12, guesses[0], np.nan)


def _or_none(values: Array) -> list[float | None]:
    return [value if value == value else None for value in values.tolist()]


@lru_cache(maxsize=16)
def _dates(first: date, count: int) -> list[date]:
    return [first + timedelta(day) for day in range(count)]


@lru_cache(maxsize=16)
def _starts(hour: int, count: int) -> list[datetime]:
    return [start_of_hour(hour + 24 * day) for day in range(count)]
