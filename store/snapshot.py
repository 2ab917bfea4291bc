"""Reading the blocks and the log as one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from farm.clock import HOUR
from farm.faults import hours_back, lasting_doubts
from farm.hourly import SUMMARY, Summaries, summarise
from farm.quality import REACH
from farm.readings import Series, between, join
from store import blocks, log
from store.database import Database
from store.series import Key

BLOCKS_PER_STEP = 25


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

    def last_steady_hour(self) -> int:
        """When any of the sensors that report only changes was last heard, so that their bridge was alive."""
        query = """SELECT id, coalesce((SELECT max(last) FROM blocks WHERE blocks.series = id), 0)
                   FROM series JOIN sensors ON name = sensor WHERE steady"""
        packed: dict[int, int] = dict(self._db.execute(query))
        logged = self._entries["row"]["time"][np.isin(self._entries["series"], list(packed))]
        return int(logged.max(initial=max(packed.values(), default=0))) // HOUR

    def walk(self, keys: Sequence[Key], since: int, until: int) -> Iterator[tuple[Series, NDArray[np.intp]]]:
        """Sound readings by time and then by key, a bounded number at a time, each with its key's index."""
        while since < until:
            ends = (blocks.time_after(self._db, key, since, BLOCKS_PER_STEP) for key in keys)
            stop = min(until, *(end or until for end in ends))
            parts = [self.readings(key, since, stop) for key in keys]
            series, which = join(*parts), np.repeat(np.arange(len(keys)), [len(part) for part in parts])
            order = np.argsort(series["time"], kind="stable")
            order = order[series["doubt"][order] == 0]
            yield series.take(order), which[order]
            since = stop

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
