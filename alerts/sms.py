"""What fits in an SMS, and what it costs."""

import unicodedata

_BASIC = {chr(code) for code in range(32, 127)} - {"`"} | set("\n\r¡£¤¥§¿ÄÅÆÇÉÑÖØÜßàäåæèéìñòöøùüΓΔΘΛΞΠΣΦΨΩ€")
_DOUBLE = set("[\\]^{|}~€")
_LOOK_ALIKES = str.maketrans("‘’`“”«»–—\u00a0\u202f", '\'\'\'""""--  ', "°")


def is_gsm(text: str) -> bool:
    return _BASIC.issuperset(text)


def segments(text: str) -> int:
    if is_gsm(text):
        costs, alone, joined = [1 + (letter in _DOUBLE) for letter in text], 160, 153
    else:
        costs, alone, joined = [1 + (ord(letter) > 0xFFFF) for letter in text], 70, 67
    if sum(costs) <= alone:
        return 1
    count, used = 1, 0
    for cost in costs:  # a letter that costs two is never split between segments
        count, used = (count + 1, cost) if used + cost > joined else (count, used + cost)
    return count


def cheapest(text: str) -> str:
    """Drop the accents that GSM-7 lacks, if that is all it takes: one of them would triple the bill."""
    plain = "".join(
        letter if letter in _BASIC else unicodedata.normalize("NFD", letter)[0]
        for letter in unicodedata.normalize("NFC", text).translate(_LOOK_ALIKES)
    )
    return plain if is_gsm(plain) else text
