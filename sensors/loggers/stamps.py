"""Which columns hold a row's time, and the zone that the file gives for it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from functools import reduce

import numpy as np

from farm.dates import UNREADABLE, DateOrder, Texts, as_texts, read_stamps
from farm.errors import BadInput
from farm.spellings import Calendar, find_spelling
from farm.tables import plain_text
from farm.weather import Floats
from sensors.loggers.cells import Block
from sensors.loggers.sheet import Sheet
from sensors.loggers.words import Word, find_words
from sensors.loggers.zones import stated_zone

# Headers of columns that each hold one part of the time.
_PARTS = {
    "year": r"year|yr|yyyy|jahr|ano|annee|anno|jaar|年|년",
    "month": r"month|mo|mon|mm|monat|mes|mois|mese|maand|月|월",
    "day": r"day|dy|dd|tag|dia|jour|giorno|dag|日|일",
    "day of year": r"doy|day of year|julian day|jday|jul",
    "hour": r"hour|hr|hh|hhmm|hh24|stunde|hora|heure|ora|uur|time|時|时|시",
    "minute": r"minute|min|mi|minuto|minuut|分|분",
    "second": r"second|sec|ss|sekunde|segundo|秒|초",
}
_TIME_OF_DAY = re.compile(r"(?:1899\S+ |1900\S+ )?\d{1,2}[:h]\d\d.{0,16}|\d{4} UTC", re.IGNORECASE)
_NOT_THE_READING = re.compile(r"^(start|stop)$|\b(max|min|tmx|tmn|sunrise|sunset|install\w*|export\w*)\b")
_ZONE_TITLE = re.compile(r"time ?zone|zeitzone|fuseau|zona horaria|times? (are |is )?in\b", re.IGNORECASE)


@dataclass(frozen=True)
class TimeColumns:
    date: list[int]  # the stamp or the date; or year, month and day; or year and day of the year
    clock: list[int]  # none; the time of day; or hour, minute and perhaps second
    header: str

    @property
    def positions(self) -> list[int]:
        return self.date + self.clock

    def texts(self, block: Block) -> Texts:
        date, clock = ([block.texts(position) for position in part] for part in (self.date, self.clock))
        if len(date) == 2:
            date = [_from_day_of_year(date[0], block.numbers(self.date[1], "."))]
        if clock and len(date) == 1 and len(date[0][0]) == 5:  # a spreadsheet's number of the day
            times = read_stamps(date[0], DateOrder.YMD).times
            date = [
                np.where(times == UNREADABLE, date[0], times.view("M8[us]").astype("M8[D]").astype("S16"))
            ]
        elif clock and len(date) == 1:
            date = [np.strings.replace(np.strings.replace(date[0], b" 00:00:00", b""), b" 0:00", b"")]
        if len(clock) == 1:
            clock = [_time_of_day(block, self.clock[0])]
        return reduce(lambda left, right: np.strings.add(np.strings.add(left, b" "), right), date + clock)


def find_time_columns(sheet: Sheet, chosen: list[int]) -> TimeColumns:
    """`chosen` are the columns that the admin has named as the time, if any."""
    positions = chosen or list(range(len(sheet.headers)))
    parts = {
        part: position
        for position in reversed(positions)
        for part, names in _PARTS.items()
        if re.fullmatch(rf"({names})( (utc|gmt|lst|local|[a-z]st))?", plain_text(sheet.headers[position]))
        and _most(sheet, position, lambda cell: re.fullmatch(r"\d{1,4}(\.\d*)?", cell))
    }
    hours = [parts[part] for part in ("hour", "minute", "second") if part in parts and "hour" in parts]
    clocks = [position for position in positions if _most(sheet, position, _TIME_OF_DAY.fullmatch)]
    clocks = [
        position for position in clocks if not _NOT_THE_READING.search(plain_text(sheet.headers[position]))
    ]
    fractions = [
        position
        for position in positions
        if Word.TIME in find_words(sheet.headers[position])
        and _most(sheet, position, lambda cell: re.fullmatch(r"0[.,]\d+|0", cell))
    ]
    ranks = {position: rank for position in positions if (rank := _rank(sheet, position, bool(chosen)))}
    if ranks:
        date = [max(ranks, key=ranks.__getitem__)]
        has_clock = ranks[date[0]][1]
    elif "year" in parts and "month" in parts and "day" in parts:
        date, has_clock = [parts["year"], parts["month"], parts["day"]], False
    elif "year" in parts and (day := parts.get("day of year", parts.get("day"))) is not None:
        date, has_clock = [parts["year"], day], False
    else:
        raise BadInput(
            f"found no column of dates among {', '.join(map(repr, sheet.names[:12]))}; "
            "name it with --column NAME=time, and write its cells like 2026-07-14 06:00"
        )
    clock = (
        [] if has_clock else [other for other in clocks if other not in date][:1] or hours or fractions[:1]
    )
    return TimeColumns(date, clock, " ".join(sheet.headers[position] for position in date + clock))


def zone_in_file(sheet: Sheet, columns: TimeColumns) -> tzinfo | None:
    titles = [title for title in sheet.titles if _ZONE_TITLE.search(title)]
    if titles and "utc_offset_seconds" in titles[0]:  # Open-Meteo: one offset for all, on the next line
        seconds = sheet.titles[-1].split()[3:4]
        if seconds and re.fullmatch(r"-?\d{1,5}", seconds[0]) and abs(int(seconds[0])) < 86_400:
            return timezone(timedelta(seconds=int(seconds[0])))
    return next(filter(None, map(stated_zone, [columns.header, *titles])), None)


def _most(sheet: Sheet, position: int, test: Callable[[str], object]) -> bool:
    cells = [row[position] for row in sheet.examples[:20]]
    return 2 * sum(bool(test(cell[:64])) for cell in cells) >= len(cells)


def _rank(sheet: Sheet, position: int, chosen: bool) -> tuple[bool, bool, bool, bool] | None:
    """How good a column is as the time. None if it holds no dates."""
    header = sheet.headers[position]
    named = chosen or Word.TIME in find_words(header)
    cells = [row[position][:64] for row in sheet.examples[:20]]
    if not named and not any(re.search(r"\d\D+\d+\D+\d", cell) for cell in cells):
        return None  # a bare number is a time only under a header that says so
    spellings = [spelling for cell in cells if (spelling := find_spelling(cell))]
    if 2 * len(spellings) < len(cells) or _most(sheet, position, _TIME_OF_DAY.fullmatch):
        return None
    # A spreadsheet may add midnight to dates that have a column of times beside them.
    timed = any(
        bool(spelling.clock)
        if isinstance(spelling, Calendar)
        else len(spelling.whole) > 5 or spelling.fraction
        for spelling in spellings
    ) and not all(re.search(r"[ T]0?0:00(:00)?$", cell) for cell in cells)
    first = spellings[0]
    zoned = bool(
        first.offset or first.zone is not None if isinstance(first, Calendar) else len(first.whole) > 5
    )
    return not _NOT_THE_READING.search(plain_text(header)), timed, named, zoned or bool(stated_zone(header))


def _time_of_day(block: Block, position: int) -> Texts:
    """Also `13` or `1300` for 13:00, and a spreadsheet's fraction of a day."""
    cells, codes = block.distinct(position)
    bare = [float(cell.replace(",", ".")) for cell in cells if re.fullmatch(r"\d+([.,]\d+)?", cell)]
    top = max(bare, default=0)

    def spelled(cell: str) -> str:
        if not re.fullmatch(r"\d+([.,]\d+)?", cell):
            return (
                re.sub(r"^(1899|1900)\S+ ", "", cell) or "99:99"
            )  # a row without its time is not midnight's
        number = float(cell.replace(",", "."))
        if top > 24:
            return f"{number:04.0f}" if top <= 2400 else f"{number:06.0f}"
        seconds = round(number * (86_400 if top <= 1 and any(other % 1 for other in bare) else 3600))
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"

    return as_texts([spelled(cell) for cell in cells]).astype("S32")[codes]


def _from_day_of_year(years: Texts, days: Floats) -> Texts:
    known = np.strings.isdigit(years) & (days >= 1) & (days <= 366)
    starts = np.where(known, years, b"1970").astype("S4").astype("M8[Y]").astype("M8[D]")
    return np.where(known, (starts + np.where(known, days - 1, 0).astype(int)).astype("S10"), b"")
