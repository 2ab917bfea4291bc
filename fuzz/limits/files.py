"""Logger files, workbooks and tables."""

import gzip
import zipfile
from datetime import UTC

import numpy as np

from farm import tables, workbooks
from fuzz.limits import Limit
from sensors.loggers import labels, sheet, survey
from sensors.loggers.importing import import_file
from sensors.loggers.options import Options
from sensors.loggers.reader import LoggerFile
from store.database import open_store
from tests.farm.workbooks import write_workbook


def rows(file, size):
    with gzip.open(file, "wb", 1) as packed:
        packed.write(b"time,air_temperature\n")
        for start in range(0, size, 10**6):
            seconds = 1_500_000_000 + np.arange(start, min(start + 10**6, size))
            lines = np.tile(np.frombuffer(b"0000000000,20\n", np.uint8), (len(seconds), 1))
            for place in range(10):
                lines[:, 9 - place] += (seconds // 10**place % 10).astype(np.uint8)
            packed.write(lines.tobytes())


def columns(file, size):
    header = ",".join(["time", "air_temperature", *(f"c{n}" for n in range(size - 2))])
    file.write_text(header + "".join(f"\n{1_784_010_600 + n}{',20' * (size - 1)}" for n in range(300)))


def series(file, size):
    lines = (f"s{n},2026-07-14T0{hour}:00Z,air_temperature,20\n" for hour in (1, 2) for n in range(size))
    file.write_text("sensor,time,quantity,value\n" + "".join(lines))


def store_log(path):
    file = LoggerFile(path, Options(UTC))
    import_file(open_store(path.parent), file, {source: source or "a" for source in file.sources}, 2**62)


def workbook(file, size):
    row = "<row>" + "<c><v>21.399999999999999</v></c>" * 9 + "</row>"
    write_workbook(file, [row * 1000] * (size * 10**6 // len(row) // 1000 - 1), zipfile.ZIP_DEFLATED)


def stray_cell(file, size):
    write_workbook(file, [f'<row><c r="A1"><v>1</v></c></row><row><c r="CV{size // 100}"><v>1</v></c></row>'])


def table(file, size):
    row = "2025-07-07,north,late_blight,0\n"
    file.write_text("date,field,disease,score\n" + row * (size * 10**6 // len(row) - 1))


def read_table(file):
    tables.read_records(file, {"date": (), "field": ()})


LIMITS = {
    "columns": Limit(sheet.MAX_COLUMNS, store_log, columns),
    "series": Limit(labels.MAX_SERIES, store_log, series),
    "rows": Limit(survey.MAX_ROWS, store_log, rows),
    "workbook": Limit(workbooks.MAX_WORKBOOK_MB, tables.text_opener, workbook),
    "cells": Limit(workbooks.MAX_CELLS, tables.text_opener, stray_cell, step=100),
    "table": Limit(tables.MAX_ROWS_MB, read_table, table),
}
