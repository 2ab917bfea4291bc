"""Apple scab: the revised Mills table, within the season of mature ascospores."""

from collections.abc import Mapping
from math import erf, inf, sqrt

import numpy as np

from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import RAINY, Hours
from forecaster.diseases.model import RAIN, TEMPERATURE, WETNESS, Limits, Model, Threshold
from forecaster.diseases.models.magarey import at_peak
from forecaster.diseases.runs import (
    Array,
    between,
    earlier,
    half_up,
    run_length,
    settle,
    spell_breaks,
    spells,
    sum_since,
)
from forecaster.diseases.tables import levels, steps
from forecaster.diseases.thresholds import hours_of_day

# Wet hours needed, from each mean in °F
_MILLS = {
    34: 41,
    36: 35,
    37: 30,
    39: 28,
    41: 21,
    43: 18,
    45: 15,
    46: 13,
    48: 12,
    50: 11,
    52: 9,
    54: 8,
    57: 7,
    61: 6,
    77: 8,
    79: 11,
    80: inf,
}

_DEGREE_DAYS = np.arange(0, 700, 0.5)
_MATURE = [50 * (1 + erf((0.01 * total - 2.49) / sqrt(2))) for total in _DEGREE_DAYS.tolist()]


def maturity(degree_days: Array) -> Array:
    """The percentage of ascospores that are mature."""
    result: Array = np.interp(degree_days, _DEGREE_DAYS, _MATURE)
    return result


def _measure(hours: Hours, limits: Limits) -> Figures:
    rainy, daytime = hours[RAIN] >= RAINY, between(hours.clock, 7, 18)
    wet = sum_since(rainy, ~(hours.wet | rainy)) > 0  # dew alone releases no spores
    breaks = spell_breaks(wet, limits["dry_hours"])
    if limits["skip_night_rain"]:
        wet &= sum_since(wet & daytime, breaks) > 0
    spell = spells(wet, 1.8 * hours.temperature + 32, breaks)
    progress = spell.hours / steps(half_up(spell.temperature), _MILLS)
    infection = (progress >= 1) & (sum_since(progress >= 1, breaks) == 1)
    return {
        **at_peak(progress, 0, run=spell.hours, temperature=(spell.temperature - 32) / 1.8),
        "hours": hours.count(wet),
        "broken": hours.count(breaks) > 0,
        "infection": hours.count(infection) > 0,
        "warmth": np.fmax((hours.low + hours.high) / 2, 0),
        "rain": settle(hours.total(hours[RAIN])),
        "discharge": settle(hours.total(hours[RAIN], where=daytime & (hours.temperature > 10))),
    }


def _judge(days: Days, limits: Limits) -> Figures:
    # The season ends only once that is certain, whatever the gaps held.
    drought = run_length((days.least("rain") < 0.2) & days.active) >= 8
    mature = maturity((days.least("warmth") * (days.active & ~drought)).cumsum(axis=-1))
    over = earlier(np.logical_or.accumulate((mature >= 95) & (days.least("discharge") > 2.5), axis=-1))
    return {
        "level": levels(days["value"] >= 0.7, days["infection"]) * ~over,
        "maturity": mature,
        "over": over,
    }


def _explain(day: Mapping[str, float]) -> str:
    if day["over"]:
        return "scab_season_over"
    return "scab_spell" if day["run"] else "scab_no_rain"


MODELS = (
    Model(
        name="mills",
        title="Revised Mills table with ascospore maturity",
        disease="apple_scab",
        crops=("apple",),
        needs=(TEMPERATURE, WETNESS, RAIN),
        source="MacHardy & Gadoury 1989, Phytopathology 79:304; Gadoury & MacHardy 1982, Phytopathology "
        "72:901; Stensvand et al. 2005, Plant Dis. 89:198",
        holds="Temperate orchards. It covers primary infections, until the ascospores are spent.",
        rule="Wet hours since rain, as a share of those that the table asks for. High on the day when an "
        "event first meets the table. Moderate from 0.7, and while the event goes on.",
        unit="progress",
        measure=_measure,
        judge=_judge,
        reason=_explain,
        thresholds={
            "dry_hours": hours_of_day(24, "dry hours that end an event"),
            "skip_night_rain": Threshold(
                False,
                "count rain that starts at night from 07:00, where there was little scab last year",
                bool,
            ),
        },
        stages=("green_tip", "harvest"),
        sums_season=True,
    ),
)
