"""Sums that a spray restarts, and when the next spray is due."""

from collections.abc import Mapping
from math import inf

import numpy as np

from farm.risks import Level
from forecaster.diseases.days import Days, Figures, carry
from forecaster.diseases.runs import Array, earlier, rolling_sum, run_length, settle, sum_since
from forecaster.diseases.tables import levels

_OVERDUE_DAYS = 7  # after which a spray that nobody recorded is no longer shown as due
_DOUBT_DAYS = 7  # after which a sum goes on without a gap, or a dry season would stay unknown to its end
_MOST_SEVERITY = 4  # in a day


def days_since(happened: Array) -> Array:
    """0 on a day when it happened, and infinite until it first has."""
    waited = run_length(~happened)
    return np.where(waited > np.arange(waited.shape[-1]), inf, waited)


def may_have_reached(days: Days, total: Array, limit: float) -> Array:
    """Sensors that came late cannot show that a season's severity is still short, so assume the worst."""
    result: Array = (total + _MOST_SEVERITY * days.unwatched >= limit) & days.active
    return result


def first_spray(reached: Array, advised: Array) -> Array:
    """The day on which the season's limit is surely reached, unless a spray was advised before."""
    result: Array = reached & ~earlier(np.logical_or.accumulate(reached | advised, axis=-1))
    return result


def due_at_interval(days: Days, interval: Array) -> Array:
    """Days until the next spray, where an interval (NaN for none) says how often to spray."""
    advised = run_length(~np.isnan(interval))
    result: Array = np.maximum(interval - days_since(days.sprayed), 1 - advised)
    return result


def spray_sum(days: Days, caution: float, limit: float, soonest: float = 0, latest: float = inf) -> Figures:
    """Add up `value`. A spray is due at the limit, but between `soonest` and `latest` days after the last.

    The sum restarts after a recorded spray, and also after one that was due, since few sprays get recorded.
    """

    def step(state: tuple[bool, float, float], day: list[float]) -> tuple[bool, float, float]:
        value, sprayed, active = day
        total, waited = state[1] + value, state[2] + 1
        due = bool(active) and ((total >= limit - 1e-9 and waited >= soonest) or waited >= latest < inf)
        return (due, 0, 0) if due or sprayed else (due, total, waited)

    def running(values: Array) -> Array:
        return settle(earlier(sum_since(values, restarts)) + values)

    # Restarts follow what is certain, so that a gap leaves no doubt beyond the next one.
    certain = days.least("value") * days.active
    due = carry(step, (False, 0, inf), certain, days.sprayed, days.active) > 0
    restarts = due | days.sprayed
    total, incomplete = running(certain), np.array(False)
    if days.guesses:
        doubt = days.counted("value") - certain
        total = settle(total + np.minimum(running(doubt), rolling_sum(doubt, _DOUBT_DAYS)))
        incomplete = running(days["value"] * days.active - certain).max(axis=0) > 0
    since_restart = days_since(restarts)
    reached = total >= limit
    if soonest:
        reached[:, 1:] &= since_restart[:, :-1] + 1 >= soonest
    since_due = days_since(due)
    overdue = since_due < np.minimum(days_since(days.sprayed), _OVERDUE_DAYS)
    return {
        "level": levels(total >= caution, due | reached),
        "total": total,
        "incomplete": incomplete,
        "restarts": restarts,
        "limit": np.array(limit),
        "due_in": np.where(overdue, -since_due, latest - since_restart if latest < inf else np.nan),
    }


def explain_sum(day: Mapping[str, float]) -> str:
    if day["level"] == Level.HIGH and day["total"] < day["limit"]:
        return "spray_interval"
    if day["incomplete"]:
        return "spray_sum_after_gap"
    return "wet_spray_sum" if day["hours"] and "temperature" in day else "spray_sum"
