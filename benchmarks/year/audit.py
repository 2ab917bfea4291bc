"""Holding the store to what the sensors sent, and to what the channels and InfluxDB got."""

import json
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from benchmarks.year.world import SERIAL, STEP_HOURS
from farm.clock import DAY, HOUR, hour_of, start_of_hour, to_micros
from farm.news import Decision, State
from store.bodies import load
from store.damage import check
from store.episodes import owed_about
from store.outbox import recent_messages

LATEST = 3 * DAY  # for a reading that is stamped on arrival, after the longest outage
GROWTH = {"resident MB": 5, "threads": 2, "open files": 2}


@dataclass
class Account:
    figures: dict = field(default_factory=dict)
    wrong: list = field(default_factory=list)

    def expect_none(self, what, found):
        if found := list(found):
            self.wrong.append(f"WRONG: {len(found)} {what}, such as {found[:3]}")


def audit(world, usage):
    account = Account()
    world.drain()
    check(world.db)
    for part in (_readings, _copy, _decisions, _messages, _deaths):
        part(world, account)
    _flat(usage, account)
    account.expect_none("problems at the end", filter(None, [world.daemon.problems()]))
    account.expect_none("tracebacks in the log", world.daemon.log.split("Traceback")[1:])
    account.figures["log"] = f"{len(world.daemon.log) // 1000} kB"
    return account


def _readings(world, account):
    count = 0
    for sensor, sent in world.sent.items():
        serials = world.stored(sensor)
        numbers = np.rint(serials["value"] * 100).astype(int).tolist()
        times, seen = dict(zip(numbers, serials["time"].tolist(), strict=True)), Counter(numbers)
        account.expect_none(f"messages of {sensor} lost", (n for n in range(len(sent)) if not seen[n]))
        account.expect_none(f"messages of {sensor} doubled", (n for n in seen if seen[n] > 1))
        late = ((n, time - sent[n].time) for n, time in times.items())
        astray = ((n, by / HOUR) for n, by in late if not 0 <= by <= (0 if sent[n].exact else LATEST))
        account.expect_none(f"messages of {sensor} at a wrong time", astray)
        for quantity in sent[0].values:
            stored = set(world.stored(sensor, quantity)[["time", "value"]].tolist())
            wanted = {(time, sent[n].values[quantity]) for n, time in times.items()}
            account.expect_none(f"readings of {sensor}'s {quantity} not as sent", stored ^ wanted)
            count += len(stored)
    account.figures["readings"] = f"{count:,} stored, of {sum(map(len, world.sent.values())):,} messages"


def _copy(world, account):
    count = 0
    for sensor in world.sent:
        copied = set(map(tuple, world.query(f"SELECT {SERIAL} FROM reading WHERE sensor = '{sensor}'")))
        stored = set(world.stored(sensor)[["time", "value"]].tolist())
        account.expect_none(f"messages of {sensor} not in InfluxDB", stored - copied)
        account.expect_none(f"messages of {sensor} in InfluxDB at a wrong time", copied - stored)
        count += len(stored & copied)
    account.figures["InfluxDB"] = f"has {count:,} of those messages"


def _decisions(world, account):
    """What was to be told is queued or held for someone, and what was queued is in the outbox."""
    decisions = load(Decision, world.db.execute("SELECT body FROM decisions ORDER BY id"))
    carried = {
        (message.recipient, message.channel, message.created, news.field, news.subject)
        for message in recent_messages(world.db, -1)
        for news in message.news
    }
    rewritten = {(m.recipient, m.channel, m.created) for m in recent_messages(world.db, -1) if m.worded}
    queued = [each for each in decisions if each.reason.startswith("queued by ")]
    keys = [
        (each.recipient, channel, each.time, each.field, each.subject)
        for each in queued
        for channel in each.reason.removeprefix("queued by ").split(" and ")
    ]
    account.expect_none(
        "queued alerts in no message", (k for k in keys if k not in carried and k[:3] not in rewritten)
    )

    outcomes, open_ = Counter(), {}
    for each in decisions:
        key = each.field, each.subject
        if each.reason.rpartition("; ")[2].startswith(("told, as", "told again")):
            outcomes[f"{open_.get(key)} and then overtaken"] += key in open_
            open_[key] = "decided"
        elif key in open_ and each.recipient == "owner":
            open_[key] = "held"
            if each.reason.startswith("queued"):
                outcomes["queued"] += bool(open_.pop(key))
    for key, state in open_.items():
        outcomes[f"{state} and then {'still owed' if owed_about(world.db, *key) else 'withdrawn'}"] += 1
    account.expect_none("alerts neither queued nor held", (k for k in +outcomes if k.startswith("decided")))
    account.expect_none("years with no warning", [outcomes] * (not outcomes["queued"]))
    account.figures["disease alerts decided"] = dict(+outcomes)


def _messages(world, account):
    messages = recent_messages(world.db, -1)
    account.expect_none(
        "messages stuck", (m for m in messages if m.state in (State.QUEUED, State.FAILED, State.LOGGED))
    )
    gone = [each for each in messages if each.state in (State.SENT, State.DELIVERED)]
    posts = [json.loads(request.body)["id"].replace("-", ".") for request in world.webhook.requests]
    letters = [mail["Message-ID"].strip("<").partition("@")[0] for mail in world.mail.mails]
    arrived = {"sms": world.twilio.texts, "email": letters, "webhook": posts}
    for channel, got in arrived.items():
        own = [each for each in gone if each.channel == channel]
        wanted = Counter(
            (m.address, m.text) if channel == "sms" else f"{to_micros(m.created)}.{m.id}" for m in own
        )
        # Neither a mail server nor a webhook can be asked what it has. A repeat has the same id.
        got = Counter(got if channel == "sms" else set(got))
        account.expect_none(f"messages by {channel} that never arrived", wanted - got)
        account.expect_none(f"messages by {channel} doubled or unrecorded", got - wanted)
        repeats = len(arrived[channel]) - got.total()
        account.figures[channel] = f"{len(own)} arrived, {repeats} of them twice under one id"
    account.figures["dropped"] = dict(
        Counter(each.reason for each in messages if each.state is State.DROPPED)
    )


def _deaths(world, account):
    """The admin hears of a sensor that is silent for a day or more, and of no other when the clock leaps."""
    told = [(news, hour_of(m.created)) for m in recent_messages(world.db, -1) for news in m.news]
    long = [
        (sensor, before.time // HOUR, after.time // HOUR)
        for sensor, sent in world.sent.items()
        for before, after in pairwise(sent)
        if after.time - before.time > 2 * DAY + STEP_HOURS * HOUR
    ]
    untold = (
        (sensor, began)
        for sensor, began, ended in long
        if not any(
            news.subject == f"silent:{sensor}"
            # One that has been told stays told until a day after it is over. Under a wrong clock, only
            # its words say which silence a message is of.
            and (began - 72 <= at <= ended or f"since {start_of_hour(began):%d %b %H}:" in news.detail)
            for news, at in told
        )
    )
    account.expect_none("dead sensors untold", untold)
    silences = {
        (f"silent:{sensor}", f"{start_of_hour(before.time // HOUR):%d %b %H}")
        for sensor, sent in world.sent.items()
        for before, after in pairwise([*sent, sent[-1]._replace(time=world.hour * HOUR)])
        if after.time - before.time > STEP_HOURS * HOUR
    }
    leapt = [
        news for news, _ in told if news.subject.startswith("silent:") and hour_of(news.time) > world.hour
    ]
    false = (news for news in leapt if not any(s == news.subject and at in news.detail for s, at in silences))
    account.expect_none("sensors called silent by a clock that has leapt", false)
    account.figures["sensors dead for over two days"] = len(long)


def _flat(usage, account):
    """Over the longest life: its second quarter, when all is loaded, against its last."""
    quarters = [np.median(part, axis=0) for part in np.array_split(np.array(usage), 4)]
    for index, (name, allowed) in enumerate(GROWTH.items()):
        account.figures[name] = f"{' '.join(f'{each[index]:.0f}' for each in quarters)} by quarter"
        growth = quarters[3][index] - quarters[1][index]
        if len(usage) * STEP_HOURS >= 30 * 24:  # in less, libraries are still being loaded
            account.expect_none(f"growth in {name}", [growth] * int(growth > allowed))
    account.figures["longest life"] = f"{len(usage) * STEP_HOURS // 24} days"
