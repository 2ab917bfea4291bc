"""The log of what was decided, and why."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from farm.clock import from_micros, to_micros
from farm.news import Decision, News
from store.bodies import dump, load
from store.database import Database

KEPT = timedelta(days=400)
RENEWED = timedelta(days=1)


def log_decision(db: Database, decision: Decision, evidence: Iterable[str] = ()) -> None:
    """One that repeats the last is logged once a day, with fresh evidence. Until then, that is not read."""
    key = (decision.field, decision.subject, decision.recipient)
    about = "field = ? AND subject = ? AND recipient = ?"
    latest = f"SELECT time, body ->> 'level', body ->> 'reason' FROM decisions WHERE {about} ORDER BY id DESC"
    rows: list[Any] = db.execute(f"{latest} LIMIT 1", key).fetchall()
    for time, *said in rows:
        if said == [decision.level, decision.reason] and abs(decision.time - from_micros(time)) < RENEWED:
            return
    add_decision(db, replace(decision, evidence=(*decision.evidence, *evidence)))


def add_decision(db: Database, decision: Decision) -> None:
    """Even if it repeats the last: a second message is no repeat of the first."""
    row = decision.field, decision.subject, decision.recipient, to_micros(decision.time), dump(decision)
    db.execute("INSERT INTO decisions (field, subject, recipient, time, body) VALUES (?, ?, ?, ?, ?)", row)
    # Only the oldest goes, so that a clock that leaps ahead cannot empty the log.
    oldest = "DELETE FROM decisions WHERE id = (SELECT min(id) FROM decisions) AND time < ?"
    db.execute(oldest, (to_micros(decision.time - KEPT),))


def decisions_at(db: Database, field: str, time: datetime) -> list[Decision]:
    """The last decision made by then about each of the field's subjects, and for each recipient."""
    query = """SELECT body FROM decisions WHERE id IN (
                   SELECT max(id) FROM decisions WHERE field = ? AND time <= ? GROUP BY subject, recipient
               ) ORDER BY subject, recipient"""
    return load(Decision, db.execute(query, (field, to_micros(time))))


def last_reason(db: Database, news: News, recipient: str) -> str:
    """What was last decided about telling this person."""
    query = """SELECT body ->> 'reason' FROM decisions WHERE field = ? AND subject = ? AND recipient = ?
               ORDER BY id DESC LIMIT 1"""
    return db.execute(query, (news.field, news.subject, recipient)).get or ""


def decision_behind(db: Database, news: News, time: datetime) -> Decision | None:
    """The last decision made by then about this news's subject."""
    query = """SELECT body FROM decisions WHERE field = ? AND subject = ? AND recipient = '' AND time <= ?
               ORDER BY id DESC LIMIT 1"""
    return next(iter(load(Decision, db.execute(query, (news.field, news.subject, to_micros(time))))), None)
