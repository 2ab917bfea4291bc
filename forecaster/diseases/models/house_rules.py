"""What the house rules share: one favourable day is moderate, and three in the last five are high."""

from functools import partial

from forecaster.diseases.days import Days, Figures
from forecaster.diseases.hours import NOON
from forecaster.diseases.model import Limits, Model
from forecaster.diseases.runs import rolling_sum
from forecaster.diseases.tables import levels
from forecaster.diseases.thresholds import amount

LEVELS = "A favourable day is moderate, and 3 in the last 5 are high."
HIGH_DAYS = {"high_days": amount(3, "favourable days among the last 5 that make a high level")}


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
)
