"""Knowing a sentence that was stored in English for one of the `said.` texts, or a model's reason."""

import re
from functools import cache
from pathlib import Path

from alerts.languages import PLACEHOLDER, catalogue
from farm.reasons import REASONS
from farm.risks import Reason

LOCALES = Path(__file__).with_name("locales")
LONGEST = 500  # a longer one quotes something, and would be slow to match

# What may stand in these braces. Any other takes any words, or in a reason one word.
BLANKS = {
    "day": r"\d{4}-\d\d-\d\d\S*",
    "rating": "unknown|low|moderate|high",
    "channel": "sms|email|webhook",
    "count": r"[-\d.]+",
    "share": r"\d+%",
}
PLURAL = r"s\b"  # which a count of one lacks


def recognise(english: str) -> tuple[str, list[tuple[str, str]]] | Reason | None:
    """The text's key with what stands in its braces, or else the reason."""
    for key, text, clue in _templates() if len(english) <= LONGEST else ():
        if clue in english and (match := _pattern(text, key in REASONS).fullmatch(english)):
            return Reason(key, match.groupdict()) if key in REASONS else (key, [*match.groupdict().items()])
    return None


@cache
def _templates() -> list[tuple[str, str, str]]:
    """Each with its longest fixed part, which is quicker to look for than the whole."""
    said = {key: text for key, text in catalogue("en", LOCALES, {}).items() if key.startswith("said.")}
    return [
        (key, text, max(re.split(rf"{{\w+}}|{PLURAL}", text), key=len))
        for key, text in (said | REASONS).items()
    ]


@cache
def _pattern(text: str, is_reason: bool) -> re.Pattern[str]:
    def blank(name: str) -> str:
        return r"\S+" if is_reason else BLANKS.get(name, ".+?")

    parts = enumerate(PLACEHOLDER.split(text))
    return re.compile(
        "".join(
            f"(?P<{part}>{blank(part)})" if n % 2 else re.sub(PLURAL, "s?", re.escape(part))
            for n, part in parts
        )
    )
