"""A logger's file as series of readings."""

import shlex
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from farm.clock import DAY
from farm.dates import rows_by_kind
from farm.errors import BadInput
from farm.quantities import Quantity
from farm.readings import Series, make_series
from farm.settings import suggest
from farm.tables import reading
from sensors.loggers.cells import Block
from sensors.loggers.columns import Column, choose_columns
from sensors.loggers.makes import stamps_the_start
from sensors.loggers.options import Options
from sensors.loggers.sheet import open_sheet
from sensors.loggers.survey import Survey

Part = dict[tuple[str, Quantity], Series]  # by source and quantity


class LoggerFile:
    """Opening one reads it through once, and raises BadInput for anything that is left open.

    A file may hold several sensors or stations. `source` must be one of them, and is then the only one
    taken. So is `preferred`, if the file has it.
    """

    def __init__(
        self, path: Path, options: Options, source: str | None = None, preferred: str | None = None
    ) -> None:
        self.path = path
        self.garbled: Counter[str] = Counter()  # cells that `parts` could not read as numbers
        with reading(path):
            self.survey = Survey(open_sheet(path), options)
            tracks = sorted(self.survey.tracks.values(), key=lambda track: track.source)
            sources = sorted({track.source for track in tracks})
            if source := source or (preferred if preferred in sources else None):
                if source not in sources:
                    raise BadInput(f"--source: it has no rows of {source!r}; {suggest(source, sources)}")
                tracks = [track for track in tracks if track.source == source]
            self.columns = choose_columns(self.survey, tracks, options)
            if not self.sources:
                raise BadInput(self._nothing_to_take())

    @property
    def sources(self) -> list[str]:
        return sorted({column.track.source for column in self.columns if column.unit})

    @property
    def closing(self) -> dict[str, bool]:
        """For each source that has rain, whether a row's is what fell before its time, and not after.

        A logger can write down only what has fallen. Tidy files, and totals for a date, are made afterwards.
        """
        opening = stamps_the_start(self.survey.sheet.names) or self.survey.time_columns.is_start
        return {
            column.track.source: not (opening or column.tidy or column.track.step >= 0.9 * DAY)
            for column in self.columns
            if column.unit and column.quantity is Quantity.RAIN
        }

    @property
    def rival_sources(self) -> str:
        """The sources, listed, if two of them have the same quantity and so cannot be one sensor."""
        quantities = [column.quantity for column in self.columns if column.unit]
        return ", ".join(map(repr, self.sources[:10])) if len(set(quantities)) < len(quantities) else ""

    def parts(self) -> Iterator[tuple[int, Part]]:
        """The readings, a block of rows at a time, with how many rows that was."""
        taken = [column for column in self.columns if column.unit]
        start = 0
        self.garbled.clear()
        with reading(self.path):
            for block in self.survey.blocks({column.track.position for column in taken}):
                yield len(block), self._read(block, slice(start, start + len(block)), taken)
                start += len(block)

    def _read(self, block: Block, span: slice, taken: list[Column]) -> Part:
        # These are shorter than the block if the logger has added rows since the survey.
        times, groups = self.survey.times[span], self.survey.groups[span]
        members = {int(groups[rows[0]]): rows for rows in rows_by_kind(groups)}
        numbers = cache(partial(self.survey.values, block))
        part = {}
        for column in taken:
            track = column.track
            if column.quantity and (rows := members.get(track.group)) is not None:
                own = slice(len(rows)) if len(rows) == len(times) else rows  # which copies nothing
                values = column.convert(numbers(track.position)[own])
                known = ~np.isnan(values)
                kept = slice(None) if known.all() else known
                part[track.source, column.quantity] = make_series(times[own][kept], values[kept])
                if garbled := block.garbled.get(track.position):
                    self.garbled.update(garbled[row] for row in rows[~known].tolist() if row in garbled)
        return part

    def _nothing_to_take(self) -> str:
        if unsure := [column for column in self.columns if column.quantity and column.track.count]:
            return unsure[0].refusal()
        names = list(dict.fromkeys(column.track.name for column in self.columns if column.track.count))
        if not names:
            return "it has times, but no numbers beside them"
        example = shlex.quote(f"{'field1' if 'field1' in names else names[-1]}=air_temperature")
        return (
            f"none of {', '.join(map(repr, names[:20]))} is a quantity that cropsentry knows; "
            f"say what each holds with --column NAME=QUANTITY, such as --column {example}"
        )
