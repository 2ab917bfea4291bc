"""The shape of the work that the daemon repeats."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from store.database import Database

ASSESSING = threading.Lock()  # held meanwhile, so that jobs that can wait do


def wait_for_assessment() -> None:
    with ASSESSING:
        pass


@dataclass(frozen=True)
class Job:
    """Runs at start and then on schedule, in a thread and on a connection of its own. It may block."""

    name: str
    every: timedelta
    run: Callable[[Database, datetime], object]
    close: Callable[[], None] | None = None  # called when the daemon stops
    cancel: Callable[[], None] | None = None  # called before that, to cut a long run short
    vital: bool = False  # no warning gets out without it
    waits: bool = False  # for an assessment to end: side by side, both are slower and take more memory
    tells_admin: bool = False  # of its own Failures, so that the scheduler need not
    patience: timedelta = timedelta(minutes=10)  # a run that commits nothing for this long has hung
