"""A message being read. A family finds the sensor, the values and the time; this checks and keeps them."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from farm.clock import HOUR
from farm.quantities import SCALES, Quantity
from farm.readings import Doubt, Reading, SensorState
from farm.units import Unit, find_unit, unit_names
from sensors.payloads.decoded import Decoded, Refusal
from sensors.payloads.keys import AIR, BATTERY, HUMIDITY, RAIN, SOIL, Key, Keys, bury
from sensors.payloads.memory import Memory
from sensors.payloads.settings import SensorSettings
from sensors.payloads.syntax import (
    Unreadable,
    follow,
    load_json,
    load_text,
    parse_path,
    split_unit,
    to_number,
)
from sensors.payloads.times import BadTime, parse_time

MAX_NAME = 128
MAX_REFUSALS = 20

Body = Mapping[str, Any]

_MISSING = (None, "", "None", "null", "--")
_RAW = Unit("raw")  # what a calibration starts from when there is no unit
_MOST_HUMID = 103  # probes read a little over 100 % in fog

# In °C: the DS18B20 at power-on and unplugged, and Dragino's empty socket.
_TEMPERATURE_SENTINELS = {85, -127, 327.67, 327.6}


class Site(NamedTuple):
    """What all messages share."""

    sensors: Mapping[str, SensorSettings]
    zone: ZoneInfo | None
    memory: Memory
    explain: bool


def is_name(sensor: Any) -> bool:
    return isinstance(sensor, str) and 0 < len(sensor) <= MAX_NAME and sensor.isprintable()


def quote(value: Any) -> str:
    """A device's text, made short and safe for a log line."""
    return repr(value[:60]) if isinstance(value, str) else f"{value!r:.60}"


def heading(sensor: str) -> str:
    """The sensor's section, as it is written in the config file."""
    return f"[sensors.{toml_key(sensor)}]"


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_text(name)


def toml_text(text: str) -> str:
    """Not in JSON's ASCII, whose surrogate pairs TOML refuses."""
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in quoted)


class Message(Decoded):
    refusals: list[Refusal]
    states: list[SensorState]
    notes: list[str]

    sensor: str | None = None  # the one being read, to which a refusal belongs
    section: SensorSettings | None = None  # the one whose topic matched
    _json: Any = None

    def __init__(self, site: Site, topic: str, payload: bytes, received: int) -> None:
        self.readings, self.refusals, self.states, self.notes = [], [], [], []
        self.site = site
        self.memory = site.memory
        self.topic = topic
        self.levels = topic.split("/")
        self.payload = payload
        self.received = received

    def text(self) -> str:
        return load_text(self.payload)

    def is_json(self) -> bool:
        return self.payload[:64].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[")

    def json(self) -> Any:
        if self._json is None:
            self._json = load_json(self.payload)
        return self._json

    def body(self) -> Body:
        if not isinstance(body := self.json(), dict):
            raise Unreadable("the payload is not a JSON object")
        return body

    def about(self, sensor: Any) -> str:
        """Name the sensor that the next values, times and refusals belong to."""
        if not is_name(sensor):
            self.sensor = None
            raise Unreadable(f"{quote(sensor)} is no name for a sensor: use 1 to {MAX_NAME} plain characters")
        self.sensor = name = str(sensor)
        return name

    def settings(self, sensor: str | None) -> SensorSettings | None:
        return self.site.sensors.get(sensor or "", self.section)

    def refuse(self, reason: str, sensor: str | None = None) -> None:
        settings = self.settings(sensor := sensor or self.sensor)
        if len(self.refusals) < MAX_REFUSALS and not (settings and settings.ignore):
            self.refusals.append(Refusal(sensor, reason))

    def note(self, text: str) -> None:
        if self.site.explain:
            self.notes.append(text)

    def time(self, stamp: Any, live: bool = False) -> int | None:
        """A `live` device sends each reading as it takes it."""
        if stamp in _MISSING:
            return None
        try:
            time = parse_time(stamp, self.received, self.site.zone)
            if live and self.memory.runs_late(self.sensor or self.topic, time, self.received):
                raise BadTime("runs late: set the device's clock and time zone")
        except BadTime as error:
            # The time itself is left out, so that a wrong clock is one fault in the log and not many.
            self.refuse(f"its time {error}; the time of arrival counts instead")
            return None
        return time

    def past_time(self, stamp: Any) -> int | None:
        """The time of a stored row. Without one the row is of no use, as it is not of the present."""
        with suppress(BadTime):
            return parse_time(stamp, self.received, self.site.zone)
        self.refuse("a stored row has no usable time, and is left out: set the device's clock")
        return None

    def mark(self, *kind: str) -> None:
        self.memory.last_time[kind] = self.received

    def follows(self, *kind: str, within: int = HOUR) -> bool:
        """Whether a message that was marked as of this kind came lately."""
        time = self.memory.last_time.get(kind)
        return time is not None and abs(self.received - time) <= within

    def flag_battery(self, sensor: str, low: bool) -> None:
        """Call this after `take`, so that a flag of "good" does not hide a low charge."""
        if SensorState(sensor, True) not in self.states[-50:]:
            self.states.append(SensorState(sensor, low))

    def take(
        self, sensor: str, body: Body, keys: Keys, time: int | None = None, buried: bool = False
    ) -> None:
        """Read the values that the config points to, and then those in the table."""
        if sensor is not self.sensor:
            self.about(sensor)
        settings = self.settings(sensor)
        taken: set[tuple[str, str]] = set()
        mapped: set[str | int] = set()
        if settings:
            if settings.time:
                time = self.time(follow(body, parse_path(settings.time)))
            for quantity, path in settings.paths.items():
                self.add(sensor, str(path[-1]), Key(quantity, None), follow(body, path), time)
                taken.add(("", quantity))
                mapped.add(path[0])
        for name, entry in keys.items():
            if name not in body or name in mapped:
                continue
            own = self.settings(sensor + entry.part) if entry.part else settings
            if buried if not own or own.buried is None else own.buried:
                entry = bury(entry)
            slot = (entry.part, entry.quantity)
            if slot not in taken and self.add(sensor + entry.part, name, entry, body[name], time):
                taken.add(slot)
        if self.site.explain and (
            others := [name for name in body if name not in keys and name not in mapped]
        ):
            self.note(f"not stored: {', '.join(map(quote, others))}")

    def add(self, sensor: str, name: str, entry: Key, given: Any, time: int | None) -> bool:
        """Convert, correct and check one value. False if there was none."""
        settings = self.settings(sensor)
        if settings and settings.ignore:
            self.note(f"the config ignores {sensor}")
            return False
        quantity, unit, _, low, sentinels = entry
        if (number := to_number(given)) is None:
            bare, spelling = split_unit(given)
            if unit := find_unit(quantity, spelling):
                number = to_number(bare)
        if number is None:
            if given in _MISSING:
                self.note(f"{quote(name)} has no value")
            else:
                self.refuse(f"{quote(name)} is {quote(given)}, not a number", sensor)
            return False
        measure = None
        if settings:
            measure = settings.measures.get(quantity)
            raw = _RAW if measure and measure.calibration else None
            unit = settings.stated_units.get(quantity) or unit or raw
            low = low if settings.low_battery is None else settings.low_battery
            if settings.steady is not None:
                self.states.append(SensorState(sensor, steady=settings.steady))
        if not unit:
            self._ask_for_unit(sensor, name, entry)
            return False

        value = unit.convert(number)
        if number in sentinels or (value in _TEMPERATURE_SENTINELS and quantity in (AIR, SOIL)):
            self.refuse(f"{quantity} {number:g} is the code of a failed or unplugged probe", sensor)
            self.readings.append(Reading(sensor, quantity, value, time, Doubt.SENTINEL))
            return True
        reading = self._check_range(sensor, quantity, measure.correct(value) if measure else value, time)
        self.readings.append(reading)
        if quantity is RAIN and self.levels[0] != "farm":  # a native message's time opens its hour
            self.states.append(SensorState(sensor, closing=True))
        if quantity is BATTERY and not reading.doubt:
            self.states += self.memory.battery_states(sensor, reading.value, unit, low)
        return True

    def _check_range(self, sensor: str, quantity: Quantity, value: float, time: int | None) -> Reading:
        unit, lowest, highest = SCALES[quantity]
        if lowest <= value <= highest:
            return Reading(sensor, quantity, value, time)
        if quantity is HUMIDITY and 100 < value <= _MOST_HUMID:
            return Reading(sensor, quantity, 100.0, time)
        self.refuse(f"{quantity} {value:g} is outside {lowest} to {highest} {unit}", sensor)
        return Reading(sensor, quantity, value, time, Doubt.OUT_OF_RANGE)

    def _ask_for_unit(self, sensor: str, name: str, entry: Key) -> None:
        if len(self.refusals) >= MAX_REFUSALS:
            return
        first, *others = unit_names(entry.quantity)
        path = name if re.fullmatch(r"[^.\[\]]+", name) else f"['{name}']"
        line = f'{entry.quantity} = {{ path = {toml_text(path)}, unit = "{first}" }}'
        kind = ", and as rain_total if it is a counter" if entry.quantity is RAIN else ""
        self.refuse(
            f"the unit of {quote(name)} is not known; under {heading(sensor)} add {line}"
            f" (or with {', '.join(others)}{kind})",
            sensor,
        )
