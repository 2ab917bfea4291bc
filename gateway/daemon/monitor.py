"""Watching the daemon's parts, for `Health` and for the watchdog."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from alerts.ledger import TIMEKEEPING
from farm.errors import Failure
from gateway.config import Config
from gateway.daemon.health import Health, Problem
from gateway.daemon.jobs import Job
from gateway.daemon.scheduler import MARK, Runner
from sensors.listener import Listener
from store.database import Database
from store.folders import set_aside
from store.marks import marks, set_mark
from store.writer import check_room

PULSE_S = 3  # ingest and the scheduler each move twice a second
STALL_S = 20  # a slow card may hold them up for less
MENDING_S = 7200


class Monitor:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.listener: Listener | None = None
        self.runners: Sequence[Runner] = ()
        self.troubles: dict[str, Problem] = {}  # that the daemon knows of itself, by part
        self.job = Job("looking for faults", timedelta(seconds=5), self._look)
        self._seen: list[Problem] = []
        self._began = time.monotonic()
        self._mending: float | None = None

    def health(self) -> Health:
        listener, jobs = self.listener, tuple(runner.health for runner in self.runners)
        problems: dict[str, Problem] = {}
        for problem in self._problems():
            problems.setdefault(problem.reason, problem)  # two parts may meet the same one
        away = listener.brokers_away if listener else {}
        uptime = time.monotonic() - self._began
        return Health(tuple(problems.values()), away, jobs, uptime, list(self.config.recipients))

    def progresses(self) -> bool:
        """Whether all is moving, or waits for something that a restart would not bring."""
        if self._mending is not None:
            return time.monotonic() - self._mending < MENDING_S
        return not any(self._stalls(PULSE_S))

    @property
    def is_mending(self) -> bool:
        return self._mending is not None

    @contextmanager
    def mending(self) -> Iterator[None]:
        self._mending = time.monotonic()
        try:
            yield
        finally:
            self._mending = None

    def _problems(self) -> Iterator[Problem]:
        if self.is_mending:
            yield Problem("store", "the store seems damaged, and is being mended", vital=True)
            return
        if not self.listener or not self.runners:
            yield Problem("daemon", "it is starting", vital=True)
        elif trouble := self.listener.trouble:
            yield Problem("ingest", trouble, vital=True)
        yield from self._stalls(STALL_S)
        for runner in self.runners:
            if fault := runner.health.fault:
                yield Problem(MARK + runner.job.name, f"{runner.job.name} fails: {fault}", runner.job.vital)
        if self.listener and (doubt := self.listener.clock_trouble):
            yield Problem("clock", doubt)
        yield from [*self.troubles.values(), *self._seen]

    def _stalls(self, patience: float) -> Iterator[Problem]:
        now = time.monotonic()
        if self.listener and now - self.listener.moved > patience:
            yield Problem("ingest", "ingest has stalled", vital=True)
        if self.runners and now - max(runner.moved for runner in self.runners) > patience:
            yield Problem("scheduler", "the scheduler has stalled", vital=True)
        for runner in self.runners:
            if runner.hung:
                yield Problem(MARK + runner.job.name, f"{runner.job.name} has hung", runner.job.vital)

    def _look(self, db: Database, now: datetime) -> None:
        """What only the disk can tell, and what the admin's messages learn from it."""
        others = (
            (what, why)
            for what, why in marks(db, "failing").items()
            if not what.startswith((MARK, TIMEKEEPING))
        )
        seen = [Problem(what, f"{what} fails: {why}") for what, why in others]
        for folder in set_aside(self.config.state_dir, "damaged"):
            seen.append(Problem("store", f"a damaged store is set aside in {folder}; move or delete it"))
        try:
            check_room(db)
        except Failure as error:
            seen.append(Problem("ingest", f"cannot store readings: {error}", vital=True))
        self._seen = seen
        if self.listener:  # or the admin would hear only that every sensor is silent
            set_mark(db, "failing", TIMEKEEPING, self.listener.clock_trouble)
