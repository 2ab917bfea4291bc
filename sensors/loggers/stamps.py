"""Which columns hold a row's time, and the zone that the file gives for it."""

import re
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from functools import reduce
from typing import NamedTuple

import numpy as np

from farm.dates import UNREADABLE, DateOrder, Texts, as_texts, read_stamps
from farm.errors import BadInput
from farm.numbers import parse_number
from farm.spellings import Calendar, find_spelling
from farm.text import plain_text
from farm.weather import Floats
from sensors.loggers.cells import Block
from sensors.loggers.sheet import Sheet
from sensors.loggers.zones import stated_zone
from sensors.words import Word, find_words

NO_CLOCK = "99:99"  # stands for an empty time of day, which must not pass for midnight

# Headers of columns that each hold one part of the time, as a number.
_YEAR = r"year|yr|yyyy|jahr|ano|annee|anno|jaar|vuosi|rok|год|年|년"
_MONTH = r"month|mo|mon|mm|monat|mes|mois|mese|maand|kuukausi|miesiac|месяц|月|월"
_DAY = r"day|dy|dd|tag|dia|jour|giorno|dag|paiva|dzien|день|日|일|doy|day of year|julian day|jday"
_HOUR = (
    r"hour|hr|hh|hhmm|hh24|stunde|hora( ?min)?|heure|ora|uur|time|(uhr)?zeit|tijd|saat|godzina|час|時|时|시"
)
_MINUTE = r"minute|min|mi|minuto|minuut|分|분"
_SECOND = r"second|sec|ss|sekunde|segundo|秒|초"
_ZONE = r"(utc|gmt|local|[a-z]st)"

_NUMBER = re.compile(r"\d{1,6}([.,]\d+)?")
_TIME_OF_DAY = re.compile(
    r"(?:1899\S+ |1900\S+ )?\d{1,2}[:h]\d\d\D*(\d\d\D*)?(\.\d+)?|\d{4} UTC", re.IGNORECASE
)
_NOT_THE_READING = re.compile(r"^(start|stop)$|\b(max|min|tmx|tmn|sunrise|sunset|install\w*|export\w*)\b")
_ZONE_TITLE = re.compile(
    r"time ?zone|zeitzone|fuseau|zona horaria|times? (are |is )?in\b|through \S+ in\b", re.IGNORECASE
)
_STANDARD_TIME = re.compile(r"\b(lst|standard|[cp]st)\b(?! [cp]dt)")
_START = re.compile(r"\b(start|begin\w*|from|von|inici?o|debut)\b")
_HALF_OF_DAY = re.compile(r"[ap]\.? ?m\.?", re.IGNORECASE)


class Rank(NamedTuple):
    """How good a column of dates is as the time. Earlier fields count for more."""

    of_the_reading: bool
    named: bool
    has_clock: bool
    zoned: bool


@dataclass(frozen=True)
class TimeColumns:
    date: list[int]  # the stamp or the date; or year, month and day; or year and day of the year
    clock: list[int]  # none; the time of day; or hour, minute and perhaps second
    header: str
    half: list[int]  # a.m. or p.m., if it has a column to itself
    clock_unit: int | None  # the seconds that a bare 1 stands for in the time of day, or None for HHMM

    @property
    def positions(self) -> list[int]:
        return self.date + self.clock + self.half

    @property
    def is_start(self) -> bool:
        """Whether its header says that a row's time is the start of its interval."""
        return bool(_START.search(plain_text(self.header)))

    def texts(self, block: Block) -> Texts:
        date, clock, half = (list(map(block.texts, part)) for part in (self.date, self.clock, self.half))
        if len(date) == 2:
            date = [_from_day_of_year(date[0], block.numbers(self.date[1], "."))]
        elif clock and len(date) == 1:
            date = [_bare_dates(date[0])]
        if len(clock) == 1:
            cells, codes = block.distinct(self.clock[0])
            clock = [np.array([self._time_of_day(cell).encode()[:32] for cell in cells])[codes]]
        return reduce(
            lambda left, right: np.strings.add(np.strings.add(left, b" "), right), date + clock + half
        )

    def _time_of_day(self, cell: str) -> str:
        if not _NUMBER.fullmatch(cell):
            return re.sub(r"^(1899|1900)\S+ ", "", cell) or NO_CLOCK
        number = parse_number(cell.replace(",", "."))
        if self.clock_unit is None:
            return f"{number:04.0f}"
        minutes, seconds = divmod(round(number * self.clock_unit), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"


def find_time_columns(sheet: Sheet, chosen: list[int]) -> TimeColumns:
    """`chosen` are the columns that the admin has named as the time, if any."""
    positions = chosen or list(range(len(sheet.headers)))
    plain = [plain_text(header) for header in sheet.headers]

    def part(names: str) -> list[int]:
        pattern = re.compile(rf"({_ZONE} )?({names})( {_ZONE})?")
        return [each for each in positions if pattern.fullmatch(plain[each]) and _most(sheet, each, _NUMBER)]

    ranks = {position: rank for position in positions if (rank := _rank(sheet, position, bool(chosen)))}
    if ranks:
        date = [max(ranks, key=ranks.__getitem__)]
    elif part(_YEAR) and part(_DAY):
        date = [*part(_YEAR)[:1], *part(_MONTH)[:1], *part(_DAY)[:1]]
    else:
        raise BadInput(
            f"found no column of dates among {', '.join(map(repr, sheet.names[:12]))}; "
            "name it with --column NAME=time, and write its cells like 2026-07-14 06:00"
        )

    def nearest(candidates: list[int]) -> list[int]:
        """A file may have two dates, local and UTC, each followed by its own time."""
        return sorted(set(candidates) - set(date), key=lambda position: abs(position - date[-1] - 0.75))[:1]

    clock = []
    if not (ranks and ranks[date[0]].has_clock):
        times = [each for each in positions if _most(sheet, each, _TIME_OF_DAY)]
        hour = nearest(chosen if ranks and chosen else part(_HOUR))
        clock = nearest([each for each in times if not _NOT_THE_READING.search(plain[each])]) or (
            hour and hour + part(_MINUTE)[:1] + part(_SECOND)[:1]
        )
    header = " ".join(sheet.headers[position] for position in date + clock)
    half = nearest([each for each in range(len(plain)) if _most(sheet, each, _HALF_OF_DAY)])
    unit = _clock_unit([row[each] for row in sheet.examples for each in clock])
    return TimeColumns(date, clock, header, half, unit)


def zone_in_file(sheet: Sheet, columns: TimeColumns) -> tzinfo | None:
    titles = [title for title in sheet.titles if _ZONE_TITLE.search(title)]
    if titles and "utc_offset_seconds" in titles[0]:  # Open-Meteo: one offset for all, on the next line
        seconds = "".join(sheet.titles[-1].split()[3:4])
        if re.fullmatch(r"-?[1-5]?\d{1,4}", seconds):
            return timezone(timedelta(seconds=int(seconds)))
    return next(filter(None, map(stated_zone, [columns.header, *titles])), None)


def keeps_standard_time(sheet: Sheet, columns: TimeColumns) -> bool:
    """Whether the file says that it has no summer time, without saying in which zone."""
    texts = [columns.header, *filter(_ZONE_TITLE.search, sheet.titles)]
    return any(_STANDARD_TIME.search(plain_text(text)) for text in texts)


def _most(sheet: Sheet, position: int, pattern: re.Pattern[str]) -> bool:
    cells = [row[position] for row in sheet.examples[:20]]
    return 2 * sum(bool(pattern.fullmatch(cell[:64])) for cell in cells) >= len(cells)


def _rank(sheet: Sheet, position: int, chosen: bool) -> Rank | None:
    """None if the column holds no dates."""
    header = sheet.headers[position]
    named = chosen or Word.TIME in find_words(header)
    cells = [row[position][:64] for row in sheet.examples[:20]]
    if not named and not any(re.search(r"\d\D+\d+\D+\d", cell) for cell in cells):
        return None  # a bare number is a time only under a header that says so
    spellings = [spelling for cell in cells if (spelling := find_spelling(cell))]
    if 2 * len(spellings) < len(cells) or _most(sheet, position, _TIME_OF_DAY):
        return None
    clocks = [each.clock if isinstance(each, Calendar) else each.fraction or each.zoned for each in spellings]
    # A spreadsheet may add midnight to dates that have a column of times beside them.
    midnights = all(re.search(r"[ T]0?0:00(:00)?$", cell) for cell in cells)
    return Rank(
        of_the_reading=not _NOT_THE_READING.search(plain_text(header)),
        has_clock=any(clocks) and not midnights,
        named=named,
        zoned=spellings[0].zoned or bool(stated_zone(header)),
    )


def _clock_unit(cells: list[str]) -> int | None:
    """`13` is hours, `1300` and `0010` are HHMM, and `0.54` is a spreadsheet's share of a day."""
    bare = [cell.replace(",", ".") for cell in cells if _NUMBER.fullmatch(cell)]
    top = max(map(float, bare), default=0)
    if top > 24 or any(len(cell) == 4 and cell.isdigit() for cell in bare):
        return None
    return 86_400 if top <= 1 and any(float(cell) % 1 for cell in bare) else 3600


def _bare_dates(texts: Texts) -> Texts:
    """Dates to which a time of day can be added. A spreadsheet leaves its own number, or adds midnight."""
    if (np.strings.str_len(texts) == 5).any():
        times = read_stamps(texts, DateOrder.YMD).times
        days = times.view("M8[us]").astype("M8[D]").astype("S16")
        return np.where((times == UNREADABLE) | ~np.strings.isdigit(texts), texts, days)
    distinct, codes = np.unique(texts, return_inverse=True)
    cells = [re.sub(r"[ T]0?0:00(:00)?$", "", text.decode(errors="replace")) for text in distinct.tolist()]
    return as_texts(cells).astype(texts.dtype)[codes]


def _from_day_of_year(years: Texts, days: Floats) -> Texts:
    known = np.strings.isdigit(years) & (days >= 1) & (days <= 366)
    starts = np.where(known, years, b"1970").astype("S4").astype("M8[Y]").astype("M8[D]")
    return np.where(known, (starts + np.where(known, days - 1, 0).astype(int)).astype("S16"), b"")
