"""Adding, reading and removing a sensor's readings in bulk."""

import numpy as np
from numpy.typing import NDArray

from farm.quality import check_range
from farm.quantities import Quantity
from farm.readings import Doubt, Series, in_order, join
from store import blocks, log
from store.database import Database
from store.series import Key, find_series, list_series, note_uncopied, open_series
from store.snapshot import snapshot

READINGS_PER_TRANSACTION = 250_000  # few enough that the daemon hardly waits


def add_series(db: Database, sensor: str, quantity: Quantity, series: Series) -> int:
    """Store readings in any order. Returns how many were new: at each instant the first to arrive stays."""
    series, added = in_order(series), 0
    for start in range(0, len(series), READINGS_PER_TRANSACTION):
        part = join(series[start : start + READINGS_PER_TRANSACTION])
        check_range(quantity, part)
        with db:
            key = open_series(db, sensor, quantity)
            blocks.merge(db, key, log.Logged(db)[key.id])  # those came first
            added += _add(db, key, part)
    return added


def read(db: Database, sensor: str, quantity: Quantity, since: int, until: int) -> Series:
    """The readings from `since` up to `until`, in time order, each with its doubt."""
    with snapshot(db) as store:
        key = find_series(db, sensor, quantity)
        return store.readings(key, since, until) if key else join()


def remove(db: Database, sensor: str, quantity: Quantity, times: NDArray[np.int64]) -> int:
    """Delete the readings at these instants. Returns how many there were."""
    if not len(times) or not (key := find_series(db, sensor, quantity)):
        return 0
    if len(log.read_entries(db)):
        log.pack(db)
    with db:
        return len(blocks.cut(db, key, times))


def restamp(db: Database, stamps: NDArray[np.int64], step: int, doubt: Doubt = Doubt.NONE) -> None:
    """Move the readings that a wrong clock gave these stamps. They take a `doubt` if the step is a guess."""
    log.pack(db)
    for key in list_series(db):
        with db:
            series = blocks.cut(db, key, stamps)
            series["time"] += step
            series["doubt"][(series["doubt"] == Doubt.GATEWAY_CLOCK) | bool(doubt)] = doubt
            _add(db, key, series)


def _add(db: Database, key: Key, series: Series) -> int:
    added = blocks.merge(db, key, series)
    if added:
        note_uncopied(db, [(key.id, int(series["time"][0]), int(series["time"][-1]))])
        log.append(db)  # so that the daemon sees that something came
    return added
