"""A limit on what the daemon logs, so that no fault can fill the disk, or drown the others."""

import logging
import time
from collections import Counter
from collections.abc import Callable

BYTES_AN_HOUR = 250_000
BYTES_OF_ONE_KIND = 50_000  # an hour, from one line of the code


class LogBudget(logging.Filter):
    def __init__(self, uptime: Callable[[], float] = time.monotonic) -> None:
        self._uptime, self._hour = uptime, 0.0
        self._spent: Counter[object] = Counter()

    def filter(self, record: logging.LogRecord) -> bool:
        if (hour := self._uptime() // 3600) != self._hour:
            self._hour, self._spent = hour, Counter()
        kind = record.pathname, record.lineno
        if self._is_spent(kind):
            return False
        size = len(logging.Formatter().format(record).encode(errors="replace"))
        self._spent.update({kind: size, "all": size})
        if self._is_spent(kind):
            record.msg, record.args = f"{record.getMessage()} (no more such lines for up to an hour)", ()
        return True

    def _is_spent(self, kind: object) -> bool:
        return self._spent[kind] >= BYTES_OF_ONE_KIND or self._spent["all"] >= BYTES_AN_HOUR
