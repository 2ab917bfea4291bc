"""Magarey's generic infection model, and the pathogens whose numbers are known."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf

import numpy as np

from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import NOON, Hours, by_day
from forecaster.diseases.model import TEMPERATURE, WETNESS, Limits, Model
from forecaster.diseases.runs import Array, settle, spell_breaks, spells
from forecaster.diseases.tables import grade
from forecaster.diseases.thresholds import celsius, hours_of_run


def hours_to_infect(temperature: Array, limits: Limits) -> Array:
    """W: the wet hours needed at this mean temperature, which are infinite outside the pathogen's range."""
    coldest, best, hottest = limits["min_temperature"], limits["best_temperature"], limits["max_temperature"]
    grows = (temperature > coldest) & (temperature < hottest)
    warmth = temperature[grows]
    response = ((hottest - warmth) / (hottest - best)) * ((warmth - coldest) / (best - coldest)) ** (
        (best - coldest) / (hottest - best)
    )
    needed = np.full(temperature.shape, inf)
    needed[grows] = np.minimum(limits["min_hours"] / np.maximum(response, 1e-9), limits["max_hours"])
    return needed


def at_peak(progress: Array, starts: int, **hourly: Array) -> Figures:
    """Each day's greatest progress as its value, and the other figures as they stood in that hour."""
    peak = by_day(progress, starts).argmax(axis=-1)
    members, days = peak.shape
    hour = peak + np.arange(0, progress.size, 24).reshape(members, days + 1)[:, 1:] + starts
    return {name: values.take(hour) for name, values in {"value": progress, **hourly}.items()}


def _measure(hours: Hours, limits: Limits) -> Figures:
    breaks = spell_breaks(hours.wet, limits["dry_hours"])
    spell = spells(hours.wet, hours.temperature, breaks)
    needed = hours_to_infect(spell.temperature, limits)
    # The tiny term makes the longest spell the one that explains a day on which nothing could infect.
    progress = spell.hours / needed + 1e-12 * spell.hours
    peak = at_peak(progress, NOON, run=spell.hours, temperature=spell.temperature, needed=needed)
    return peak | {
        "value": settle(peak["value"]),
        "hours": hours.count(needed < inf, NOON),
        "broken": hours.count(breaks, NOON) > 0,
    }


def _judge(days: Days, limits: Limits) -> Figures:
    return {"level": grade(days["value"], 0.7, 1)}


def _explain(day: Mapping[str, float]) -> str:
    return "wet_spell" if day["needed"] < inf else "wet_spell_no_infection"


MAGAREY = Model(
    name="magarey",
    title="Magarey's model with your own numbers",
    disease="",
    crops=(),
    needs=(TEMPERATURE, WETNESS),
    source="Magarey, Sutton & Thayer 2005, Phytopathology 95:92",
    holds="Fitted to experiments under controlled conditions. It assumes that spores are present.",
    rule="A spell's wet hours as a share of those needed at its mean temperature. Moderate from 0.7, and "
    "high from 1, which is infection.",
    unit="progress",
    measure=_measure,
    judge=_judge,
    reason=_explain,
    thresholds={
        "min_temperature": celsius(None, "Tmin, below which nothing infects, °C"),
        "best_temperature": celsius(None, "Topt, °C"),
        "max_temperature": celsius(None, "Tmax, °C"),
        "min_hours": hours_of_run(None, "Wmin, the wet hours needed at Topt"),
        "max_hours": hours_of_run(None, "Wmax, the most that are ever needed"),
        "dry_hours": hours_of_run(2, "D50, the dry hours that end a spell"),
    },
    ascending=(("min_temperature", "best_temperature", "max_temperature"), ("min_hours", "max_hours")),
    day_starts=NOON,
)


def _pathogen(name: str, species: str, crop: str, disease: str, *numbers: float) -> Model:
    model = MAGAREY.tuned(**dict(zip(MAGAREY.thresholds, numbers, strict=False)))
    title = f"Magarey's model for {species}"
    return replace(model, name=f"magarey_{name}", title=title, crops=(crop,), disease=disease)


def _unverified(model: Model) -> Model:
    return replace(model, caveat="unverified", source=f"{model.source}. These five numbers are unverified")


# fmt: off
MODELS = (
    _pathogen("grape_downy_mildew", "Plasmopara viticola", "grape", "downy_mildew", 1, 20, 30, 2, 14, 6),
    replace(
        _pathogen("botrytis_berry", "Botrytis cinerea on berries", "grape", "gray_mold", 10, 20, 35, 4, 10),
        stages=("ripening", "harvest"),
    ),
    replace(
        _pathogen("botrytis_flower", "Botrytis cinerea on flowers", "grape", "gray_mold", 1, 25, 34, 1, 12),
        stages=("bloom", "fruit_set"),
    ),
    _pathogen("leaf_rust", "Puccinia recondita", "wheat", "leaf_rust", 2.6, 25, 30, 5, 16),
    _pathogen("strawberry_anthracnose", "Colletotrichum acutatum", "strawberry", "anthracnose",
              7, 27.5, 35, 6, 36),
    _unverified(_pathogen("brown_spot", "Bipolaris oryzae", "rice", "brown_spot", 8, 27.5, 35, 10, 24)),
    _unverified(_pathogen("alternaria", "Alternaria cucumerina", "muskmelon", "alternaria_leaf_blight",
                          12, 19, 25, 8, 24)),
    _unverified(_pathogen("cucumber_downy_mildew", "Pseudoperonospora cubensis", "cucumber", "downy_mildew",
                          1, 20, 28, 2, 12)),
)
# fmt: on
