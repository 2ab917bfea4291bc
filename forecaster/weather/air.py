"""The air as the models see it: its departure from the site's usual day, in units of the site's own unrest.

That is what lets a model that has seen a few stations forecast at any other.
"""

import numpy as np

from forecaster.weather.averages import DAYS, by_day, last_known, usual_day
from forecaster.weather.history import HUMIDITY, SUNSHINE, TEMPERATURE, WIND, Singles
from forecaster.weather.physics import dew_point, humidity_at

# The rows are temperature, humidity, dew point, wind and sunshine.
DEW = 2
AHEAD = slice(DEW)  # those that are forecast
WITH_DEW = slice(DEW + 1)

_LEAST_UNREST = np.array([0.3, 1.5, 0.3, 0.1, 10], np.float32)  # at the calmest site
COMMON_UNREST = np.array([2, 9, 2, 0.8, 50], np.float32)
_RIDGE = 8 * np.eye(6, dtype=np.float32)  # holds back a regression on only 27 days


class Air:
    """Arrays are `[forecast, row, ...]`. An unknown hour has a weight of 0, and is 0."""

    def __init__(self, history: Singles) -> None:
        temperature, humidity = history[:, TEMPERATURE], history[:, HUMIDITY]
        rows = [
            temperature,
            humidity,
            dew_point(temperature, humidity),
            history[:, WIND],
            history[:, SUNSHINE],
        ]
        self.values = values = np.stack(rows, axis=1)
        known = np.isfinite(values)
        values[~known] = 0
        self.weight = known.astype(np.float32)
        self.hours_known = self.weight.sum(axis=2)
        self.present = self.hours_known > 0

        self.usual = usual_day(values, self.weight, half_life=7)
        departure = (by_day(values) - self.usual[:, :, None]).reshape(values.shape) * self.weight
        # The first day is its own usual day, and so says nothing of unrest.
        unrest = (np.abs(departure).sum(axis=2) + 24 * COMMON_UNREST) / np.maximum(self.hours_known, 24)
        self.scale = (unrest + _LEAST_UNREST)[..., None]
        self.departure = departure / self.scale
        self.latest, self.age = last_known(self.departure, known)
        self.level = self.usual.mean(axis=2, keepdims=True)
        self.shape = (self.usual - self.level) / self.scale  # of the usual day

    def persistence(self) -> Singles:
        """How long departures last here: days under passing fronts, hours under tropical showers."""
        rows = self.departure[:, WITH_DEW]
        variance = np.vecdot(rows, rows) + 24
        lasting = [np.vecdot(rows[..., lag:], rows[..., :-lag]) / variance for lag in (3, 12, 24, 48)]
        together = np.vecdot(rows[:, :1], rows[:, 1:]) / np.sqrt(variance[:, :1] * variance[:, 1:])
        persistence: Singles = 2 * np.concatenate([lasting[0] - 0.6, *lasting[1:], together], axis=1)
        return persistence

    def guesses(self) -> Singles:
        """`[forecast, row, guess, hour]`: ways in which a coming day might depart from the usual one."""
        departure, weight = self.departure[:, AHEAD], self.weight[:, AHEAD]
        yesterday, lately = departure[..., -24:], usual_day(departure, weight, half_life=2)
        guesses = [
            self.latest[:, AHEAD].repeat(24, axis=2),
            yesterday.mean(axis=2, keepdims=True).repeat(24, axis=2),
            yesterday,
            lately - lately.mean(axis=2, keepdims=True),
            usual_day(departure, weight, half_life=1000),
            self.shape[:, AHEAD],
            *self._limits(),
            self._after_like_days(),
            self._clear_day(),
        ]
        return np.stack(guesses, axis=2)

    def _limits(self) -> list[Singles]:
        """The night's floor and the day's humidity if the air keeps its moisture, then the usual limits."""
        warmth, dampness, dew = self.usual[:, WITH_DEW].swapaxes(0, 1)
        dew_now = dew[:, -1:] + self.latest[:, DEW] * self.scale[:, DEW]
        dampest = self.values[:, HUMIDITY].max(axis=1, keepdims=True)
        limits = {DEW: [dew_now - warmth, humidity_at(warmth, dew_now) - dampness]}
        limits[HUMIDITY] = [dew - warmth, dampest - dampness]
        return [
            np.stack(pair, axis=1) * self.present[:, needed, None, None] / self.scale[:, AHEAD] / 3
            for needed, pair in limits.items()
        ]

    def _after_like_days(self) -> Singles:
        """What followed this site's own days, by ridge regression on each one's last hour and mean."""
        days = by_day(self.departure[:, WITH_DEW])
        traits = np.concatenate([days[..., -1], days.mean(axis=3)], axis=1)
        past = traits[..., :-1]
        likeness = np.linalg.solve(past @ past.mT + _RIDGE, traits[..., -1:]).mT @ past
        followed: Singles = (likeness[:, None] @ days[:, AHEAD, 1:])[:, :, 0]
        return followed

    def _clear_day(self) -> Singles:
        """How a day with a wide swing differs from the usual one."""
        days = by_day(self.departure[:, AHEAD])
        swing = np.vecdot(days, self.shape[:, AHEAD, None]) / 24
        clear = (swing[:, :, None] @ days)[:, :, 0] / np.sqrt(DAYS * np.vecdot(swing, swing)[..., None] + 1)
        centred: Singles = clear - clear.mean(axis=2, keepdims=True)
        return centred
