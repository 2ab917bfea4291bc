"""Finding the table in a logger's file: its titles, its header and where its rows begin."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median

from farm.errors import BadInput
from farm.quantities import Quantity
from farm.tables import HEAD_SIZE, Opener, Row, csv_opener, find_separator, split_rows, text_opener
from sensors.loggers.aligned import aligned_rows
from sensors.loggers.headers import find_quantity
from sensors.loggers.makes import explain
from sensors.words import Word, find_words
from store.weewx import archive_rows, is_database

BLOCK_SIZE = 3_000_000  # characters that are parsed at a time
MAX_LINE = 1 << 16
MAX_COLUMNS = 1000
HEAD_ROWS = 300  # the header must be among them

_NUMBER = re.compile(r"[-+−]?[\d.,]+")
_VALUE = re.compile(rf"{_NUMBER.pattern}|.*\d[-/.:]\d+[-/.:]\d.*|.*\d:\d\d.*")
_PROBES = (Quantity.AIR_TEMPERATURE, Quantity.RELATIVE_HUMIDITY)
_ANNOTATION = re.compile("#group|#default|dateTime:RFC", re.IGNORECASE)  # InfluxDB's


@dataclass(frozen=True)
class Sheet:
    open_text: Opener
    separator: str
    titles: list[str]
    names: list[str]  # the headers as the file has them
    headers: list[str]  # with the rows of units, and with a make's codes in plain words
    examples: list[list[str]]  # the first rows, each as long as the header
    first_line: int

    def blocks(self) -> Iterator[str]:
        """The text of the rows, in pieces that end where a row does."""
        with self.open_text() as file:
            for _ in range(self.first_line - 1):
                file.readline()
            while block := file.read(BLOCK_SIZE):
                rest = [file.readline(MAX_LINE)]
                if len(rest[0]) == MAX_LINE:
                    raise BadInput(f"a line is over {MAX_LINE:,} characters long, so this is no table")
                quotes = block.count('"') + rest[0].count('"') if '"' in block else 0
                while quotes % 2 and len(rest) < 100:  # a quoted cell may hold line breaks
                    rest.append(file.readline(MAX_LINE))
                    quotes += rest[-1].count('"')
                text = block + "".join(rest)
                if quotes % 2:
                    self._check_last_quote(text)
                yield text

    def _check_last_quote(self, text: str) -> None:
        """One that opens a cell and is never closed would swallow all the rows after it."""
        before, _, after = text.rpartition('"')
        if before[-1:] in f"{self.separator}\r\n" and len(lines := after.strip().splitlines()) > 1:
            where = self.where(f'"{lines[0]}')
            raise BadInput(f"{where}a quotation mark is never closed; remove it")

    def where(self, text: str) -> str:
        """The start of a message about a cell: its line, if that can be found."""
        with self.open_text() as file:
            for number, line in enumerate(file, 1):
                if number >= self.first_line and all(word in line for word in text.split()):
                    return f"line {number}: "
        return ""


def open_sheet(path: Path) -> Sheet:
    open_text = csv_opener(archive_rows(path)) if is_database(path) else text_opener(path)
    head = _head(open_text)
    if not (separator := find_separator(head)):
        open_text, separator = csv_opener(aligned_rows(open_text)), "\t"
        head = _head(open_text)
    rows = list(islice(split_rows(io.StringIO(head, newline=""), separator), HEAD_ROWS))
    if not (top := _find_header(rows)) or not (body := _body(rows, top)):
        raise BadInput(
            "found no header with rows of readings under it; it must name the time and each column"
        )
    above = [row for row in rows if row.line < top.line]
    width = max(len(top.cells), len(body[0].cells))
    if width > MAX_COLUMNS:
        raise BadInput(f"it has {width:,} columns, and the most is {MAX_COLUMNS:,}; delete those not needed")

    def padded(row: Row) -> list[str]:
        return (row.cells + [""] * width)[:width]

    names = _with_upper_row(padded(above[-1]), padded(top)) if above else padded(top)
    headers = names
    for row in rows[len(above) + 1 : rows.index(body[0])]:  # units, and how the logger processed the values
        headers = [
            f"{text} ({cell})" if cell else text for text, cell in zip(headers, padded(row), strict=True)
        ]
    # A narrower table may come first, as it does where InfluxDB's series differ in their tags.
    start = next((row for row in above if row.cells[:2] == top.cells[:2]), body[0]).line
    titles = [" ".join(row.cells).strip() for row in above if row.line < start]
    return Sheet(open_text, separator, titles, names, explain(headers), list(map(padded, body)), start)


def _head(open_text: Opener) -> str:
    with open_text() as file:
        head = file.read(HEAD_SIZE) + file.readline(MAX_LINE)
    if "\0" in head[:64]:
        raise BadInput("this is not text, a workbook or a WeeWX database; export it from its program as CSV")
    return head


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _has_values(row: Row) -> bool:
    return any(len(cell) < 64 and bool(_VALUE.fullmatch(cell)) for cell in row.cells)


def _find_header(rows: list[Row]) -> Row | None:
    """Of the rows of words that are about as wide as the table, the one that names most that we know."""

    def score(row: Row) -> tuple[bool, int, int]:
        headers = explain(row.cells[:MAX_COLUMNS])
        timed = any(Word.TIME in find_words(header) for header in headers)
        return timed, sum(bool(find_quantity(header)) for header in headers), _filled(row)

    least = max(2, 0.7 * median(map(_filled, rows[-20:]))) if rows else 0
    worded = [
        row
        for row in rows
        if not any(cell[:1].isdigit() and _VALUE.fullmatch(cell[:64]) for cell in row.cells[:3])
        and _filled(row) + (not row.cells[0]) >= least  # pandas leaves its index unnamed
        and not any(_ANNOTATION.match(cell) for cell in row.cells)
        and 3 * sum(bool(_NUMBER.fullmatch(cell)) for cell in row.cells) <= _filled(row)
    ]
    return max(worded, key=score, default=None)


def _body(rows: list[Row], top: Row) -> list[Row]:
    return [row for row in rows if row.line > top.line and _has_values(row)]


def _with_upper_row(upper: list[str], names: list[str]) -> list[str]:
    """Davis splits each name over two rows, and Ecowitt's site puts `Outdoor` over a group of columns."""
    split = Word.TEMPERATURE in find_words(" ".join(upper[:3]))
    cells = upper + names if split else upper
    places = [cell for cell in cells if {Word.INDOOR, Word.OUTDOOR} & find_words(cell).keys()]
    if not places or sum(map(bool, upper)) < 2 or (upper[0] and Word.TIME not in find_words(upper[0])):
        return names
    if not split:
        for position in range(1, len(upper)):
            upper[position] = upper[position] or upper[position - 1]
        # A device that is named for its thermometer may have other sensors too.
        upper = ["" if find_quantity(cell) in _PROBES else cell for cell in upper]
    return [f"{over} {name}".strip() for over, name in zip(upper, names, strict=True)]
