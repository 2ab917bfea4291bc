"""Opening the store. Each thread opens its own connection, and writes in short `with db:` transactions."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import apsw

from farm.errors import Failure

FILE_NAME = "cropsentry.sqlite"
FORMAT_VERSION = 1
LOCK_WAIT_MS = 30_000


class Database(apsw.Connection):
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
    except (OSError, apsw.Error) as error:
        raise Failure(f"cannot open the store {path}: {error}") from error


def scratch_store() -> Database:
    """An empty store in memory."""
    return _prepare(Database(":memory:"))


def _prepare(db: Database) -> Database:
    db.set_busy_timeout(LOCK_WAIT_MS)
    # A transaction that began by reading could not wait for the write lock later.
    db.transaction_mode = "IMMEDIATE"
    version = db.pragma("user_version")
    if version > FORMAT_VERSION:
        raise Failure(f"the store {db.filename} was written by a newer cropsentry; upgrade to open it")
    db.pragma("journal_mode", "wal")
    db.pragma("synchronous", "full")  # with less, a power cut could undo what has been acknowledged
    db.pragma("foreign_keys", True)
    if version == 0:
        _create_tables(db)
    return db


def _create_tables(db: Database) -> None:
    with db:
        if db.pragma("user_version") == 0:  # another process may have got here first
            for script in sorted(files("store").joinpath("schema").iterdir(), key=str):
                db.execute(script.read_text())
            db.pragma("user_version", FORMAT_VERSION)
