"""Units as devices and files spell them, and their conversion to each quantity's own unit."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farm.quantities import Quantity

# Converted values are rounded, so that they stay short decimals and pack well.
DECIMALS = 4
_LONGEST = 100  # more than any spelling


class Unit(NamedTuple):
    name: str
    factor: float = 1.0
    offset: float = 0.0

    def convert(self, value: float) -> float:
        if self.factor == 1 and not self.offset:
            return value
        return round(value * self.factor + self.offset, DECIMALS)

    def convert_array(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        if self.factor == 1 and not self.offset:
            return values
        return np.round(values * self.factor + self.offset, DECIMALS)


# Each unit with its other spellings.
_TEMPERATURE = {
    Unit("°C"): "cel celsius centigrade gradosc 摄氏度",
    Unit("°F", 5 / 9, -160 / 9): "fahrenheit",
    Unit("K", 1, -273.15): "kelvin",
}
_DEPTH = {
    Unit("mm"): "millimetre millimetres millimeter millimeters l/m2 kg/m2 мм 毫米",
    Unit("cm", 10): "centimetre centimetres centimeter centimeters",
    Unit("in", 25.4): 'inch inches "',
    Unit("m", 1000): "",
}
_PERCENT = "percent pct"
_FRACTION = "ratio 0-1"

_UNITS: dict[Quantity, dict[Unit, str]] = {
    Quantity.AIR_TEMPERATURE: _TEMPERATURE,
    Quantity.SOIL_TEMPERATURE: _TEMPERATURE,
    Quantity.RELATIVE_HUMIDITY: {
        Unit("%"): f"{_PERCENT} %rh rh% rh %rf %hr",
        Unit("fraction", 100): _FRACTION,
    },
    Quantity.SOIL_MOISTURE: {
        Unit("m³/m³"): f"fraction {_FRACTION} m3m-3 cm3/cm3 cm3cm-3 v/v",
        Unit("%", 0.01): f"{_PERCENT} %vwc vwc% %vol vol% %v/v",
    },
    Quantity.LEAF_WETNESS: {
        Unit("%"): _PERCENT,
        Unit("fraction", 100): _FRACTION,
        Unit("0-15", 100 / 15): "",  # the Davis scale
    },
    Quantity.RAIN: _DEPTH,
    Quantity.RAIN_TOTAL: _DEPTH,
    Quantity.WIND_SPEED: {
        Unit("m/s"): "mps ms ms-1 m/sec meters/second metres/second metros/segundo m/sn м/с 米/秒",
        Unit("km/h", 1 / 3.6): "kph kmh kmph km/hr kmh-1 kilometers/hour km/u км/ч",
        Unit("mph", 0.44704): "mi/h mih miles/hour",
        Unit("kn", 1852 / 3600): "kt kts knot knots knoten knopen nodi noeuds nudos",
        Unit("ft/s", 0.3048): "fps",
    },
    Quantity.SOLAR_RADIATION: {
        Unit("W/m²"): "wm2 wm-2 wpm2 watts/m2 wat/m2 вт/м2",
        Unit("kW/m²", 1000): "kwm-2",
    },
    Quantity.BATTERY: {
        Unit("%"): f"{_PERCENT} %el",
        Unit("V"): "volt volts",
        Unit("mV", 0.001): "millivolts",
        Unit("fraction", 100): _FRACTION,
    },
}


@lru_cache(maxsize=1024)
def _plain(spelling: str) -> str:
    """`° C`, `℃`, `deg_C` and `C` are one spelling, as are `W/m²` and `W/m^2`."""
    text = unicodedata.normalize("NFKC", re.sub("[°º˚]", "", spelling)).lower().replace("−", "-")
    return re.sub(r"deg(?:rees?)?|[\s°_^*.·()\[\]]", "", text)


_BY_SPELLING = {
    quantity: {_plain(word): unit for unit, others in units.items() for word in (unit.name, *others.split())}
    for quantity, units in _UNITS.items()
}


def find_unit(quantity: Quantity, spelling: str) -> Unit | None:
    """None if this is no unit of that quantity, as lux is none of solar radiation."""
    return _BY_SPELLING[quantity].get(_plain(spelling[:_LONGEST]))


def unit_names(quantity: Quantity) -> list[str]:
    """The units to offer in a message, the quantity's own first."""
    return [unit.name for unit in _UNITS[quantity]]


def parse_unit(quantity: Quantity, spelling: str) -> Unit:
    if unit := find_unit(quantity, spelling):
        return unit
    raise ValueError(
        f"{spelling!r} is not a unit of {quantity}; use one of {', '.join(unit_names(quantity))}"
    )
