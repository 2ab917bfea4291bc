"""Writing what ingest has heard: one row of the log for each batch of messages."""

import shutil
import struct
from collections.abc import Callable, Sequence
from pathlib import Path

from farm.clock import HOUR
from farm.errors import Failure
from farm.quantities import Quantity
from farm.readings import Reading
from store import log
from store.database import Database
from store.series import list_series, open_series

MOST_SENSORS = 10_000
MOST_READINGS, FLOOD_HOURS = 2_000_000, 12  # of one series: about what packing has to hold in memory
RESERVE_BYTES = 16 * 2**20  # left free, so that the outbox can still tell the admin of a full disk

_pack_entry = struct.Struct(log.ENTRY_FORMAT).pack


class DiskFull(Failure):
    pass


class LogWriter(dict[tuple[str, Quantity], int | None]):
    """Knows each series' id. Make a new one after a failed transaction, which may have undone some."""

    def __init__(self, db: Database, is_configured: Callable[[str], bool]) -> None:
        super().__init__(((key.sensor, key.quantity), key.id) for key in list_series(db))
        self._db, self._is_configured = db, is_configured
        self.sensors = {sensor for sensor, _ in self}
        self.turned_away: list[tuple[str, str]] = []  # a source and a reason, for each reading past a limit
        self._floods: set[tuple[str, Quantity]] = set()

    def find_floods(self, now: int) -> None:
        """Until the next call, turn away each series that has had too many readings packed lately."""
        query = """SELECT sensor, quantity FROM series
                   WHERE (SELECT total(count) FROM blocks WHERE blocks.series = id AND last >= ?) > ?"""
        rows = self._db.execute(query, (now - FLOOD_HOURS * HOUR, MOST_READINGS))
        self._floods = {(sensor, Quantity(quantity)) for sensor, quantity in rows}
        for key in self._floods:
            self.pop(key, None)

    def __missing__(self, key: tuple[str, Quantity]) -> int | None:
        sensor, quantity = key
        if key in self._floods:
            reason = (
                f"it is past the limit of {MOST_READINGS:,} readings in {FLOOD_HOURS} hours; slow it down"
            )
            self.turned_away.append((sensor, reason))
            return None
        if len(self.sensors) >= MOST_SENSORS and not (sensor in self.sensors or self._is_configured(sensor)):
            reason = f"{sensor} is past the limit of {MOST_SENSORS}; put it in a field"
            self.turned_away.append(("new sensors", reason))
            return None
        self.sensors.add(sensor)
        self[key] = open_series(self._db, sensor, quantity).id
        return self[key]

    def write(self, messages: Sequence[tuple[list[Reading], int]], fingerprints: Sequence[int]) -> int:
        """Log each message's readings, given its arrival time, inside a transaction. Returns their number."""
        entries = [
            _pack_entry(id, arrival if time is None else time, value, doubt)
            for readings, arrival in messages
            for sensor, quantity, value, time, doubt in readings
            if (id := self[sensor, quantity])
        ]
        if entries or fingerprints:
            stamps = [arrival for _, arrival in messages if arrival]
            log.append(self._db, b"".join(entries), fingerprints, stamps)
        return len(entries)


def check_room(db: Database) -> None:
    total, _, free = shutil.disk_usage(Path(db.filename).parent)
    if free < min(RESERVE_BYTES, total // 20):
        raise DiskFull("the disk is full")
