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
        if key.quantity not in STUCK_HOURS:
            return blocks.load_with(self._db, key, since, until, self.logged[key.id])
        first = since // HOUR
        hours = range(first - hours_back(key.quantity), -(-until // HOUR))
        series, summaries = self._read(key, hours, first)
        series, doubts = between(series, since, until), lasting_doubts(key.quantity, summaries)
        for doubt in set(doubts[doubts > 0].tolist()):
            doubted = np.isin(series["time"] // HOUR, summaries["hour"][doubts == doubt])
            series["doubt"][doubted & (series["doubt"] == 0)] = doubt
        return series

    def summaries(self, key: Key, hours: range) -> Summaries:
        return self._read(key, hours, hours.stop)[1]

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

    def _read(self, key: Key, hours: range, edge: int) -> tuple[Series, Summaries]:
        """The readings from the hour `edge` or sooner, and every hour's summary."""
        until = hours.stop * HOUR
        logged = between(self.logged[key.id], hours.start * HOUR - REACH, until + REACH)
        if len(logged):  # what is packed stands, up to where these can have changed a judgement
            edge = min(edge, max(hours.start, (logged["time"].item(0) - REACH) // HOUR))
        # Blocks that keep no summaries must be decoded anyway, and one pass is quicker than two.
        edge = blocks.summarised_until(self._db, key, range(hours.start, edge))
        series = blocks.load_with(self._db, key, edge * HOUR, until, logged) if edge < hours.stop else join()
        fresh = summarise(key.quantity, series)
        if edge == hours.start:
            return series, fresh
        settled = blocks.load_summaries(self._db, key, range(hours.start, edge))
        return series, np.frombuffer(settled.tobytes() + fresh.tobytes(), SUMMARY)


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
