"""From a block of text to arrays, through Arrow.

Arrow's `array`, `scalar` and `to_numpy` all import pandas, so its buffers are read directly.
"""

import csv
import io
import re
from collections.abc import Collection
from contextlib import suppress
from copy import copy
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from farm.dates import MAX_LENGTH, Texts
from farm.numbers import parse_number
from farm.tables import split_rows
from farm.weather import Floats
from sensors.loggers.sheet import Sheet

_MISSING = ["", "-", "--", "---", "NA", "N/A", "null", "NULL", "None", "unknown", "unavailable"]

Codes = NDArray[np.integer]


class Block:
    """Some columns of some rows."""

    def __init__(self, sheet: Sheet, number: int, text: str, positions: Collection[int]) -> None:
        self.number = number  # among the file's blocks
        self.overlong: list[list[str]] = []  # rows with more cells than the header, which are left out
        self.garbled: dict[int, dict[int, str]] = {}  # by column and row: cells with digits but no number
        self._coded: dict[int, tuple[pa.Array, Codes]] = {}
        try:
            self._table = _parse(sheet, text, positions)
        except pa.ArrowInvalid:
            self._table = _parse(sheet, self._squared(sheet, text), positions)

    def __len__(self) -> int:
        return int(self._table.num_rows)

    def head(self, rows: int) -> Self:
        head = copy(self)
        head._table, head._coded, head.garbled = self._table.slice(0, rows), {}, {}
        return head

    def shrink(self, positions: Collection[int]) -> int:
        """Keep only what `numbers` needs for these columns: a byte or two a cell. Returns the bytes."""
        self._coded = {position: self._code(position) for position in positions}
        self._table = self._table.select([])
        return sum(texts.nbytes + codes.nbytes for texts, codes in self._coded.values())

    def row(self, index: int) -> dict[int, str]:
        (cells,) = self._table.slice(index, 1).to_pylist()
        return {int(position): cell or "" for position, cell in cells.items()}

    def texts(self, position: int) -> Texts:
        column = self._column(position)
        offsets = np.frombuffer(column.buffers()[1], np.int32, len(column) + 1)
        lengths, letters = np.diff(offsets), np.frombuffer(column.buffers()[2], np.uint8, offsets[-1])
        width = max(int(lengths.max()), 1)
        if lengths.min() == width:
            return letters.view(f"S{width}")
        if width > MAX_LENGTH:
            return np.array([(cell or "").encode() for cell in column.to_pylist()], f"S{MAX_LENGTH}")
        padded = np.zeros((len(column), width), np.uint8)
        padded[np.arange(width) < lengths[:, None]] = letters
        return padded.view(f"S{width}").ravel()

    def distinct(self, position: int) -> tuple[list[str], Codes]:
        """The different texts in a column, and which of them each row has."""
        texts, codes = self._code(position)
        return [(text or "").strip() for text in texts.to_pylist()], codes

    def numbers(self, position: int, decimal_mark: str) -> Floats:
        """NaN where a cell holds none. Readings repeat, so there are few different ones to parse."""
        if decimal_mark == ".":
            plain, codes = self._code(position)
            with suppress(pa.ArrowInvalid):
                return _as_floats(plain.cast(pa.float64())).take(codes)
        texts, codes = self.distinct(position)
        numbers = np.array([parse_number(text, decimal_mark) for text in texts])
        garbled = [code for code in np.flatnonzero(np.isnan(numbers)) if re.search(r"\d", texts[code])]
        if garbled:
            self.garbled[position] = {
                int(row): texts[codes[row]] for row in np.flatnonzero(np.isin(codes, garbled))
            }
        return numbers.take(codes)

    def _code(self, position: int) -> tuple[pa.Array, Codes]:
        if position not in self._coded:
            encoded = pc.dictionary_encode(self._column(position), null_encoding="encode")
            codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(encoded))
            self._coded[position] = (
                encoded.dictionary,
                codes.astype(np.min_scalar_type(len(encoded.dictionary))),
            )
        return self._coded[position]

    def _column(self, position: int) -> pa.Array:
        column = self._table[str(position)]
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()

    def _squared(self, sheet: Sheet, text: str) -> str:
        """The same rows, all of the header's length."""
        width, buffer = len(sheet.names), io.StringIO()
        writer = csv.writer(buffer, delimiter=sheet.separator)
        writer.writerow([""] * width)  # Arrow refuses an empty text
        for _, cells in split_rows(io.StringIO(text.replace("\0", ""), newline=""), sheet.separator):
            if any(cells[width:]) and "_time" not in sheet.names:  # InfluxDB's tables differ in their tags
                self.overlong.append(cells)
            else:
                writer.writerow((cells + [""] * width)[:width])
        return buffer.getvalue()


def _parse(sheet: Sheet, text: str, positions: Collection[int]) -> pa.Table:
    content, wanted = text.encode(), [str(position) for position in positions]
    return pyarrow.csv.read_csv(
        pa.py_buffer(content),
        pyarrow.csv.ReadOptions(
            column_names=[str(position) for position in range(len(sheet.names))],
            block_size=len(content) + 1,
            use_threads=False,
        ),
        pyarrow.csv.ParseOptions(delimiter=sheet.separator, newlines_in_values='"' in text),
        pyarrow.csv.ConvertOptions(
            include_columns=wanted,
            column_types=dict.fromkeys(wanted, pa.string()),
            null_values=_MISSING,
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


def _as_floats(column: pa.Array) -> Floats:
    present, content = column.buffers()
    values = np.frombuffer(content, np.float64, len(column))
    if not column.null_count:
        return values
    bits = np.unpackbits(np.frombuffer(present, np.uint8), count=len(column), bitorder="little")
    return np.where(bits, values, np.nan)
