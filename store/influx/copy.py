"""The copy itself. Sending a point twice only overwrites it, so the cursor moves after each write."""

import time
from array import array
from collections import deque
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from itertools import takewhile

from farm.clock import to_micros
from farm.quality import REACH, confirmed
from farm.readings import Series, between
from store import blocks, log
from store.database import Database
from store.influx import cursor, lines
from store.influx.server import Server, Unavailable
from store.influx.settings import InfluxSettings
from store.marks import set_mark
from store.outbox import messages_following
from store.risks import changed_risks
from store.snapshot import Snapshot, snapshot

BATCH_LINES, BLOCKS_AT_ONCE, MESSAGES_AT_ONCE = 5000, 5, 500
TURN_S = 3  # a long catch-up goes in turns, so that the daemon can stop between them


class Copier:
    def __init__(
        self, settings: InfluxSettings, farm: str, go_on: Callable[[], object] = lambda: None
    ) -> None:
        """`go_on` raises while readings may not be copied."""
        self._go_on = go_on
        self._settings, self._farm = settings, farm
        self._server = Server(settings)
        # Hashes of what the server has: whole risks, the lines of each one's days, and those of messages.
        self._risks: set[int] = set()
        self._days: dict[tuple[str, str], Sequence[int]] = {}
        self._messages: set[int] = set()
        self._rest: tuple[datetime, timedelta] | None = None
        self._failure: Unavailable | None = None

    def close(self) -> None:
        self._server.close()

    def run(self, db: Database, now: datetime) -> None:
        """Take a turn, if one is due."""
        self._go_on()
        if not self._rest or abs(now - self._rest[0]) >= self._rest[1]:
            self._rest, self._failure = (now, self._settings.every), None
            try:
                self._server.greet(lines.gateway_line(self._farm, now))
                cursor.aim_at(db, f"{self._settings.url} {self._settings.org} {self._settings.bucket}")
                self._copy_risks(db)
                self._copy_messages(db)
                if not self._copy_readings(db, now):
                    self._rest = None
            except Unavailable as error:
                self._rest = now, max(self._settings.every, timedelta(seconds=error.wait_s))
                self._failure = error
            set_mark(db, "failing", "InfluxDB", str(self._failure) if self._failure else None)
        if self._failure:
            raise self._failure.with_traceback(None)

    def _copy_risks(self, db: Database) -> None:
        """Most of a changed risk's days are as they were, and are not sent again."""
        fingerprints, batch, days = set(), [], {}
        for fingerprint, risk in changed_risks(db, self._risks):
            fingerprints.add(fingerprint)
            if risk:
                key, current = (risk.field, risk.disease), list(lines.risk_lines(self._farm, risk))
                batch += [line for line in current if hash(line) not in self._days.get(key, ())]
                days[key] = array("q", map(hash, current))
            if len(batch) >= BATCH_LINES:
                self._write(batch)
                batch = []
        self._write(batch)
        self._risks, self._days = fingerprints, self._days | days

    def _copy_messages(self, db: Database) -> None:
        """Those after the first that is unsettled are looked at again each time."""
        after, settling, pending = cursor.last_message(db), True, set[int]()
        while messages := messages_following(db, after, MESSAGES_AT_ONCE):
            current = [lines.message_line(self._farm, message) for message in messages]
            self._write([line for line in current if hash(line) not in self._messages])
            settled = list(takewhile(lambda message: message.due is None, messages if settling else ()))
            if settled:
                cursor.set_last_message(db, settled[-1].id)
            pending.update(map(hash, current[len(settled) :]))
            after, settling = messages[-1].id, len(settled) == len(messages)
        self._messages = pending

    def _copy_readings(self, db: Database, now: datetime) -> bool:
        """Returns whether it has caught up."""
        log.note_for_copy(db)
        deadline, waiting = time.monotonic() + TURN_S, deque(cursor.uncopied(db))
        while waiting and time.monotonic() < deadline:
            batch: list[str] = []
            copied = {}
            with snapshot(db) as store:
                while waiting and len(batch) < BATCH_LINES:
                    span = waiting.popleft()
                    until = blocks.time_after(db, span.key, span.first, BLOCKS_AT_ONCE) or span.last + 1
                    if until <= span.last:
                        waiting.appendleft(span._replace(first=until))
                    series, until = _settled(store, span, min(until, span.last + 1), now)
                    batch += lines.reading_lines(self._farm, span.key, series)
                    copied[span.key] = span, until
            self._go_on()  # again, since these may have come during the turn
            self._write(batch)
            cursor.advance(db, copied.values())
        return not waiting

    def _write(self, batch: list[str]) -> None:
        for start in range(0, len(batch), BATCH_LINES):
            self._server.write(batch[start : start + BATCH_LINES])


def _settled(store: Snapshot, span: cursor.Span, until: int, now: datetime) -> tuple[Series, int]:
    """The span's sound readings up to `until` or sooner, and where they end.

    A spike shows only once two more readings have come, and the server cannot take it back. So a leap waits.
    """
    series = store.readings(span.key, span.first - REACH, until + REACH)
    series = series.compress(series["doubt"] == 0)
    for known in (series, series[:-1]) if until > span.last else ():
        leaps = known["time"][len(confirmed(span.key.quantity, known)) :]
        if len(leaps) and abs(to_micros(now) - leaps.item(0)) < REACH:
            until = max(span.first, min(until, leaps.item(0)))
    return between(series, span.first, until), until
