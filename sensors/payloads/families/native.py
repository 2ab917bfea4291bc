"""The native message, and the home-made ones that resemble it."""

from collections.abc import Iterable
from datetime import datetime
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice

import orjson

from farm.clock import to_micros
from farm.quantities import SCALES, Quantity
from farm.readings import Doubt, Reading
from farm.settings import plain_word
from farm.units import Unit
from sensors.payloads.decoded import Decoded
from sensors.payloads.keys import BATTERY, PERCENT_OR_VOLTS, Key
from sensors.payloads.memory import Memory
from sensors.payloads.message import Body, Message, heading, quote
from sensors.payloads.names import keys_named, meaning
from sensors.payloads.syntax import Path, follow
from sensors.payloads.times import EARLIEST, MOST_AHEAD, BadTime, parse_time

KEYS = {
    quantity.value: Key(quantity, PERCENT_OR_VOLTS if quantity is BATTERY else Unit(SCALES[quantity].unit))
    for quantity in Quantity
}
_TIME_KEYS = ("time", "timestamp", "ts", "datetime")
_LONGEST_KEY = 64
_MOST_KEYS = 50  # that are checked for spelling
_USUAL_BYTES = 2048

_RANGES = {each.value: (each, float(scale.lowest), float(scale.highest)) for each, scale in SCALES.items()}
_SOUND = Doubt.NONE
_from_iso = datetime.fromisoformat
_new = tuple.__new__  # twice as fast as a named tuple's own constructor


def read(message: Message, sensor: str) -> None:
    body = message.body()
    spelt = {plain_word(name): name for name in body}
    own = {spelt[name]: entry for name, entry in KEYS.items() if name in spelt}
    given = {entry.quantity for entry in own.values()}
    others = {name: entry for name, entry in keys_named(body).items() if entry.quantity not in given}
    message.take(sensor, body, own | others, _find_time(message, sensor, body))
    for name in islice(body, _MOST_KEYS):
        if name not in own and (nearest := _misspelt(name[:_LONGEST_KEY])):
            message.refuse(f"{quote(name)} is not a quantity; did you mean {nearest!r}?")


@lru_cache(maxsize=1024)
def _misspelt(name: str) -> str | None:
    return None if meaning(name) else next(iter(get_close_matches(name, KEYS, 1, 0.88)), None)


@lru_cache(maxsize=1024)
def _matters(name: str) -> bool:
    return bool(meaning(name) or _misspelt(name) or plain_word(name) in (*_TIME_KEYS, *KEYS))


def read_paths(message: Message, sensor: str, paths: Iterable[Path]) -> None:
    """JSON of which the config says all."""
    body = message.json()
    if all(follow(body, path) is None for path in paths):
        message.refuse(f"the payload has no value at any path under {heading(sensor)}")
    elif isinstance(body, list):
        message.take(sensor, dict(enumerate(body)), {})  # type: ignore[arg-type]  # for a path like "[0]"
    else:
        message.take(sensor, body, {}, _find_time(message, sensor, body))


def _find_time(message: Message, sensor: str, body: Body) -> int | None:
    settings = message.settings(sensor)
    if settings and settings.time:
        return None  # `take` follows that path
    spelt = {name.lower(): name for name in body}
    return message.time(next((body[spelt[name]] for name in _TIME_KEYS if name in spelt), None))


def read_single(message: Message, sensor: str) -> None:
    """A bare number, whose key is the last level of its topic."""
    name = message.levels[-1]
    message.take(sensor, {name: message.text()}, keys_named([name]))


def read_quickly(sensor: str, payload: bytes, received: int, memory: Memory) -> Decoded | None:
    """What `read` gives for a faultless message, several times faster. None for any other."""
    if len(payload) > _USUAL_BYTES:
        return None
    try:
        body = orjson.loads(payload)
        time = body.pop("time", None)
        if type(time) is str:  # raises if it has no zone
            time = to_micros(_from_iso(time))
            if not EARLIEST <= time <= received + MOST_AHEAD:
                return None
        elif time is not None:
            time = parse_time(time, received, None)
        readings = []
        for name, value in body.items():
            if name in _RANGES:
                quantity, lowest, highest = _RANGES[name]
                number = value + 0.0  # raises on text and null
                if not lowest <= number <= highest or value is True or value is False:
                    return None
                readings.append(_new(Reading, (sensor, quantity, number, time, _SOUND)))
            elif isinstance(value, dict | list) or len(name) > _LONGEST_KEY or _matters(name):
                return None
    except (AttributeError, BadTime, IndexError, TypeError, ValueError):
        return None
    decoded = Decoded()
    decoded.readings = readings
    if "battery" in body:
        decoded.states = memory.battery_states(sensor, body["battery"], PERCENT_OR_VOLTS, None)
    return decoded if readings else None
