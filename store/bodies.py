"""Dataclasses as JSON, for the tables that keep whole objects."""

from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar, cast

import orjson
from pydantic import TypeAdapter

T = TypeVar("T")


def dump(value: object) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def load(kind: type[T], rows: Iterable[tuple[Any, ...]]) -> list[T]:
    """The object in each row's only column."""
    adapter = _adapter(cast(type, kind))
    return [adapter.validate_json(body) for (body,) in rows]


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
