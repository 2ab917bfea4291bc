"""Readings as they arrive: appended to a log, which is cheap for an SD card, and packed into blocks later."""

from array import array
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from farm.readings import ROW, Series, in_order
from store import blocks
from store.database import Database
from store.series import list_series, note_uncopied

ENTRY = np.dtype([("series", "<u4"), ("row", ROW)])
ENTRY_FORMAT = "<IqdB"  # the same, for `struct`
Entries = NDArray[np.void]

FINGERPRINTS_KEPT = 8192  # more messages than a broker can have awaiting their acknowledgement
SERIES_PER_STEP = 25


def append(db: Database, entries: bytes = b"", fingerprints: Sequence[int] = ()) -> None:
    """The fingerprints are those of messages with no time, which nothing else tells from their repeats."""
    db.execute("INSERT INTO log VALUES (NULL, ?, ?)", (entries, array("q", fingerprints).tobytes()))


def newest_batch(db: Database) -> int:
    """A number that grows whenever readings arrive."""
    return int(db.execute("SELECT coalesce(max(id), 0) FROM log").get)


def read_entries(db: Database, after: int = 0, upto: int = 2**62) -> Entries:
    query = "SELECT CAST(group_concat(readings, '') AS BLOB) FROM log WHERE id > ? AND id <= ?"
    return np.frombuffer(db.execute(query, (after, upto)).get or b"", ENTRY)


def any_late(db: Database, after: int, time: int) -> bool:
    """Whether anything that came after this batch was imported, or is older than this time."""
    imported = db.execute("SELECT 1 FROM log WHERE id > ? AND length(readings) = 0 LIMIT 1", (after,)).get
    return bool(imported or (read_entries(db, after)["row"]["time"] < time).any())


def recent_fingerprints(db: Database, upto: int = 2**62) -> Sequence[int]:
    rows = db.execute("SELECT fingerprints FROM log WHERE id <= ?", (upto,))
    return array("q", b"".join([each for (each,) in rows]))[-FINGERPRINTS_KEPT:]


def of_series(entries: Entries, id: int) -> Series:
    return in_order(entries.take(np.flatnonzero(entries["series"] == id))["row"])


def by_series(entries: Entries) -> Iterator[tuple[int, Series]]:
    order = np.argsort(entries["series"], kind="stable")
    ids, starts = np.unique(entries["series"][order], return_index=True)
    for id, indices in zip(ids.tolist(), np.split(order, starts[1:]), strict=False):
        yield id, in_order(entries.take(indices)["row"])


def note_for_copy(db: Database) -> None:
    """Count what has arrived since the last call among the readings that are yet to be copied."""
    with db:
        noted, newest = db.execute("SELECT noted FROM log_mark").get, newest_batch(db)
        for id, series in by_series(read_entries(db, after=noted)):
            note_uncopied(db, id, int(series["time"][0]), int(series["time"][-1]))
        db.execute("UPDATE log_mark SET noted = ?1 WHERE noted != ?1", (newest,))


def packing(db: Database) -> Iterator[None]:
    """Move the log into blocks, yielding after each short transaction so that ingest can go on.

    A reading that is in both counts once, so stopping halfway does no harm.
    """
    newest = newest_batch(db)
    note_for_copy(db)
    keys = {key.id: key for key in list_series(db)}
    waiting = list(by_series(read_entries(db, upto=newest)))
    for start in range(0, len(waiting), SERIES_PER_STEP):
        with db:
            for id, series in waiting[start : start + SERIES_PER_STEP]:
                blocks.merge(db, keys[id], series)
        yield
    with db:
        fingerprints = array("q", recent_fingerprints(db, newest)).tobytes()
        db.execute("DELETE FROM log WHERE id < ?", (newest,))
        db.execute("UPDATE log SET readings = x'', fingerprints = ? WHERE id = ?", (fingerprints, newest))


def pack(db: Database) -> None:
    for _ in packing(db):
        pass
