"""Opening the store. Each thread opens its own connection, and writes in short `with db:` transactions."""

import shutil
import time
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import apsw

from farm.errors import Failure

FILE_NAME = "cropsentry.sqlite"
LAST_ID = 2**63 - 1  # that a row can have
LOCK_WAIT_MS = 30_000
KNOCK_S, TURN_S = 0.004, 0.1
LEAST_FREE_BYTES = 2**16  # with less, SQLite cannot make its side files, and blames the disk
WAL_BYTES = 8 * 2**20  # what the write-ahead log shrinks back to after a large transaction

# The files in `schema/` make format 1. Each script here makes the next format from the one before.
MIGRATIONS: tuple[str, ...] = ()

T = TypeVar("T")


class Damaged(Failure):
    """The store's file does not hold what was written to it."""


class Database(apsw.Connection):
    _turn_began = 0.0

    def give_way(self) -> None:
        """Call this between a long job's transactions: SQLite has no queue, so ingest could wait for all."""
        if self.filename and time.monotonic() - self._turn_began > TURN_S:
            time.sleep(2 * KNOCK_S)
            self._turn_began = time.monotonic()

    def turns(self, items: Iterable[T]) -> Iterator[Iterator[T]]:
        """The items in runs, one for each transaction.

        A run ends by the clock and not by a count: beside busy threads, each statement waits for the GIL.
        """
        waiting = deque(items)

        def turn() -> Iterator[T]:
            ends = time.monotonic() + TURN_S
            yield waiting.popleft()
            while waiting and time.monotonic() < ends:
                yield waiting.popleft()

        while waiting:
            yield turn()
            self.give_way()

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:  # type: ignore[override]
        try:
            super().__exit__(kind, error, traceback)
        except apsw.SQLError:
            # On a full disk SQLite has rolled back already, and apsw's own try would hide the cause.
            if error is None:
                raise


def open_store(state_dir: Path) -> Database:
    """Open the store in this folder, making both if they are missing."""
    path = state_dir / FILE_NAME
    try:
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds phone numbers
        return _prepare(Database(str(path)))
    except (apsw.CorruptError, apsw.NotADBError) as error:
        raise Damaged(
            f"the store {path} is damaged ({error}); `cropsentry run` sets it aside and saves what it can"
        ) from error
    except (OSError, apsw.Error) as error:
        is_full = isinstance(error, apsw.IOError) and shutil.disk_usage(state_dir).free < LEAST_FREE_BYTES
        raise Failure(f"cannot open the store {path}: {'the disk is full' if is_full else error}") from error


def scratch_store() -> Database:
    """An empty store in memory."""
    return _prepare(Database(":memory:"))


def _prepare(db: Database) -> Database:
    try:
        db.set_busy_handler(_knock_again)
        # A transaction that began by reading could not wait for the write lock later.
        db.transaction_mode = "IMMEDIATE"
        outdated = _format(db) <= len(MIGRATIONS)
        db.pragma("journal_mode", "wal")
        db.pragma("synchronous", "full")  # with less, a power cut could undo what has been acknowledged
        db.pragma("journal_size_limit", WAL_BYTES)
        db.pragma("foreign_keys", True)
        db.pragma("cache_size", -256)  # kB, for each of many connections; the system has a cache too
        if outdated:
            _migrate(db)
    except BaseException:
        # Closing would fold the write-ahead log into a file that is to stay as it was found.
        wal = Path(f"{db.filename}-wal")
        db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, int(wal.exists() and wal.stat().st_size > 0))
        db.close()
        raise
    return db


def _knock_again(knocks: int) -> bool:
    """SQLite's own waits grow to 100 ms, and so miss the gaps that a long job leaves."""
    time.sleep(KNOCK_S)
    return knocks * KNOCK_S * 1000 < LOCK_WAIT_MS


def _format(db: Database) -> int:
    if (found := int(db.pragma("user_version"))) > len(MIGRATIONS) + 1:
        raise Failure(f"the store {db.filename} was written by a newer cropsentry; upgrade to open it")
    return found


def _migrate(db: Database) -> None:
    """All steps or none, whenever the power fails."""
    schema = "\n".join(each.read_text() for each in sorted(Path(__file__).with_name("schema").glob("*.sql")))
    with db:
        for script in (schema, *MIGRATIONS)[_format(db) :]:  # another process may have got here first
            db.execute(script).fetchall()
        db.pragma("user_version", len(MIGRATIONS) + 1)
