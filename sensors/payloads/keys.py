"""The entry from which every device's table is made: what one key of a payload holds."""

from collections.abc import Mapping
from typing import NamedTuple

from farm.quantities import Quantity
from farm.units import Unit, parse_unit

# Short names, so that a table's row fits on a line.
AIR = Quantity.AIR_TEMPERATURE
HUMIDITY = Quantity.RELATIVE_HUMIDITY
MOISTURE = Quantity.SOIL_MOISTURE
SOIL = Quantity.SOIL_TEMPERATURE
LEAF = Quantity.LEAF_WETNESS
RAIN = Quantity.RAIN
RAIN_TOTAL = Quantity.RAIN_TOTAL
WIND = Quantity.WIND_SPEED
SUN = Quantity.SOLAR_RADIATION
BATTERY = Quantity.BATTERY


class Key(NamedTuple):
    quantity: Quantity
    unit: Unit | None  # None if the admin must be asked
    part: str = ""  # added to the sensor's name, for an add-on probe
    low: float | None = None  # the voltage at which this battery is low
    sentinels: tuple[float, ...] = ()  # failure codes that would pass for real values


# Of the keys that give the same quantity, the first that has a value is read.
Keys = Mapping[str, Key]

# A battery's charge is stored as it comes, so it can do without a unit.
PERCENT_OR_VOLTS = Unit("% or V")


def key(quantity: Quantity, unit: str | None, part: str = "", low: float | None = None) -> Key:
    return Key(quantity, parse_unit(quantity, unit) if unit else None, part, low)


_SOIL_PERCENT = parse_unit(MOISTURE, "%")


def bury(entry: Key) -> Key:
    """On a probe in the ground, "temperature" and "humidity" are the soil's."""
    if entry.quantity is AIR:
        return entry._replace(quantity=SOIL)
    return entry._replace(quantity=MOISTURE, unit=_SOIL_PERCENT) if entry.quantity is HUMIDITY else entry
