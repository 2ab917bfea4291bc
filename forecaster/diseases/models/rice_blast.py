"""Rice leaf blast: BLASTAM, Yoshino and Padmanabhan."""

from collections.abc import Mapping
from math import inf

import numpy as np

from farm.risks import Level
from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import HUMID, Hours
from forecaster.diseases.model import HUMIDITY, TEMPERATURE, WETNESS, Limits, Model, Threshold
from forecaster.diseases.runs import (
    Array,
    DayRuns,
    between,
    earlier,
    half_up,
    ratio,
    rolling_sum,
    run_length,
    spells,
)
from forecaster.diseases.tables import grade, levels, steps
from forecaster.diseases.thresholds import celsius, hours_of_day, number

_JAPAN = "Japan. In the lowland tropics the 5-day mean mostly exceeds 25 °C, and its silence is not safety."

_AFTERNOON = -8  # BLASTAM's day starts at 16:00 the day before
_SHORTEST = 10  # wet hours that get any verdict
_HOURS_NEEDED = {15: 17, 16: 15, 17: 14, 18: 13, 19: 12, 20: 11, 22: 10, 26: inf}
VERDICTS = ("none", "near1", "near2", "near3", "near4", "favourable")


def blastam_verdict(wet_hours: Array, temperature: Array, five_day_mean: Array) -> Array:
    """The index in `VERDICTS` of the first that fits."""
    tests = [
        wet_hours < _SHORTEST,
        five_day_mean < 20,
        five_day_mean >= 25,
        ~between(temperature, 15, 25),
        wet_hours < steps(half_up(temperature), _HOURS_NEEDED),
    ]
    verdict: Array = np.argmax([*tests, np.ones_like(tests[0])], axis=0)
    return verdict


def _washed_off(rain: Array, runs: DayRuns) -> Array:
    """Whether each run starts within 9 hours of heavy rain."""
    rain = rain.reshape(-1)
    heavy, pairs = np.flatnonzero(rain >= 4), np.flatnonzero((rain[1:] >= 3) & (rain[:-1] >= 3))
    start = runs.positions(_AFTERNOON)
    # Rain to come counts only within the day, which holds all 9 hours for any run that is long enough.
    last = start - runs.start + 23

    def any_of(hours: Array, first: Array, last: Array) -> Array:
        result: Array = hours.searchsorted(first) < hours.searchsorted(last, side="right")
        return result

    return any_of(heavy, start - 9, np.minimum(start + 9, last)) | any_of(
        pairs, start - 10, np.minimum(start + 9, last - 1)
    )


def _measure_blastam(hours: Hours, limits: Limits) -> Figures:
    runs = hours.runs(hours.wet, _AFTERNOON)
    valid = ~_washed_off(hours.gauged_rain, runs)
    if limits["skip_short_runs"]:  # or an hour's shower in the afternoon would hide the night's dew
        valid &= runs.hours >= np.minimum(runs.longest(valid).ravel()[runs.cell], _SHORTEST)
    first = runs.first(valid)
    return {
        "wetted": runs.longest() > 0,
        "hours": first.hours,
        "temperature": first.temperature,
        "day_mean": hours.daily_means["temperature"],
    }


def _judge_blastam(days: Days, limits: Limits) -> Figures:
    # After 16:00 the day under way has no calendar hours yet, so yesterday's mean stands in for its own.
    day_mean = np.where(np.isnan(days["day_mean"]), earlier(days["day_mean"]), days["day_mean"])
    mean = ratio(rolling_sum(day_mean, 5), np.array(5))
    verdict = blastam_verdict(days["hours"], days["temperature"], mean)
    favourable = verdict == VERDICTS.index("favourable")
    level = levels(favourable, favourable & earlier(favourable))
    return {"level": level, "value": days["hours"], "verdict": verdict, "mean": mean}


def _explain_blastam(day: Mapping[str, float]) -> str:
    if day["wetted"] and not day["hours"]:
        return "blastam_washed_off"
    verdict = VERDICTS[int(day["verdict"])]
    return f"blastam_{verdict}" if verdict.startswith("near") else "wet_hours"


def base_wet_hours(temperature: Array) -> Array:
    """Yoshino's B: the wet hours that the fungus needs to enter a leaf."""
    return 60.09 + temperature * (0.08858 * temperature - 4.216)


def infection_hours(hours: Hours) -> Array:
    # The mean of the 120 hours before may leave out 12 that are missing.
    measured = hours.measured(TEMPERATURE)
    present = rolling_sum(~np.isnan(measured), 120)
    mean = ratio(rolling_sum(np.where(np.isnan(measured), 0, measured), 120), present)
    if (present[:, 119:] < 108).any():
        mean = np.where(present < 108, ratio(rolling_sum(hours.temperature, 120), np.array(120)), mean)
    spell = spells(hours.wet, hours.temperature)
    long_enough = spell.hours >= base_wet_hours(spell.temperature) + 4
    result: Array = long_enough & earlier(between(mean, 20, 25)) & (hours.gauged_rain < 4)
    return result


def _measure_yoshino(hours: Hours, limits: Limits) -> Figures:
    wet = hours.count(hours.wet)
    return {"hours": wet, "value": hours.count(infection_hours(hours)), "broken": wet < 24}


def _judge_yoshino(days: Days, limits: Limits) -> Figures:
    return {"level": grade(days["value"], limits["hours"], limits["high_hours"])}


def _measure_padmanabhan(hours: Hours, limits: Limits) -> Figures:
    humid = hours.count(hours.humidity >= HUMID)
    return {"hours": humid * (hours.low < limits["daily_low"]), "humid": humid, "low": hours.low}


def _judge_padmanabhan(days: Days, limits: Limits) -> Figures:
    run = run_length(days.counted("hours") > 0)
    return {"level": grade(run, limits["days"] / 2, limits["days"]), "value": run, "days": run}


MODELS = (
    Model(
        name="blastam",
        title="BLASTAM criteria on measured or estimated wetness",
        disease="leaf_blast",
        crops=("rice",),
        needs=(TEMPERATURE, WETNESS),
        source="Koshimizu 1988, Bull. Tohoku Natl. Agric. Exp. Stn. 78. The original infers wetness from "
        "sunshine",
        holds=_JAPAN,
        rule="The day's first wet run of 10 hours that rain did not wash off, against the hours needed at "
        "its temperature. A favourable day is moderate, and a second in a row is high. Near misses are "
        "low, and named in the reason.",
        unit="wet hours",
        measure=_measure_blastam,
        judge=_judge_blastam,
        reason=_explain_blastam,
        thresholds={
            "skip_short_runs": Threshold(
                True, "if false, judge the day's first run however short, as the original does", bool
            )
        },
        warns_at=Level.MODERATE,
        day_starts=_AFTERNOON,
        lead_days=5,
    ),
    Model(
        name="yoshino",
        title="Yoshino's infection hours",
        disease="leaf_blast",
        crops=("rice",),
        needs=(TEMPERATURE, WETNESS),
        source="Yoshino 1979, as given by Katsantonis et al. 2017, Phytopathol. Mediterr. 56:187",
        holds=_JAPAN,
        rule="Wet hours late in a long run, after five days at 20-25 °C. Moderate from 3, and high from 6.",
        unit="infection hours",
        measure=_measure_yoshino,
        judge=_judge_yoshino,
        reason="infection_hours",
        thresholds={
            "hours": hours_of_day(3, "infection hours that make a moderate level"),
            "high_hours": hours_of_day(6, "infection hours that make a high level"),
        },
        ascending=(("hours", "high_hours"),),
        warns_at=Level.MODERATE,
        memory_days=4,
    ),
    Model(
        name="padmanabhan",
        title="Padmanabhan's rule",
        disease="leaf_blast",
        crops=("rice",),
        needs=(TEMPERATURE, HUMIDITY),
        source="Padmanabhan 1965, Proc. Indian Acad. Sci. B 62:117",
        holds="Made in tropical India.",
        rule="Days in a row with a low under 24 °C and humidity reaching 90 %. Moderate from 2, and high "
        "from 4.",
        unit="days in a row",
        measure=_measure_padmanabhan,
        judge=_judge_padmanabhan,
        reason="cool_humid_days",
        thresholds={
            "daily_low": celsius(24, "temperature that the day's low must be under, °C"),
            "days": number(1, 30)(4, "such days in a row that make a high level"),
        },
        stages=(None, "booting"),
        lead_days=30,
    ),
)
