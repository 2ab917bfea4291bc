"""Running jobs on schedule, each in a thread of its own, so that a slow one delays no other."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from farm.clock import Clock, system_clock
from farm.errors import Failure
from gateway.jobs import Job
from store.database import open_store

logger = logging.getLogger(__name__)


class _Every(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own interval lists every run that it missed: billions, when a clock leaves 1970."""

    def __init__(self, interval: timedelta) -> None:
        self.interval = interval

    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime:
        return now + self.interval if previous else now


class Runner:
    """Runs one job, once at a time, and logs a fault when it begins and when it ends."""

    def __init__(self, job: Job, state_dir: Path, clock: Clock) -> None:
        self.job, self._clock = job, clock
        self._db = open_store(state_dir)
        self._lock = threading.Lock()
        self._fault: str | None = None
        self._closed = False

    def run(self) -> None:
        with self._lock:
            if self._closed:
                return
            try:
                self.job.run(self._db, self._clock())
            except Exception as error:  # the next run may do better, and the other jobs go on
                if self._fault != (fault := str(error)):
                    logger.error(
                        "%s failed: %s", self.job.name, fault, exc_info=not isinstance(error, Failure)
                    )
                self._fault = fault
            else:
                if self._fault is not None:
                    logger.info("%s works again", self.job.name)
                self._fault = None

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self.job.close:
                self.job.close()
            self._db.close()


@asynccontextmanager
async def scheduled(jobs: Sequence[Job], state_dir: Path, clock: Clock) -> AsyncIterator[list[Runner]]:
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # a run skipped behind a slow one is no news
    runners = [Runner(job, state_dir, clock) for job in jobs]
    scheduler = AsyncIOScheduler(
        executors={"default": ThreadPoolExecutor(len(jobs))},
        job_defaults={"misfire_grace_time": None},
        timezone=UTC,
    )
    for runner in runners:
        scheduler.add_job(runner.run, _Every(runner.job.every), name=runner.job.name)
    scheduler.start()
    watcher = asyncio.create_task(_follow_clock(scheduler))
    try:
        yield runners
    finally:
        watcher.cancel()
        scheduler.shutdown(wait=False)
        await asyncio.gather(*(asyncio.to_thread(runner.close) for runner in runners))


async def _follow_clock(scheduler: AsyncIOScheduler) -> None:
    """After a step back, APScheduler would wait for the clock to catch up."""
    while True:
        await asyncio.sleep(5)
        now = system_clock()
        for job in scheduler.get_jobs():
            if job.next_run_time - now > job.trigger.interval:
                job.modify(next_run_time=now)
