"""Reading the archive in a WeeWX database."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import apsw

from farm.errors import BadInput

# Of over a hundred columns, those that can hold a quantity of ours.
_WANTED = re.compile(r"dateTime|usUnits|.*(Temp|Humid|leafWet|Voltage).*|rain|windSpeed|radiation")


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def archive_rows(path: Path) -> Iterator[Sequence[object]]:
    """The names of the columns, and then the rows."""
    try:
        with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as db:
            db.set_busy_timeout(10_000)  # WeeWX may be running
            columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info('archive')")]
            names = [name for name in columns if name.isalnum() and _WANTED.fullmatch(name)]
            if "dateTime" not in names:
                raise BadInput("this database has no WeeWX archive table; export its readings as CSV")
            yield names
            yield from db.execute(f"SELECT {', '.join(f'[{name}]' for name in names)} FROM archive")
    except apsw.Error as error:
        raise BadInput(f"cannot read this database: {error}") from error
