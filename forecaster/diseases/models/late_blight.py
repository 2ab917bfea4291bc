"""Late blight of potato and tomato: BLITECAST, Smith, Hutton and SimCast."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import numpy as np

from farm.settings import Word
from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import HUMID, NOON, Hours
from forecaster.diseases.model import HUMIDITY, RAIN, TEMPERATURE, Limits, Model, Threshold
from forecaster.diseases.runs import rolling_sum, run_length
from forecaster.diseases.sprays import due_at_interval, explain_sum, first_spray, may_have_reached, spray_sum
from forecaster.diseases.tables import HoursTable, above, levels, one_each
from forecaster.diseases.thresholds import amount, celsius, hours_of_day, percent

SEVERITY_VALUES = HoursTable(
    {
        7.2: one_each(16, 19, 22, 25),
        above(11.6): one_each(13, 16, 19, 22),
        above(15.0): one_each(10, 13, 16, 19),
        above(26.6): {},
    }
)

# BLITECAST's advice, by the week's severity values from 0 to 7 or more. Above 1 it is a spray interval.
_NO_SPRAY, _ALERT = 0, 1
_ADVICE = np.array(
    [
        [_NO_SPRAY, _NO_SPRAY, _NO_SPRAY, _NO_SPRAY, _ALERT, 7, 7, 5],  # under 5 rain-favourable days
        [_NO_SPRAY, _NO_SPRAY, _NO_SPRAY, _ALERT, 7, 5, 5, 5],
    ]
)

BLIGHT_UNITS = {
    "susceptible": HoursTable(
        {
            3: one_each(10, 13, 16, 19),
            above(7.5): one_each(7, 8, 10, 11, 13, 16),
            above(12.5): {7: 5, 10: 6, 13: 7},
            above(22.5): one_each(7, 10, 13, 16, 19),
            above(27): {},
        }
    ),
    "moderately_susceptible": HoursTable(
        {
            3: one_each(13),
            above(7.5): one_each(7, 10, 13, 16, 19),
            above(12.5): one_each(7, 8, 9, 10, 11, 13),
            above(22.5): one_each(10, 19),
            above(27): {},
        }
    ),
    "moderately_resistant": HoursTable(
        {
            3: one_each(19),
            above(7.5): one_each(10, 13, 16),
            above(12.5): one_each(7, 8, 9, 10, 13),
            above(22.5): one_each(16),
            above(27): {},
        }
    ),
}
_UNITS_TO_EXCEED = dict(zip(BLIGHT_UNITS, (30, 35, 40), strict=True))


def _score_runs(hours: Hours, limits: Limits, table: HoursTable) -> Figures:
    runs = hours.runs(hours.humidity >= limits["humidity"], NOON)
    score = runs.total(table(runs.temperature, runs.hours))
    return {"value": score, "hours": runs.total(runs.hours), "run": runs.longest()}


def _measure_blitecast(hours: Hours, limits: Limits) -> Figures:
    daily = {
        "low": hours.low,
        "mean": hours.daily_means["temperature"],
        "rain": hours.total(hours.gauged_rain),
    }
    gauged = hours.count(~np.isnan(hours.measured(RAIN)), NOON) > 0
    return _score_runs(hours, limits, SEVERITY_VALUES) | daily | {"gauged": gauged}


def _judge_blitecast(days: Days, limits: Limits) -> Figures:
    rainy = (
        (days.mean("mean", 5) < 25.5) & (days.total("rain", 10) >= 30) & (days["low"] >= 7.2) & days.active
    )
    values = days.counted("value")
    total, week, rain_days = values.cumsum(axis=-1), rolling_sum(values, 7), rolling_sum(rainy, 7)
    by_severity = total >= limits["first_spray"]
    reached = by_severity | np.logical_or.accumulate(run_length(rainy) >= 10, axis=-1)
    started = reached | may_have_reached(days, total, limits["first_spray"])
    advice = _ADVICE[(rain_days >= 5).astype(int), np.minimum(week, 7).astype(int)] * started
    first = first_spray(reached, advice > _ALERT)
    interval = np.where(advice > _ALERT, advice, np.where(first, 7, np.nan))
    return {
        "level": levels(advice == _ALERT, first | (advice > _ALERT)),
        "total": total,
        "week": week,
        "rain_days": rain_days,
        "started": started,
        "first": first,
        "by_severity": by_severity,
        "interval": interval,
        "due_in": due_at_interval(days, interval),
    }


def _explain_blitecast(day: Mapping[str, float]) -> str:
    if not day["started"]:
        return "blitecast_waiting"
    if day["first"]:
        return "blitecast_first_spray" if day["by_severity"] else "blitecast_first_spray_by_rain"
    advice = ("blitecast_no_spray", "blitecast_alert", "blitecast_spray")[int(day["level"])]
    return advice if day["gauged"] else f"{advice}_no_gauge"


def _measure_period(hours: Hours, limits: Limits) -> Figures:
    humid = hours.count(hours.humidity >= limits["humidity"])
    return {"value": humid, "hours": humid * (hours.low >= limits["min_temperature"]), "low": hours.low}


def _judge_period(days: Days, limits: Limits, near_miss: int = 0) -> Figures:
    hours = np.where(days.watched, days["hours"], days.least("hours"))
    run = run_length(hours >= limits["humid_hours"])
    return {"level": levels(days["hours"] >= limits["humid_hours"] - near_miss, run >= 2), "days": run}


def _judge_simcast(days: Days, limits: Limits) -> Figures:
    limit = _UNITS_TO_EXCEED[limits["cultivar"]] + 1
    return spray_sum(days, caution=limit * 2 / 3, limit=limit, soonest=6)


_HUMID = {"humidity": percent(HUMID, "least humidity of a humid hour, %")}

_late_blight = partial(
    Model,
    disease="late_blight",
    crops=("potato", "tomato"),
    needs=(TEMPERATURE, HUMIDITY),
    stages=("emergence", "harvest"),
)

_HUTTON = _late_blight(
    name="hutton",
    title="Hutton criteria",
    source="Dancey et al. 2017",
    holds="Britain and Ireland. It has no upper temperature, so in the tropics it fires nearly every day.",
    rule="A day with a low of 10 °C or more and 6 humid hours is moderate. A second in a row is a period, "
    "and high.",
    unit="humid hours",
    measure=_measure_period,
    judge=_judge_period,
    reason=lambda day: "humid_days" if day["days"] > 1 else "humid_day",
    thresholds={
        **_HUMID,
        "min_temperature": celsius(10, "least low of a qualifying day, °C"),
        "humid_hours": hours_of_day(6, "its least humid hours"),
    },
    lead_days=1,
)

MODELS = (
    _late_blight(
        name="blitecast",
        title="BLITECAST",
        source="Krause, Massie & Hyre 1975, Plant Dis. Rep. 59:95; Wallin 1962; Hyre 1954",
        holds="Made for the north-eastern United States. Too slow for cool, oceanic summers. Without a rain "
        "gauge no day is rain-favourable.",
        rule="Each humid run earns severity values. Low until the season has 18, or 10 rain-favourable "
        "days in a row. Then the spray table rates the last 7 days: moderate for an alert, and high for a "
        "spray.",
        unit="severity values",
        measure=_measure_blitecast,
        judge=_judge_blitecast,
        reason=_explain_blitecast,
        thresholds={**_HUMID, "first_spray": amount(18, "the season's severity values at the first spray")},
        day_starts=NOON,
        lead_days=10,
        sums_season=True,
    ),
    _HUTTON,
    replace(
        _HUTTON.tuned(humid_hours=11),
        name="smith",
        title="Smith period",
        source="Smith 1956, Plant Pathol. 5:83",
        rule="A day with a low of 10 °C or more and 11 humid hours is moderate, as is a near miss of 10. A "
        "second full day in a row is a period, and high.",
        judge=partial(_judge_period, near_miss=1),
    ),
    _late_blight(
        name="simcast",
        title="SimCast blight units",
        source="Fry, Apple & Bruhn 1983, Phytopathology 73:1054, without its fungicide units",
        holds="Made for New York State.",
        rule="Each humid run earns blight units. High when their sum exceeds 30, 35 or 40, by cultivar, "
        "more than 5 days after the last spray. Moderate from two thirds of that.",
        unit="blight units",
        measure=lambda hours, limits: _score_runs(hours, limits, BLIGHT_UNITS[limits["cultivar"]]),
        judge=_judge_simcast,
        reason=explain_sum,
        thresholds={
            **_HUMID,
            "cultivar": Threshold(
                "susceptible",
                ", ".join(BLIGHT_UNITS),
                Annotated[Literal["susceptible", "moderately_susceptible", "moderately_resistant"], Word],
            ),
        },
        day_starts=NOON,
        sums_season=True,
    ),
)
