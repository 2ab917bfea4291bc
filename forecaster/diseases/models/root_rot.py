"""Phytophthora and Pythium root rot: a house rule on saturated soil."""

import numpy as np

from farm.crops import CROPS
from farm.quantities import Quantity
from farm.risks import Level
from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import Hours
from forecaster.diseases.model import SOIL_MOISTURE, TEMPERATURE, Limits, Model
from forecaster.diseases.runs import between, spells
from forecaster.diseases.tables import grade
from forecaster.diseases.thresholds import fraction, hours_of_run

_SEEDLING_DAYS = 21


def _measure(hours: Hours, limits: Limits) -> Figures:
    saturated = hours[SOIL_MOISTURE] >= round(0.95 * limits["saturated"], 6)
    soil = hours.measured(Quantity.SOIL_TEMPERATURE)
    spell = spells(saturated, np.where(np.isnan(soil), hours.temperature, soil))
    run = hours.highest(spell.hours * between(spell.temperature, 10, 32))
    count = hours.count(saturated)
    return {"value": run, "run": run, "hours": count, "broken": count < 24}


def _judge(days: Days, limits: Limits) -> Figures:
    older = grade(days["run"], limits["hours"], limits["high_hours"])
    seedlings = grade(days["run"], limits["seedling_hours"], limits["hours"])
    return {"level": np.where(days.age < _SEEDLING_DAYS, seedlings, older)}


MODELS = (
    Model(
        name="root_rot_rule",
        title="Root rot in saturated soil",
        disease="root_rot",
        crops=tuple(name for name, crop in CROPS.items() if "root_rot" in crop.diseases),
        needs=(SOIL_MOISTURE, TEMPERATURE),
        source="After Kuan & Erwin 1982, Phytopathology 72:543, and Gisi et al. 1980, Phytopathology 70:301",
        holds="Never validated in the field, and never for flooded rice.",
        rule="Hours in a row at 95 % of saturation and a mean of 10-32 °C, in the soil or else the air. "
        "Moderate from 24, and high from 48. For seedlings under 3 weeks old, from 6 and 24.",
        unit="hours in a row",
        measure=_measure,
        judge=_judge,
        reason="saturated_soil",
        thresholds={
            "saturated": fraction(None, "what this probe reads in saturated soil, m³/m³"),
            "seedling_hours": hours_of_run(6, "hours that make a moderate level for seedlings"),
            "hours": hours_of_run(24, "hours that make a moderate level, or a high one for seedlings"),
            "high_hours": hours_of_run(48, "hours that make a high level"),
        },
        ascending=(("seedling_hours", "hours", "high_hours"),),
        warns_at=Level.MODERATE,
        caveat="house rule",
    ),
)
