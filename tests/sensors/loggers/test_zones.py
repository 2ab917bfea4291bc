from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from farm.clock import format_time
from farm.errors import BadInput


def log(stamps, header="Time"):
    return "\n".join([f"{header},Temp (°C)", *(f"{stamp},20" for stamp in stamps)])


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("minutes", [10, 47, 60])
@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("Europe/Berlin", (3, 30)),
        ("Europe/Berlin", (10, 26)),
        ("America/Chicago", (11, 2)),
        ("America/Santiago", (4, 6)),
    ],
)
def test_a_clock_that_follows_summer_time(read, zone, day, minutes, newest_first):
    times = [datetime(2024, *day, tzinfo=UTC) + timedelta(minutes=minutes * step) for step in range(300)]
    times = times[::-1] if newest_first else times
    content = log(f"{time.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}" for time in times)
    assert [time for time, _ in read(content, zone)["air_temperature"]] == list(map(format_time, times))


@pytest.mark.parametrize("zone", ["UTC-6", "gmt-06:00", "UTC-0600", "Etc/GMT+6", "America/Costa_Rica"])
def test_spellings_of_one_offset(read, zone):
    expected = {"air_temperature": [("2024-01-01T06:00:00Z", 20)]}
    assert read(log(["2024-01-01 00:00"]), zone) == expected
    assert read(log(["2024-01-01 00:00"], f"Time ({zone})"), None) == expected


def test_half_an_offset_is_not_taken(read):
    with pytest.raises(BadInput, match="not a time zone"):
        read(log(["2024-01-01 00:00"]), "UTC+5.5")


def test_a_clock_that_ignores_summer_time(read):
    stamps = [f"2024-03-10 0{hour}:00" for hour in range(5)]
    with pytest.raises(BadInput, match=r"--timezone UTC-06:00 if .* --timezone UTC-05:00"):
        read(log(stamps), "America/Chicago")
    expected = [(f"2024-03-10T{hour:02}:00:00Z", 20) for hour in range(6, 11)]
    assert read(log(stamps), "UTC-06:00")["air_temperature"] == expected
    for header in ("Date/Time (LST)", "Time (CST)"):
        assert read(log(stamps, header), "America/Chicago")["air_temperature"] == expected


@pytest.mark.parametrize("header", ["Time (CST/CDT)", "Time (IST)", "Date Time GMT 04:00", "Time (UTC+5.5)"])
def test_a_zone_that_could_be_several_is_not_taken(read, header):
    with pytest.raises(BadInput, match="--timezone"):
        read(log(["2024-01-01 00:00"], header), None)
