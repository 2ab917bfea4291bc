"""What a name that somebody chose, such as `outsideTemp_F` or "Bed 2 moisture", says of its value."""

import re
from collections.abc import Iterable
from functools import lru_cache

from farm.quantities import Quantity
from farm.text import plain_text
from farm.units import Unit, find_unit
from sensors.payloads.keys import (
    AIR,
    BATTERY,
    HUMIDITY,
    LEAF,
    MOISTURE,
    PERCENT_OR_VOLTS,
    RAIN,
    RAIN_TOTAL,
    SOIL,
    SUN,
    WIND,
    Key,
    Keys,
)
from sensors.words import Word, pattern_of

_LONGEST = 200

# What words of other languages add to a name.
_ENGLISH = {
    Word.TEMPERATURE: "temperature",
    Word.HUMIDITY: "humidity",
    Word.SOIL: "soil",
    Word.LEAF_WETNESS: "wetness",
    Word.WATER: "water",
    Word.INDOOR: "indoor",
    Word.DEW_POINT: "dew",
    Word.FELT: "feels",
    Word.NOT_SPEED: "veering",  # or gusting: it counts only beside the wind, as it also fits people's names
}
_ENGLISH_ALREADY = re.compile(r"[a-z]{1,2}|.*room|kitchen|office|run|sea|solo|tmp")  # or too short to tell

# Settings, statistics, derived values, and things that are not out in the crop.
_NOT_WEATHER = re.compile(
    r"dew|frost ?point|feels|chill|humidex|heat ?index|wet ?bulb|gust|set ?point|(?:temp|humidity) ?in\b"
    r"|\bin (?:temp|hum)|\b(?:min|max|minimum|maximum|peak|target|threshold|limit|alarm|offset|calibration"
    r"|sensitivity|delta|rate|intensity|dir|direction|bearing|angle|raw|adc|abs|absolute|apparent|forecast"
    r"|error|status|low|unit|duration|current|tension|indoor|inside|internal)\b"
)
_TEMPERATURE = r"\btemp(?:eratures?|[cf])?\d*\b"
_NOT_AIR = r"\b(?:cpu|mcu|soc|core|chip|board|pcb|device|geräte|esp\d*|batt?(?:ery)?|leaf|blatt|water)\b"
_SOIL = r"soil|\b(?:ground|substrate|root)\b"
_DAMP = r"moist|humid|\b(?:hum|rh)\d*\b"

# The first row whose patterns are all found gives the quantity.
_MEANINGS: list[tuple[Quantity | None, list[str]]] = [
    (None, [_TEMPERATURE, _NOT_AIR]),
    (SOIL, [_TEMPERATURE, _SOIL]),
    (AIR, [_TEMPERATURE]),
    (BATTERY, [r"\bv?batt?(?:ery)?\b"]),
    (None, [r"\b(?:volt|volts|voltage|mv)\b"]),  # a probe's raw signal
    (LEAF, ["leaf", f"wet|{_DAMP}"]),
    (LEAF, ["wetness", "^(?!.*(?:soil|rain))"]),
    (MOISTURE, [_SOIL, f"water|{_DAMP}"]),
    (MOISTURE, [r"moisture|\bvwc"]),
    (HUMIDITY, [_DAMP]),
    (None, [r"\bwind", "veering"]),
    (WIND, [r"\bwind ?(?:speed)?\b"]),
    (RAIN_TOTAL, [r"rain|precip", r"total|cumul|count|daily|today|month|year"]),
    (RAIN, [r"\brain(?:fall)?\b|precip"]),
    (SUN, [r"irradiance|(?:solar|global) ?rad|^radiation"]),
]
_PATTERNS = [
    (quantity, re.compile("".join(f"(?=.*?(?:{part}))" for part in parts))) for quantity, parts in _MEANINGS
]

# Where nothing states a unit, only these have none to mistake.
_EVIDENT = {HUMIDITY: Unit("%"), BATTERY: PERCENT_OR_VOLTS}
_UNIT_WORDS = {"voltage": "V", "level": "%", "percentage": "%", "tempc": "C", "tempf": "F"}


def _words(name: str) -> list[str]:
    """`cpuTemp` and `cputemp` are both two words."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|\B(?=(?i:temp))", " ", name).lower())


def _in_english(word: str) -> list[str]:
    plain = word if word.isascii() else plain_text(word)
    if _ENGLISH_ALREADY.fullmatch(plain):
        return []
    return [english for kind, english in _ENGLISH.items() if pattern_of(kind).search(plain)]


def meaning(name: str) -> Key | None:
    """None if the name is of nothing that is stored."""
    return _meaning(name) if len(name) <= _LONGEST else None


@lru_cache(maxsize=4096)
def _meaning(name: str) -> Key | None:
    words = _words(name)
    text = " ".join([*words, *(english for word in words for english in _in_english(word))])
    matches = (quantity for quantity, pattern in _PATTERNS if pattern.match(text))
    if _NOT_WEATHER.search(text) or not (quantity := next(matches, None)):
        return None
    if quantity is RAIN:
        return Key(RAIN, None)  # even `rain_mm` may be a counter
    endings = [_UNIT_WORDS.get(words[-1], ""), *("".join(words[-count:]) for count in (3, 2, 1))]
    stated = next((unit for ending in endings if (unit := find_unit(quantity, ending))), None)
    return Key(quantity, stated or _EVIDENT.get(quantity))


def keys_named(names: Iterable[str]) -> Keys:
    """A table for these names. One that states its unit comes first, and then the plainest."""
    found = [(name, entry) for name in names if (entry := meaning(name))]
    return dict(sorted(found, key=lambda item: (not item[1].unit, len(item[0]), item[0])))


def with_unit(name: str, unit: str | None) -> Key | None:
    """The same for a value whose unit is given beside it. None if that is a unit of something else."""
    entry = meaning(name)
    if not entry or not unit:
        return entry
    stated = find_unit(entry.quantity, unit)
    if stated and entry.quantity is RAIN:
        return entry
    return Key(entry.quantity, stated) if stated else None
