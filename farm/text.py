"""Other people's text, made fit to show or to match."""

import re
import unicodedata
from functools import lru_cache


def one_line(text: str) -> str:
    """With nothing that could forge a log line, steer a terminal or fail to encode."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split())


@lru_cache(1024)
def plain_text(text: str) -> str:
    """Lower-case words without accents or punctuation, for matching headers."""
    letters = (c for c in unicodedata.normalize("NFKD", text).casefold() if not "\u0300" <= c <= "\u036f")
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", "".join(letters))))
