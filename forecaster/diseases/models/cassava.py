"""Cassava, for which no infection model is published: three house rules."""

import numpy as np

from forecaster.diseases.days import Days, Figures
from forecaster.diseases.history import LONGEST_BRIDGE
from forecaster.diseases.hours import HUMID, NOON, Hours
from forecaster.diseases.model import HUMIDITY, RAIN, TEMPERATURE, Limits, Model
from forecaster.diseases.models.house_rules import HIGH_DAYS, LEVELS, favourable_days_rule
from forecaster.diseases.runs import Array, between, settle
from forecaster.diseases.tables import curve, grade, levels
from forecaster.diseases.thresholds import amount, celsius, fraction, hours_of_day


def _measure_blight(hours: Hours, limits: Limits) -> Figures:
    runs = hours.runs(hours.humidity >= HUMID, NOON)
    run = runs.longest(between(runs.temperature, limits["min_temperature"], limits["max_temperature"]))
    unmeasured = np.isnan(hours.measured(RAIN)) & ~np.isnan(hours.humidity)
    ungauged = hours.count(unmeasured, NOON) > LONGEST_BRIDGE  # a gauge that was out is no gauge
    splashed = ungauged | (settle(hours.total(hours.gauged_rain, NOON)) >= limits["rain"])
    return {"hours": run, "favourable": (run >= limits["hours"]) & splashed}


def _within(values: Array, lowest: float, highest: float, margin: float) -> Array:
    return curve(values, (lowest - margin, lowest, highest, highest + margin), (0, 1, 1, 0))


def _judge_whitefly(days: Days, limits: Limits) -> Figures:
    temperature, humidity, rain = (
        days.mean("temperature", 30),
        days.mean("humidity", 30),
        days.total("rain", 30),
    )
    score = settle(
        _within(temperature, 28, 30, 4) * _within(rain, 30, 150, 100) * _within(humidity, 55, 70, 15)
    )
    level = grade(score, limits["score"] / 2, limits["score"])
    return {"level": level, "value": score, "temperature": temperature, "humidity": humidity, "rain": rain}


def _measure_whitefly(hours: Hours, limits: Limits) -> Figures:
    suited = between(hours.temperature, 24, 34) & between(hours.humidity, 40, 85)
    return {**hours.daily_means, "hours": hours.count(suited)}


def _measure_mite(hours: Hours, limits: Limits) -> Figures:
    suited = (hours.temperature >= limits["min_temperature"]) & (hours[RAIN] == 0)
    return {**hours.daily_means, "hours": hours.count(suited)}


def _judge_mite(days: Days, limits: Limits) -> Figures:
    temperature, rain = days.mean("temperature", 21), days.total("rain", 21)
    scout = (rain < limits["rain"]) & (temperature >= limits["min_temperature"])
    return {"level": levels(scout, scout), "value": rain, "temperature": temperature, "rain": rain}


MODELS = (
    favourable_days_rule(
        name="cassava_blight_rule",
        title="Cassava bacterial blight weather",
        disease="bacterial_blight",
        crops=("cassava",),
        needs=(TEMPERATURE, HUMIDITY),
        source="A rainy-season disease that splash spreads. The hours and temperatures are unverified",
        rule="A favourable day has a humid run of 12 hours at 20-30 °C and, given a gauge, 1 mm of rain. "
        f"{LEVELS}",
        measure=_measure_blight,
        thresholds={
            "hours": hours_of_day(12, "least hours of the humid run"),
            "min_temperature": celsius(20, "its least mean temperature, °C"),
            "max_temperature": celsius(30, "its greatest, °C"),
            "rain": amount(1, "the day's least rain, mm"),
            **HIGH_DAYS,
        },
        ascending=(("min_temperature", "max_temperature"),),
    ),
    Model(
        name="whitefly_rule",
        title="Whitefly suitability",
        disease="whitefly",
        crops=("cassava",),
        needs=(TEMPERATURE, HUMIDITY, RAIN),
        source="Bands from Katono et al. 2021, Insects 12:604",
        holds="The bands are from Uganda. Never validated as a forecast.",
        rule="How near the last 30 days came to 28-30 °C, 30-150 mm of rain and 55-70 % humidity. High "
        "from 0.55, which advises scouting, and moderate from half of that.",
        unit="suitability",
        measure=_measure_whitefly,
        judge=_judge_whitefly,
        reason="whitefly_month",
        thresholds={"score": fraction(0.55, "suitability at which to scout")},
        caveat="house rule",
        stages=(None, "bulking"),
        lead_days=30,
        ideal={TEMPERATURE: 29, HUMIDITY: 62, RAIN: 0.12},
    ),
    Model(
        name="green_mite_rule",
        title="Green mite weather",
        disease="green_mite",
        crops=("cassava",),
        needs=(TEMPERATURE, RAIN),
        source="The mite peaks early in the dry season, and rain washes it off. The numbers are this "
        "project's",
        holds="Never validated in the field.",
        rule="High, which advises scouting, after 21 days with under 10 mm of rain and a mean of 24 °C or "
        "more.",
        unit="mm in 21 days",
        measure=_measure_mite,
        judge=_judge_mite,
        reason="dry_weeks",
        thresholds={
            "rain": amount(10, "rain in 21 days that washes the mites off, mm"),
            "min_temperature": celsius(24, "least mean temperature of those days, °C"),
        },
        caveat="house rule",
        lead_days=21,
    ),
)
