"""Fire blight of apple and pear blossoms: Maryblyt 7.1. Temperatures are in °F, as published."""

from typing import Annotated, Literal, NamedTuple

import numpy as np

from farm.settings import Word
from forecaster.diseases.days import Days, Figures, carry
from forecaster.diseases.hours import Hours
from forecaster.diseases.model import RAIN, TEMPERATURE, WETNESS, Limits, Model, Threshold
from forecaster.diseases.runs import Array, earlier, settle
from forecaster.diseases.tables import grade
from forecaster.diseases.thresholds import amount


class _Bloom(NamedTuple):
    total: float = 0
    kept: tuple[tuple[float, float], ...] = ()  # each day's degree-hours, and its flowers' age in degree-days
    cool_days: int = 0


_NO_BLOOM = _Bloom()


def degree_days(low: Array, high: Array, base: float) -> Array:
    """By the single sine, cut off at 90 °F."""
    middle, swing = (low + high) / 2, np.maximum((high - low) / 2, 1e-9)

    def over(level: float) -> Array:
        phase = np.arcsin(np.clip((level - middle) / swing, -1, 1))
        result: Array = ((middle - level) * (np.pi / 2 - phase) + swing * np.cos(phase)) / np.pi
        return result

    return settle(over(base) - over(90))


def _step(bloom: _Bloom, day: list[float]) -> _Bloom:
    degree_hours, ageing, low, high, in_bloom = day
    if not in_bloom:
        return _NO_BLOOM
    kept = [(amount, age + ageing) for amount, age in bloom.kept if age < 80] + [(degree_hours, ageing)]
    cool_days = bloom.cool_days + 1 if high < 65 else 0
    share = 1.0
    if low <= 24:
        share = 0
    elif sum(amount for amount, _ in kept) < 400:
        share = 0 if low <= 32 else (1, 2 / 3, 1 / 2, 0)[min(cool_days, 3)]
    kept = [(amount * share, age) for amount, age in kept if amount * share]
    return _Bloom(sum(amount for amount, _ in kept), tuple(kept), cool_days)


def _measure(hours: Hours, limits: Limits) -> Figures:
    low, high = settle(1.8 * hours.low + 32), settle(1.8 * hours.high + 32)
    excess = np.maximum(1.8 * hours.temperature + 32 - 65, 0)
    hourly = limits["degree_hours"] == "hourly"
    return {
        "degree_hours": settle(hours.total(excess)) if hourly else 24 * np.rint(degree_days(low, high, 65)),
        "ageing": degree_days(low, high, 40),
        "low": low,
        "high": high,
        "hours": hours.count(excess > 0),
        "wet": hours.count(hours.wet),
        "rain": settle(hours.total(hours[RAIN])),
    }


def _judge(days: Days, limits: Limits) -> Figures:
    daily = (np.where(days.active, days[name], 0) for name in ("degree_hours", "ageing", "low", "high"))
    potential = settle(carry(_step, _NO_BLOOM, *daily, days.active) * 100 / 198)
    wetted = (days["wet"] >= 2) | (days["rain"] >= 0.25) | (earlier(days["rain"]) >= 2.5)
    warm = settle((days["low"] + days["high"]) / 2) >= 60
    conditions = (potential >= limits["potential"]).astype(int) + wetted + warm
    return {"level": grade(conditions, 2, 3), "value": potential, "conditions": conditions}


MODELS = (
    Model(
        name="maryblyt",
        title="Maryblyt 7.1, for blossom blight",
        disease="fire_blight",
        crops=("apple", "pear"),
        needs=(TEMPERATURE, WETNESS, RAIN),
        source="Steiner 1990, Acta Hortic. 273:139; Turechek & Biggs 2015, Plant Health Prog. 16:16",
        holds="Made for the eastern United States. It covers blossoms only, not shoots or cankers.",
        rule="Three conditions: an infection potential (EIP) of 100, a wetting, and a mean of 15.6 °C. All "
        'three are infection, and high. Two, which Maryblyt itself calls "high", are moderate.',
        unit="EIP",
        measure=_measure,
        judge=_judge,
        reason="blossom_conditions",
        thresholds={
            "potential": amount(100, "least infection potential"),
            "degree_hours": Threshold(
                "hourly",
                "hourly, or low_and_high to estimate them as the original program does",
                Annotated[Literal["hourly", "low_and_high"], Word],
            ),
        },
        stages=("bloom", "petal_fall"),
        counts_days=True,
        lead_days=1,
        sums_season=True,
    ),
)
