"""The season that the demo plays: made up, or picked from a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from farm.clock import hour_of, start_of_hour
from farm.errors import BadInput
from farm.quantities import Quantity
from farm.site import Farm
from farm.weather import Weather
from sensors.loggers.weather import read_weather
from sensors.simulator import simulate

SEASON_HOURS = 100 * 24
FIELDS = {"north": "rice", "hill": "potato"}


@dataclass(frozen=True)
class Season:
    about: str
    farm: Farm
    hours: range
    weather: Mapping[str, Weather]  # by field


def simulated_season() -> Season:
    farm = Farm(name="Demo Farm", timezone=ZoneInfo("Asia/Kolkata"), latitude=20.3, longitude=85.8)
    start = hour_of(datetime(2026, 6, 20, tzinfo=UTC))
    hours = range(start, start + SEASON_HOURS)
    weather = {
        "north": simulate(hours, farm.longitude, 27, seed=1),
        "hill": simulate(hours, farm.longitude, 17, seed=2),
    }
    return Season("The weather is simulated.", farm, hours, weather)


def real_season(path: Path, farm: Farm | None) -> Season:
    weather = read_weather(path, farm=farm)
    if Quantity.AIR_TEMPERATURE not in weather or Quantity.RELATIVE_HUMIDITY not in weather:
        raise BadInput(f"{path}: the demo needs both air temperature and relative humidity")
    about = f"The weather is the most humid growing season in {path.name}."
    if not farm:
        farm = _guess_farm(weather)
        about += f" With no config, its daily warmth puts the farm near longitude {farm.longitude:.0f}."
    temperature, humidity = weather[Quantity.AIR_TEMPERATURE][0], weather[Quantity.RELATIVE_HUMIDITY][0]
    length = min(SEASON_HOURS, len(weather.hours))
    suits = np.concatenate(([0], np.where(temperature >= 10, np.nan_to_num(humidity), 0).cumsum()))
    start = int(np.argmax(suits[length:] - suits[:-length]))
    hours = weather.hours[start : start + length]
    return Season(about, farm, hours, dict.fromkeys(FIELDS, weather.during(hours)))


def _guess_farm(weather: Weather) -> Farm:
    """Days are warmest at about 14:00 by the sun, and northern years in late July."""
    temperature, hours = weather[Quantity.AIR_TEMPERATURE][0], np.array(weather.hours)
    warmth = np.nan_to_num(temperature - np.nanmean(temperature))
    warmest_hour = np.angle(warmth @ np.exp(2j * np.pi * hours / 24)) * 12 / np.pi
    longitude = float(((14 - warmest_hour) * 15 + 180) % 360 - 180)
    midsummer = hour_of(start_of_hour(weather.hours.start).replace(month=7, day=25))
    northern = warmth @ np.cos(2 * np.pi * (hours - midsummer) / (365.25 * 24)) >= 0
    zone = ZoneInfo(f"Etc/GMT{-round(longitude / 15):+d}")  # these names have their signs reversed
    return Farm(name="Demo Farm", timezone=zone, latitude=25 if northern else -25, longitude=longitude)
