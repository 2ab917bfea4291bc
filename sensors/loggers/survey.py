"""A first pass over a file, for what only the whole of it can tell: its times, its series and their sizes.

Nothing is stored until this has found the file sound. It keeps a few bytes a row, and the first values.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from itertools import islice
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from farm.clock import DAY, HOUR
from farm.dates import (
    UNREADABLE,
    DateOrder,
    Texts,
    Times,
    any_order,
    as_texts,
    find_order,
    read_stamps,
    rows_by_kind,
)
from farm.errors import BadInput
from farm.numbers import find_decimal_mark, split_number
from farm.text import plain_text
from farm.weather import Floats
from sensors.loggers.ahead import one_ahead
from sensors.loggers.cells import Block
from sensors.loggers.labels import Labels
from sensors.loggers.options import Options
from sensors.loggers.sheet import Sheet
from sensors.loggers.stamps import NO_CLOCK, find_time_columns, keeps_standard_time, zone_in_file
from sensors.loggers.zones import standard_time, to_utc

MAX_ROWS = 50_000_000
SAMPLE_SIZE = 2000  # values of each series from each block
TOLERATED = 0.01  # the share of rows that may be damaged, as by a power cut, before the file is refused
KEPT_BYTES = 24_000_000  # of values, which then need not be parsed a second time
NO_GROUP = -1  # of a row that is left out

# Loggers' codes for "no value".
_SENTINELS = (-99_999, -9999.9, -9999, -7999, -6999, -999.9, -999, -888.88, -99.9, -99)


@dataclass
class Track:
    """One column's values, or those of one name where the file has a row for each reading."""

    source: str  # the sensor or station, if the file names it
    name: str
    header: str
    position: int
    group: int
    count: int = 0  # of the values that were looked at
    samples: list[Floats] = field(default_factory=list)
    steps: list[float] = field(default_factory=list)

    @cached_property
    def sample(self) -> Floats:
        return np.concatenate([np.empty(0), *self.samples])

    @cached_property
    def step(self) -> float:
        """The usual time between rows, in microseconds. NaN for a single row."""
        return float(np.median(self.steps)) if self.steps else np.nan


def _likely_mark(cells: list[str]) -> str:
    """Where each number reads either way, as `26,256` does. Few readings reach a thousand."""
    return "," if 10 * sum("," in split_number(cell)[0] for cell in cells) > len(cells) else "."


def _check_time_of_day(times: Times, groups: NDArray[np.int16]) -> None:
    """It may be in a column that was not recognised, or have lost its AM and PM."""
    times, groups = times[groups != NO_GROUP], groups[groups != NO_GROUP]
    if not (times % DAY).any() and 3 * len(np.unique(times + groups)) <= len(times):
        raise BadInput(
            "it has many rows for each date, and no time of day that is recognised; "
            "name the columns of both, as with --column Date=time --column Hour=time"
        )
    days, hours = np.divmod(times // HOUR, 24)
    turns = (np.abs(np.diff(hours)) == 11) & (np.diff(days) == 0) & (np.diff(groups) == 0)
    if turns.any() and set(hours.tolist()) <= set(range(1, 13)) and len(set(hours.tolist())) > 2:
        raise BadInput("its times go from 12 back to 1 with no AM or PM; export it with a 24-hour clock")


class Survey:
    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.sheet = sheet
        numbers = range(1, len(sheet.names) + 1)
        chosen = [
            choice.matches(sheet.names, numbers)[0] for choice in options.choices if choice.meaning == "time"
        ]
        self.time_columns = find_time_columns(sheet, chosen)
        self._timing = set(self.time_columns.positions)
        self.labels = Labels(sheet, self._timing)
        self.positions = self.labels.value_positions
        examples = [row[position] for row in sheet.examples for position in self.positions[:50]]
        self.decimal_mark = find_decimal_mark(examples) or _likely_mark(examples)
        self.order = options.date_order or self._find_order()
        self.tracks: dict[tuple[int, int], Track] = {}
        self.damaged = 0
        self.complaint = ""  # about the first damaged row
        self._last_stamp = b""

        self._kept: list[Block] = []
        room = KEPT_BYTES
        times, groups, local = bytearray(), bytearray(), bytearray()  # these grow in place
        for block in one_ahead(self._parse({*self._timing, *self.labels.positions, *self.positions})):
            for kept, part in zip((times, groups, local), self._scan(block), strict=True):
                kept += part.data
            if room > 0:
                room -= block.shrink(self.positions)
                self._kept.append(block)
            if len(local) > MAX_ROWS:
                raise BadInput(f"it has over {MAX_ROWS:,} rows; split it")
        self.times, self.groups = np.frombuffer(times, np.int64), np.frombuffer(groups, np.int16)
        self.rows = int((self.groups != NO_GROUP).sum())
        if not self.rows or self.damaged > max(1, TOLERATED * self.rows):
            raise BadInput(self.complaint or "no row has a time that can be read")
        _check_time_of_day(self.times[: 10 * SAMPLE_SIZE], self.groups[: 10 * SAMPLE_SIZE])
        self.stated_zone = zone_in_file(sheet, self.time_columns)
        self.zone = self._convert(np.frombuffer(local, np.bool_), self.stated_zone or options.zone)
        self.unset = self._drop_unset()
        kept = self.groups != NO_GROUP
        self.start = int(self.times[kept.argmax()])
        self.span = int(self.times.min(where=kept, initial=-UNREADABLE)), int(self.times.max())

    @property
    def fingerprint(self) -> str:
        """The same for the same rows, whatever zone and units they are read with."""
        return f"{self.rows} {crc32(repr((self.sheet.examples, self._last_stamp)).encode()):x}"

    def blocks(self, positions: set[int]) -> Iterator[Block]:
        """For a later pass, over the values in these columns."""
        yield from self._kept
        if sum(map(len, self._kept)) < len(self.times):
            yield from self._parse(positions, skip=self._kept[-1].number + 1)

    def values(self, block: Block, position: int) -> Floats:
        values = block.numbers(position, self.decimal_mark)
        odd = np.flatnonzero((values <= max(_SENTINELS)) | (values == np.inf))
        if len(odd):
            values = values.copy()
            values[odd[np.isin(values[odd], _SENTINELS) | np.isinf(values[odd])]] = np.nan
        return values

    def _parse(self, positions: set[int], skip: int = 0) -> Iterator[Block]:
        texts = islice(enumerate(self.sheet.blocks()), skip, None)
        return filter(len, (Block(self.sheet, number, text, positions) for number, text in texts))

    def _find_order(self) -> DateOrder:
        undecided = [as_texts([])]
        for block in self._parse(self._timing):
            if order := find_order(texts := self.time_columns.texts(block)):
                return order
            undecided.append(texts[np.unique(texts.astype("S11"), return_index=True)[1]])  # about one a day
        return any_order(np.concatenate(undecided))

    def _scan(self, block: Block) -> tuple[NDArray[np.generic], ...]:
        texts = self.time_columns.texts(block)
        times, zoned = read_stamps(texts, self.order)
        readable = times != UNREADABLE
        self._note_damage(block, texts, ~readable)
        groups = np.full(len(block), NO_GROUP, np.int16)
        if readable.any():
            groups[readable] = self.labels.group(block, readable)
            self._last_stamp = bytes(texts[np.flatnonzero(readable)[-1]])
        members = [rows for rows in rows_by_kind(groups) if groups[rows[0]] != NO_GROUP]
        steps = [np.abs(np.diff(times[rows[:SAMPLE_SIZE]])) for rows in members]
        usual = [[float(np.median(gaps[gaps > 0]))] if gaps.any() else [] for gaps in steps]
        for position in self.positions:
            tracks = [self._track(int(groups[rows[0]]), position) for rows in members]
            # Once a series is well known, the start of each block is enough to follow it.
            known = len(tracks) == 1 and tracks[0].count > 10 * SAMPLE_SIZE
            column = self.values(block.head(SAMPLE_SIZE) if known else block, position)
            for track, rows, step in zip(tracks, members, usual, strict=True):
                values = column[rows[rows < len(column)]]
                values = values[~np.isnan(values)]
                track.count += len(values)
                track.samples.append(values[:: len(values) // (SAMPLE_SIZE + 1) + 1].copy())
                track.steps += step
        return times, groups, readable & ~zoned

    def _track(self, group: int, position: int) -> Track:
        if (group, position) not in self.tracks:
            source, name, header = self.labels.describe(group, position)
            suffixes = {split_number(row[position])[1] for row in self.sheet.examples[:20]} - {""}
            if len(suffixes) == 1 and not self.labels.long:  # the unit is in the cells, as in `75 °F`
                header += f" ({suffixes.pop()})"
            self.tracks[group, position] = Track(source, name, header, position, group)
        return self.tracks[group, position]

    def _note_damage(self, block: Block, texts: Texts, unreadable: NDArray[np.bool_]) -> None:
        """Repeated headers, totals and notes have no date in them, and are no damage."""
        cells = [text.decode(errors="replace").strip() for text in texts[unreadable].tolist()]
        broken = [
            cell for cell in cells if cell[:1].isdigit() and cell != NO_CLOCK and cell not in self.sheet.names
        ]
        for row in np.flatnonzero(unreadable)[[cell in self.sheet.names and cell != "" for cell in cells]]:
            self._check_repeated_header(block.row(int(row)))
        self.damaged += len(broken) + len(block.overlong)
        if broken and not self.complaint:
            self.complaint = (
                f"{self.sheet.where(broken[0])}{broken[0]!r} is no date and time in {self.order} order; "
                "correct it, or give another --date-order"
            )
        elif block.overlong and not self.complaint:
            self.complaint = (
                f"{self.sheet.where(' '.join(block.overlong[0]))}the row has more cells than the header; "
                "put quotes around any cell that holds the separator"
            )

    def _check_repeated_header(self, cells: dict[int, str]) -> None:
        for position in (*self._timing, *self.positions):
            old, new = self.sheet.names[position], cells[position]
            if not plain_text(old).endswith(plain_text(new)):
                raise BadInput(f"its header changes part way, from {old!r} to {new!r}; split the file there")

    def _drop_unset(self) -> int:
        """Leave out the rows that a logger wrote after a restart, with its clock still in January 1970."""
        unset = (self.times > -DAY) & (self.times < 31 * DAY)
        if not unset.any() or self.times.max() < 365 * DAY or ((self.times // (31 * DAY)) == 2).any():
            return 0
        self.groups[unset] = NO_GROUP
        return int(unset.sum())

    def _convert(self, local: NDArray[np.bool_], zone: tzinfo | None) -> tzinfo | None:
        """Turn the times into UTC. Returns the zone of those that did not state their own."""
        if not local.any():
            return None
        if not zone:
            raise BadInput(
                "it does not say which time zone its times are in; give the logger's with --timezone, "
                "such as Asia/Kolkata, or UTC-6 for a clock that ignores summer time"
            )
        if keeps_standard_time(self.sheet, self.time_columns):
            zone = standard_time(zone, int(self.times[local.argmax()]) - DAY)
        to_utc(self.times, local, self.groups, zone)
        return zone
