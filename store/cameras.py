"""What is known of each camera: when it last sent a photo, and what is wrong with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from farm.clock import format_time, from_micros, to_micros
from store.database import Database

FAILURES_TO_DIE = 3


@dataclass(frozen=True)
class Camera:
    name: str
    first_known: datetime
    last_photo: datetime | None
    last_usable: datetime | None
    flaw: str | None
    fault: str | None
    failures: int
    dropped: int

    def trouble(self, now: datetime, patience: timedelta) -> str | None:
        """Why it no longer watches its field."""
        if self.failures >= FAILURES_TO_DIE:
            return self.fault
        for last, lack in ((self.last_photo, "no photo"), (self.last_usable, "no usable photo")):
            if now - (since := last or self.first_known) > patience:
                cause = self.flaw if lack != "no photo" else self.fault
                return f"{lack} since {format_time(since.replace(microsecond=0))}" + (
                    f": {cause}" if cause else ""
                )
        return None


def list_cameras(db: Database) -> dict[str, Camera]:
    cameras = {}
    for name, first, photo, usable, *rest in db.execute("SELECT * FROM cameras ORDER BY name"):
        last_photo, last_usable = (None if time is None else from_micros(time) for time in (photo, usable))
        cameras[name] = Camera(name, from_micros(first), last_photo, last_usable, *rest)
    return cameras


def expect(db: Database, name: str, now: datetime) -> None:
    """From now on, this camera's silence counts."""
    db.execute("INSERT OR IGNORE INTO cameras (name, first_known) VALUES (?, ?)", (name, to_micros(now)))


def note_photo(db: Database, name: str, time: datetime, flaw: str | None) -> None:
    expect(db, name, time)
    db.execute(
        """UPDATE cameras SET last_photo = max(coalesce(last_photo, :time), :time), flaw = :flaw,
        last_usable = iif(:flaw IS NULL, max(coalesce(last_usable, :time), :time), last_usable)
        WHERE name = :name""",
        {"name": name, "time": to_micros(time), "flaw": flaw},
    )


def note_dropped(db: Database, name: str, time: datetime) -> None:
    expect(db, name, time)
    db.execute("UPDATE cameras SET dropped = dropped + 1 WHERE name = ?", (name,))


def note_attempt(db: Database, name: str, now: datetime, fault: str | None) -> None:
    """Record whether the camera could be reached. Nothing is written while nothing changes."""
    expect(db, name, now)
    db.execute(
        """UPDATE cameras SET fault = :fault, failures = iif(:fault IS NULL, 0, failures + 1)
        WHERE name = :name AND (fault IS NOT :fault OR failures BETWEEN 1 AND :most - 1)""",
        {"name": name, "fault": fault, "most": FAILURES_TO_DIE},
    )


def watched_files(db: Database, camera: str) -> set[bytes]:
    return {stamp for (stamp,) in db.execute("SELECT stamp FROM watched_files WHERE camera = ?", (camera,))}


def remember_file(db: Database, camera: str, stamp: bytes) -> None:
    db.execute("INSERT OR IGNORE INTO watched_files VALUES (?, ?)", (camera, stamp))


def forget_files(db: Database, camera: str, stamps: Iterable[bytes]) -> None:
    with db:
        db.executemany(
            "DELETE FROM watched_files WHERE camera = ? AND stamp = ?", ((camera, s) for s in stamps)
        )
