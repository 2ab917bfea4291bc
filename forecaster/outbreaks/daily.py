"""What a learned model knows of each day: a summary of its weather, and the published models' figures."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from farm.quantities import Quantity
from farm.weather import Weather
from forecaster.diseases.catalogue import MODELS
from forecaster.diseases.days import Figures
from forecaster.diseases.history import History, LocalDays
from forecaster.diseases.hours import Hours
from forecaster.diseases.model import HUMIDITY, RAIN, SOIL_MOISTURE, TEMPERATURE, WETNESS
from forecaster.diseases.runs import Array, ratio, rolling_sum
from forecaster.diseases.settings import Wetness

SUMMARY = {
    "low": TEMPERATURE,
    "high": TEMPERATURE,
    "humidity": HUMIDITY,
    "rain": RAIN,
    "wind": Quantity.WIND_SPEED,
    "soil_moisture": SOIL_MOISTURE,
}
ESSENTIAL = ("low", "high", "humidity")
LEAST_HOURS = 20  # for a day to be known

# How far each hour stands from the day's low, at five o'clock, towards its high, at two.
_WARMTH = np.sin(np.pi / 2 * np.interp(range(24), (-10, 5, 14, 29), (1, 0, 1, 0))) ** 2


class Site(NamedTuple):
    """A field's past weather, by the day: the hours of a large farm would not fit in memory."""

    first: date
    figures: Figures  # NaN where a day is not known
    period: int = 0  # the days in a row of the table that it came from; 0 if its hours were measured
    row_starts: Sequence[int] = (0,)  # the day on which each of those rows begins, in order

    @classmethod
    def of(cls, weather: Weather, zone: ZoneInfo, diseases: Iterable[str]) -> "Site":
        local = LocalDays.of_weather(zone, weather)
        first, last = local.date_of(weather.hours[0]), local.date_of(weather.hours[-1])
        history = History(weather, local, first, last, Wetness())
        unknown = np.full((1, len(history.span)), np.nan)
        hours = Hours({quantity: history.series.get(quantity, unknown) for quantity in SUMMARY.values()})
        return cls(first, daily_figures(summarise(hours), hours, figure_names(*diseases)))

    def known_on(self, days: Array) -> Array:
        """The last day whose weather was known on each of these. A week's row is not, until the week ends."""
        began = np.take(self.row_starts, np.searchsorted(self.row_starts, days, "right") - 1)
        return np.where((began <= days) & (days < began + self.period - 1), began - 1, days)


def measured(hours: Hours, names: Iterable[str]) -> Hours:
    """Only what lies behind these figures, with gaps left as gaps."""
    return Hours({SUMMARY[name]: hours.measured(SUMMARY[name]) for name in names if name in SUMMARY})


def summarise(hours: Hours) -> Figures:
    special = {"low": hours.low, "high": hours.high, "rain": hours.total(hours[RAIN])}
    return {
        name: np.where(
            hours.count(~np.isnan(hours[quantity])) >= LEAST_HOURS,
            special[name] if name in special else hours.mean(hours[quantity]),
            np.nan,
        )
        for name, quantity in SUMMARY.items()
    }


def smooth(summary: Figures, days: int) -> Figures:
    """Days as a table with this many to a row would give them."""
    return {
        name: ratio(rolling_sum(np.nan_to_num(values), days), rolling_sum(~np.isnan(values), days))
        for name, values in summary.items()
    }


def draw_hours(summary: Figures) -> Hours:
    """Typical days with this summary: the air holds the same water all day, but for what falls as dew."""
    low, high, humidity, rain = (
        np.concatenate([summary[name][:, :1], summary[name]], axis=1)[..., None]  # with a day to lead in
        for name in (*ESSENTIAL, "rain")
    )
    temperature = low + (high - low) * _WARMTH
    relative = np.exp(-17.625 * temperature / (243.04 + temperature))
    for _ in range(20):  # capping at 100 lowers the mean, so rescale until it settles
        relative = np.minimum(relative * humidity / relative.mean(axis=-1, keepdims=True), 100)
    series = {TEMPERATURE: temperature, HUMIDITY: relative, RAIN: rain * (np.arange(24) == 15)}
    return Hours({quantity: values.reshape(len(values), -1) for quantity, values in series.items()})


def figure_names(*diseases: str) -> list[str]:
    """The summary, and then each published model of these diseases that needs no setting."""
    published = (model for model in MODELS.values() if model.disease in diseases)
    return [*SUMMARY, *(model.name for model in published if None not in model.limits.values())]


def daily_figures(summary: Figures, hours: Hours, names: Iterable[str]) -> Figures:
    return {name: summary[name] if name in SUMMARY else _published(name, summary, hours) for name in names}


def _published(name: str, summary: Figures, hours: Hours) -> Array:
    """The model's own figure for the day or, if that is a season's sum, its favourable hours."""
    model = MODELS[name]
    figures = model.measure(hours, model.limits)
    needs = {HUMIDITY if quantity == WETNESS else quantity for quantity in model.needs}
    unknown = np.isnan(sum(summary[name] for name in SUMMARY if SUMMARY[name] in needs))
    return np.where(unknown, np.nan, np.nan_to_num(figures.get("value", figures["hours"])))
