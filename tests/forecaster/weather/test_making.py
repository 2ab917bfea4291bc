from dataclasses import replace

import numpy as np
import pytest
import torch

from farm.errors import BadInput
from farm.quantities import Quantity
from farm.weather import Weather
from forecaster.weather.examples import draw_examples
from forecaster.weather.history import Record, Station
from forecaster.weather.making import retrain
from forecaster.weather.model import load_forecaster
from forecaster.weather.quantiles import P50
from forecaster.weather.settings import Kind
from forecaster.weather.training import CLASSICAL, collect_patterns
from learning.folder import Source

SOURCE = Source(name="tunnel", credit="Test Farm", licence="the farm's own")


def tunnel(days, changes_on=None):
    """Heated every other day, which no station has taught. From `changes_on`, it is left alone."""
    hours = np.arange(480_000, 480_000 + 24 * days)
    day = (hours - hours[0]) // 24
    heat = 8 * (day % 2) * (day < (changes_on or days))
    drift = np.random.default_rng(0).normal(0, 0.1, len(hours)).cumsum()
    temperature = 20 + heat + drift + 3 * np.sin(hours * np.pi / 12)
    weather = Weather(range(hours[0], hours[-1] + 1), {Quantity.AIR_TEMPERATURE: temperature[None]})
    return [Record(SOURCE, Station(weather, 20, 0))]


def test_a_retrained_model_takes_over_only_by_winning_on_later_weather(tmp_path):
    home, shipped = tmp_path / "models/weather", load_forecaster(tmp_path, (Kind.ANN,))
    assert not retrain(shipped, tunnel(160, changes_on=110), 40, home, "").won
    assert not list(home.parent.iterdir())

    contest = retrain(shipped, tunnel(160), 40, home, "")
    assert contest.won
    assert contest.retrained[0].error < contest.current[0].error
    own = load_forecaster(tmp_path, tuple(Kind))
    assert own.folder == home
    assert np.array_equal(own.patterns.errors, shipped.patterns.errors)
    assert own.card.trained_on == [*shipped.card.trained_on, SOURCE]


def test_retraining_says_how_much_weather_it_needs(forecaster, tmp_path):
    with pytest.raises(BadInput, match="needs 60 days of weather, and there are 26"):
        retrain(forecaster, tunnel(30), 1, tmp_path, "")


@pytest.mark.parametrize("kind", CLASSICAL)
def test_svm_and_knn_learn_from_variants_of_a_station(kind, kansas):
    hours = kansas.weather.hours
    earlier, later = (
        replace(kansas, weather=kansas.weather.during(part)) for part in (hours[:3500], hours[3500:])
    )
    model, unseen = CLASSICAL[kind](draw_examples([earlier], 1500)), draw_examples([later], 200, varied=False)
    middle = model(*map(torch.from_numpy, unseen.inputs(slice(None))))[:, 0, :6, P50].numpy()
    outcome = unseen.outcome[:, 0, :6].astype(float)
    assert np.nanmean(np.abs(middle - outcome)) < 0.8 * np.nanmean(np.abs(outcome))


def test_patterns_place_outcomes_as_a_standard_normal_would(forecaster, kansas, monkeypatch):
    monkeypatch.setattr("forecaster.weather.training.PATTERN_COUNT", 200)
    errors = collect_patterns(forecaster, [kansas]).errors[:, :2] / 30
    assert errors.mean() == pytest.approx(0, abs=0.2)
    assert errors.std() == pytest.approx(1, abs=0.2)
