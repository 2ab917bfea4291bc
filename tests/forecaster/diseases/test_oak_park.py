"""Seven Irish seasons with the date of their first blight, which are why Hutton is the default there."""

import csv
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from farm.risks import Level
from farm.weather import Weather
from forecaster.diseases.catalogue import MODELS
from forecaster.diseases.engine import rate_weather
from forecaster.diseases.history import LocalDays
from forecaster.diseases.model import HUMIDITY, TEMPERATURE
from sensors.loggers.weather import read_weather


def test_which_seasons_had_a_warning_3_to_28_days_before_the_first_blight(data):
    station = read_weather(data / "weather" / "ie-oak-park.csv.gz")
    with (data / "outbreaks" / "potato-late-blight-oak-park" / "seasons.csv").open() as file:
        seasons = list(csv.DictReader(file))

    def warned(name, weather):
        for season in seasons:
            planted, blight = (
                date.fromisoformat(season[key]) for key in ("planting_date", "first_blight_date")
            )
            known = weather.during(LocalDays(0).hours(planted, blight - timedelta(3)))
            days = rate_weather(MODELS[name], known, ZoneInfo("Europe/Dublin"), planted + timedelta(14)).days
            if any(day.level == Level.HIGH for day in days[-26:]):
                yield blight.year

    no_gauge = Weather(station.hours, {quantity: station[quantity] for quantity in (TEMPERATURE, HUMIDITY)})
    assert list(warned("hutton", station)) == list(range(2007, 2014))
    assert list(warned("blitecast", no_gauge)) == [2010]
    assert list(warned("blitecast", station)) == [2010, 2012, 2013]
