"""Running jobs on schedule, each in a thread of its own, so that a slow one delays no other."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import apsw
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from farm.clock import EPOCH, Clock, system_clock
from farm.errors import Failure
from gateway.daemon.health import JobHealth
from gateway.daemon.jobs import Job, wait_for_assessment
from store.damage import is_sign_of_damage
from store.database import Database, open_store
from store.marks import set_mark

logger = logging.getLogger(__name__)

MARK = "job "  # with the job's name, what is failing
HEAVY_S = 0.02  # a run this long has used memory that is worth giving back
HEAD_START = timedelta(seconds=0.25)  # for the web server, before the jobs' first runs load their libraries
BEAT = timedelta(seconds=0.5)  # runs start on it, so that they share one waking of the scheduler
RETRY_S = 60  # a job that failed does not wait longer for its next run


class _Every(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own interval lists every run that it missed: billions, when a clock leaves 1970."""

    def __init__(self, job: Job) -> None:
        self._every = job.every
        self._first = HEAD_START * (4 if job.waits else 1)  # by then, the first assessment has begun

    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime:
        if not previous:
            return now + self._first
        return now + self._every - (now - EPOCH) % min(self._every, BEAT)


class Runner:
    """Runs one job, once at a time, and tells of a fault when it begins and when it ends."""

    def __init__(self, job: Job, state_dir: Path, clock: Clock) -> None:
        self.job, self._state_dir, self._clock = job, state_dir, clock
        self.health = JobHealth(job.name, 0, 0, 0, None)
        self.moved = time.monotonic()  # when a run last began, committed or ended
        self.met_damage = False
        self._db: Database | None = None
        self._lock = threading.Lock()
        self._marked: bool | None = None  # whether the store has it as failing
        self._closed = False

    @property
    def hung(self) -> bool:
        return self._lock.locked() and time.monotonic() - self.moved > self.job.patience.total_seconds()

    def run(self) -> None:
        if self.job.waits:
            wait_for_assessment()
        self.moved = self.moved if self._lock.locked() else time.monotonic()
        with self._lock:
            if self._closed:
                return
            began, error = time.monotonic(), None
            try:
                self.job.run(self._connection(), self._clock())
            except Exception as raised:  # the next run may do better, and the other jobs go on
                error = raised
            self._move()
            if not self._closed:  # else it may have been cut short
                self._note(error, self.moved - began)
            if self._db and self.moved - began > HEAVY_S:
                self._db.release_memory()  # twenty connections would each keep 2 MB of pages

    def cancel(self) -> None:
        self._closed = True
        if self.job.cancel:
            self.job.cancel()

    def close(self) -> None:
        with self._lock:
            try:
                if self.job.close:
                    self.job.close()
            except Exception:
                logger.exception("%s did not end cleanly", self.job.name)
            if self._db:
                self._db.close(True)

    def _connection(self) -> Database:
        if not self._db:
            self._db = open_store(self._state_dir)
            self._db.set_commit_hook(self._move)
        return self._db

    def _move(self) -> bool:
        self.moved = time.monotonic()
        return False  # which lets a commit go ahead

    def _note(self, error: Exception | None, seconds: float) -> None:
        name, runs, failures, total, before = self.health
        fault = error and (str(error) or type(error).__name__)
        self.health = JobHealth(name, runs + 1, failures + bool(error), total + seconds, fault or None)
        self.met_damage |= is_sign_of_damage(error)
        if error and fault != before:
            foreseen = isinstance(error, Failure | apsw.IOError | apsw.FullError) or self.met_damage
            logger.error("%s failed: %s", name, fault, exc_info=None if foreseen else error)
        elif before and not error:
            logger.info("%s works again", name)
        failing = bool(error) and not (self.job.tells_admin and isinstance(error, Failure))
        if self._db and failing != self._marked:
            with suppress(apsw.Error):  # the store may be what fails
                set_mark(self._db, "failing", MARK + name, self.health.fault if failing else None)
                self._marked = failing


@asynccontextmanager
async def scheduled(runners: Sequence[Runner]) -> AsyncIterator[None]:
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # a run skipped behind a slow one is no news
    scheduler = AsyncIOScheduler(
        executors={"default": ThreadPoolExecutor(len(runners))},
        job_defaults={"misfire_grace_time": None},
        timezone=UTC,
    )
    entries = {
        runner: scheduler.add_job(runner.run, _Every(runner.job), name=runner.job.name).id
        for runner in runners
    }
    scheduler.start()
    watcher = asyncio.create_task(_hasten(scheduler, entries))
    try:
        yield
    finally:
        watcher.cancel()
        scheduler.shutdown(wait=False)
        for runner in runners:
            runner.cancel()
        for runner in runners:
            await asyncio.to_thread(runner.close)


async def _hasten(scheduler: AsyncIOScheduler, entries: dict[Runner, str]) -> None:
    """Bring forward jobs that would wait for a clock that has stepped back, and those that have failed."""
    while True:
        await asyncio.sleep(2)
        now = system_clock()
        for runner, id in entries.items():
            job = scheduler.get_job(id)
            failed = runner.health.fault and not runner.job.tells_admin
            retry = failed and time.monotonic() - runner.moved > RETRY_S
            if retry or not timedelta(seconds=-1) <= job.next_run_time - now <= runner.job.every:
                job.modify(next_run_time=now)
