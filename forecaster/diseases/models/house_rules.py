"""What the simple rules share: runs of favourable hours, and counts of favourable days."""

from functools import partial

from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import NOON, Hours
from forecaster.diseases.model import Limits, Model
from forecaster.diseases.runs import Array, rolling_sum, run_length
from forecaster.diseases.tables import levels
from forecaster.diseases.thresholds import amount

LEVELS = "A favourable day is moderate, and 3 in the last 5 are high."
HIGH_DAYS = {"high_days": amount(3, "favourable days among the last 5 that make a high level")}


def longest_runs(hours: Hours, favourable: Array) -> Figures:
    """Each noon day's favourable hours, and the longest that a run of them has been, across days too."""
    count = hours.count(favourable, NOON)
    return {"hours": count, "run": hours.highest(run_length(favourable), NOON), "broken": count < 24}


def _judge(days: Days, limits: Limits) -> Figures:
    recent = rolling_sum(days.counted("favourable"), 5)
    return {
        "level": levels(days["favourable"], recent >= limits["high_days"]),
        "value": days["hours"],
        "days": recent,
    }


favourable_days_rule = partial(
    Model,
    judge=_judge,
    reason="favourable_days",
    unit="favourable hours",
    holds="Never validated in the field.",
    caveat="house rule",
    day_starts=NOON,
    lead_days=4,
)
