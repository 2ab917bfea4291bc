"""A logger's file as series of readings."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from farm.errors import BadInput
from farm.quantities import Quantity
from farm.readings import Series, make_series
from farm.settings import suggest
from farm.tables import reading
from sensors.loggers.columns import choose_columns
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

    def parts(self) -> Iterator[tuple[int, Part]]:
        """The readings, a block of rows at a time, with how many rows that was."""
        taken = [(column, column.quantity) for column in self.columns if column.unit and column.quantity]
        positions = {column.track.position for column, _ in taken}
        start = 0
        with reading(self.path):
            for block in self.survey.blocks(positions):
                # A logger may have added rows since the survey.
                times, groups = (
                    kept[start : start + len(block)] for kept in (self.survey.times, self.survey.groups)
                )
                start += len(block)
                numbers = {
                    position: self.survey.values(block, position)[: len(times)] for position in positions
                }
                part = {}
                for column, quantity in taken:
                    mine = groups == column.track.group
                    rows = slice(None) if mine.all() else np.flatnonzero(mine)
                    values = column.convert(numbers[column.track.position][rows])
                    known = ~np.isnan(values)
                    part[column.track.source, quantity] = make_series(times[rows][known], values[known])
                yield len(times), part

    def _nothing_to_take(self) -> str:
        if unsure := [column for column in self.columns if column.quantity and column.track.count]:
            return f"cannot take {unsure[0].track.name!r} as {unsure[0].quantity}: {unsure[0].remark}"
        names = list(dict.fromkeys(column.track.name for column in self.columns if column.track.count))
        if not names:
            return "it has times, but no numbers beside them"
        return (
            f"none of {', '.join(map(repr, names[:20]))} is a quantity that cropsentry knows; "
            "say what each holds with --column NAME=QUANTITY, such as --column field1=air_temperature"
        )
