"""Readings at rest: each series in time order, in compressed blocks of whole hours."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from farm.clock import DAY, HOUR
from farm.hourly import SUMMARY, Summaries, summarise
from farm.quality import REACH, judge
from farm.quantities import Quantity
from farm.readings import Series, between, in_order, join
from store.codec import decode, encode, zstd
from store.database import Database
from store.series import Key

BLOCK_READINGS = 4096
DENSE = 4  # readings an hour, from which summaries are worth their space
_TOUCHING = "FROM blocks WHERE series = ? AND last >= ? AND first < ?"


def load(db: Database, key: Key, since: int, until: int) -> Series:
    """All of each block that touches this span."""
    return join(*_touching(db, key, since, until))


def load_with(db: Database, key: Key, since: int, until: int, new: Series) -> Series:
    """A span's readings, as they will be once these new ones are packed."""
    span = since - REACH, until + REACH
    old = [between(block, *span) for block in _touching(db, key, *span)]
    return between(_combine(key.quantity, old, between(new, *span)), since, until)


def _touching(db: Database, key: Key, since: int, until: int) -> list[Series]:
    # SQLite would be handed a numpy integer as a blob.
    rows = db.execute(f"SELECT readings {_TOUCHING} ORDER BY last", (key.id, int(since), int(until)))
    return [decode(block) for (block,) in rows]


def load_summaries(db: Database, key: Key, hours: range) -> Summaries:
    since, until = hours.start * HOUR, hours.stop * HOUR
    rows = db.execute(
        f"SELECT hours, iif(hours IS NULL, readings, NULL) {_TOUCHING} ORDER BY last", (key.id, since, until)
    )
    parts = [
        summarise(key.quantity, between(decode(block), since, until)).tobytes()
        if kept is None
        else zstd.decompress(kept)
        for kept, block in rows
    ]
    summaries = np.frombuffer(b"".join(parts), SUMMARY)
    return summaries[slice(*summaries["hour"].searchsorted((hours.start, hours.stop)))]


def summarised_until(db: Database, key: Key, hours: range) -> int:
    """The hour from which none of these has its summary kept."""
    query = f"SELECT max(last) {_TOUCHING} AND hours IS NOT NULL"
    last: int | None = db.execute(query, (key.id, hours.start * HOUR, hours.stop * HOUR)).get
    return hours.start if last is None else min(last // HOUR + 1, hours.stop)


def merge(db: Database, key: Key, new: Series) -> int:
    """Add sorted readings, inside a transaction. Returns how many were not there before."""
    added = 0
    # A few late readings must not drag in all the years between them.
    for cluster in np.split(new, np.flatnonzero(np.diff(new["time"]) > 30 * DAY) + 1) if len(new) else ():
        span = int(cluster["time"][0]) - 2 * REACH, int(cluster["time"][-1]) + 2 * REACH + 1
        old = load(db, key, *span)
        series = _combine(key.quantity, [old], cluster)
        if len(series) > len(old):
            _replace(db, key, *span, series)
            added += len(series) - len(old)
    return added


def cut(db: Database, key: Key, times: NDArray[np.int64]) -> Series:
    """Take the readings at these instants out, inside a transaction, and return them."""
    since, until = int(times.min()), int(times.max()) + 1
    span = since - 2 * REACH, until + 2 * REACH
    old = load(db, key, *span)
    taken = np.isin(old["time"], times)
    if taken.any():
        series = old[~taken]
        _judge_around(key.quantity, series, since, until)
        _replace(db, key, *span, series)
    return old[taken]


def time_after(db: Database, key: Key, since: int, count: int) -> int | None:
    """The time just after this many blocks from `since`, or None if there are fewer."""
    query = "SELECT last + 1 FROM blocks WHERE series = ? AND last >= ? ORDER BY last LIMIT 1 OFFSET ?"
    time: int | None = db.execute(query, (key.id, since, count - 1)).get
    return time


def _combine(quantity: Quantity, old: list[Series], new: Series) -> Series:
    """Stored readings with new ones among them, and those within reach of the new ones judged again."""
    series = join(*old, new)
    if len(new):
        times, seam = series["time"], len(series) - len(new)
        since, until = times.item(seam), times.item(-1) + 1
        if seam and times.item(seam - 1) >= since:
            series = in_order(series)
        _judge_around(quantity, series, since, until)
    return series


def _judge_around(quantity: Quantity, series: Series, since: int, until: int) -> None:
    context = between(series, since - 2 * REACH, until + 2 * REACH)
    near = slice(*context["time"].searchsorted((since - REACH, until + REACH)))
    context["doubt"][near] = judge(quantity, context)[near]


def _replace(db: Database, key: Key, since: int, until: int, series: Series) -> None:
    db.execute(f"DELETE {_TOUCHING}", (key.id, since, until))
    times, every = series["time"], None
    cuts = [bisect_left(times, time - time % HOUR) for time in times[BLOCK_READINGS::BLOCK_READINGS].tolist()]
    for start, stop in pairwise(sorted({0, *cuts, len(series)})):
        first, last, summaries = times.item(start), times.item(stop - 1), None
        if stop - start >= DENSE * (last // HOUR - first // HOUR + 1):
            every = summarise(key.quantity, series) if every is None else every
            own = every[slice(*every["hour"].searchsorted((first // HOUR, last // HOUR + 1)))]
            summaries = zstd.compress(own.tobytes())
        row = key.id, first, last, stop - start, summaries, encode(series[start:stop])
        db.execute("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)", row)
