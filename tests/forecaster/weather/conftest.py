from dataclasses import replace

import pytest

from forecaster.weather.history import Station
from forecaster.weather.model import load_forecaster
from sensors.loggers.weather import read_weather


@pytest.fixture(scope="session")
def forecaster():
    return load_forecaster()


@pytest.fixture(scope="session")
def kansas(data):
    """April to October at Kings Creek, on which no shipped model was trained."""
    station = Station(read_weather(data / "weather/us-kings-creek.csv.gz"), 39.1, -96.6)
    return replace(station, weather=station.weather.during(station.weather.hours[90 * 24 : 300 * 24]))
