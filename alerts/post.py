"""From what each person is owed to messages in the outbox, at a pace that they will go on reading."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from alerts import sms
from alerts.settings import Setup, is_quiet
from alerts.wording import Words
from farm.news import Alarm, Channel, Decision, Kind, Message, News, Priority
from farm.spans import DAY
from store import episodes, outbox
from store.database import Database
from store.decisions import add_decision, decision_behind, log_decision
from store.marks import get_mark, marks

COUNTED_FOR = timedelta(days=7, seconds=1)  # towards the weekly limit
ADMIN_GAP = timedelta(hours=6)
COUNTED = (Priority.ROUTINE, Priority.MINOR)
OF_READINGS = (Kind.BLIND, Kind.SIGHTED)


def post(db: Database, setup: Setup, now: datetime) -> None:
    """Queue what may go now. The rest stays owed, and joins a later message."""
    for name in episodes.creditors(db):
        with db:
            streams: dict[Priority, list[News]] = {}
            for news in episodes.owed(db, name):
                if name not in setup.recipients or (news.field and news.field not in setup.fields):
                    episodes.settle(db, name, news)
                elif not news.paused:
                    apart = news.priority in (Priority.URGENT, Priority.ADMIN)
                    streams.setdefault(news.priority if apart else Priority.ROUTINE, []).append(news)
            for _, stream in sorted(streams.items()):
                _post_stream(db, setup, name, stream, now)
        db.give_way()


def addresses(db: Database, setup: Setup, name: str) -> dict[Channel, str]:
    person = setup.recipients[name]
    found: dict[Channel, str] = {}
    if person.phone and not get_mark(db, "stopped", person.phone):
        found["sms"] = person.phone
    if person.email:
        found["email"] = person.email
    if setup.alerts.webhook:
        found["webhook"] = person.phone or person.email or name
    return found


def worded(db: Database, words: Words, message: Message) -> Message:
    """The message with its news put into words for its channel."""
    text = words.text(message.news)
    if message.channel != "email":
        return replace(message, text=sms.cheapest(text))
    if message.purpose == "admin":
        title = words.say("title.admin", farm=words.setup.farm.name)
        folded = [news.detail for news in message.news if news.detail not in text]
        return replace(message, text=text, title=title, details="\n".join(folded))
    parts = []
    for item in message.news:
        decision = decision_behind(db, item, words.now)
        why = (
            [f"{words.say('why')} {decision.reason.partition(';')[0]}", *decision.evidence]
            if decision
            else []
        )
        parts.append("\n".join(filter(None, [full if (full := words.in_full(item)) != text else "", *why])))
    title = text.partition(". ")[0].partition("。")[0]
    return replace(message, text=text, title=title, details="\n\n".join([*parts, words.say("footer")]))


def _post_stream(db: Database, setup: Setup, name: str, stream: list[News], now: datetime) -> None:
    while stream := _without_lone_riders(db, name, stream):
        holds = _holds(db, setup, name, stream, now)
        ready = {news for news, hold in zip(stream, holds, strict=True) if not hold}
        if not ready:
            for news, hold in zip(stream, holds, strict=True):
                log_decision(
                    db, Decision(now, news.field, news.subject, news.level, f"held: {hold}", (), name)
                )
            return
        words = Words(setup, setup.recipients[name].language, now)
        _, going = words.fit(stream)
        if stream[0].priority == Priority.ADMIN and "sms" not in _admin_addresses(db, setup, name):
            going = stream  # an e-mail has room for all
        elif ready.isdisjoint(going):
            _, going = words.fit(news for news in stream if news in ready)
        _queue(db, words, name, going, min(news.priority for news in going if news in ready))
        gone = set(going)
        stream = [news for news in stream if news not in gone]


def _without_lone_riders(db: Database, name: str, stream: list[News]) -> list[News]:
    fields = {news.field for news in stream if not news.rides}
    for news in stream:
        if news.field not in fields:
            episodes.settle(db, name, news)
    return [news for news in stream if news.field in fields]


def _holds(db: Database, setup: Setup, name: str, stream: Sequence[News], now: datetime) -> list[str]:
    """For each item, why it must wait, if it must."""
    settings = setup.alerts
    if stream[0].priority == Priority.URGENT:
        return [""] * len(stream)
    if is_quiet(setup, now):
        return ["quiet hours"] * len(stream)
    recent = outbox.messages_to(db, name, now - COUNTED_FOR, now + DAY)
    if stream[0].priority == Priority.ADMIN:
        busy = any(each.purpose == "admin" and abs(now - each.created) < ADMIN_GAP for each in recent)
        return ["the admin has had a message in the last 6 hours" if busy else ""] * len(stream)
    counted = [each for each in recent if each.purpose == "alert" and each.priority in COUNTED]
    left = settings.texts_per_week - max(Counter(each.channel for each in counted).values(), default=0)
    # Word of missing readings must not leave a week with no room for any warning.
    all_of_readings = all(news.kind in OF_READINGS for each in counted for news in each.news)

    def hold(news: News) -> str:
        if news.priority in COUNTED and left <= 0 and not (all_of_readings and news.level >= Alarm.WARNING):
            return f"the limit of {settings.texts_per_week} routine texts a week is reached"
        if news.priority == Priority.MINOR and left == 1 < settings.texts_per_week:
            return "the week's last text is kept for a warning"
        if news.rides:
            return "it goes with the field's other news"
        if news.not_before and news.time - DAY <= now < news.not_before:
            return "the last text about this field is recent"
        return ""

    return [hold(news) for news in stream]


def _queue(db: Database, words: Words, name: str, going: Sequence[News], priority: Priority) -> None:
    setup, now, for_admin = words.setup, words.now, priority == Priority.ADMIN
    found = (_admin_addresses if for_admin else addresses)(db, setup, name)
    for channel, address in found.items():
        blank = Message(name, channel, address, priority, now, "", "admin" if for_admin else "alert")
        outbox.add_message(db, worded(db, words, replace(blank, news=tuple(going))))
    for news in going:
        episodes.settle(db, name, news)
        reason = f"queued by {' and '.join(found)}" if found else "not sent: they have replied STOP"
        add_decision(db, Decision(now, news.field, news.subject, news.level, reason, (), name))
        episode = episodes.find_episode(db, news)
        if episode and found and news.kind not in (Kind.WATCH, Kind.CLEAR):
            episodes.save_episode(db, replace(episode, told=now))


def _admin_addresses(db: Database, setup: Setup, name: str) -> dict[Channel, str]:
    """E-mail is free and roomy, so SMS is used only when it cannot be."""
    found = addresses(db, setup, name)
    failing = any(what.startswith("email") for what in marks(db, "failing"))
    if "email" in found and setup.alerts.email and setup.alerts.email.ready and not failing:
        found.pop("sms", None)
    return found
