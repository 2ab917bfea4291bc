"""Tobacco blue mold: a house rule for the local weather."""

import numpy as np

from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import NOON, Hours
from forecaster.diseases.model import HUMIDITY, TEMPERATURE, WETNESS, Limits, Model, Threshold
from forecaster.diseases.runs import between
from forecaster.diseases.thresholds import hours_of_day, percent


def _measure(hours: Hours, limits: Limits) -> Figures:
    night = (hours.clock >= 20) | (hours.clock <= 6)
    sporing = night & (hours.humidity >= limits["humidity"]) & between(hours.temperature, 15, 23)
    wet = hours.runs(hours.wet, NOON)
    run = wet.longest(between(wet.temperature, 15, 25))
    return {"spore_hours": hours.runs(sporing, NOON).longest(), "run": run, "hours": run}


def _judge(days: Days, limits: Limits) -> Figures:
    met = (days["spore_hours"] >= limits["spore_hours"]).astype(int) + (days["run"] >= limits["wet_hours"])
    return {"level": np.minimum(met + limits["regional_outbreak"], 2), "value": met}


MODELS = (
    Model(
        name="blue_mold_rule",
        title="Blue mold local favourability",
        disease="blue_mold",
        crops=("tobacco",),
        needs=(TEMPERATURE, HUMIDITY, WETNESS),
        source="After Kucharek 1987, Plant Dis. 71:336. The numbers are unverified",
        holds="Never validated in the field. It cannot tell whether the wind has brought spores.",
        rule="Sporulation is 3 night hours in a row of 95 % humidity at 15-23 °C. Infection is a wet run "
        "of 4 hours at 15-25 °C. One is moderate, and both are high.",
        unit="conditions met",
        measure=_measure,
        judge=_judge,
        reason="blue_mold_night",
        thresholds={
            "humidity": percent(95, "least humidity for sporulation, %"),
            "spore_hours": hours_of_day(3, "its least hours"),
            "wet_hours": hours_of_day(4, "least wet hours for infection"),
            "regional_outbreak": Threshold(
                False, "raise every level by one, while the region has blue mold", bool
            ),
        },
        caveat="house rule",
        day_starts=NOON,
    ),
)
