"""Erasing what the store knows of one person, from its rows and from the bytes on the disk."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, get_args

import apsw

from farm.errors import Failure
from farm.news import Channel, Message, State
from store.backups import Shelf, files_in, pack, unpack
from store.bodies import load
from store.database import FILE_NAME, Database, open_store
from store.folders import hand_over, put, set_aside, workbench
from store.outbox import save_message
from store.settings import StorageSettings

NOBODY = "(erased)"


class Person(NamedTuple):
    name: str
    addresses: frozenset[str]  # that nobody else has


def find_person(db: Database, word: str, others: Collection[str]) -> Person:
    """By name, number or address. `others` holds the addresses of those who stay."""
    query = (
        "SELECT recipient FROM outbox WHERE ?1 IN (recipient, body ->> 'address') ORDER BY recipient != ?1"
    )
    name = next((each for (each,) in db.execute(f"{query} LIMIT 1", (word,))), word)
    used = db.execute("SELECT DISTINCT body ->> 'address' FROM outbox WHERE recipient = ?", (name,))
    return Person(name, frozenset({word, *(each for (each,) in used)} - {"", *others}))


def erase(db: Database, person: Person) -> int:
    """Returns how many rows told of the person. Also when none did, nothing that was deleted lingers."""
    before = db.total_changes()
    with db:
        _erase_rows(db, person)
    erased = db.total_changes() - before
    # Deleted rows stay in free pages and in the write-ahead log until both are rewritten.
    db.execute("VACUUM")
    db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
    return erased


def erase_from_copies(state_dir: Path, settings: StorageSettings, person: Person) -> tuple[int, list[Path]]:
    """From the backups and replaced stores. Returns how many rows, and the copies that stay as they were."""
    erased, left = 0, set_aside(state_dir, "damaged")
    for folder in set_aside(state_dir, "replaced"):
        try:
            erased += _erase_in(folder, person) if (folder / FILE_NAME).exists() else 0
        except (Failure, apsw.Error):
            left.append(folder)
    # The default folder keeps what was saved before another was named.
    for each in (settings, StorageSettings()) if settings.backup_folder else (settings,):
        if (shelf := Shelf(state_dir, each)).folder.is_dir():
            erased += _erase_on(shelf, state_dir, person, left)
        elif each.backup_folder:  # a stick that is away
            left.append(shelf.folder)
    return erased, left


def _erase_on(shelf: Shelf, state_dir: Path, person: Person, left: list[Path]) -> int:
    erased = 0
    with workbench(shelf.folder) as scratch:  # which waits for a backup that is under way
        for backup in shelf.backups():
            with TemporaryDirectory(dir=scratch) as name:
                try:
                    unpack(backup.path, folder := Path(name))
                    if found := _erase_in(folder, person):
                        put(pack(files_in(folder, "**/*"), scratch / backup.path.name), backup.path)
                        hand_over(state_dir, backup.path)
                    erased += found
                except (Failure, OSError, apsw.Error):
                    left.append(backup.path)
    return erased


def _erase_in(folder: Path, person: Person) -> int:
    with closing(open_store(folder)) as db:
        return erase(db, person)


def _erase_rows(db: Database, person: Person) -> None:
    failing = [f"{channel} to {person.name}" for channel in get_args(Channel)]
    subjects = [f"failing:{each}" for each in failing]  # by which the admin was told of them
    marks = [("failing", each) for each in failing] + [("stopped", each) for each in person.addresses]
    db.executemany(
        "DELETE FROM marks WHERE kind = ? AND name = ?", [*marks, ("clock", f"digest for {person.name}")]
    )
    for table in ("owed", "decisions"):
        db.execute(
            f"DELETE FROM {table} WHERE recipient = ? OR subject IN (?, ?, ?)", (person.name, *subjects)
        )
    db.execute("DELETE FROM episodes WHERE subject IN (?, ?, ?)", subjects)

    # A message's number and cost stay, for the daily cap and the InfluxDB copy.
    own = db.execute("SELECT body FROM outbox WHERE recipient = ?", (person.name,))
    for each in load(Message, own):
        blank = Message(NOBODY, each.channel, "", each.priority, each.created, "", each.purpose, id=each.id)
        state = State.DROPPED if each.state is State.QUEUED else each.state
        save_message(db, replace(blank, state=state, sent=each.sent, billed=each.billed))
    about = """SELECT DISTINCT body FROM outbox, json_each(body, '$.news')
               WHERE value ->> 'subject' IN (?, ?, ?)"""
    for each in load(Message, db.execute(about, subjects)):
        news = tuple(item for item in each.news if item.subject not in subjects)
        text = " ".join([*(item.detail for item in news), NOBODY])
        save_message(db, replace(each, news=news, text=text, details=""))
