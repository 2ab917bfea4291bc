"""A weather file as hourly weather."""

from collections import defaultdict
from datetime import tzinfo
from pathlib import Path

import numpy as np

from farm.clock import HOUR
from farm.errors import BadInput
from farm.hourly import weather_from
from farm.site import Farm
from farm.weather import Weather
from sensors.loggers.options import Options
from sensors.loggers.reader import LoggerFile


def read_weather(
    path: Path, zone: tzinfo | None = None, latitude: float | None = None, farm: Farm | None = None
) -> Weather:
    """Any file that `import` reads unaided. `zone`, or else the farm's, is that of times that state none."""
    home, latitude = (farm.timezone, farm.latitude) if farm else (zone, latitude)
    file = LoggerFile(path, Options(zone or home, farm_zone=home, latitude=latitude))
    if names := file.rival_sources:
        raise BadInput(f"{path}: it holds several stations or sensors ({names}); keep the rows of one")
    pieces = defaultdict(list)
    for _, part in file.parts():
        for (_, quantity), series in part.items():
            pieces[quantity].append(series)
    weather = weather_from(
        {quantity: np.concatenate(parts) for quantity, parts in pieces.items()}, any(file.closing.values())
    )
    if not weather.series:
        raise BadInput(f"{path}: it holds no weather readings that are possible")
    first, last = file.survey.span  # rows without values count too: a forecast starts after the last one
    return weather.during(range(first // HOUR, last // HOUR + 1))
