"""Rice: rules on the conditions that IRRI states for each disease."""

from farm.risks import Level
from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import NOON, Hours
from forecaster.diseases.model import HUMIDITY, RAIN, TEMPERATURE, Limits, Model
from forecaster.diseases.models.house_rules import HIGH_DAYS, LEVELS, favourable_days_rule, longest_runs
from forecaster.diseases.runs import Array, between, settle
from forecaster.diseases.tables import grade
from forecaster.diseases.thresholds import amount, celsius, hours_of_day, hours_of_run, percent

_IRRI = "IRRI Rice Knowledge Bank"
_WARMTH = (("min_temperature", "max_temperature"),)
_BROWN_SPOT_HOUR = {
    "humidity": percent(86, "least humidity of a favourable hour, %"),
    "min_temperature": celsius(16, "its least temperature, °C"),
    "max_temperature": celsius(36, "its greatest, °C"),
}


def _warm(temperature: Array, limits: Limits) -> Array:
    return between(temperature, limits["min_temperature"], limits["max_temperature"])


def _measure_brown_spot(hours: Hours, limits: Limits) -> Figures:
    favourable = (hours.humidity >= limits["humidity"]) & _warm(hours.temperature, limits)
    return longest_runs(hours, favourable)


def _judge_brown_spot(days: Days, limits: Limits) -> Figures:
    return {"level": grade(days["run"], limits["hours"], limits["high_hours"]), "value": days["run"]}


def _judge_bare_rule(days: Days, limits: Limits) -> Figures:
    return {"level": grade(days["hours"], 1, 24), "value": days["hours"]}


def _measure_false_smut(hours: Hours, limits: Limits) -> Figures:
    count = hours.count((hours.humidity > limits["humidity"]) & _warm(hours.temperature, limits), NOON)
    return {"hours": count, "favourable": count >= limits["hours"]}


def _measure_sheath_blight(hours: Hours, limits: Limits) -> Figures:
    warm = hours.highest(hours.temperature, NOON) >= limits["daily_high"]
    count = hours.count(hours.humidity >= limits["humidity"], NOON) * warm
    return {"hours": count, "favourable": count >= limits["hours"]}


def _measure_leaf_blight(hours: Hours, limits: Limits) -> Figures:
    humid = hours.mean(hours.humidity, NOON) > limits["humidity"]
    rainy = settle(hours.total(hours[RAIN], NOON)) >= limits["rain"]
    favourable = humid & rainy & _warm(hours.mean(hours.temperature, NOON), limits)
    return {
        "hours": hours.count(hours.humidity > limits["humidity"], NOON) * favourable,
        "favourable": favourable,
    }


MODELS = (
    Model(
        name="brown_spot_rule",
        title="IRRI's conditions for brown spot",
        disease="brown_spot",
        crops=("rice",),
        needs=(TEMPERATURE, HUMIDITY),
        source=f"{_IRRI}: 86-100 % humidity and 16-36 °C, with leaves wet for 8-24 hours",
        holds="Wherever rice grows. In the humid tropics it holds on most nights, so read it with the "
        "day's rank.",
        rule="The longest run of favourable hours, followed across days. Moderate from 8, and high from 24.",
        unit="hours in a row",
        measure=_measure_brown_spot,
        judge=_judge_brown_spot,
        reason="favourable_run",
        thresholds={
            **_BROWN_SPOT_HOUR,
            "hours": hours_of_run(8, "hours in a row that make a moderate level"),
            "high_hours": hours_of_run(24, "hours in a row that make a high level"),
        },
        ascending=(*_WARMTH, ("hours", "high_hours")),
        warns_at=Level.MODERATE,
        day_starts=NOON,
    ),
    Model(
        name="temperature_humidity",
        title="The bare temperature and humidity rule",
        disease="brown_spot",
        crops=("rice",),
        needs=(TEMPERATURE, HUMIDITY),
        source=f"{_IRRI}. These limits are sometimes quoted for blast, but IRRI gives them for brown spot",
        holds="A baseline only: it holds at some hour of most summer days, even far from the tropics.",
        rule="Any favourable hour is moderate, and a whole day of them is high.",
        unit="favourable hours",
        measure=_measure_brown_spot,
        judge=_judge_bare_rule,
        reason="favourable_hours",
        thresholds=_BROWN_SPOT_HOUR,
        ascending=_WARMTH,
        warns_at=Level.MODERATE,
        day_starts=NOON,
    ),
    favourable_days_rule(
        name="false_smut_rule",
        title="False smut weather",
        disease="false_smut",
        crops=("rice",),
        needs=(TEMPERATURE, HUMIDITY),
        source=f"Limits from the {_IRRI}; the durations are this project's",
        rule=f"A favourable day has 6 hours above 90 % humidity at 25-35 °C. {LEVELS}",
        measure=_measure_false_smut,
        thresholds={
            "humidity": percent(90, "humidity that a favourable hour exceeds, %"),
            "min_temperature": celsius(25, "its least temperature, °C"),
            "max_temperature": celsius(35, "its greatest, °C"),
            "hours": hours_of_day(6, "such hours that make a favourable day"),
            **HIGH_DAYS,
        },
        ascending=_WARMTH,
        stages=("booting", "milk"),
    ),
    favourable_days_rule(
        name="sheath_blight_rule",
        title="Sheath blight weather",
        disease="sheath_blight",
        crops=("rice",),
        needs=(TEMPERATURE, HUMIDITY),
        source=f"Limits from the {_IRRI}; the durations are this project's",
        rule=f"A favourable day reaches 28 °C and has 8 hours of 85 % humidity. {LEVELS}",
        measure=_measure_sheath_blight,
        thresholds={
            "humidity": percent(85, "least humidity of a favourable hour, %"),
            "daily_high": celsius(28, "temperature that the day must reach, °C"),
            "hours": hours_of_day(8, "such hours that make a favourable day"),
            **HIGH_DAYS,
        },
        stages=("tillering", "dough"),
    ),
    favourable_days_rule(
        name="bacterial_leaf_blight_rule",
        title="Bacterial leaf blight weather",
        disease="bacterial_leaf_blight",
        crops=("rice",),
        needs=(TEMPERATURE, HUMIDITY, RAIN),
        source=f"Limits from the {_IRRI}; the amount of rain is this project's",
        rule=f"A favourable day has 10 mm of rain, and means above 70 % humidity and of 25-34 °C. {LEVELS}",
        measure=_measure_leaf_blight,
        thresholds={
            "humidity": percent(70, "mean humidity that a favourable day exceeds, %"),
            "min_temperature": celsius(25, "its least mean temperature, °C"),
            "max_temperature": celsius(34, "its greatest, °C"),
            "rain": amount(10, "its least rain, mm"),
            **HIGH_DAYS,
        },
        ascending=_WARMTH,
    ),
)
