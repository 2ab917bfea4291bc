"""Deciding what each column is taken for, and in which unit."""

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from farm.clock import DAY, HOUR, SECOND
from farm.errors import BadInput
from farm.quantities import SCALES, Quantity
from farm.units import Unit
from farm.weather import Floats
from sensors.loggers.headers import (
    file_unit,
    find_quantity,
    is_per_step,
    other_unit,
    own_quantity,
    stated_unit,
)
from sensors.loggers.makes import RAIN_OR_BLANK
from sensors.loggers.options import Choice, Options, offered_units
from sensors.loggers.places import find_place, warmest_celsius
from sensors.loggers.survey import Survey, Track
from sensors.loggers.unstated import Evidence
from sensors.words import Word, find_words

# A counter that restarts less often loses less rain.
_COUNTERS = (Word.EVER, Word.YEAR, Word.MONTH, Word.WEEK, Word.DAY, Word.EVENT)
# How far below and above its range a sound reading strays: sunlight at night, fog, a "trace" of rain.
_STRAYS = {Quantity.SOLAR_RADIATION: (20, 0), Quantity.RELATIVE_HUMIDITY: (0, 3), Quantity.RAIN: (0.1, 0)}
_INFERRED = "unit inferred"
_NEVER_NEAR_ZERO = (Quantity.RELATIVE_HUMIDITY, Quantity.SOIL_MOISTURE)


@dataclass(frozen=True)
class Column:
    track: Track
    quantity: Quantity | None = None
    unit: Unit | None = None  # None if the column is left out
    remark: str = ""
    chosen: bool = False  # by the admin
    tidy: bool = False  # it and the columns beside it bear our own names

    def convert(self, values: Floats) -> Floats:
        assert self.quantity
        assert self.unit
        if self.track.header == RAIN_OR_BLANK:
            values = np.nan_to_num(values)
        values = self.unit.convert_array(values)
        _, lowest, highest = SCALES[self.quantity]
        if (strays := _STRAYS.get(self.quantity)) and ((values < lowest) | (values > highest)).any():
            near = (values >= lowest - strays[0]) & (values <= highest + strays[1])
            values = np.where(near, values.clip(lowest, highest), values)
        return values

    @property
    def median(self) -> float:
        return float(np.median(self.convert(self.track.sample))) if self.unit and self.track.count else 0.0

    def refusal(self) -> str:
        return f"cannot take {self.track.name!r} as {self.quantity}: {self.remark}"

    def left_out(self, why: str) -> "Column":
        return replace(self, unit=None, remark=why)

    def option(self, unit: str = "") -> str:
        return f"--column {shlex.quote(f'{self.track.name}={self.quantity}{unit}')}"


def choose_columns(survey: Survey, tracks: Sequence[Track], options: Options) -> list[Column]:
    """All the tracks, of which at most one for each source and quantity is taken."""
    names, numbers = [track.name for track in tracks], [track.position + 1 for track in tracks]
    choices = {
        index: choice
        for choice in options.choices
        if choice.meaning != "time"
        for index in choice.matches(names, numbers)
    }
    columns: list[Column] = []
    warmest = warmest_celsius(find_place(options, survey.zone or options.zone, survey.start), *survey.span)
    for _, group in groupby(enumerate(tracks), lambda pair: pair[1].source):
        own = dict(group)
        evidence = Evidence(list(own.values()), warmest)
        candidates = [_interpret(track, choices.get(index), evidence, survey) for index, track in own.items()]
        columns += _pick(candidates, survey.labels.long)
    return columns


def _interpret(track: Track, choice: Choice | None, evidence: Evidence, survey: Survey) -> Column:
    if choice and not isinstance(choice.meaning, Quantity):
        return Column(track)
    quantity = Quantity(choice.meaning) if choice else find_quantity(track.header)
    column = Column(track, quantity, chosen=bool(choice), tidy=evidence.is_tidy(track))
    if not quantity:
        return column
    if not track.count and track.header != RAIN_OR_BLANK:
        return column.left_out("it is empty")
    if quantity is Quantity.RAIN and not choice and not (survey.labels.long and own_quantity(track.header)):
        if Word.HOUR in find_words(track.header) and track.step < 0.9 * HOUR:
            return column.left_out("it is the sum of the last hour, and the rows are closer than that")
        column = replace(column, quantity=Quantity.RAIN_TOTAL) if _is_counter(track) else column
    unit, remark = (choice and choice.unit) or _unit_in_file(quantity, track, survey), ""
    unknown = other_unit(track.header)
    if not unit and not unknown:
        unit = file_unit(quantity, evidence.unit(quantity, track) or "")
        remark = "" if unit and unit.factor == 1 and own_quantity(track.header) else _INFERRED
    if not unit:
        problem = f"{unknown!r} is no unit of it" if unknown else "it has no unit"
        fix = f"put {offered_units(quantity)} in its header, or import it with {column.option(':UNIT')}"
        return column.left_out(f"{problem}; {fix}")
    if is_per_step(quantity, unit):
        step = HOUR if own_quantity(track.header) and not track.step < HOUR else track.step
        if np.isnan(step):
            return column.left_out("one row does not show how long its total took")
        unit = Unit(f"{unit.name} per {step / SECOND / 60:g} min", unit.factor * SECOND / step)
    return _checked(replace(column, unit=unit, remark=remark))


def _unit_in_file(quantity: Quantity, track: Track, survey: Survey) -> Unit | None:
    exported = "quantity" in map(str.lower, survey.sheet.names)
    # Only a column of `leaf_wetness` is in minutes: a database has it as the sensor sent it.
    if survey.labels.long and own_quantity(track.header) and (exported or quantity is Quantity.LEAF_WETNESS):
        return Unit(SCALES[quantity].unit)
    if quantity is Quantity.RELATIVE_HUMIDITY and 0.1 < track.sample.max() <= 1.03 and track.sample.min() < 1:
        return file_unit(quantity, "fraction")  # a spreadsheet keeps 45 % as 0.45; a dead probe stays at 1
    return stated_unit(quantity, track.header)


def _is_counter(track: Track) -> bool:
    """Under like names, rain comes as the amount since the last row and as a counter."""
    words = find_words(track.header).keys()
    daily = Word.DAY in words and track.step >= 0.9 * DAY
    if daily or words & {Word.HOUR, Word.ROW} or track.header == RAIN_OR_BLANK:
        return False
    if words & _COUNTERS:
        return True
    # A counter moves one way, and stands still above zero while it is dry.
    steps = np.diff(track.sample)
    resets, moves = sorted([int((steps > 0).sum()), int((steps < 0).sum())])
    still = int(((steps == 0) & (track.sample[1:] > 0)).sum())
    if Word.TOTAL in words and not resets and still:
        return True
    if own_quantity(track.header) and (resets or moves < 20):
        return False
    if not resets and moves >= 5:  # a logger may write a row for each tip, and none while it is dry
        return True
    return moves >= 3 * max(resets, 1) and still > 3 * resets


def _checked(column: Column) -> Column:
    assert column.quantity
    assert column.unit
    _, lowest, highest = SCALES[column.quantity]
    values = column.convert(column.track.sample)
    if len(values) > 10 and ((values < lowest) | (values > highest)).mean() > 0.5:
        fix = f"give its unit with {column.option(':UNIT')}"
        return column.left_out(f"most of its values are impossible in {column.unit.name}; {fix}")
    return column


def _pick(columns: list[Column], long: bool) -> list[Column]:
    rivals = defaultdict(list)
    for column in columns:
        if column.quantity and (column.unit or column.track.count):
            rivals[column.quantity].append(column)
    probes = {_serial(column) for column in rivals.get(Quantity.RELATIVE_HUMIDITY, ())} - {None}
    # Of a HOBO station's thermometers, one that shares a probe with a hygrometer is surely in the air.
    if in_air := [
        each for each in rivals.get(Quantity.AIR_TEMPERATURE, ()) if each.chosen or _serial(each) in probes
    ]:
        rivals[Quantity.AIR_TEMPERATURE] = in_air
    best = [_best(each, long) for each in rivals.values()]
    return [
        column.left_out(f"another {column.quantity}; {column.option()} takes it")
        if column.unit and not any(column is winner for winner in best)
        else column
        for column in columns
    ]


def _best(rivals: list[Column], long: bool) -> Column:
    """Of one quantity's columns. Probes side by side are much alike, but a long file's may be anywhere."""
    top = [column for column in rivals if column.chosen]
    if not top:
        most, highest = max(column.track.count for column in rivals), max(column.median for column in rivals)
        ranks = [_rank(column, most, highest) for column in rivals]
        top = [column for column, rank in zip(rivals, ranks, strict=True) if rank == max(ranks)]
    best = min(top, key=_probe_number)
    if len(top) > 1 and best.unit and (best.chosen or (long and best.quantity is not Quantity.BATTERY)):
        names = " and ".join(repr(column.track.name) for column in top[:4])
        raise BadInput(f"{names} are all {best.quantity}; pick one for this sensor, as with {best.option()}")
    if not best.unit and (best.chosen or best.quantity is Quantity.AIR_TEMPERATURE):
        raise BadInput(best.refusal())
    return best


def _rank(column: Column, most_readings: int, highest_median: float) -> tuple[int, ...]:
    """Higher is better."""
    words = find_words(column.track.header)
    return (
        bool(column.unit),
        # A dead probe reads next to nothing, or has hardly any readings.
        column.quantity not in _NEVER_NEAR_ZERO or column.median >= 0.2 * highest_median,
        bool(column.track.sample.any()),
        10 * column.track.count >= most_readings,
        bool(own_quantity(column.track.header)),
        Word.OUTDOOR in words,
        column.remark != _INFERRED,
        not (column.unit and " per " in column.unit.name),  # a total is coarser than a mean
        -next((index for index, word in enumerate(_COUNTERS) if word in words), 0),
    )


def _serial(column: Column) -> str | None:
    match = re.search(r"(?:SEN S/N: |\d:)(\d+)", column.track.name)
    return match and match[1]


def _probe_number(column: Column) -> int:
    """Least for the first probe, and for the one nearest the surface."""
    number = re.search(r"\d{1,3}", column.track.name.partition("(")[0])
    return int(number[0]) if number else 0
