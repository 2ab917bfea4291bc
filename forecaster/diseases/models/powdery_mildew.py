"""Grape powdery mildew: the Gubler-Thomas index."""

from forecaster.diseases.days import Days, Figures, carry
from forecaster.diseases.hours import Hours
from forecaster.diseases.model import TEMPERATURE, Limits, Model
from forecaster.diseases.runs import between
from forecaster.diseases.tables import grade
from forecaster.diseases.thresholds import percent


def _measure(hours: Hours, limits: Limits) -> Figures:
    runs = hours.runs(between(hours.temperature, 21.1, 29.4))
    return {"run": runs.longest(), "hours": runs.total(runs.hours), "hot": hours.high >= 35}


def _step(state: tuple[float, bool], day: list[float]) -> tuple[float, bool]:
    (index, started), (good, hot) = state, day
    if not started:
        index = index + 20 if good else 0
        return index, index >= 60
    return min(max(index + ((10 if hot else 20) if good else -10), 0), 100), True


def _judge(days: Days, limits: Limits) -> Figures:
    index = carry(_step, (0, False), days.counted("run") >= 6, days["hot"])
    return {"level": grade(index, limits["moderate"], limits["high"]), "value": index}


MODELS = (
    Model(
        name="gubler_thomas",
        title="Gubler-Thomas index",
        disease="powdery_mildew",
        crops=("grape",),
        needs=(TEMPERATURE,),
        source="Gubler et al. 1999, APSnet feature",
        holds="Made for California.",
        rule="Three days in a row with 6 unbroken hours at 21.1-29.4 °C start the index. Then such a day "
        "adds 20, or 10 if it reaches 35 °C, and any other takes 10 off. Moderate from 40, and high from "
        "60.",
        unit="index",
        measure=_measure,
        judge=_judge,
        reason="mildew_index",
        thresholds={
            "moderate": percent(40, "index that makes a moderate level"),
            "high": percent(60, "index that makes a high level"),
        },
        sums_season=True,
        ascending=(("moderate", "high"),),
    ),
)
