"""Reading the blocks and the log as one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from farm.clock import HOUR
from farm.faults import STUCK_HOURS, hours_back, lasting_doubts
from farm.hourly import SUMMARY, Summaries, summarise
from farm.quality import REACH
from farm.readings import SensorState, Series, between, join
from store import blocks, log
from store.database import Database
from store.sensors import list_states
from store.series import Key

BLOCKS_PER_STEP = 25


class Snapshot:
    """The readings at one moment. The log is read once, for any number of series."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.logged = log.Logged(db)

    def readings(self, key: Key, since: int, until: int) -> Series:
        """A span's readings in time order, each with its doubt."""
        series = blocks.load_with(self._db, key, since, until, self.logged[key.id])
        if len(series) and key.quantity in STUCK_HOURS:
            hours = series["time"] // HOUR
            summaries = self.summaries(key, range(hours[0] - hours_back(key.quantity), hours[-1] + 1))
            doubts = lasting_doubts(key.quantity, summaries)
            for doubt in set(doubts[doubts > 0].tolist()):
                doubted = np.isin(hours, summaries["hour"][doubts == doubt])
                series["doubt"][doubted & (series["doubt"] == 0)] = doubt
        return series

    def summaries(self, key: Key, hours: range) -> Summaries:
        until = hours.stop * HOUR
        logged = between(self.logged[key.id], hours.start * HOUR - REACH, until + REACH)
        if not len(logged):
            return blocks.load_summaries(self._db, key, hours)
        # What is packed stands, up to where the log's readings can have changed a judgement.
        edge = max(hours.start, int(logged["time"][0] - REACH) // HOUR)
        # Blocks that keep no summaries must be decoded anyway, and one pass is quicker than two.
        edge = blocks.summarised_until(self._db, key, range(hours.start, edge))
        fresh = summarise(key.quantity, blocks.load_with(self._db, key, edge * HOUR, until, logged))
        if edge == hours.start:
            return fresh
        settled = blocks.load_summaries(self._db, key, range(hours.start, edge))
        return np.frombuffer(settled.tobytes() + fresh.tobytes(), SUMMARY)

    @cached_property
    def states(self) -> dict[str, SensorState]:
        return list_states(self._db)

    @cached_property
    def last_steady_hour(self) -> int:
        """When any of the sensors that report only changes was last heard, so that their bridge was alive."""
        query = """SELECT id, coalesce((SELECT max(last) FROM blocks WHERE blocks.series = id), 0)
                   FROM series JOIN sensors ON name = sensor WHERE steady"""
        lasts = (self.logged[id]["time"].max(initial=packed) for id, packed in self._db.execute(query))
        return int(max(lasts, default=0)) // HOUR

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


_open: dict[Database, Snapshot] = {}


@contextmanager
def snapshot(db: Database) -> Iterator[Snapshot]:
    """Without a transaction, readings could be packed between a look at the blocks and one at the log.

    One inside another is the same one, so a loop over sensors can share it. Write nothing meanwhile.
    """
    if db in _open:
        yield _open[db]
        return
    db.execute("SAVEPOINT snapshot")
    try:
        yield _open.setdefault(db, Snapshot(db))
    finally:
        _open.pop(db, None)
        db.execute("RELEASE snapshot")
