"""Reading the blocks and the log as one."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from farm.clock import HOUR
from farm.faults import hours_back, lasting_doubts
from farm.hourly import SUMMARY, Summaries, summarise
from farm.quality import REACH
from farm.readings import Series, between
from store import blocks, log
from store.database import Database
from store.series import Key


class Snapshot:
    """The readings at one moment. The log is read once, for any number of series."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._entries = log.read_entries(db)

    def readings(self, key: Key, since: int, until: int) -> Series:
        """A span's readings in time order, each with its doubt."""
        series = self._judged(key, log.of_series(self._entries, key.id), since, until)
        if len(series):
            hours = series["time"] // HOUR
            summaries = self.summaries(key, range(hours[0] - hours_back(key.quantity), hours[-1] + 1))
            doubts = lasting_doubts(key.quantity, summaries)
            for doubt in np.unique(doubts[doubts > 0]):
                doubted = np.isin(hours, summaries["hour"][doubts == doubt])
                series["doubt"][doubted & (series["doubt"] == 0)] = doubt
        return series

    def summaries(self, key: Key, hours: range) -> Summaries:
        until = hours.stop * HOUR
        logged = between(log.of_series(self._entries, key.id), hours.start * HOUR - REACH, until + REACH)
        if not len(logged):
            return blocks.load_summaries(self._db, key, hours)
        # What is packed stands, up to where the log's readings can have changed a judgement.
        edge = max(hours.start, int(logged["time"][0] - REACH) // HOUR)
        settled = blocks.load_summaries(self._db, key, range(hours.start, edge))
        fresh = summarise(key.quantity, self._judged(key, logged, edge * HOUR, until))
        return np.frombuffer(settled.tobytes() + fresh.tobytes(), SUMMARY)

    def extent(self, key: Key) -> tuple[int, int] | None:
        """The times of the first and last readings."""
        logged = log.of_series(self._entries, key.id)["time"]
        times = [*(blocks.extent(self._db, key) or ()), *logged[:1].tolist(), *logged[-1:].tolist()]
        return (min(times), max(times)) if times else None

    def _judged(self, key: Key, logged: Series, since: int, until: int) -> Series:
        span = since - REACH, until + REACH
        packed = between(blocks.load(self._db, key, *span), *span)
        return between(blocks.combine(key.quantity, packed, between(logged, *span)), since, until)


@contextmanager
def snapshot(db: Database) -> Iterator[Snapshot]:
    """Without a transaction, readings could be packed between a look at the blocks and one at the log."""
    db.execute("SAVEPOINT snapshot")
    try:
        yield Snapshot(db)
    finally:
        db.execute("RELEASE snapshot")
