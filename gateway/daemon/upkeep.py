"""The daemon's care of its store: checks, backups, budgets, and mending."""

import logging
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import get_args

from alerts.health import notice
from alerts.standing import in_season
from farm.clock import start_of_hour
from farm.errors import Failure
from farm.news import Channel
from farm.spans import DAY, HOUR
from forecaster.diseases.rating import hours_needed
from gateway.config import Config
from gateway.daemon.jobs import Job
from gateway.daemon.scheduler import MARK
from store import budgets, damage
from store.backups import Shelf
from store.database import FILE_NAME, Damaged, Database, open_store
from store.marks import marks, set_mark
from store.salvage import Mended, mend

logger = logging.getLogger(__name__)

LONGEST_READ = 2 * HOUR  # of a large store on a slow card
LOOK_EVERY = timedelta(minutes=10)  # for whether a backup is due


class Upkeep:
    def __init__(self, config: Config, check_first: bool) -> None:
        self._config, self._shelf = config, Shelf(config.state_dir, config.storage)
        self._checked: datetime | None = None
        self._check_first = check_first
        self._stopping = threading.Event()

    def jobs(self, others: list[Job]) -> list[Job]:
        job = partial(Job, cancel=self._stopping.set, patience=LONGEST_READ, waits=True)
        own = [job("checking the store", HOUR, self._check), job("disk budgets", HOUR, self._trim)]
        if self._config.storage.backups_kept:
            own.append(job("backup", min(self._config.storage.backup_every / 2, LOOK_EVERY), self._back_up))
        self._jobs = {MARK + each.name for each in (*others, *own)}
        return own

    def _check(self, db: Database, now: datetime) -> None:
        """At start, since a power cut is when a card does its damage, and then daily unless a backup does."""
        self._checked = self._checked or now
        daily = not self._config.storage.backups_kept and abs(now - self._checked) >= DAY
        if self._check_first or daily:
            with self._cut_short(db):
                damage.check(db, thorough=daily)
            self._check_first, self._checked = False, now

    def _back_up(self, db: Database, now: datetime) -> None:
        made = self._shelf.backups(of=db)
        if not made or abs(now - made[-1].time) >= self._config.storage.backup_every:
            with self._cut_short(db):
                self._shelf.add(db, now, self._go_on)

    def _trim(self, db: Database, now: datetime) -> None:
        config = self._config
        for what in marks(db, "failing"):
            if self._is_gone(what, now):
                set_mark(db, "failing", what, None)
        budgets.trim(db)
        today = budgets.believed_day(db, now)
        if keep := config.storage.keep_readings:
            growing = (field for name, field in config.fields.items() if in_season(config, name, today))
            needed = (hours_needed(field, config.farm, today).start for field in growing)
            before = min([today - keep, *map(start_of_hour, needed)])
            budgets.expire_readings(db, before, bool(config.influxdb), self._go_on)

    def _is_gone(self, what: str, now: datetime) -> bool:
        """What has left the config can never work again, and would be listed as failing for ever."""
        config = self._config
        if what.startswith(MARK):
            return what not in self._jobs
        if (field := what.removeprefix("the forecast for ")) != what:
            return field not in config.fields or not in_season(config, field, now)
        channel, _, person = what.partition(" to ")
        if channel in get_args(Channel):
            return person not in config.recipients
        return what == "InfluxDB" and not config.influxdb

    def _go_on(self) -> None:
        if self._stopping.is_set():
            raise Failure("the daemon is stopping")

    @contextmanager
    def _cut_short(self, db: Database) -> Iterator[None]:
        db.set_progress_handler(self._stopping.is_set, 100_000)
        try:
            yield
        finally:
            db.set_progress_handler(None)


def opens(config: Config) -> bool:
    """Whether the store is sound enough to open. One from a newer release is refused."""
    path = config.state_dir / FILE_NAME
    # SQLite would take an emptied file for a new store.
    if path.exists() and not path.stat().st_size and Shelf(config.state_dir, config.storage).backups():
        return False
    try:
        with closing(open_store(config.state_dir)):
            return True
    except Damaged:
        return False


def mend_store(config: Config, now: datetime) -> None:
    """Nothing else in the daemon may have the store open."""

    def tell(db: Database, mended: Mended) -> None:
        if not mended.torn:
            outcome = "All its data was saved."
        elif mended.backup:
            outcome = f"Some data since {config.farm.show_time(mended.backup.time)} may be lost."
        else:
            outcome = "With no backup, some data is lost."
        text = f"The store was damaged, and is set aside. {outcome} Check the SD card or disk."
        logger.error(
            "%s It is in %s. Not read whole: %s", text, mended.aside, ", ".join(mended.torn) or "nothing"
        )
        notice(db, config, "store", text, now)

    mend(config.state_dir, Shelf(config.state_dir, config.storage).backups(), tell)
