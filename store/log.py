"""Readings as they arrive: appended to a log, which is cheap for an SD card, and packed into blocks later."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from farm.readings import ROW, Series, in_order
from store import blocks
from store.database import Database
from store.series import list_series, note_uncopied

ENTRY = np.dtype([("series", "<u4"), ("row", ROW)])
ENTRY_FORMAT = "<IqdB"  # the same, for `struct`
Entries = NDArray[np.void]
Stretch = tuple[int, int, int]  # the last time, the first, and the number of readings

FINGERPRINTS_KEPT = 8192  # more messages than a broker can have awaiting their acknowledgement
SERIES_PER_STEP = 25


def append(
    db: Database, entries: bytes = b"", fingerprints: Sequence[int] = (), stamps: Sequence[int] = ()
) -> None:
    """The fingerprints are those of messages with no time, which nothing else tells from their repeats."""
    numbers = (array("q", each).tobytes() for each in (fingerprints, stamps))
    db.execute("INSERT INTO log VALUES (NULL, ?, ?, ?)", (entries, *numbers))


def as_entries(id: int, series: Series) -> bytes:
    entries = np.empty(len(series), ENTRY)
    entries["series"], entries["row"] = id, series
    return entries.tobytes()


def newest_batch(db: Database) -> int:
    """A number that grows whenever readings arrive."""
    return int(db.execute("SELECT coalesce(max(id), 0) FROM log").get)


def read_entries(db: Database, after: int = 0, upto: int = 2**62) -> Entries:
    query = "SELECT CAST(group_concat(readings, '') AS BLOB) FROM log WHERE id > ? AND id <= ?"
    return np.frombuffer(db.execute(query, (after, upto)).get or b"", ENTRY)


def arrivals(db: Database, after: int) -> Entries | None:
    """What has come since this batch, or None if some of it is not in the log, being imported or packed."""
    entries = read_entries(db, after)  # first, in case they are packed meanwhile
    query = "SELECT 1 FROM log WHERE id > ? AND length(readings) = 0 LIMIT 1"
    return None if db.execute(query, (after,)).get else entries


def newest_time(db: Database) -> int | None:
    """Of any reading."""
    packed = db.execute("SELECT max((SELECT max(last) FROM blocks WHERE series = id)) FROM series").get
    return int(read_entries(db)["row"]["time"].max(initial=packed or 0)) or None


def recent_fingerprints(db: Database, upto: int = 2**62) -> Sequence[int]:
    rows = db.execute("SELECT fingerprints FROM log WHERE id <= ?", (upto,))
    return array("q", b"".join([each for (each,) in rows]))[-FINGERPRINTS_KEPT:]


def stamps_after(db: Database, batch: int) -> Sequence[int]:
    rows = db.execute("SELECT stamps FROM log WHERE id > ?", (batch,))
    return array("q", b"".join([each for (each,) in rows]))


class Logged:
    """The log's readings, by the id of their series."""

    def __init__(self, db: Database, after: int = 0, upto: int = 2**62) -> None:
        self._entries = read_entries(db, after, upto)
        # Sorting the id and the place as one number is several times as fast as a stable sort of ids.
        places = np.sort(self._entries["series"].astype(np.int64) << 32 | np.arange(len(self._entries)))
        ids, self._order = places >> 32, places & 0xFFFF_FFFF
        starts = np.flatnonzero(np.diff(ids, prepend=-1))
        self._edges = np.append(starts, len(ids))
        runs = starmap(slice, pairwise(self._edges.tolist()))
        self._runs = dict(zip(ids[starts].tolist(), runs, strict=True))

    def __iter__(self) -> Iterator[int]:
        return iter(self._runs)

    def __getitem__(self, id: int) -> Series:
        """In time order."""
        own = self._entries.take(self._order[self._runs.get(id, slice(0))])["row"]
        return in_order(own) if len(own) > 1 else own

    def stretches(self) -> dict[int, Stretch]:
        times = self._entries["row"]["time"][self._order]
        unrest = np.append(0, (times[1:] <= times[:-1]).cumsum())
        starts, stops = self._edges[:-1], self._edges[1:]
        spans = zip(times[stops - 1].tolist(), times[starts].tolist(), (stops - starts).tolist(), strict=True)
        found = dict(zip(self._runs, spans, strict=True))
        for id in compress(self._runs, unrest[starts] != unrest[stops - 1]):  # some are late, or repeats
            own = self[id]["time"]
            found[id] = own.item(-1), own.item(0), len(own)
        return found


def note_for_copy(db: Database) -> None:
    """Count what has arrived since the last call among the readings that are yet to be copied."""
    with db:
        noted, newest = db.execute("SELECT noted FROM log_mark").get, newest_batch(db)
        stretches = Logged(db, after=noted).stretches()
        note_uncopied(db, ((id, first, last) for id, (last, first, _) in stretches.items()))
        db.execute("UPDATE log_mark SET noted = ?1 WHERE noted != ?1", (newest,))


def packing(db: Database) -> Iterator[None]:
    """Move the log into blocks, yielding after each short transaction so that ingest can go on.

    A reading that is in both counts once, so stopping halfway does no harm.
    """
    newest = newest_batch(db)
    note_for_copy(db)
    keys = {key.id: key for key in list_series(db)}
    logged = Logged(db, upto=newest)
    waiting = list(logged)
    for start in range(0, len(waiting), SERIES_PER_STEP):
        with db:
            for id in waiting[start : start + SERIES_PER_STEP]:
                blocks.merge(db, keys[id], logged[id])
        yield
    with db:
        fingerprints = array("q", recent_fingerprints(db, newest)).tobytes()
        db.execute("DELETE FROM log WHERE id < ?", (newest,))
        query = "UPDATE log SET readings = x'', stamps = x'', fingerprints = ? WHERE id = ?"
        db.execute(query, (fingerprints, newest))


def pack(db: Database) -> None:
    for _ in packing(db):
        pass
