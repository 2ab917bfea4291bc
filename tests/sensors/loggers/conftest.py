import pytest

from farm.clock import format_time, from_micros
from sensors.loggers.options import Options, parse_choice
from sensors.loggers.reader import LoggerFile
from sensors.loggers.zones import parse_clock


@pytest.fixture
def open_file(tmp_path):
    """Open a path, or text or bytes as a file."""

    def open_(content, zone="UTC", columns=(), order=None, source=None, farm=()):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / "log.csv"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        zone = zone and parse_clock(zone)
        place = farm and (parse_clock(farm[0]), farm[1])
        return LoggerFile(
            path, Options(zone, order, [parse_choice(text) for text in columns], *place), source
        )

    return open_


@pytest.fixture
def read(open_file):
    """A file's readings in its order, as {quantity: [(time, value)]}."""

    def read_(*arguments, **options):
        found = {}
        for _, part in open_file(*arguments, **options).parts():
            for (_, quantity), series in part.items():
                rows = [
                    (format_time(from_micros(time)), round(value, 3)) for time, value, _ in series.tolist()
                ]
                found.setdefault(quantity, []).extend(rows)
        return found

    return read_


@pytest.fixture
def values(read):
    return lambda *arguments, **options: {
        quantity: [value for _, value in rows] for quantity, rows in read(*arguments, **options).items()
    }
