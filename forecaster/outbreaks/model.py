"""A learned model as the daemon serves it: one more disease model."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from farm.clock import hour_of
from farm.errors import Failure
from farm.risks import Level
from farm.weather import Weather
from forecaster.diseases.catalogue import MODELS
from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import HUMID, Hours
from forecaster.diseases.model import HUMIDITY, TEMPERATURE, Limits, Model
from forecaster.diseases.runs import Array
from forecaster.diseases.tables import grade
from forecaster.outbreaks.daily import SUMMARY, daily_figures, draw_hours, measured, smooth, summarise
from forecaster.outbreaks.features import WINDOW_DAYS, calendar_of, day_of_year, weather_steps
from learning.folder import CARD, Card, until_retrained
from learning.serving import load_network

log = logging.getLogger(__name__)

NETWORK = "model.onnx"
MODERATE_ODDS = 0.5  # of the usual odds, from which a day is high
LEAST_SHARE = 0.8  # of the window's hours, for the model to take over

_BATCH = 256  # to bound the memory


class OutbreakCard(Card):
    disease: str
    crops: tuple[str, ...]
    figures: tuple[str, ...]
    period: int  # the days in a row of the weather that it learned from; 0 for hourly weather
    weeks: tuple[int, ...]  # of the year, from 0, that its records cover
    usual_odds: float  # of an outbreak, in its records
    settings: dict[str, str]


def folder_of(state_dir: Path, disease: str) -> Path:
    return state_dir / "models" / "outbreaks" / disease


def week_of_year(dates: Array) -> Array:
    result: Array = np.minimum(day_of_year(dates) // 7, 51)
    return result


class Learned:
    def __init__(self, folder: Path) -> None:
        self.card = card = OutbreakCard.read(folder)
        try:
            published = [MODELS[name] for name in card.figures if name not in SUMMARY]
            self._network = load_network(folder / NETWORK)
        except Exception as error:  # ONNX Runtime's errors have no narrower common class
            raise Failure(f"cannot load the model in {folder}: {error}") from error
        self.model = Model(
            name="learned",
            title="The farm's own model",
            disease=card.disease,
            crops=card.crops,
            needs=(TEMPERATURE, HUMIDITY),  # days ahead with no forecast of the rest count as average ones
            source=card.command,
            holds="On this farm, in the weeks of the year that its records cover.",
            rule=f"{card.description} High where it is above the records' average, and moderate from half "
            "those odds.",
            unit="% chance",
            measure=self._measure,
            judge=self._judge,
            reason="learned",
            memory_days=card.period + max((model.memory_days for model in published), default=0),
            lead_days=WINDOW_DAYS,
        )

    def is_ready(self, weather: Weather, now: datetime) -> bool:
        """Whether its records cover this time of year, and the field has the weather that it reads."""
        window = weather.during(range(hour_of(now) - 24 * WINDOW_DAYS, hour_of(now)))
        return week_of_year(np.array(now.date(), "M8[D]")) in self.card.weeks and all(
            quantity in window and (~np.isnan(window[quantity])).mean() >= LEAST_SHARE
            for name, quantity in SUMMARY.items()
            if name in self.card.figures
        )

    def _measure(self, hours: Hours, limits: Limits) -> Figures:
        seen = measured(hours, self.card.figures)
        summary = summarise(seen)
        if self.card.period:  # show it the weather as coarsely as it saw it in training
            summary = smooth(summary, self.card.period)
            seen = draw_hours(summary)
        return daily_figures(summary, seen, self.card.figures) | {
            "hours": hours.count(hours.humidity >= HUMID)
        }

    def _judge(self, days: Days, limits: Limits) -> Figures:
        figures = {name: days[name] for name in self.card.figures}
        table = np.nan_to_num(np.stack(list(figures.values())), nan=-np.inf)
        # Trajectories share their past, which is scored once.
        forked = np.logical_or.accumulate((table != table[:, :1]).any(axis=(0, 1)))
        score = np.empty(table.shape[1:])
        score[:, ~forked] = self._score({name: each[:1] for name, each in figures.items()}, days, ~forked)
        score[:, forked] = self._score(figures, days, forked)
        odds = self.card.usual_odds * np.exp(score)
        percent = np.rint(100 * odds / (1 + odds))
        level = np.where(np.isnan(score), Level.UNKNOWN, grade(score, np.log(MODERATE_ODDS), 1e-9))
        return {"level": level, "value": percent, "percent": percent}

    def _score(self, figures: Figures, days: Days, wanted: Array) -> Array:
        steps = weather_steps(figures, np.flatnonzero(wanted))
        calendar = calendar_of(days.dates[wanted])
        scores = np.full(steps.shape[:2], np.nan)
        known = np.argwhere(~np.isnan(steps).any(axis=(2, 3)))
        for start in range(0, len(known), _BATCH):
            member, day = known[start : start + _BATCH].T
            inputs = {"steps": steps[member, day], "calendar": calendar[day]}
            scores[member, day] = self._network.run(None, inputs)[0]
        return scores


def learned_models(state_dir: Path) -> Iterator[Learned]:
    """Each is loaded once, and again when it is replaced."""
    for card in sorted(folder_of(state_dir, "").glob(f"*/{CARD}")):
        with suppress(FileNotFoundError):  # it is being replaced
            if learned := _load(card.parent):
                yield learned


def ready_models(state_dir: Path, weather: Weather, now: datetime) -> list[Model]:
    """Those that can rate this field today. Wherever one cannot, its disease's published model carries on."""
    return [learned.model for learned in learned_models(state_dir) if learned.is_ready(weather, now)]


@until_retrained
def _load(folder: Path) -> Learned | None:
    try:
        return Learned(folder)
    except Failure as error:
        log.error("%s; the published model carries on until that folder is removed or replaced", error)
        return None
