from dataclasses import replace

import numpy as np
import pytest
import torch

from farm.errors import BadInput
from farm.quantities import Quantity
from farm.weather import Weather
from forecaster.weather.features import describe
from forecaster.weather.history import Record, Station
from forecaster.weather.making import make_new, retrain
from forecaster.weather.model import Forecaster, load_forecaster, network_path
from forecaster.weather.networks import Network
from forecaster.weather.quantiles import P50
from forecaster.weather.scores import naive_forecast
from forecaster.weather.settings import BLEND, Kind
from learning.export import load_weights
from learning.folder import Source
from learning.serving import load_network

SOURCE = Source(name="tunnel", credit="Test Farm", licence="the farm's own")


def tunnel(days, heated_from=0):
    """Heated every other day, which no station has taught."""
    hours = np.arange(480_000, 480_000 + 24 * days)
    day = (hours - hours[0]) // 24
    heat = 8 * (day % 2) * (day >= heated_from)
    drift = np.random.default_rng(0).normal(0, 0.1, len(hours)).cumsum()
    temperature = 20 + heat + drift + 3 * np.sin(hours * np.pi / 12)
    weather = Weather(range(hours[0], hours[-1] + 1), {Quantity.AIR_TEMPERATURE: temperature[None]})
    return [Record(SOURCE, Station(weather, 20, 0))]


def test_a_retrained_model_takes_over_only_by_winning_on_later_weather(tmp_path):
    home, shipped = tmp_path / "models/weather", load_forecaster(tmp_path, (Kind.ANN,))
    contest = retrain(shipped, tunnel(160), 40, home, "")
    assert contest.won
    assert contest.retrained[0].error < contest.current[0].error
    own = load_forecaster(tmp_path, tuple(Kind))
    assert own.folder == home
    assert np.array_equal(own.patterns.errors, shipped.patterns.errors)
    assert own.card.trained_on == [*shipped.card.trained_on, SOURCE]

    # Tuning on unheated months only forgets what the last quarter needs.
    assert not retrain(
        load_forecaster(tmp_path, (Kind.ANN,)), tunnel(160, heated_from=120), 40, home, "x"
    ).won
    assert [path.name for path in home.parent.iterdir()] == ["weather"]
    assert load_forecaster(tmp_path).card.command == ""


def test_retraining_says_how_much_weather_it_needs(forecaster, tmp_path):
    with pytest.raises(BadInput, match="needs 60 days of weather, and there are 26"):
        retrain(forecaster, tunnel(30), 1, tmp_path, "")


def test_every_kind_is_trained_from_nothing_and_served(kansas, tmp_path, monkeypatch):
    monkeypatch.setattr("forecaster.weather.training.PATTERN_COUNT", 200)
    monkeypatch.setattr("forecaster.weather.training.BATCH", 48)
    hours = kansas.weather.hours
    earlier, later = (
        replace(kansas, weather=kansas.weather.during(part)) for part in (hours[:3500], hours[3500:])
    )
    make_new([Record(SOURCE, earlier)], [Record(SOURCE, later)], 40, tmp_path, "")
    assert not list(tmp_path.glob("*.checkpoint"))

    starts = later.starts(every=23)
    outcome = later.after(starts)[:, 0, :6]
    yesterday = np.nanmean(np.abs(naive_forecast(later, starts)[:, 0, :6] - outcome))
    for kind in Kind:
        middle = Forecaster(tmp_path, [kind]).quantiles(later, starts)[:, 0, :6, P50]
        assert np.nanmean(np.abs(middle - outcome)) < 0.8 * yesterday, kind

    inputs = describe(later.before(starts), starts, later.latitude, later.longitude).inputs
    for kind in BLEND:  # a farm's tuning starts from these files
        network, path = Network(kind, inputs).eval(), network_path(tmp_path, kind)
        load_weights(network, path)
        [served] = load_network(path).run(None, inputs._asdict())
        assert np.allclose(network(*map(torch.from_numpy, inputs)).detach(), served, atol=1e-4)

    blend = Forecaster(tmp_path)
    assert list(blend.card.scores) == ["tunnel, left out"]
    places = blend.patterns.errors[:, :2] / 30  # where outcomes fell in the spread, as normal scores
    assert (places.mean(), places.std()) == pytest.approx((0, 1), abs=0.25)
