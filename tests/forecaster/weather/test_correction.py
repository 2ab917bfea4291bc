from dataclasses import replace

import numpy as np
import pytest

from forecaster.weather.correction import Correction, improve
from forecaster.weather.quantiles import adjust
from forecaster.weather.scores import band_of, score


class Flawed:
    """The shipped forecaster, too warm and too sure until a given hour."""

    def __init__(self, forecaster, until=np.inf):
        self.forecaster, self.until = forecaster, until

    def quantiles(self, station, starts):
        sound = self.forecaster.quantiles(station, starts)
        flawed = adjust(sound, shift=np.array([[2], [0], [0]]), widen=np.array([[0.5], [1], [1]]))
        return np.where(starts[:, None, None, None] < self.until, flawed, sound)


def days(station, first, last):
    return replace(station, weather=station.weather.during(station.weather.hours[first * 24 : last * 24]))


def test_a_lasting_flaw_is_corrected_in_weather_yet_to_come(forecaster, kansas):
    model = Flawed(forecaster)
    correction = improve(model, days(kansas, 0, 100), Correction.none())
    starts = days(kansas, 100, 200).starts(every=23)
    quantiles = model.quantiles(kansas, starts)
    before = score(band_of(quantiles), kansas, starts)[0]
    after = score(band_of(correction.apply(quantiles)), kansas, starts)[0]
    assert after.error < 0.95 * before.error
    assert before.coverage < 0.5
    assert after.coverage == pytest.approx(0.8, abs=0.1)


def test_a_correction_that_fails_on_later_weather_is_refused_or_withdrawn(forecaster, kansas):
    station = days(kansas, 0, 70)
    outdated = improve(Flawed(forecaster), station, Correction.none())
    assert outdated.shift[0].any()
    kept = improve(Flawed(forecaster, until=station.weather.hours[45 * 24]), station, outdated)
    assert not kept.shift[0].any()
    assert (kept.widen[0] == 1).all()


def test_three_weeks_are_too_few_to_judge(forecaster, kansas):
    assert improve(forecaster, days(kansas, 0, 21), Correction.none()) is None
