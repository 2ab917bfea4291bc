"""Tables of daily or weekly weather, which is all that is left of most past seasons."""

from collections import defaultdict
from collections.abc import Sequence
from math import nan
from pathlib import Path

import numpy as np

from farm import tables
from farm.dates import DateOrder
from farm.errors import BadInput
from farm.numbers import find_decimal_mark, parse_number, split_number
from farm.quantities import SCALES
from farm.settings import plain_word
from farm.text import plain_text
from forecaster.diseases.runs import Array, ratio
from forecaster.outbreaks.daily import SUMMARY, Site, daily_figures, draw_hours, figure_names
from forecaster.outbreaks.scouting import FIELD_NAMES, dates_of, is_given, without_totals

LONGEST_PERIOD = 7  # days in a row of the table

# Each column's figure, and the other names that it goes by.
_COLUMNS = {
    "temperature_min": ("low", "tmin", "min temperature", "low"),
    "temperature_max": ("high", "tmax", "max temperature", "high"),
    "rh_mean": ("humidity", "humidity", "relative humidity", "rh"),
    "rh_min": ("humidity", "rh afternoon"),
    "rh_max": ("humidity", "rh morning"),
    "rain": ("rain", "rainfall", "precipitation"),
    "wind_speed": ("wind", "wind", "wind mean"),
    "soil_moisture": ("soil_moisture",),
}
_SCALES = {column: SCALES[SUMMARY[figure]] for column, (figure, *_) in _COLUMNS.items()}
_HEADERS = {
    column: [f"{name} {unit}" for name in (column, *others) for unit in ("", _SCALES[column].unit)]
    for column, (_, *others) in _COLUMNS.items()
} | {"date": ["day", "week start"], "field": [*FIELD_NAMES]}
_REQUIRED = {column: _HEADERS[column] for column in ("date", "temperature_min", "temperature_max")}
_MOST_RAIN = 2000  # mm in a row of the table


def read_summaries(
    path: Path, order: DateOrder | None = None, diseases: Sequence[str] = ()
) -> dict[str, Site]:
    """Each field's weather. That of a table with no field column is under the empty name."""
    rows = without_totals(tables.read_records(path, _REQUIRED, _HEADERS))
    with tables.reading(path):
        days = np.array(dates_of(rows, order), "M8[D]")
        read = {column: _column(rows, column) for column in _COLUMNS}
        middle = (read.pop("rh_min") + read.pop("rh_max")) / 2
        columns = {_COLUMNS[column][0]: values for column, values in read.items()}
        columns["humidity"] = np.where(np.isnan(columns["humidity"]), middle, columns["humidity"])
        if not (columns["humidity"] > 1).any():
            raise BadInput("there is no humidity in percent; add rh_mean, or rh_min and rh_max")
        if (swapped := columns["low"] > columns["high"]).any():
            raise BadInput(f"line {rows[swapped.argmax()].line}: temperature_min is above temperature_max")
        by_field = defaultdict(list)
        for index, row in enumerate(rows):
            by_field[plain_word(row.cells["field"])].append(index)
        steps = np.concatenate([np.diff(np.unique(days[own])).astype(int) for own in by_field.values()])
        period = int(np.median(steps)) if len(steps) else 1
        if period > LONGEST_PERIOD:
            raise BadInput(f"its rows are {period} days apart; give daily or weekly weather")
    columns["rain"] /= period
    return {
        field: _site(days[own], {name: values[own] for name, values in columns.items()}, period, diseases)
        for field, own in by_field.items()
    }


def _column(rows: list[tables.Record], column: str) -> Array:
    scale = _SCALES[column]
    highest = _MOST_RAIN if column == "rain" else scale.highest
    mark = find_decimal_mark(row.cells[column] for row in rows) or "."
    values = np.full(len(rows), nan)
    for index, (line, cells) in enumerate(rows):
        if is_given(cell := cells[column]):
            values[index] = value = parse_number(cell, mark)
            unit = plain_text(split_number(cell)[1])
            if unit not in ("", plain_text(scale.unit)) or not scale.lowest <= value <= highest:
                raise BadInput(
                    f"line {line}: {column} is {cell!r}; give {scale.lowest:g} to {highest:g} {scale.unit}, "
                    "or leave it empty"
                )
    return values


def _site(days: Array, columns: dict[str, Array], period: int, diseases: Sequence[str]) -> Site:
    """A row holds from its date, for the period. Rows that overlap are averaged."""
    starts = (days - days.min()).astype(int)
    covered = (starts[:, None] + np.arange(period)).ravel()
    summary = {}
    for name, column in columns.items():
        values = column.repeat(period)
        total, count = np.bincount(covered, np.nan_to_num(values)), np.bincount(covered, ~np.isnan(values))
        summary[name] = ratio(total, count)[None]
    figures = daily_figures(summary, draw_hours(summary), figure_names(*diseases))
    return Site(days.min().item(), figures, period, sorted(starts.tolist()))
