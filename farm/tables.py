"""Tables as people save them: CSV with any separator, gzipped or not, and spreadsheets."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

import chardet

from farm.errors import BadInput
from farm.text import plain_text
from farm.workbooks import SIGNATURES, workbook_rows

HEAD_SIZE = 1 << 17  # the start of a file, from which its encoding and layout are told
MAX_ROWS_MB = 20  # of a table that is read whole

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "cp932", "cp949", "gb18030")

Opener = Callable[[], TextIO]


class Row(NamedTuple):
    line: int
    cells: list[str]


class Record(NamedTuple):
    line: int
    cells: dict[str, str]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever stops a file from being read into a message that names it."""
    try:
        yield
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, csv.Error) as error:
        raise BadInput(f"{path}: cannot read it: {getattr(error, 'strerror', None) or error}") from error
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error


def text_opener(path: Path) -> Opener:
    """A function that opens the file as text, as often as needed. A spreadsheet comes as CSV."""
    with path.open("rb") as file:
        magic = file.read(4)
    if magic in SIGNATURES:
        return csv_opener(workbook_rows(path))
    open_file = gzip.open if magic.startswith(b"\x1f\x8b") else open
    with open_file(path, "rb") as packed:
        head = packed.read(HEAD_SIZE)
    cells = [] if head.isascii() else re.split(rb"[,;\t\r\n]", head)[:-1]
    words = b" ".join(cell for cell in cells if not cell.isascii())  # digits would drown the few that tell
    encoding = chardet.detect(words, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    return lambda: open_file(path, "rt", encoding=encoding, errors="replace", newline="")


def csv_opener(rows: Iterable[Iterable[object]]) -> Opener:
    """Rows from elsewhere, as tab-separated text."""
    buffer = io.BytesIO()
    with io.TextIOWrapper(buffer, "utf-8", newline="", write_through=True) as file:
        csv.writer(file, delimiter="\t").writerows(rows)
        text = buffer.getvalue()
    return lambda: io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")


def find_separator(head: str) -> str | None:
    """None if most lines have none."""
    bare = re.sub(r'"[^"]*"', "x", head)
    lines = [line for line in bare.splitlines() if line.strip()][-50:]
    counts = {mark: sum(line.count(mark) for line in lines) for mark in "\t;|,"}
    counts[","] //= 2  # commas also come in numbers and dates
    best = max(counts, key=counts.__getitem__) if any(counts.values()) else ","
    if best == "," and lines and len(re.findall(r"\d {2,}-?\d", lines[-1])) > 2:
        return None  # decimal commas, in columns that are lined up with spaces
    return best if 3 * sum(best in line for line in lines) >= len(lines) else None


def split_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are not blank, each with the number of its first line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    for row in reader:
        if any(cells := [cell.strip().lstrip("\ufeff") for cell in row]):
            yield Row(line, cells)
        line = reader.line_num + 1


def read_rows(path: Path) -> list[Row]:
    with reading(path), text_opener(path)() as file:
        text = file.read(MAX_ROWS_MB * 1_000_000)
        if file.read(1):
            raise BadInput(f"the table is over {MAX_ROWS_MB} MB; split it")
        return list(split_rows(io.StringIO(text, newline=""), find_separator(text[:HEAD_SIZE]) or ","))


def read_records(
    path: Path, required: Mapping[str, Iterable[str]], optional: Mapping[str, Iterable[str]] | None = None
) -> list[Record]:
    """The rows under the header, by column. Each column is given with the other names that it goes by.

    An optional column that the file lacks is empty in every record.
    """
    columns = {**required, **(optional or {})}
    names = {key: [plain_text(name) for name in (key, *others)] for key, others in columns.items()}

    def positions(row: Row) -> dict[str, int]:
        header = [plain_text(cell) for cell in row.cells]
        return {key: header.index(name) for key in names for name in names[key][::-1] if name in header}

    rows = read_rows(path)
    header = max(rows[:100], key=lambda row: len(positions(row)), default=Row(0, []))
    found = positions(header)
    if missing := [key for key in required if key not in found]:
        raise BadInput(f"{path}: there is no {missing[0]!r} column; the header needs {', '.join(required)}")
    blank = dict.fromkeys(columns, "")
    return [
        Record(line, blank | {key: cells[index] for key, index in found.items() if index < len(cells)})
        for line, cells in rows
        if line > header.line and cells != header.cells
    ]
