"""MQTT topic filters."""

from collections.abc import Iterable
from itertools import zip_longest

MAX_LENGTH = 512
MAX_LEVELS = 32


def covers(wide: str, narrow: str) -> bool:
    """Whether a filter matches a topic, or every topic that another filter does."""
    for ours, theirs in zip_longest(wide.split("/"), narrow.split("/")):
        if ours == "#":
            return True
        if theirs in (None, "#") or ours not in ("+", theirs):
            return False
    return True


def widest(filters: Iterable[str]) -> list[str]:
    """Leave out each filter that another covers: a broker may send a message once per match."""
    unique = list(dict.fromkeys(filters))
    return [each for each in unique if not any(other != each and covers(other, each) for other in unique)]


def is_filter(text: str) -> bool:
    *levels, last = text.split("/")
    named = [level for level in (*levels, "" if last == "#" else last) if level != "+"]
    return 0 < len(text) <= MAX_LENGTH and text.isprintable() and not {"+", "#"} & set("".join(named))


def is_topic(text: str) -> bool:
    """One topic, safe to subscribe to: a broker hangs up on `$share` misused, or on too many levels."""
    return is_filter(text) and not {"+", "#"} & set(text) and text[0] != "$" and text.count("/") < MAX_LEVELS
