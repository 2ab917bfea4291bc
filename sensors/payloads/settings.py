"""The `[sensors.<name>]` sections."""

from bisect import bisect
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, field_validator, model_validator

from farm.quantities import Quantity
from farm.settings import Section, Word
from farm.units import DECIMALS, Unit, parse_unit, unit_names
from sensors.payloads.syntax import Path, parse_path
from sensors.payloads.topics import is_filter

SENSOR_LEVEL = "{sensor}"

# The families that cannot be told from a payload alone.
Format = Literal["ecowitt2mqtt", "esphome", "rtl_433", "statestream", "weewx", "zigbee2mqtt"]


def as_filter(topic: str) -> str:
    return topic.replace(SENSOR_LEVEL, "+")


def _check_topic(topic: str) -> str:
    if not is_filter(as_filter(topic)):
        raise ValueError(f"{topic!r} is not a topic; + and {SENSOR_LEVEL} fill a whole level, and # the last")
    return topic


def _check_path(path: str) -> str:
    parse_path(path)
    return path


Topic = Annotated[str, AfterValidator(_check_topic)]
PathText = Annotated[str, AfterValidator(_check_path)]


class Measure(Section):
    """Where one quantity is found, its unit, and its correction."""

    topic: Topic | None = None
    path: PathText | None = None
    unit: str | None = None
    calibration: tuple[tuple[float, float], ...] = ()  # (read, true) pairs
    scale: float = 1
    offset: float = 0

    @field_validator("calibration")
    @classmethod
    def _sort_points(cls, points: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
        if len(points) == 1 or len(dict(points)) < len(points):
            raise ValueError("give two or more [read, true] pairs, each for a different reading")
        return tuple(sorted(points))

    def correct(self, value: float) -> float:
        if points := self.calibration:
            after = bisect(points, (value,), 1, len(points) - 1)  # the end segments carry on outwards
            (read, true), (next_read, next_true) = points[after - 1], points[after]
            value = true + (value - read) * (next_true - true) / (next_read - read)
        return round(value * self.scale + self.offset, DECIMALS)


class SensorSettings(Section):
    topic: Topic | None = None
    format: Annotated[Format, Word] | None = None
    time: PathText | None = None
    units: Annotated[Literal["imperial", "metric"], Word] | None = None
    buried: bool | None = None
    steady: bool | None = None
    low_battery: float | None = None
    ignore: bool = False

    air_temperature: Measure | None = None
    relative_humidity: Measure | None = None
    soil_moisture: Measure | None = None
    soil_temperature: Measure | None = None
    leaf_wetness: Measure | None = None
    rain: Measure | None = None
    rain_total: Measure | None = None
    wind_speed: Measure | None = None
    solar_radiation: Measure | None = None
    battery: Measure | None = None

    @cached_property
    def measures(self) -> dict[Quantity, Measure]:
        return {quantity: measure for quantity in Quantity if (measure := getattr(self, quantity))}

    @cached_property
    def stated_units(self) -> dict[Quantity, Unit]:
        return {
            quantity: parse_unit(quantity, measure.unit)
            for quantity, measure in self.measures.items()
            if measure.unit is not None
        }

    @cached_property
    def paths(self) -> dict[Quantity, Path]:
        """The paths into the sensor's usual payload."""
        return {
            quantity: parse_path(measure.path)
            for quantity, measure in self.measures.items()
            if measure.path and not measure.topic
        }

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.format and not self.topic:
            raise ValueError("format says how to read a topic; add the topic")
        stated = self.stated_units
        for quantity, measure in self.measures.items():
            if (measure.path or measure.topic) and quantity not in stated and not measure.calibration:
                raise ValueError(f"{quantity} needs a unit; add one of {', '.join(unit_names(quantity))}")
        return self
