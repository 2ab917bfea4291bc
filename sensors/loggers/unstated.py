"""The unit of a column whose header gives none, where the values and the other columns leave only one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from farm.clock import HOUR, MINUTE
from farm.errors import BadInput
from farm.quantities import Quantity
from farm.text import plain_text
from farm.weather import Floats
from sensors.loggers.headers import file_unit, find_quantity, own_quantity, stated_unit
from sensors.loggers.makes import CONSOLE_WIND
from sensors.loggers.survey import Track
from sensors.payloads.families.weewx import UNIT_SYSTEMS
from sensors.words import Word, find_words

_SPEEDS = {"mph": 1.0, "km/h": 1.609344, "m/s": 0.44704, "kn": 0.868976}  # one mph in each


class Evidence:
    """What the columns of one source say about each other."""

    def __init__(self, tracks: Sequence[Track], warmest_celsius: float) -> None:
        self._tracks = [track for track in tracks if track.count]
        self._warmest_celsius = warmest_celsius

    def unit(self, quantity: Quantity, track: Track) -> str | None:
        """None if more than one is possible."""
        low, middle, high = np.percentile(track.sample, (2, 50, 98))
        top, own = track.sample.max(), own_quantity(track.header) is not None
        match quantity:
            case Quantity.AIR_TEMPERATURE | Quantity.SOIL_TEMPERATURE:
                return self._weewx[0] or self._temperature(track, own and "_" in track.header)
            case Quantity.RELATIVE_HUMIDITY:
                return "%"
            case Quantity.SOIL_MOISTURE if own or Word.VOLUMETRIC in find_words(track.header):
                # Without a word that says so, a probe's 0-100 is an index and not a share of the soil.
                return "m³/m³" if high <= 1 else "%" if not own and low > 1 and high <= 70 else None
            case Quantity.LEAF_WETNESS:
                minutes = (HOUR if np.isnan(track.step) else track.step) / MINUTE
                if top <= minutes and (own or top == minutes):
                    return "min"
                return "%" if own and 60 < top <= 100 else None
            case Quantity.RAIN | Quantity.RAIN_TOTAL:
                return self._weewx[2] or self._rain(track, own)
            case Quantity.WIND_SPEED if track.header == CONSOLE_WIND:
                return _whole_mph(track.sample)
            case Quantity.WIND_SPEED:
                return self._weewx[1] or ("m/s" if own and self._metric_names else None)
            case Quantity.SOLAR_RADIATION:
                return "W/m²" if own or 50 < top < 1500 else None
            case Quantity.BATTERY:
                if middle > 30:
                    return "mV" if middle > 1000 else "%"
                return "V" if middle > 1 and (track.sample % 1).any() else None  # a whole 20 may be either
        return None

    def is_tidy(self, track: Track) -> bool:
        return bool(own_quantity(track.header)) and self._metric_names

    def _temperature(self, track: Track, own: bool = False) -> str | None:
        middle, high = np.percentile(track.sample, (50, 95), method="lower")
        if 230 < middle < 330:
            return "K"
        if 55 < high < 135 and middle > 45 and not (middle == high == 85):  # 85 is a probe's code for a fault
            return "°F"
        if scale := self._dew_point_scale or ("°C" if own else _by_grain(track.sample)):
            return scale
        if self._beside("°F") or self._inches or high > 50:
            return None
        return "°C" if middle <= self._warmest_celsius or self._beside("°C") else None

    def _rain(self, track: Track, own: bool) -> str | None:
        if own and self._metric_names:
            return "mm"
        air = self._first(Quantity.AIR_TEMPERATURE)
        stated = air and stated_unit(Quantity.AIR_TEMPERATURE, air.header)
        scale = stated.name if stated else air and self._temperature(air)
        if not track.sample.any():
            return "in" if scale == "°F" else "mm"
        if not (track.sample % 1).any():
            return None  # a wet-or-dry flag, a count of tips or a raw voltage
        amounts = np.unique(np.r_[0, track.sample.round(3)])
        hundredths = np.diff(amounts).min(initial=1) < 0.095  # finer than a gauge in mm
        return {("°F", True): "in", ("°C", False): "mm"}.get((scale or "", bool(hundredths)))

    @cached_property
    def _metric_names(self) -> bool:
        """Whether the file is in our own words, and so our own units. A lone `rain` does not show that."""
        named = [(quantity, track) for track in self._tracks if (quantity := find_quantity(track.header))]
        ours = all(own_quantity(track.header) for _, track in named) or any(
            track.header == Quantity.AIR_TEMPERATURE for _, track in named
        )
        return ours and not any(
            quantity is Quantity.AIR_TEMPERATURE and self._temperature(track, own=True) == "°F"
            for quantity, track in named
        )

    @cached_property
    def _weewx(self) -> Sequence[str | None]:
        """The units of temperature, wind and rain, where the file has WeeWX's code for them."""
        codes = {
            code for track in self._tracks if plain_text(track.name) == "usunits" for code in track.sample
        }
        if len(codes) > 1:
            raise BadInput("its rows are in several unit systems; convert it to one with WeeWX first")
        return UNIT_SYSTEMS.get(int(codes.pop()) if codes else 0, (None, None, None))

    @cached_property
    def _dew_point_scale(self) -> str | None:
        air, humidity = self._first(Quantity.AIR_TEMPERATURE), self._first(Quantity.RELATIVE_HUMIDITY)
        for track in self._tracks:
            dew = Word.DEW_POINT in find_words(track.header)
            if (
                dew
                and air
                and humidity
                and (unit := _by_dew_point(air.samples[0], humidity.samples[0], track.samples[0]))
            ):
                return unit
        return None

    @cached_property
    def _inches(self) -> bool:
        """Whether the rain or the pressure is in them."""
        return any(
            (
                Word.RAIN in words
                and stated_unit(Quantity.RAIN, track.header) == file_unit(Quantity.RAIN, "in")
            )
            or (Word.PRESSURE in words and 25 < np.median(track.sample) < 32)
            for track in self._tracks
            for words in [find_words(track.header)]
        )

    def _beside(self, scale: str) -> bool:
        """Whether another column states this scale."""
        units = (stated_unit(Quantity.AIR_TEMPERATURE, track.header) for track in self._tracks)
        return any(unit and unit.name == scale for unit in units)

    def _first(self, quantity: Quantity) -> Track | None:
        return next((track for track in self._tracks if find_quantity(track.header) is quantity), None)


def _by_dew_point(air: Floats, humidity: Floats, dew: Floats) -> str | None:
    """The Magnus formula ties the three together in only one of the scales."""
    if not len(air) == len(humidity) == len(dew) > 0:
        return None
    errors = {}
    for unit, (warm, cool) in {"°C": (air, dew), "°F": ((air - 32) / 1.8, (dew - 32) / 1.8)}.items():
        with np.errstate(all="ignore"):
            implied = 100 * np.exp(17.62 * cool / (243.12 + cool) - 17.62 * warm / (243.12 + warm))
        errors[unit] = np.median(np.abs(implied - humidity))
    best = min(errors, key=errors.__getitem__)
    return best if 3 * errors[best] + 0.5 < max(errors.values()) else None


def _by_grain(temperatures: Floats) -> str | None:
    """Most probes measure in tenths of a °C, which in °F leave four tenths of every nine unused."""
    tenths = (np.unique(temperatures) - 32) / 0.18
    return "°F" if len(tenths) >= 20 and (np.abs(tenths - np.rint(tenths)) < 0.28).all() else None


def _whole_mph(speeds: Floats) -> str | None:
    """A Davis console logs whole miles an hour, and that grain shows through any conversion."""
    fitting = [
        unit for unit, mph in _SPEEDS.items() if (np.abs(np.rint(speeds / mph) * mph - speeds) < 0.06).all()
    ]
    return fitting[0] if len(fitting) == 1 or not speeds.any() else None
