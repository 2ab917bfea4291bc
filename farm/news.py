"""What there is to tell people, from the episode that it belongs to, to the message that carries it."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Literal, NamedTuple


class Alarm(IntEnum):
    UNKNOWN = -1  # never to be read as none
    NONE = 0
    WATCH = 1  # infection weather is possible ahead
    WARNING = 2  # it has occurred, or is likely
    FOUND = 3  # photos or a person saw the disease

    def __str__(self) -> str:
        return self.name.lower()


class Priority(IntEnum):
    URGENT = 0  # goes at any hour
    PROMPT = 1  # waits for the end of quiet hours
    ROUTINE = 2  # also counts towards the weekly limit
    MINOR = 3  # and never takes the week's last text
    ADMIN = 4  # about the gateway itself; kept apart from the farmer's texts


class Kind(StrEnum):
    """A kind of news, most important first. Its value is the key of its wording."""

    RULE = "rule"
    RULE_AHEAD = "rule_ahead"
    SPREADING = "spreading"
    FOUND = "found"
    STANDS_OUT = "stands_out"
    WORSE = "worse"
    WARNING = "warning"
    REMINDER = "reminder"
    USUAL = "usual"
    BLIND = "blind"
    SIGHTED = "sighted"
    RETAKE = "retake"
    WATCH = "watch"
    CLEAR = "clear"
    ADMIN = "admin"


@dataclass(frozen=True)
class News:
    field: str  # empty for news of the gateway itself
    subject: str  # a disease, a rule, or what is wrong
    kind: Kind
    level: Alarm
    priority: Priority
    time: datetime
    since: datetime | None = None  # when what was measured or seen began
    ended: bool = False  # and whether it is over
    ahead: datetime | None = None  # when it is forecast
    detail: str = ""  # a rule's value, the admin's sentence, or why a field is blind
    not_before: datetime | None = None  # until then it goes only in a message that is going anyway
    rides: bool = False  # it is worth telling only beside other news of its field
    paused: bool = False  # a forecast that has faded, kept in case the weather comes after all

    @property
    def name(self) -> str:
        """The subject without its family: `frost` for `rule:frost`."""
        return self.subject.split(":", 1)[-1]


@dataclass(frozen=True)
class Episode:
    """One spell of one risk in one field: what keeps it from being told twice."""

    field: str
    subject: str
    level: Alarm
    active: datetime  # when it last held
    told: datetime | None = None  # when a warning of it last went out
    occurred: bool = False  # it is more than a forecast
    severe: bool = False  # it has passed the level at which it warns
    usual: bool = False  # people have been told that this weather holds on most days
    spread: datetime | None = None  # when it was last said to be spreading
    due: float = 0  # the running time at which a trouble will have lasted long enough to be told


@dataclass(frozen=True)
class Decision:
    """Why something was or was not told."""

    time: datetime
    field: str
    subject: str
    level: Alarm
    reason: str
    evidence: tuple[str, ...] = ()
    recipient: str = ""  # set where the decision is to hold one person's news back


Channel = Literal["sms", "email", "webhook"]


class State(StrEnum):
    QUEUED = "queued"
    SENT = "sent"  # a provider has taken it
    DELIVERED = "delivered"
    LOGGED = "logged"  # its channel is not set up
    FAILED = "failed"
    DROPPED = "dropped"


@dataclass(frozen=True)
class Message:
    recipient: str
    channel: Channel
    address: str
    priority: Priority
    created: datetime
    text: str
    purpose: Literal["alert", "admin", "digest", "answer", "test"] = "alert"
    title: str = ""  # an e-mail's subject
    details: str = ""  # the rest of an e-mail
    news: tuple[News, ...] = ()
    id: int = 0
    state: State = State.QUEUED
    reason: str = ""  # why it is in that state
    worded: datetime | None = None  # when it was last rewritten
    attempts: int = 0
    due: datetime | None = None  # when to try again, or to ask whether it arrived
    route: str = ""
    doubts: int = 0  # above zero while that route may have taken it without saying so
    references: tuple[str, ...] = ()  # what routes have called it, one for each time that it was taken
    barred: tuple[str, ...] = ()  # routes by which it will never arrive
    sent: datetime | None = None
    billed: int = 0  # SMS segments, over all of its sends


class Reply(NamedTuple):
    reference: str
    sender: str
    text: str
    time: datetime | None
