"""The daily or weekly e-mail: all of a person's fields at a glance."""

from datetime import datetime, time, timedelta

from alerts.settings import Setup
from alerts.standing import verdicts
from alerts.summary import summary
from alerts.wording import Words, clean
from farm.news import Alarm, Message, Priority
from store.database import Database
from store.marks import set_mark
from store.outbox import add_message
from store.records import records

MORNING = time(7)
DAYS = {"daily": 1, "weekly": 7}


def queue_digests(db: Database, setup: Setup, now: datetime) -> None:
    """One for each day, or each week from Monday, at the first chance after seven in the morning."""
    local = now.astimezone(setup.farm.timezone)
    for name, person in setup.recipients.items():
        if person.digest and person.email and local.time() >= MORNING:
            period = (local.toordinal() - 1) // DAYS[person.digest]
            with db:
                if set_mark(db, "clock", f"digest for {name}", period):
                    words = Words(setup, person.language, now)
                    fields = [field for field in setup.fields if person.hears_of(field)]
                    title = words.say("title.digest", farm=clean(setup.farm.name), day=local.date())
                    details = _details(db, words, fields, now - timedelta(DAYS[person.digest]))
                    digest = Message(
                        name, "email", person.email, Priority.MINOR, now, title, "digest", title, details
                    )
                    add_message(db, digest)


def _details(db: Database, words: Words, fields: list[str], since: datetime) -> str:
    parts = ["\n".join(summary(db, words, fields))]
    for field in fields:
        current = [v for v in verdicts(db, words.setup, field, words.now) if v.level != Alarm.NONE]
        lines = [f"  {words.disease(verdict.disease)}: {verdict.level}; {verdict.why}" for verdict in current]
        for record in records(db, field, since):
            lines.append(f"  {words.day(record.time)}: {record.kind} {words.disease(record.disease or '')}")
        parts += ["\n".join([words.place([field]), *lines])] if lines else []
    return "\n\n".join([*parts, words.say("footer")])
