"""Disk, card wear and the reading of a field's weather, beside one indexed SQLite row for each reading.

Run from the checkout: python -m benchmarks.storage
"""

import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from farm.clock import DAY, HOUR, MINUTE, SECOND
from farm.quantities import Quantity
from farm.readings import Reading, Series, make_series
from sensors.ingest import BURST_GAP_S, PACK_EVERY_S, TRICKLE_WAIT_S
from store import log
from store.database import FILE_NAME, open_store
from store.readings import add_series, read
from store.weather import field_weather
from store.writer import LogWriter

START = 450_000 * HOUR
# Each quantity's mean, daily swing, noise and decimals.
SHAPES = {
    Quantity.AIR_TEMPERATURE: (20, 6, 0.15, 2),
    Quantity.RELATIVE_HUMIDITY: (70, -20, 0.8, 1),
    Quantity.SOIL_MOISTURE: (0.3, 0.01, 0.002, 3),
}
random = np.random.default_rng(0)


def made_up(quantity: Quantity, since: int, span: int, step: int) -> Series:
    """Stamped on arrival, to the microsecond, which is the dearest kind of time to store."""
    times = np.arange(since, since + span, step)
    times += random.integers(0, 200_000, len(times))
    mean, swing, noise, decimals = SHAPES[quantity]
    values = mean + swing * np.sin(times / DAY * 2 * np.pi) + random.normal(0, noise, len(times))
    return make_series(times, values.round(decimals))


def plain_store(folder: Path) -> sqlite3.Connection:
    db = sqlite3.connect(folder / "plain.sqlite")
    db.executescript(
        """PRAGMA journal_mode = wal; PRAGMA synchronous = full;
           CREATE TABLE readings (series, time, value, PRIMARY KEY (series, time)) WITHOUT ROWID"""
    )
    return db


def milliseconds(action: Callable[[], object]) -> float:
    taken = []
    for _ in range(21):
        began = time.perf_counter()
        action()
        taken.append(time.perf_counter() - began)
    return median(taken) * 1000


def five_years(folder: Path, step: int) -> None:
    db, plain, span, count = open_store(folder), plain_store(folder), 5 * 365 * DAY, 0
    for number, quantity in enumerate(SHAPES):
        series = made_up(quantity, START, span, step)
        count += add_series(db, "s", quantity, series)
        assert np.array_equal(read(db, "s", quantity, 0, 2**62)["value"], series["value"])
        with plain:
            plain.executemany(
                f"INSERT INTO readings VALUES ({number}, ?, ?)", series[["time", "value"]].tolist()
            )
    db.close()
    plain.execute("PRAGMA wal_checkpoint")
    sizes = [(folder / name).stat().st_size / count for name in (FILE_NAME, "plain.sqlite")]

    db = open_store(folder)
    writer = LogWriter(db, lambda _: False)
    db.pragma("synchronous", "off")
    for batch in batches(START + span, HOUR):  # the log at its longest, just before it is packed
        with db:
            writer.write([([each._replace(sensor=each.sensor.rstrip("0")) for each in batch], 0)], [])
    end = (START + span) // HOUR + 1
    query = (
        "SELECT time / ?, avg(value) FROM readings WHERE series IN (0, 1, 2) AND time >= ? GROUP BY series, 1"
    )
    ours = milliseconds(lambda: field_weather(db, ["s"], range(end - 14 * 24, end)))
    theirs = milliseconds(lambda: plain.execute(query, (HOUR, (end - 14 * 24) * HOUR)).fetchall())
    print(
        f"every {step // SECOND:>4} s: {sizes[0]:.1f} bytes a reading (rows: {sizes[1]:.1f}); "
        f"14 days, hourly, in {ours:.1f} ms (rows: {theirs:.1f})"
    )


def batches(since: int, span: int) -> Iterator[list[Reading]]:
    """20 sensors, every 10 s, grouped into commits by ingest's rule."""
    messages = []
    for sensor in range(20):
        series = [
            made_up(each, since + int(random.integers(10 * SECOND)), span, 10 * SECOND) for each in SHAPES
        ]
        for time_, *values in zip(
            series[0]["time"].tolist(), *(each["value"].tolist() for each in series), strict=True
        ):
            messages.append(
                [Reading(f"s{sensor}", *pair, time_) for pair in zip(SHAPES, values, strict=True)]
            )
    batch: list[Reading] = []
    due = committed = 0.0
    for message in sorted(messages, key=lambda message: message[0].time):
        arrival = message[0].time / SECOND
        if batch and arrival > due:
            yield batch
            batch, committed = [], due
        if not batch:
            due = arrival + (0 if arrival - committed < BURST_GAP_S else TRICKLE_WAIT_S)
        batch += message
    yield batch


def bytes_written() -> int:
    return int(Path("/proc/self/io").read_text().split("\nwrite_bytes:")[1].split()[0])


def wear(folder: Path, hours: int = 2) -> None:
    db, plain = open_store(folder), plain_store(folder)
    for sensor in range(20):
        for quantity in SHAPES:
            add_series(db, f"s{sensor}", quantity, made_up(quantity, START - 2 * DAY, 2 * DAY, 10 * SECOND))
    writer, step = LogWriter(db, lambda _: False), PACK_EVERY_S * SECOND
    turns = [list(batches(since, step)) for since in range(START, START + hours * HOUR, step)]
    before = bytes_written()
    for turn in turns:
        for batch in turn:
            with db:
                writer.write([(batch, 0)], [])
        log.pack(db)
    ours, before = bytes_written() - before, bytes_written()
    for batch in (batch for turn in turns for batch in turn):
        with plain:
            rows = [(writer[each.sensor, each.quantity], each.time, each.value) for each in batch]
            plain.executemany("INSERT OR IGNORE INTO readings VALUES (?, ?, ?)", rows)
    theirs, daily = bytes_written() - before, 24 / hours / 1e9
    print(f"20 sensors every 10 s: {ours * daily:.2f} GB a day (rows: {theirs * daily:.2f})")


if __name__ == "__main__":
    Path("build").mkdir(exist_ok=True)  # /tmp may be in memory, where nothing counts as written
    for interval in (HOUR, 10 * MINUTE, MINUTE):
        with TemporaryDirectory(dir="build") as name:
            five_years(Path(name), interval)
    with TemporaryDirectory(dir="build") as name:
        wear(Path(name))
