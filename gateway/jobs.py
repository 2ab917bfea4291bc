"""The shape of the work that the daemon repeats."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from store.database import Database


@dataclass(frozen=True)
class Job:
    """Runs at start and then on schedule, in a thread and on a connection of its own. It may block."""

    name: str
    every: timedelta
    run: Callable[[Database, datetime], None]
    close: Callable[[], None] | None = None  # called when the daemon stops
