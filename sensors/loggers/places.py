"""What the place and the season say about a temperature that has no unit.

A frost in °F has the numbers of a warm spell in °C.
"""

import math
import re
from datetime import tzinfo
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from farm.clock import HOUR
from sensors.loggers.options import Options
from sensors.loggers.zones import offset_at

_TROPICS = 25  # degrees of latitude
_HOTTEST = 42  # °C, for a median
_FAHRENHEIT = ("US", "CA")  # where loggers are commonly set to it


class Place(NamedTuple):
    latitude: float = 40  # for a place that is not known
    country: str = ""
    in_asia: bool = False  # whose winters are twice as far below the year's mean


def find_place(options: Options, clock: tzinfo | None, time: int) -> Place:
    """The farm, unless the logger's clock shows that it stood elsewhere."""
    farm = options.farm_zone
    if farm and str(options.zone) != str(farm) and (city := _chief_city(options.zone)):
        return city
    offset = offset_at(clock, time) if clock else 0
    if farm and offset and abs(offset - offset_at(farm, time)) > HOUR:
        return Place()
    place = _chief_city(farm or options.zone) or Place()
    return place if options.latitude is None else place._replace(latitude=options.latitude)


def warmest_celsius(place: Place, first: int, last: int) -> float:
    """The highest median that is nearer to the usual weather of these days as °C than as °F."""
    if (latitude := abs(place.latitude)) < _TROPICS:
        return _HOTTEST  # as °F, too cold for the place
    days = np.array([first, last], "M8[us]").astype("M8[D]").astype(int)
    # 1 late in July and -1 late in January, in the north.
    seasons = np.cos((np.arange(days[0], days[1] + 1) - 203) * 2 * np.pi / 365.25) * np.sign(place.latitude)
    if place.country in _FAHRENHEIT and seasons.max() < 0.6:
        return -math.inf
    usual = (
        36 - latitude / 2 + seasons.mean() * latitude * (0.36 if place.in_asia else 0.18)
    )  # within some 5 °C
    return min(float(3.6 * usual + 32) / 2.8, _HOTTEST)


def _chief_city(zone: tzinfo | None) -> Place | None:
    if "/" not in (name := str(zone)):
        return None
    if name.startswith("US/"):  # an older name, which the table lacks
        return Place(country="US")
    table = files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8")
    row = re.search(rf"^(\w\w)\t([-+]\d\d)\S+\t{re.escape(name)}\s", table, re.MULTILINE)
    return Place(float(row[2]), row[1], name.startswith("Asia/")) if row else None
