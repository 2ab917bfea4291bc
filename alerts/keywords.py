"""Reading what a farmer typed: `sprayed north`, `Seen brwn spot`, `STATUS`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

KEYWORDS = {
    **{word: word for word in ("status", "sprayed", "seen", "clear", "stop", "start", "help")},
    **dict.fromkeys(("spray", "sprayd"), "sprayed"),
    **dict.fromkeys(("saw", "found"), "seen"),
    "clean": "clear",
    "info": "help",
    **dict.fromkeys(("stopall", "unsubscribe", "cancel", "end", "quit"), "stop"),  # as Twilio reads them
    "unstop": "start",
}
FILLERS = {"i", "we", "have", "it", "is", "all", "the", "my", "in", "on", "at", "for", "of"}
FILLERS |= {"field", "today", "now", "please", "pls", "thanks"}
NEGATIONS = {"no", "not", "never", "none", "dont", "didnt", "havent", "t"}
NUMBER_SIGN = re.compile(r"\bno\.? ?(?=\d)", re.IGNORECASE)  # as in "plot no. 3"
MOST_WORDS = 12
CLOSENESS = 0.75


class Command(NamedTuple):
    keyword: str
    field: str | None = None
    disease: str | None = None


def parse(text: str, fields: Mapping[str, str], diseases: Mapping[str, str]) -> Command | None:
    """`fields` and `diseases` map the names that people use to ours.

    Every word must be accounted for, so that `not sprayed` is never read as a spray.
    """
    words = words_of(text)
    # "Not" is too near to "north" to be left to the rule on spelling.
    if len(words) > MOST_WORDS or NEGATIONS.intersection(words_of(NUMBER_SIGN.sub("", text))):
        return None
    for place, word in enumerate(words):
        rest = words[:place] + words[place + 1 :]
        if (keyword := nearest(word, KEYWORDS)) and (named := _names(rest, fields, diseases)):
            asks = "?" in text and keyword != "status"
            # A STOP that was not meant would silence every warning, so it must be beyond doubt.
            slip = keyword == "stop" and (any(named) or (word not in KEYWORDS and set(word) - set("stop")))
            return None if asks or slip else Command(keyword, *named)
    return None


def words_of(text: str) -> list[str]:
    return [word for word in re.split(r"[\s_.,;:!?'\"/()-]+", text.casefold()) if word]


def nearest(phrase: str, names: Mapping[str, str]) -> str | None:
    """Spelling is forgiven, but not a different number, and not a tie between two meanings."""
    plain = {"".join(words_of(name)): meaning for name, meaning in names.items()}
    phrase = "".join(words_of(phrase))
    if phrase in plain:
        return plain[phrase]
    alike = [name for name in plain if re.findall(r"\d+", name) == re.findall(r"\d+", phrase)]
    close = get_close_matches(
        phrase, [name for name in alike if abs(len(name) - len(phrase)) < 3], 3, CLOSENESS
    )
    meanings = {plain[name] for name in close}
    return meanings.pop() if len(meanings) == 1 else None


def _names(
    words: Sequence[str], fields: Mapping[str, str], diseases: Mapping[str, str]
) -> tuple[str | None, str | None] | None:
    """The field and the disease that these words name, in either order; None if any word is left over."""
    for kept in ([word for word in words if word not in FILLERS], words):
        for first, second in _splits(kept):
            for a, b in ((first, second), (second, first)):
                field, disease = a and nearest(a, fields), b and nearest(b, diseases)
                if field is not None and disease is not None:
                    return field or None, disease or None
    return None


def _splits(words: Sequence[str]) -> Iterable[tuple[str, str]]:
    return ((" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(len(words) + 1))
