"""Early blight of tomato and potato: TOMCAST, FAST and P-days."""

from functools import cache, partial

import numpy as np

from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import HUMID, NOON, Hours
from forecaster.diseases.model import HUMIDITY, RAIN, TEMPERATURE, WETNESS, Limits, Model
from forecaster.diseases.runs import Array, between, rolling_sum, settle
from forecaster.diseases.sprays import due_at_interval, explain_sum, first_spray, may_have_reached, spray_sum
from forecaster.diseases.tables import HoursTable, grade, levels, one_each
from forecaster.diseases.thresholds import amount, number


@cache
def severity_table(min_temperature: float = 13) -> HoursTable:
    return HoursTable(
        {
            min_temperature: one_each(7, 16, 21),
            18: one_each(4, 9, 16, 23),
            21: one_each(3, 6, 13, 21),
            26: one_each(4, 9, 16, 23),
            30: {},
        }
    )


def score_wet_hours(hours: Hours, table: HoursTable) -> Figures:
    """Score all of a noon day's wet hours together, at their mean temperature."""
    count, mean = hours.count(hours.wet, NOON), hours.mean(hours.temperature, NOON, hours.wet)
    return {"value": table(mean, count), "hours": count, "temperature": mean}


def _measure_fast(hours: Hours, limits: Limits) -> Figures:
    daily = hours.daily_means
    rain_inputs = {
        "mean": daily["temperature"],
        "rain": daily["rain"],
        "humid": hours.count(hours.humidity > HUMID),
    }
    return score_wet_hours(hours, severity_table()) | rain_inputs


def _judge_fast(days: Days, limits: Limits) -> Figures:
    moist = (days.total("humid", 5) > 60).astype(int) + (days.total("rain", 7) > 25)
    rain_score = rolling_sum(np.where(days.mean("mean", 5) > 22, moist + 1, 1) * (moist > 0) * days.active, 5)
    values = days.counted("value")
    total, week, grown = values.cumsum(axis=-1), rolling_sum(values, 7), days.stage_day > 35
    started = may_have_reached(days, total, limits["first_spray"]) & grown
    advised = started & ((week >= limits["spray_at"]) | (rain_score >= limits["rain_score"]))
    spray = advised | first_spray((total >= limits["first_spray"]) & grown, advised)
    return {
        "level": levels(started & (week >= limits["caution_at"]), spray),
        "week": week,
        "rain_score": rain_score,
        "due_in": due_at_interval(days, np.where(spray, 7, np.nan)),
    }


def growth_rate(temperature: Array) -> Array:
    width = np.where(temperature < 21, 196, 81)
    return np.where(between(temperature, 7, 30), 10 * (1 - (temperature - 21) ** 2 / width), 0)


def pdays(low: Array, high: Array) -> Array:
    middle = growth_rate((2 * low + high) / 3) + growth_rate((low + 2 * high) / 3)
    total: Array = 5 * growth_rate(low) + 8 * middle + 3 * growth_rate(high)
    return total / 24


def _measure_pdays(hours: Hours, limits: Limits) -> Figures:
    return {"value": pdays(hours.low, hours.high), "hours": hours.count(between(hours.temperature, 7, 30))}


def _judge_pdays(days: Days, limits: Limits) -> Figures:
    total = settle((days["value"] * days.active).cumsum(axis=-1))
    return {"level": grade(total, limits["first_spray"] - 50, limits["first_spray"]), "total": total}


_early_blight = partial(
    Model,
    disease="early_blight",
    sums_season=True,
    crops=("tomato", "potato"),
    stages=("emergence", "harvest"),
)

MODELS = (
    _early_blight(
        name="tomcast",
        title="TOMCAST",
        needs=(TEMPERATURE, WETNESS),
        source="Pitblado 1992, Ridgetown College, Ontario",
        holds="Made for tomatoes in Ontario. For potato in a cool climate, Abuley & Nielsen 2017 lower "
        "`min_temperature` to 10.",
        rule="A day's wet hours earn disease severity values (DSV). Their sum since the last spray is "
        "moderate from 15 and high at 20.",
        unit="DSV",
        measure=lambda hours, limits: score_wet_hours(hours, severity_table(limits["min_temperature"])),
        judge=lambda days, limits: spray_sum(days, limits["caution_at"], limits["spray_at"]),
        reason=explain_sum,
        thresholds={
            "caution_at": amount(15, "sum that makes a moderate level"),
            "spray_at": amount(20, "sum at which a spray is due"),
            "min_temperature": number(0, 17)(13, "where the table's coolest band starts, °C"),
        },
        day_starts=NOON,
    ),
    _early_blight(
        name="fast",
        title="FAST",
        needs=(TEMPERATURE, WETNESS, HUMIDITY, RAIN),
        source="Madden, Pennypacker & MacNab 1978, Phytopathology 68:1354. The rain score and the rule for "
        "the first spray are unverified",
        holds="Made for tomatoes in Pennsylvania.",
        rule="Low until the season has 35 severity values and the crop has stood 5 weeks. Then high while "
        "the last 7 days have 14, or the last 5 a rain score of 8. Sprays are put a week apart.",
        unit="severity values",
        measure=_measure_fast,
        judge=_judge_fast,
        reason="fast_sums",
        thresholds={
            "first_spray": amount(35, "the season's severity values at the first spray"),
            "caution_at": amount(11, "severity values in 7 days that make a moderate level"),
            "spray_at": amount(14, "severity values in 7 days at which to spray"),
            "rain_score": amount(8, "rain score in 5 days at which to spray"),
        },
        caveat="unverified",
        counts_days=True,
        day_starts=NOON,
        lead_days=11,
    ),
    _early_blight(
        name="pdays",
        title="Potato P-days",
        crops=("potato",),
        needs=(TEMPERATURE,),
        source="Sands, Hackett & Nix 1979, Field Crops Res. 2:309; Pscheidt & Stevenson 1986, Plant Dis. "
        "70:915",
        holds="Wisconsin. It measures the crop's age, not the weather's wetness.",
        rule="The crop's growth from each day's low and high. High from 300 since emergence, when sprays "
        "start, and moderate from 50 before that.",
        unit="P-days",
        measure=_measure_pdays,
        judge=_judge_pdays,
        reason="pdays_sum",
        thresholds={"first_spray": amount(300, "P-days at the first spray; 400 suits late varieties")},
        counts_days=True,
    ),
)
