"""Payloads as JSON, text and numbers, within the limits on size and nesting."""

import json
import re
from typing import Any

import orjson

MAX_BYTES = 256 * 1024
MAX_DEPTH = 32

Path = tuple[str | int, ...]

_TOO_DEEP = f"the payload is nested over {MAX_DEPTH} levels deep"
_PRINTF_NAN = re.compile(r"(?<=:)\s*-?(?:nan|inf)(?=\s*[,}])")
_NUMBER = re.compile(r"\s*+([-+]?(?:\d++(?:\.\d*+)?|\.\d++)(?:e[-+]?\d++)?)\s*+", re.ASCII | re.IGNORECASE)
_STEP = re.compile(r"""\[\s*(?:(\d{1,6})|'([^']*)'|"([^"]*)")\s*]|\.?([^.\[\]]+)""")


class Unreadable(Exception):
    """The rest of the message cannot be read. The text says why."""


def load_text(payload: bytes) -> str:
    _check_size(payload)
    # Firmware in C often sends a string's closing NUL.
    return payload.decode("utf-8-sig", "replace").strip("\0 \t\r\n")


def load_json(payload: bytes) -> Any:
    _check_size(payload)
    try:
        body = orjson.loads(payload)
    except orjson.JSONDecodeError:
        body = _load_loosely(load_text(payload))
    if payload.count(b"{") + payload.count(b"[") > MAX_DEPTH:
        _check_depth(body)
    return body


def _load_loosely(text: str) -> Any:
    """A failed read is often written NaN, which is not JSON. The values beside it are still good."""
    try:
        return json.loads(_PRINTF_NAN.sub("NaN", text), parse_int=_whole)
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise Unreadable(f"the payload is not valid JSON: {error}") from None


def _whole(digits: str) -> int | float:
    return int(digits) if len(digits) < 20 else float(digits)


def _check_size(payload: bytes) -> None:
    if len(payload) > MAX_BYTES:
        raise Unreadable(f"the payload is over the limit of {MAX_BYTES // 1024} KiB")


def _check_depth(body: Any) -> None:
    level = [body] if isinstance(body, dict | list) else []
    for _ in range(MAX_DEPTH):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for values in members for inner in values if isinstance(inner, dict | list)]
    if level:
        raise Unreadable(_TOO_DEEP)


def to_number(value: Any) -> float | None:
    """A finite number, whether it came as one or as text such as "23.18"."""
    kind = type(value)
    if kind is str and (match := _NUMBER.fullmatch(value)):
        number = float(match[1])
    elif kind is float or kind is int:
        number = float(value)
    else:
        return None
    return number if -1e100 < number < 1e100 else None


def split_unit(value: Any) -> tuple[Any, str]:
    """The value and the unit of `"3.312 V"`, or of `{"value": 3.312, "unit": "V"}`."""
    if isinstance(value, dict):
        return value.get("value"), str(value.get("unit"))
    match = _NUMBER.match(value) if isinstance(value, str) else None
    return (match[1], value[match.end() :]) if match else (None, "")


def parse_path(text: str) -> Path:
    """`air.probes[0]['dry bulb']`, as keys and indexes."""
    text = text.removeprefix("$.")
    if not text or _STEP.sub("", text):
        raise ValueError(f'{text!r} is not a path; write one like "air.probes[0].value"')
    return tuple(int(index) if index else "".join(keys) for index, *keys in _STEP.findall(text))


def follow(body: Any, path: Path) -> Any:
    """None where the path leads nowhere."""
    for step in path:
        if isinstance(body, dict):
            body = body.get(step)
        elif isinstance(body, list) and isinstance(step, int) and step < len(body):
            body = body[step]
        else:
            return None
    return body
