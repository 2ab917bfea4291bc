"""SenML in JSON (RFC 8428)."""

import re
from typing import Any

from farm.clock import SECOND
from sensors.payloads.message import Message, quote
from sensors.payloads.names import meaning, with_unit
from sensors.payloads.syntax import Unreadable, to_number

_RELATIVE = 2**28  # a smaller time is in seconds from now

# The units that mean something else here, and those that say what a record of any name measures.
_UNITS = {"%": "fraction", "/": "fraction", "/100": "%", "%RH": "%"}
_IMPLIED = {
    "Cel": "temperature",
    "K": "temperature",
    "%RH": "humidity",
    "%EL": "battery",
    "W/m2": "irradiance",
}


def is_pack(records: list[Any]) -> bool:
    return any(isinstance(record, dict) and ("n" in record or "bn" in record) for record in records)


def read(message: Message) -> None:
    records = message.json()
    if not isinstance(records, list):
        raise Unreadable("the payload is not SenML, which is a JSON array")
    base: dict[str, Any] = {"bn": "", "bt": 0, "bu": None, "bv": 0}
    for record in records:
        base |= {field: record[field] for field in base if field in record}
        sensor, name = _split(base["bn"], record.get("n", ""))
        sensor = message.about(sensor or message.levels[-1])
        if "v" not in record:
            message.note(f"{quote(name)} is not a number")
            continue
        unit = record.get("u", base["bu"])
        entry = with_unit(f"{name} {_IMPLIED.get(unit, '')}", _UNITS.get(unit, unit))
        value = record["v"] if to_number(record["v"]) is None else float(record["v"]) + base["bv"]
        time = _time(message, base["bt"] + record.get("t", 0))
        message.take(sensor, {name: value}, {name: entry} if entry else {}, time)


def _split(base_name: str, name: str) -> tuple[str, str]:
    """The sensor and the measurement. Where only one of the two names is given, it may hold both."""
    if base_name and name:
        return base_name.rstrip(":/._-"), name
    whole = (base_name or name).rstrip(":/")
    last = re.split("[:/]", whole)[-1]
    return (whole.removesuffix(last)[:-1], last) if meaning(last) or whole == name == last else (whole, last)


def _time(message: Message, seconds: float) -> int | None:
    if not seconds:
        return None
    if seconds >= _RELATIVE:
        return message.time(seconds)
    message.relative = True
    return message.time(message.received + round(seconds * SECOND))
