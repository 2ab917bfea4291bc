"""Readings from files, stored so that each file's can be taken back."""

from typing import NamedTuple

import numpy as np
import zstandard

from farm.quantities import Quantity
from farm.readings import Series
from store import readings
from store.database import Database


class Import(NamedTuple):
    file: str
    sensor: str
    start: int


class Added(NamedTuple):
    new: int
    differing: int  # not stored, since another value is there


def add(db: Database, origin: Import, quantity: Quantity, series: Series) -> Added:
    """Store readings that are in time order."""
    if not len(series):
        return Added(0, 0)
    times, differing = series["time"], 0
    with db:
        stored = readings.read(db, origin.sensor, quantity, int(times[0]), int(times[-1]) + 1)
        if len(stored):
            nearest = stored[np.searchsorted(stored["time"], times).clip(max=len(stored) - 1)]
            known = nearest["time"] == times
            differing = int((known & (np.abs(nearest["value"] - series["value"]) > 1e-3)).sum())
            series = series[~known]
        if len(series):
            steps = zstandard.compress(np.diff(series["time"], prepend=0).tobytes(), 1)
            db.execute("INSERT INTO imports VALUES (?, ?, ?, ?, ?)", (*origin, quantity.value, steps))
        return Added(readings.add_series(db, origin.sensor, quantity, series), differing)


def has_other_times(db: Database, origin: Import) -> bool:
    """Whether this file was imported before, with its clock read differently."""
    return bool(db.execute("SELECT 1 FROM imports WHERE file = ? AND sensor = ? AND start != ?", origin).get)


def take_back(db: Database, origin: Import) -> int:
    """Remove what this file has added to this sensor. Returns how many readings that was."""
    query = "SELECT rowid, quantity, times FROM imports WHERE file = ? AND sensor = ? LIMIT 1"
    removed = 0
    while row := db.execute(query, origin[:2]).get:
        rowid, quantity, steps = row
        times = np.frombuffer(zstandard.decompress(steps), np.int64).cumsum()
        removed += readings.remove(db, origin.sensor, Quantity(quantity), times)
        db.execute("DELETE FROM imports WHERE rowid = ?", (rowid,))
    return removed
