"""The times of arrival that each setting of the gateway's clock has given out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from store.database import Database


class Setting(NamedTuple):
    """The clock between two steps."""

    offset: int  # from the uptime
    leap: int = 0  # the step that led to it from a time that was believed


def add_stamps(db: Database, setting: Setting, times: ArrayLike) -> None:
    if packed := np.asarray(times, np.int64).tobytes():
        db.execute("INSERT INTO stamps VALUES (?, ?, ?)", (*setting, packed))


def stamps_of(db: Database, setting: Setting) -> NDArray[np.int64]:
    rows = db.execute("SELECT times FROM stamps WHERE offset = ? AND leap = ?", setting)
    return np.frombuffer(b"".join([times for (times,) in rows]), np.int64)


def forget_stamps(db: Database, setting: Setting) -> None:
    db.execute("DELETE FROM stamps WHERE offset = ? AND leap = ?", setting)


def count_stamps(db: Database) -> dict[Setting, int]:
    rows = db.execute("SELECT offset, leap, sum(length(times)) / 8 FROM stamps GROUP BY offset, leap")
    return {Setting(offset, leap): count for offset, leap, count in rows}
