"""What sensors measure. Inside cropsentry each quantity has one unit."""

from enum import StrEnum
from typing import NamedTuple


class Quantity(StrEnum):
    AIR_TEMPERATURE = "air_temperature"
    RELATIVE_HUMIDITY = "relative_humidity"
    SOIL_MOISTURE = "soil_moisture"
    SOIL_TEMPERATURE = "soil_temperature"
    LEAF_WETNESS = "leaf_wetness"
    RAIN = "rain"  # since the previous reading
    RAIN_TOTAL = "rain_total"  # on a counter
    WIND_SPEED = "wind_speed"
    SOLAR_RADIATION = "solar_radiation"
    BATTERY = "battery"


class Scale(NamedTuple):
    """A quantity's unit, and the range outside which a value cannot be real."""

    unit: str
    lowest: float
    highest: float


SCALES = {
    Quantity.AIR_TEMPERATURE: Scale("°C", -60, 65),
    Quantity.RELATIVE_HUMIDITY: Scale("%", 0, 100),
    Quantity.SOIL_MOISTURE: Scale("m³/m³", 0, 1),
    Quantity.SOIL_TEMPERATURE: Scale("°C", -50, 75),
    Quantity.LEAF_WETNESS: Scale("%", 0, 100),
    Quantity.RAIN: Scale("mm", 0, 500),
    Quantity.RAIN_TOTAL: Scale("mm", 0, 1_000_000),
    Quantity.WIND_SPEED: Scale("m/s", 0, 115),
    Quantity.SOLAR_RADIATION: Scale("W/m²", 0, 2000),
    Quantity.BATTERY: Scale("% or V", 0, 100),
}
