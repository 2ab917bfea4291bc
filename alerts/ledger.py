"""One field's open episodes, and the news of them that people are owed."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from alerts.settings import Setup, admins
from farm.news import Alarm, Decision, Episode, Kind, News, Priority
from store import episodes
from store.database import Database
from store.decisions import log_decision
from store.marks import get_mark, marks, set_mark

log = logging.getLogger(__name__)

GATEWAY = ""  # stands for the field, in news of the gateway itself
TIMEKEEPING = "timekeeping"  # is marked as failing while the clock cannot be believed


class Ledger:
    """Made and used inside one transaction."""

    def __init__(self, db: Database, setup: Setup, field: str, now: datetime) -> None:
        self.db, self.setup, self.field, self.now = db, setup, field, now
        self.hour = now.replace(minute=0, second=0, microsecond=0)  # coarse, so that few saves change a row
        self.episodes = episodes.episodes(db, field)
        for episode in list(self.episodes.values()):
            if max(episode.active, episode.told or now) > now + timedelta(hours=1):  # the clock stepped back
                self.save(replace(episode, active=self.hour, told=episode.told and min(episode.told, now)))

    def save(self, episode: Episode) -> None:
        if self.episodes.get(episode.subject) != episode:
            self.episodes[episode.subject] = episode
            episodes.save_episode(self.db, episode)

    def close(self, subject: str) -> None:
        if self.episodes.pop(subject, None):
            episodes.close_episode(self.db, self.field, subject)

    def news(self, subject: str, kind: Kind, level: Alarm, priority: Priority = Priority.ROUTINE) -> News:
        return News(self.field, subject, kind, level, priority, self.now)

    def owed(self, subject: str) -> dict[str, News]:
        return episodes.owed_about(self.db, self.field, subject)

    def tell(self, news: News) -> None:
        """Owe it to all who should hear it. It may replace their untold news of its subject."""
        untold = self.owed(news.subject)
        audience = [
            name for name in self._audience(news) if name not in untold or _replaces(news, untold[name])
        ]
        episodes.owe(self.db, audience, news)

    def withdraw(self, subject: str) -> None:
        """Take back what is untold."""
        for name, news in self.owed(subject).items():
            episodes.settle(self.db, name, news)

    def drop(self, subject: str) -> None:
        """End an episode without a word."""
        self.close(subject)
        self.withdraw(subject)

    def note(self, subject: str, level: Alarm, reason: str, evidence: Iterable[str] = ()) -> None:
        log_decision(self.db, Decision(self.now, self.field, subject, level, reason), evidence)

    def follow(
        self, news: News, holds: bool, after: timedelta = timedelta(), linger: timedelta = timedelta()
    ) -> bool:
        """Tell a plain condition once, when it has held for `after` of running time.

        It is over when it has not held for `linger`. Returns whether one that was told has just ended.
        """
        episode = self.episodes.get(news.subject)
        if holds:
            running = running_time(self.db)
            due = running + after.total_seconds()
            episode = episode or Episode(self.field, news.subject, Alarm.NONE, self.hour, due=due)
            if episode.level == Alarm.NONE and running >= episode.due:
                log.info("%s: %s", self.field or "gateway", news.detail if not self.field else news.subject)
                episode = replace(episode, level=Alarm.WARNING)
                self.tell(news)
            self.save(replace(episode, active=self.hour))
        elif episode and (episode.level == Alarm.NONE or not linger or self.now - episode.active >= linger):
            self.close(news.subject)
            return episode.level != Alarm.NONE
        return False

    def _audience(self, news: News) -> list[str]:
        if news.kind is Kind.ADMIN:
            return admins(self.setup)
        return [
            name
            for name, person in self.setup.recipients.items()
            if person.alerts and person.hears_of(self.field) and (person.watch or news.kind is not Kind.WATCH)
        ]


def _replaces(news: News, untold: News) -> bool:
    """Graver news stays, and so does a first warning, which a worsening assumes to have been heard."""
    return untold.level <= news.level and (news.kind is not Kind.WORSE or untold.rides)


def clock_is_wrong(db: Database) -> bool:
    return bool(get_mark(db, "failing", TIMEKEEPING))


def running_time(db: Database) -> float:
    """Seconds on a clock that long power cuts and steps of the wall clock do not move."""
    return get_mark(db, "clock", "running") or 0


def count_running_time(db: Database, now: datetime, longest_step: timedelta) -> None:
    clock = marks(db, "clock")
    step = now.timestamp() - clock.get("read", 0)
    if abs(step) >= 60:
        set_mark(db, "clock", "read", now.timestamp())
        if 0 < step <= longest_step.total_seconds():
            set_mark(db, "clock", "running", clock.get("running", 0) + step)
