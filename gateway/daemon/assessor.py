"""When fields are assessed: all on schedule, and each after a photo, a report or a backfill of its own."""

from collections.abc import Callable
from datetime import datetime, timedelta

from farm.clock import to_micros
from gateway.assessment import assess
from gateway.config import Config
from gateway.daemon.jobs import ASSESSING, Job
from learning.serving import Load, load_network
from store import log
from store.database import Database
from store.reports import Reports, fields_reported, reports_so_far
from store.series import series_among

LATE = timedelta(hours=2)  # a reading older than this on arrival is part of a backfill
PAUSE = timedelta(seconds=2)
LONGEST_WAIT = timedelta(minutes=2)  # a sensor whose clock runs late would never pause
RETRY = timedelta(minutes=1)


class Assessor:
    def __init__(
        self, config: Config, load: Load = load_network, wake: Callable[[], None] = lambda: None
    ) -> None:
        self.job = Job("assessment", timedelta(seconds=0.5), self._run, vital=True)
        self.hurry = False  # assess at the next run, whatever else holds
        self._config, self._load, self._wake = config, load, wake
        self._seen: tuple[int, Reports] | None = None  # with the newest batch of readings
        self._changed: set[str] = set()  # the fields that should not wait for the schedule
        self._assessed: datetime | None = None
        self._backfill: tuple[datetime, datetime] | None = None  # when it began, and was last seen
        self._failure: Exception | None = None

    def _run(self, db: Database, now: datetime) -> None:
        self._look(db, now)
        if self.hurry or not self._in_backfill(now):
            self._backfill = None
            if self.hurry or self._due(now):
                self.hurry, self._assessed, self._failure = False, now, None
                self._assess(db, now, None)
            elif changed := self._changed.intersection(self._config.fields):
                self._assess(db, now, changed)
        if self._failure:  # the job has not recovered until a whole assessment has
            raise self._failure.with_traceback(None)

    def _look(self, db: Database, now: datetime) -> None:
        batch, reports = log.newest_batch(db), reports_so_far(db)
        last_batch, last_reports = self._seen or (batch, reports)
        if reports != last_reports:
            reported = fields_reported(db, last_reports, reports)
            self._changed.update(self._config.fields if reported is None else reported)
        if batch != last_batch and (late := self._late_fields(db, last_batch, now)):
            self._changed |= late
            self._backfill = self._backfill[0] if self._backfill else now, now
        self._seen = batch, reports

    def _late_fields(self, db: Database, batch: int, now: datetime) -> set[str]:
        if (arrivals := log.arrivals(db, after=batch)) is None:
            return set(self._config.fields)
        ids = arrivals["series"][arrivals["row"]["time"] < to_micros(now - LATE)]
        if not (late := {key.sensor for key in series_among(db, ids)}):
            return set()
        return {name for name, field in self._config.fields.items() if not late.isdisjoint(field.sensors)}

    def _in_backfill(self, now: datetime) -> bool:
        """Half of one could look like today's risk. `abs`, since a clock can step back."""
        if not self._backfill:
            return False
        began, latest = self._backfill
        return abs(now - latest) < PAUSE and abs(now - began) < LONGEST_WAIT

    def _due(self, now: datetime) -> bool:
        every = min(self._config.forecast.every, RETRY if self._failure else timedelta.max)
        return self._assessed is None or abs(now - self._assessed) >= every

    def _assess(self, db: Database, now: datetime, only: set[str] | None) -> None:
        self._changed = set()
        if only is None:
            self._wake()
        try:
            with ASSESSING:
                assess(db, self._config, now, only, self._load)
        except Exception as error:
            self._failure, self._assessed = error, now
            raise
