"""Fusarium head blight of wheat: three models around flowering."""

from functools import partial
from typing import Annotated, Literal

import numpy as np

from farm.settings import Word
from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import HUMID, Hours
from forecaster.diseases.model import HUMIDITY, RAIN, TEMPERATURE, Limits, Model, Threshold
from forecaster.diseases.runs import Array, between, earlier, settle
from forecaster.diseases.tables import grade, levels
from forecaster.diseases.thresholds import fraction

_RESISTANCE = {
    "very_susceptible": 0,
    "susceptible": -0.82795556,
    "moderately_susceptible": -1.4812696,
    "moderately_resistant": -1.8484537,
}


def _logistic(score: Array) -> Array:
    result: Array = 1 / (1 + np.exp(-score))
    return result


def _flowering(days: Days) -> Array:
    return between(days.stage_day, 1, 10)


def _judge_del_ponte(days: Days, limits: Limits) -> Figures:
    rainy, humidity = days["rain"] > 0.3, days["humidity"]
    wet, humid = rainy & (humidity > 80), ~rainy & (humidity > 85)
    both_rainy = rainy & earlier(rainy) & (settle((humidity + earlier(humidity)) / 2) > 80)
    event = (both_rainy | (wet & earlier(humid)) | (humid & earlier(wet))) & _flowering(days)
    anthers = 0.8 * np.exp(-((days.stage_day - 6) ** 2) / 8)
    infected = np.where(event, anthers * 0.001029 * np.exp(0.1957 * days["temperature"]), 0)
    return {"level": levels(event, event), "value": infected.cumsum(axis=-1)}


def _measure_de_wolf(hours: Hours, limits: Limits) -> Figures:
    return {"hours": hours.count((hours.humidity > HUMID) & between(hours.temperature, 15, 30))}


def _judge_de_wolf(days: Days, limits: Limits) -> Figures:
    total = (days["hours"] * _flowering(days)).cumsum(axis=-1)
    chance = _logistic(-3.3756 + 6.8128 * total / 136)
    level = levels(chance > limits["epidemic"] / 2, chance > limits["epidemic"]) * _flowering(days)
    return {"level": level, "value": chance, "total": total}


def shah_probability(humidity: Array, cultivar: str) -> Array:
    return _logistic(-3.6432643 + _RESISTANCE[cultivar] + 0.051459669 * humidity)


def _judge_shah(days: Days, limits: Limits) -> Figures:
    humidity = days.mean("humidity", 14)
    chance = shah_probability(humidity, limits["cultivar"])
    return {"level": grade(chance, limits["moderate"], limits["high"]), "value": chance, "humidity": humidity}


_head_blight = partial(
    Model, disease="head_blight", crops=("wheat",), stages=("flowering", "milk"), counts_days=True
)

MODELS = (
    _head_blight(
        name="de_wolf",
        title="De Wolf's model of the days after flowering",
        needs=(TEMPERATURE, HUMIDITY),
        source="De Wolf et al. 2003, Phytopathology 93:428",
        holds="Fitted in the United States.",
        rule="The chance of an epidemic, from the hours above 90 % humidity at 15-30 °C in the first 10 "
        "days of flowering. High above 0.36, and moderate above half of that.",
        unit="probability",
        measure=_measure_de_wolf,
        judge=_judge_de_wolf,
        reason="flowering_hours",
        thresholds={"epidemic": fraction(0.36, "chance above which an epidemic is predicted")},
        lead_days=9,
    ),
    _head_blight(
        name="shah",
        title="Shah's model of the fortnight before flowering",
        needs=(HUMIDITY,),
        source="Shah, De Wolf, Paul & Madden, as used by the Crop Protection Network's Crop Risk Tool",
        holds="Fitted in the United States.",
        rule="The chance of an epidemic in wheat that flowers on the day, from 14 days' mean humidity. "
        "Moderate from 0.24, and high from 0.32.",
        unit="probability",
        measure=lambda hours, limits: hours.daily_means,
        judge=_judge_shah,
        reason="fortnight_humidity",
        thresholds={
            "cultivar": Threshold(
                "susceptible",
                ", ".join(_RESISTANCE),
                Annotated[
                    Literal[
                        "very_susceptible", "susceptible", "moderately_susceptible", "moderately_resistant"
                    ],
                    Word,
                ],
            ),
            "moderate": fraction(0.24, "chance that makes a moderate level"),
            "high": fraction(0.32, "chance that makes a high level"),
        },
        ascending=(("moderate", "high"),),
        lead_days=14,
    ),
    _head_blight(
        name="del_ponte",
        title="Del Ponte's simplified model",
        needs=(TEMPERATURE, HUMIDITY, RAIN),
        source="Del Ponte, Fernandes & Pavan 2005, Fitopatol. Bras. 30:634, as simplified in the R4PDE "
        "textbook",
        holds="Made for southern Brazil. It leaves out how many spores are in the air.",
        rule="Two wet days in a row during flowering are an infection event, and high. The value is the "
        "share of spikelets infected so far.",
        unit="share infected",
        measure=lambda hours, limits: hours.daily_means,
        judge=_judge_del_ponte,
        reason=lambda day: "anther_infection" if day["level"] else "no_anther_infection",
        lead_days=1,
    ),
)
