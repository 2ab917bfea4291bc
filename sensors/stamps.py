"""Arrival times, from a gateway whose clock may be wrong until it finds a time server."""

import logging
import time
from array import array
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from farm.clock import MINUTE, SECOND, Clock, to_micros
from store.database import Database
from store.readings import restamp

logger = logging.getLogger(__name__)

EARLIEST = to_micros(datetime(2025, 1, 1, tzinfo=UTC))  # a clock before this has not been set
STEP = 5 * MINUTE
MOST_REMEMBERED = 1_000_000
SYNCHRONISED = Path("/run/systemd/timesync/synchronized")  # appears once a time server has answered


def _uptime() -> int:
    return int(time.clock_gettime(time.CLOCK_BOOTTIME) * SECOND)  # unlike the monotonic clock, with sleep


class Stamps:
    """A board with no clock of its own boots at the time it last saved, which looks right and is not.

    So the stamps given out are remembered, and when the clock first steps, their readings move with it.
    A clock that a time server has set was right, and a later step, as after a paused machine, moves nothing.
    """

    def __init__(self, now: int) -> None:
        self._offset = now - _uptime()
        self._last = 0
        self._given: array[int] | None = array("q")
        self._unmended: tuple[array[int], int] | None = None

    def watch(self, now: int) -> None:
        """Call this with each new look at the clock."""
        step = now - _uptime() - self._offset
        self._offset += step
        if abs(step) > STEP:
            self._unmended = (self._given, step) if self._given else self._unmended
            self._given, self._last = None, 0

    def settle(self, clock: Clock) -> None:
        """Call this now and then."""
        right = self._given is not None and SYNCHRONISED.exists()
        self.watch(to_micros(clock()))  # afterwards, so as to see the step that made it right
        if right:
            self._given = None

    def give(self, now: int) -> int:
        """Never the same twice, or two messages heard together would count as one."""
        self._last = stamp = max(now, self._last + 1)
        if self._given is not None:
            self._given.append(stamp)
            if len(self._given) > MOST_REMEMBERED:
                self._given = None
        return stamp

    def mend(self, db: Database) -> None:
        """Call this once all that was stamped is stored."""
        if self._unmended:
            stamps, step = self._unmended
            restamp(db, np.array(stamps), step)
            logger.info("the clock stepped %+d s; moved %d messages with it", step // SECOND, len(stamps))
            self._unmended = None
