"""What a column holds, going by its header."""

import re
from functools import lru_cache
from typing import NamedTuple

from farm.quantities import Quantity
from farm.text import plain_text
from farm.units import Unit, find_unit
from sensors.words import Word, find_words


class Rule(NamedTuple):
    quantity: Quantity
    needs: set[Word]
    unless: set[Word]


_NOT_AIR = {Word.SOIL, Word.WATER, Word.INDOOR, Word.DEW_POINT, Word.PRESSURE, Word.FELT, Word.OTHER_THING}
_NOT_THE_READING = {Word.STATISTIC, Word.ASIDE}

# The first rule that fits decides.
RULES = (
    Rule(Quantity.SOIL_TEMPERATURE, {Word.SOIL, Word.TEMPERATURE}, _NOT_THE_READING),
    Rule(
        Quantity.SOIL_TEMPERATURE,
        {Word.DEPTH, Word.TEMPERATURE},
        {Word.OUTDOOR, *_NOT_AIR, *_NOT_THE_READING},
    ),
    Rule(Quantity.AIR_TEMPERATURE, {Word.TEMPERATURE}, _NOT_AIR | _NOT_THE_READING),
    Rule(Quantity.BATTERY, {Word.BATTERY}, {Word.TEMPERATURE, Word.WIND, Word.RAIN}),
    Rule(Quantity.LEAF_WETNESS, {Word.LEAF_WETNESS}, {Word.NOT_WET, Word.SOIL, Word.ASIDE}),
    Rule(Quantity.SOIL_MOISTURE, {Word.VOLUMETRIC}, _NOT_THE_READING),
    Rule(Quantity.SOIL_MOISTURE, {Word.MOISTURE}, {Word.TENSION, Word.LEAF_WETNESS, *_NOT_THE_READING}),
    Rule(Quantity.SOIL_MOISTURE, {Word.SOIL, Word.HUMIDITY}, {Word.TENSION, *_NOT_THE_READING}),
    Rule(Quantity.RELATIVE_HUMIDITY, {Word.HUMIDITY}, {Word.LEAF_WETNESS, *_NOT_AIR, *_NOT_THE_READING}),
    Rule(Quantity.RAIN, {Word.RAIN}, {Word.RATE, Word.BATTERY, *_NOT_THE_READING}),
    Rule(Quantity.WIND_SPEED, {Word.WIND}, {Word.NOT_SPEED, Word.BATTERY, *_NOT_THE_READING}),
    Rule(Quantity.SOLAR_RADIATION, {Word.SOLAR}, {Word.NOT_SUNLIGHT, Word.TEMPERATURE, *_NOT_THE_READING}),
)

# Amounts that build up between two rows. The factors hold for rows that are a second apart.
PER_STEP = {
    Quantity.SOLAR_RADIATION: {
        Unit("J/m²", 1): "jm2",
        Unit("kJ/m²", 1e3): "kjm2 kjm",
        Unit("MJ/m²", 1e6): "mjm2 mjm",
        Unit("J/cm²", 1e4): "jcm2",
        Unit("Wh/m²", 3600): "whm2",
        Unit("kWh/m²", 3.6e6): "kwhm2",
        Unit("Ly", 41_840): "ly langley langleys",
    },
    Quantity.LEAF_WETNESS: {Unit("min", 6000): "min mins minute minutes"},
}
_ONLY_IN_FILES = {
    Quantity.SOLAR_RADIATION: {
        Unit("W/m²"): "wattsmeter2",
        Unit("Ly/day", 41_840 / 86_400): "lyday",
        Unit("MJ/m²/day", 1e6 / 86_400): "mjm2day mjm2d",
        Unit("kWh/m²/day", 1000 / 24): "kwhm2day kwhm2d",
    },
}

_OWN = {quantity.replace("_", " "): quantity for quantity in Quantity}
_BRACKETS = re.compile(r"[(\[（]([^()\[\]（）]*)[)\]）]")
_PROCESSING = re.compile(r"(?:[ _]+\(?(?:avg|tot|smp|mean|wvc|wvt|ch\d+|\d+)\)?)+$", re.IGNORECASE)
_SUFFIX = re.compile(r"(?:temp|air_?t|soil_?t)([cfk])(?![a-z])|[°º]\s*([cf])\b", re.IGNORECASE)
_MANGLED = re.compile(r"[?\ufffd]+(?=[CF]\b)")  # what is left of a degree sign in a re-saved file
_LIKE_A_UNIT = re.compile(r"(?!.*S/N).*/.*|%|m?V|tips|counts?|raw|adc", re.IGNORECASE)
_TENTHS = re.compile(r"(?:in )?(?:0[.,]1|1/10) *(.+)")


def own_quantity(header: str) -> Quantity | None:
    """The quantity, if the header is just its name."""
    return _OWN.get(plain_text(header))


@lru_cache(1024)
def find_quantity(header: str) -> Quantity | None:
    if quantity := own_quantity(header):
        return quantity
    words = dict(find_words(header))
    # A device's name comes before what it measures, as in `temp_humidity_sensor_temperature`.
    if Word.TEMPERATURE in words and any(
        words.get(word, -1) > words[Word.TEMPERATURE] for word in (Word.HUMIDITY, Word.MOISTURE)
    ):
        del words[Word.TEMPERATURE]
    elif Word.TEMPERATURE in words:
        words.pop(Word.HUMIDITY, None)
    fitting = (rule for rule in RULES if rule.needs <= words.keys() and rule.unless.isdisjoint(words))
    return next((rule.quantity for rule in fitting), None)


def file_unit(quantity: Quantity, spelling: str) -> Unit | None:
    """Any unit of a device, or one that only files have."""
    if (tenths := _TENTHS.fullmatch(spelling)) and (unit := file_unit(quantity, tenths[1])):
        return Unit(f"0.1 {unit.name}", unit.factor / 10, unit.offset)
    plain = plain_text(spelling).replace(" ", "")
    units = PER_STEP.get(quantity, {}) | _ONLY_IN_FILES.get(quantity, {})
    fitting = (unit for unit, names in units.items() if plain in names.split())
    return next(fitting, None) or find_unit(quantity, spelling)


def is_per_step(quantity: Quantity, unit: Unit) -> bool:
    return any(unit.name.removeprefix("0.1 ") == other.name for other in PER_STEP.get(quantity, ()))


@lru_cache(1024)
def stated_unit(quantity: Quantity, header: str) -> Unit | None:
    """The unit in a header: in brackets, at its end, or else anywhere in it."""
    header = _MANGLED.sub("°", header)
    bare = _PROCESSING.sub("", _BRACKETS.sub(" ", header).strip())
    words = re.split(r"[\s_,]+|(?<=\w)(?=[°℃℉])", bare)
    runs = [" ".join(words[start : start + size]) for size in (3, 2, 1) for start in range(len(words))]
    spellings = [
        *(part.strip() for inside in _BRACKETS.findall(header) for part in (inside, *inside.split(", "))),
        *(" ".join(words[-size:]) for size in (3, 2, 1) if size < len(words)),
        *("".join(letters) for letters in _SUFFIX.findall(header)),
        *(run for run in runs if (len(run) > 1 and run.lower() != "in") or run in "%℃℉"),
    ]
    units = (file_unit(quantity, spelling) for spelling in spellings if spelling.lower() not in ("", "rh"))
    return next(filter(None, units), None)


def other_unit(header: str) -> str | None:
    """What looks like a unit in a header that has none of ours, so that none is inferred against it."""
    return next((inside for inside in _BRACKETS.findall(header) if _LIKE_A_UNIT.fullmatch(inside)), None)
