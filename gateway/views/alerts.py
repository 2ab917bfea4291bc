"""What was sent, held or failed, and why. No phone number or address is given out."""

import re
from dataclasses import dataclass
from datetime import datetime

from farm.news import Channel, Message, News, State
from gateway.views.visit import Visit
from store.decisions import decision_behind, last_reason
from store.episodes import oldest_owed
from store.marks import marks
from store.outbox import messages_before

MESSAGES_A_PAGE, HELD_SHOWN, CAUSES_SHOWN = 20, 20, 4
ADDRESS = re.compile(r"\+\d{7,15}|[\w.+-]{1,64}@[\w.-]+")  # providers quote them in their errors


@dataclass(frozen=True)
class Cause:
    field: str
    subject: str
    title: str
    why: str | None
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class Sent:
    """`reason` explains the state. `causes` are the first few of the things that it told."""

    id: int
    time: datetime
    recipient: str
    channel: Channel
    state: State
    reason: str
    attempts: int
    text: str
    causes: list[Cause]


@dataclass(frozen=True)
class Held:
    recipient: str
    field: str
    subject: str
    title: str
    since: datetime
    reason: str


@dataclass(frozen=True)
class AlertsView:
    """`held` is the first of the `held_total` things that people have yet to be told."""

    failing: dict[str, str]
    held: list[Held]
    held_total: int
    messages: list[Sent]
    older: int | None


def alerts_view(visit: Visit, undelivered: bool = False, before: int | None = None) -> AlertsView:
    messages = messages_before(visit.db, before, MESSAGES_A_PAGE + 1, undelivered)
    owed, total = oldest_owed(visit.db, HELD_SHOWN)
    failing = list(marks(visit.db, "failing").items())[:HELD_SHOWN]
    return AlertsView(
        {visit.words.translate(what): visit.words.translate(masked(why)) for what, why in failing},
        [_held(visit, recipient, news) for recipient, news in owed],
        total,
        [_sent(visit, message) for message in messages[:MESSAGES_A_PAGE]],
        messages[-2].id if len(messages) > MESSAGES_A_PAGE else None,
    )


def masked(text: str) -> str:
    return ADDRESS.sub("…", text)


def _title(visit: Visit, news: News) -> str:
    if not news.field:
        return visit.words.translate(masked(news.detail).removesuffix("."))
    of_field = news.subject.startswith("field:")
    return visit.words.in_full(news) if of_field else visit.words.subject(news.subject)


def _held(visit: Visit, recipient: str, news: News) -> Held:
    words, decided = visit.words, last_reason(visit.db, news, recipient)
    if news.paused or not decided.startswith("held: "):
        reason = words.say("held.faded" if news.paused else "state.queued")
    else:
        reason = words.translate(decided.removeprefix("held: "))
    return Held(recipient, news.field, news.subject, _title(visit, news), news.time, reason)


def _sent(visit: Visit, message: Message) -> Sent:
    causes = []
    for news in [news for news in message.news if news.field][:CAUSES_SHOWN]:
        decision = decision_behind(visit.db, news, message.created)
        why = visit.words.translate(decision.reason.partition(";")[0]) if decision else None
        evidence = tuple(map(visit.words.translate, decision.evidence if decision else ()))
        causes.append(Cause(news.field, news.subject, _title(visit, news), why, evidence))
    return Sent(
        message.id,
        message.created,
        message.recipient,
        message.channel,
        message.state,
        visit.words.translate(masked(message.reason)),
        message.attempts,
        masked(message.text),
        causes,
    )
