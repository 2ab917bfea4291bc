"""Replies: read once, acted on only from known numbers, and answered."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import cast, get_args

from alerts import sms
from alerts.channels.route import Route, SendError
from alerts.health import notice
from alerts.keywords import Command, parse
from alerts.settings import Setup
from alerts.summary import summary
from alerts.wording import Words, clean
from farm.crops import crop_named
from farm.findings import Deed, Record
from farm.news import Alarm, Message, Priority, Reply
from farm.spans import DAY, WEEK
from store import outbox
from store.database import Database
from store.marks import get_mark, set_mark
from store.records import add_record
from store.risks import latest_risks

log = logging.getLogger(__name__)

OLDEST = timedelta(days=3)
MOST_ANSWERS = 10  # a day, to one person: two machines must not answer each other for ever
ANSWER_SEGMENTS = 3


def collect(db: Database, setup: Setup, routes: Sequence[Route], now: datetime) -> None:
    for route in routes:
        # What was in an account's inbox before this gateway first looked was not meant for it.
        if not (first := get_mark(db, "clock", "first poll")) or first > now.timestamp():
            set_mark(db, "clock", "first poll", first := now.timestamp())
        since = max(now - OLDEST, now - timedelta(seconds=now.timestamp() - first, minutes=10))
        try:
            for reply in route.inbox(since):
                with db:
                    if not get_mark(db, "reply", reply.reference):
                        set_mark(db, "reply", reply.reference, now.timestamp())
                        receive(db, setup, reply, now)
                route.discard(reply)
        except SendError as error:  # the next poll reads the same inbox, and sending reports a dead route
            log.debug("cannot read the replies to %s: %s", route.name, error)


def receive(db: Database, setup: Setup, reply: Reply, now: datetime) -> None:
    names = [name for name, person in setup.recipients.items() if _same_number(person.phone, reply.sender)]
    if not names:
        # Operators write from a name or a short code. Anyone else is a stranger.
        if reply.text and not re.fullmatch(r"\+?\d{9,}", reply.sender):
            sender = clean(reply.sender)
            notice(db, setup, f"operator:{sender}", f'SMS from {sender}: "{clean(reply.text, 200)}"', now)
        return
    name, person = names[0], setup.recipients[names[0]]
    fields = [field for field in setup.fields if any(setup.recipients[n].hears_of(field) for n in names)]
    words, phone = Words(setup, person.language, now), person.phone or ""
    command = parse(reply.text, field_names(words, fields), disease_names(db, words, fields))
    log.info("%s replied %s", name, command.keyword.upper() if command else "with no known word")
    if command and command.keyword in ("stop", "start"):
        set_mark(db, "stopped", phone, 1 if command.keyword == "stop" else None)
    recent = outbox.messages_to(db, name, now - WEEK, now + DAY)
    when = reply.time if reply.time and now - OLDEST <= reply.time <= now else now
    text = sms.cheapest(_act(db, words, command or Command("help"), fields, recent, when))
    answers = [each.text for each in recent if each.purpose == "answer" and each.created > now - DAY]
    if (
        len(answers) < MOST_ANSWERS
        and (command or text not in answers)
        and not get_mark(db, "stopped", phone)
    ):
        outbox.add_message(db, Message(name, "sms", phone, Priority.URGENT, now, text, "answer"))


def field_names(words: Words, fields: Sequence[str]) -> dict[str, str]:
    """As in the config, and as in our own texts."""
    return {words.place([field]): field for field in fields} | {field: field for field in fields}


def disease_names(db: Database, words: Words, fields: Sequence[str]) -> dict[str, str]:
    english = Words(words.setup, "en", words.now)
    diseases = {
        disease for field in fields for disease in crop_named(words.setup.fields[field].crop).diseases
    }
    diseases |= {risk.disease for field in fields for risk in latest_risks(db, field)}  # the admin's own
    spoken = {each.disease(disease): disease for disease in sorted(diseases) for each in (english, words)}
    return spoken | {disease: disease for disease in diseases}


def _act(
    db: Database,
    words: Words,
    command: Command,
    fields: Sequence[str],
    recent: Sequence[Message],
    when: datetime,
) -> str:
    """Carry it out, and return the answer."""
    if command.keyword == "status" and fields:
        return _status(db, words, [command.field] if command.field else fields)
    if command.keyword not in get_args(Deed) or not fields:
        return words.say("started" if command.keyword == "start" else "help")

    # What is left unsaid is taken from the last warning, but only where that leaves one choice.
    warnings = [[n for n in each.news if n.level >= Alarm.WARNING and n.name == n.subject] for each in recent]
    last = next((each for each in reversed(warnings) if each), [])
    meant = {command.field} if command.field else set(fields)
    if len(meant) > 1 and len(meant := meant & {news.field for news in last}) != 1:
        return words.say("which_field", example=f"{command.keyword.upper()} {clean(fields[0])}")
    (field,) = meant
    record = Record(field, when, cast(Deed, command.keyword), command.disease)
    if record.kind == "seen" and not record.disease:
        warned = [news.subject for news in last if news.field == field]
        if len(warned) != 1:
            guess = (*warned, *crop_named(words.setup.fields[field].crop).diseases)[0]
            return words.say("which_disease", example=f"SEEN {clean(field)} {words.disease(guess)}")
        record = replace(record, disease=warned[0])
    add_record(db, record)
    return words.noted(record)


def _status(db: Database, words: Words, fields: Sequence[str]) -> str:
    text = whole = " ".join(summary(db, words, fields))
    while sms.segments(sms.cheapest(text)) > ANSWER_SEGMENTS:
        whole = whole[: len(whole) * 9 // 10]
        text = f"{whole}..."
    return text


def _same_number(phone: str | None, sender: str) -> bool:
    """A modem may give a number from its own country in the national form."""
    if not phone or sender.startswith("+"):
        return phone == sender
    national = sender.lstrip("0")
    return len(national) >= 8 and len(phone) - len(national) <= 4 and phone.endswith(national)
