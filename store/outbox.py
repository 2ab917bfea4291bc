"""Messages, from when they are queued until they have arrived."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from farm.clock import to_micros
from farm.news import Channel, Message, State
from store.bodies import dump, load
from store.database import LAST_ID, Database


def add_message(db: Database, message: Message) -> Message:
    with db:
        number = db.execute("SELECT coalesce(max(id), 0) + 1 FROM outbox").get
        due = message.created if message.state is State.QUEUED else message.due
        return save_message(db, replace(message, id=number, due=due))


def save_message(db: Database, message: Message) -> Message:
    created, due, sent = (t and to_micros(t) for t in (message.created, message.due, message.sent))
    row: Any = (message.id, created, message.recipient, message.channel, due, sent, dump(message))
    db.execute("REPLACE INTO outbox VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    return message


def find_message(db: Database, number: int) -> Message | None:
    return next(iter(_select(db, "id = ?", number)), None)


def recent_messages(db: Database, limit: int = 20, after: int = 0) -> list[Message]:
    """The last `limit` messages whose id is above `after`, oldest first. A limit of -1 is none."""
    return _select(db, "id > ? ORDER BY id DESC LIMIT ?", after, limit)[::-1]


def messages_before(db: Database, before: int | None, count: int, undelivered: bool) -> list[Message]:
    """Newest first."""
    only = "AND body ->> 'state' IN ('failed', 'dropped', 'logged')" if undelivered else ""
    return _select(db, f"id < ? {only} ORDER BY id DESC LIMIT ?", before or LAST_ID, count)


def messages_following(db: Database, after: int, limit: int) -> list[Message]:
    return _select(db, "id > ? ORDER BY id LIMIT ?", after, limit)


def unsettled(db: Database, channel: Channel) -> list[Message]:
    """Those still to be sent, and those whose arrival is still to be confirmed. Most urgent first."""
    messages = _select(db, "channel = ? AND due IS NOT NULL", channel)
    return sorted(messages, key=lambda message: (message.priority, message.id))


def messages_to(db: Database, recipient: str, since: datetime, until: datetime) -> list[Message]:
    query = "recipient = ? AND created > ? AND created <= ? ORDER BY id"
    return _select(db, query, recipient, to_micros(since), to_micros(until))


def messages_after(db: Database, message: Message) -> list[Message]:
    """The later ones to the same person, on the same channel."""
    return _select(
        db, "id > ? AND recipient = ? AND channel = ?", message.id, message.recipient, message.channel
    )


def segments_billed(db: Database, since: datetime, until: datetime) -> int:
    query = "SELECT total(body ->> 'billed') FROM outbox WHERE sent >= ? AND sent < ?"
    return int(db.execute(query, (to_micros(since), to_micros(until))).get)


def count_messages(db: Database, since: datetime) -> dict[tuple[str, str], int]:
    """By channel and state: those made since then, and any that are still unsettled."""
    query = """SELECT channel, body ->> 'state', count(*) FROM outbox WHERE id IN
               (SELECT id FROM outbox WHERE created >= ?
                UNION ALL SELECT id FROM outbox WHERE due IS NOT NULL)
               GROUP BY 1, 2"""
    return {(channel, state): count for channel, state, count in db.execute(query, (to_micros(since),))}


def references(db: Database, recipient: str) -> set[str]:
    """What the routes have called the messages that they took for this person."""
    query = "SELECT value FROM outbox, json_each(body, '$.references') WHERE recipient = ?"
    return {reference for (reference,) in db.execute(query, (recipient,))}


def _select(db: Database, where: str, *values: int | str) -> list[Message]:
    return load(Message, db.execute(f"SELECT body FROM outbox WHERE {where}", values))
