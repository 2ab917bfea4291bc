"""The native message, and the home-made ones that resemble it."""

from datetime import datetime

import orjson

from farm.clock import to_micros
from farm.quantities import SCALES, Quantity
from farm.readings import Doubt, Reading, SensorState
from farm.settings import plain_word
from farm.units import Unit
from sensors.payloads.decoded import Decoded
from sensors.payloads.keys import BATTERY, PERCENT_OR_VOLTS, Key
from sensors.payloads.memory import Memory
from sensors.payloads.message import Message
from sensors.payloads.names import keys_named, meaning
from sensors.payloads.syntax import MAX_BYTES
from sensors.payloads.times import EARLIEST, MOST_AHEAD, BadTime, parse_time

KEYS = {
    quantity.value: Key(quantity, PERCENT_OR_VOLTS if quantity is BATTERY else Unit(SCALES[quantity].unit))
    for quantity in Quantity
}
_TIME_KEYS = ("time", "timestamp", "ts", "datetime")

_RANGES = {each.value: (each, float(scale.lowest), float(scale.highest)) for each, scale in SCALES.items()}
_SOUND = Doubt.NONE
_new = tuple.__new__  # twice as fast as a named tuple's own constructor


def read(message: Message, sensor: str, only_paths: bool = False) -> None:
    if only_paths and isinstance(items := message.json(), list):
        message.take(sensor, dict(enumerate(items)), {})  # type: ignore[arg-type]  # for a path like "[0]"
        return
    body = message.body()
    spelt = {plain_word(name): name for name in body}
    own = {spelt[name]: entry for name, entry in KEYS.items() if name in spelt}
    given = {entry.quantity for entry in own.values()}
    others = {name: entry for name, entry in keys_named(body).items() if entry.quantity not in given}
    settings = message.settings(sensor)
    stamps = [body[spelt[name]] for name in _TIME_KEYS if name in spelt]
    time = message.time(stamps[0]) if stamps and not (settings and settings.time) else None
    message.take(sensor, body, {} if only_paths else own | others, time)


def read_single(message: Message, sensor: str) -> None:
    """A bare number, whose key is the last level of its topic."""
    name = message.levels[-1]
    message.take(sensor, {name: message.text()}, keys_named([name]))


def read_quickly(sensor: str, payload: bytes, received: int, memory: Memory) -> Decoded | None:
    """What `read` gives for a faultless message, several times faster. None for any other."""
    if len(payload) > MAX_BYTES:
        return None
    try:
        body = orjson.loads(payload)
        time = body.pop("time", None)
        if type(time) is str and time[-1] == "Z":
            time = to_micros(datetime.fromisoformat(time))
            if not EARLIEST <= time <= received + MOST_AHEAD:
                return None
        elif time is not None:
            time = parse_time(time, received, None)
        readings = []
        for name, value in body.items():
            if name in _RANGES:
                quantity, lowest, highest = _RANGES[name]
                if type(value) is int:
                    value = float(value)
                if type(value) is not float or not lowest <= value <= highest:
                    return None
                readings.append(_new(Reading, (sensor, quantity, value, time, _SOUND)))
            elif isinstance(value, dict | list) or meaning(name) or plain_word(name) in _TIME_KEYS:
                return None
    except (AttributeError, BadTime, IndexError, TypeError, ValueError):
        return None
    decoded = Decoded(readings)
    if (
        "battery" in body
        and (low := memory.is_low(sensor, body["battery"], PERCENT_OR_VOLTS, None)) is not None
    ):
        decoded.states = [SensorState(sensor, low)]
    return decoded if readings else None
