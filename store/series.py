"""A series is one sensor's readings of one quantity. The log and the blocks know it by its id."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from farm.quantities import Quantity
from store.database import Database

QUANTITIES = {quantity.value: quantity for quantity in Quantity}  # quicker than a call


class Key(NamedTuple):
    id: int
    sensor: str
    quantity: Quantity


def list_series(db: Database, sensors: Iterable[str] | None = None) -> list[Key]:
    """These sensors' series, or everyone's, by name."""
    return _select(db, "") if sensors is None else _among(db, "sensor", list(sensors))


def find_series(db: Database, sensor: str, quantity: Quantity) -> Key | None:
    id = db.execute("SELECT id FROM series WHERE sensor = ? AND quantity = ?", (sensor, quantity.value)).get
    return Key(id, sensor, quantity) if id else None


def series_among(db: Database, ids: NDArray[np.uint32]) -> list[Key]:
    return _among(db, "id", list(set(ids.tolist())))


def open_series(db: Database, sensor: str, quantity: Quantity) -> Key:
    """Find the series, or begin it. Call this inside a transaction."""
    if key := find_series(db, sensor, quantity):
        return key
    db.execute("INSERT INTO series (sensor, quantity) VALUES (?, ?)", (sensor, quantity.value))
    return Key(db.last_insert_rowid(), sensor, quantity)


def note_uncopied(db: Database, spans: Iterable[tuple[int, int, int]]) -> None:
    """Widen what the InfluxDB copy has yet to send, by each id, first time and last.

    It is one statement, since thousands would each wait for the GIL while ingest waits for them.
    """
    db.execute(
        """UPDATE series SET changes = changes + 1,
               uncopied_first = min(coalesce(uncopied_first, value ->> 1), value ->> 1),
               uncopied_last = max(coalesce(uncopied_last, value ->> 2), value ->> 2)
           FROM json_each(?) WHERE series.id = value ->> 0""",
        (orjson.dumps(list(spans)).decode(),),
    )


def _among(db: Database, column: str, wanted: list[str] | list[int]) -> list[Key]:
    return _select(db, f"WHERE {column} IN (SELECT value FROM json_each(?))", json.dumps(wanted))


def _select(db: Database, where: str, *values: str) -> list[Key]:
    rows = db.execute(f"SELECT id, sensor, quantity FROM series {where} ORDER BY sensor, quantity", values)
    return [Key(id, name, QUANTITIES[quantity]) for id, name, quantity in rows]
