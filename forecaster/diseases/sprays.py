"""Sums that a spray restarts, and when the next spray is due."""

from math import inf

import numpy as np

from forecaster.diseases.days import Days, Figures, carry
from forecaster.diseases.runs import Array, earlier, run_length, settle, sum_since
from forecaster.diseases.tables import levels

_OVERDUE_DAYS = 7  # after which a spray that nobody recorded is no longer shown as due


def days_since(happened: Array) -> Array:
    """0 on a day when it happened, and infinite until it first has."""
    waited = run_length(~happened)
    return np.where(waited > np.arange(waited.shape[-1]), inf, waited)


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

    # Restarts follow what is certain, so that a gap leaves no doubt beyond the next one.
    due = carry(step, (False, 0, inf), days.least("value") * days.active, days.sprayed, days.active) > 0
    restarts = due | days.sprayed
    values = days.counted("value")
    total = settle(earlier(sum_since(values, restarts)) + values)
    since_restart = days_since(restarts)
    reached = total >= limit
    if soonest:
        reached[:, 1:] &= since_restart[:, :-1] + 1 >= soonest
    since_due = days_since(due)
    overdue = since_due < np.minimum(days_since(days.sprayed), _OVERDUE_DAYS)
    return {
        "level": levels(total >= caution, due | reached),
        "total": total,
        "restarts": restarts,
        "limit": np.array(limit),
        "due_in": np.where(overdue, -since_due, latest - since_restart if latest < inf else np.nan),
    }
