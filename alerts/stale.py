"""What becomes of a message that has waited in the outbox."""

from dataclasses import replace
from datetime import datetime, timedelta

from alerts.post import worded
from alerts.settings import Setup
from alerts.wording import Words
from farm.news import Alarm, Kind, Message, News, State
from farm.spans import DAY, WEEK
from store.database import Database
from store.episodes import find_episode
from store.outbox import messages_after

STALE_AFTER = timedelta(hours=6)
# How long news is worth sending once its episode is over.
LIVES = {Kind.RULE: DAY / 2, Kind.RULE_AHEAD: DAY / 2, Kind.BLIND: timedelta(), Kind.WATCH: DAY}


def freshen(db: Database, setup: Setup, message: Message, now: datetime) -> Message:
    """The message as it is, rewritten for today, or dropped with the reason."""
    then, is_evening = message.worded or message.created, setup.farm.is_evening
    if now - then < STALE_AFTER and is_evening(then) == is_evening(now):  # else its "today" is wrong
        return message
    if message.recipient not in setup.recipients:
        return _dropped(message, "its recipient is no longer in the config")
    if not message.news:
        return _dropped(message, "it waited more than a day") if now - message.created > DAY else message
    later = [news for each in messages_after(db, message) for news in each.news]
    # News of the weather does not say that the disease was found.
    said = {
        (news.field, news.subject, found) for news in later for found in (False, news.level == Alarm.FOUND)
    }
    unsaid = [
        news for news in message.news if (news.field, news.subject, news.level == Alarm.FOUND) not in said
    ]
    if not unsaid:
        return _dropped(message, "a later message has newer news")
    current = tuple(fresh for news in unsaid if (fresh := _today(db, news, now)))
    if not current:
        return _dropped(message, "what it told of is over")
    words = Words(setup, setup.recipients[message.recipient].language, now)
    return worded(db, words, replace(message, news=current, worded=now))


def _today(db: Database, news: News, now: datetime) -> News | None:
    episode = find_episode(db, news)
    episode = episode if episode and episode.level >= Alarm.WARNING else None
    if news.ahead and not news.since and now - news.ahead > DAY:  # a forecast whose day has passed
        return replace(news, since=news.ahead, ahead=None) if episode and episode.occurred else None
    return news if episode or now - news.time < LIVES.get(news.kind, WEEK) else None


def _dropped(message: Message, why: str) -> Message:
    return replace(message, state=State.DROPPED, due=None, reason=f"stale: {why}")
