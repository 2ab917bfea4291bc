from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farm.clock import format_time, from_micros
from farm.dates import UNREADABLE, DateOrder, as_texts, find_order, parse_dates, read_stamps
from farm.errors import BadInput


def read(text, order=DateOrder.DMY):
    (time,), (zoned,) = read_stamps(as_texts([text]), order)
    return None if time == UNREADABLE else format_time(from_micros(int(time))).rstrip("" if zoned else "Z")


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-05 14:30", " 2024/3/5 14:30:00 ", "5.3.2024 14:30", "05-03-24 14.30", "5/3/24 2:30p"),
        *("5 March 2024 2:30 PM", "Mar 5, 2024, 2:30 p.m.", "Tue Mar 5 14:30:00 2024", "05-MAR-24 14:30"),
        *("5. März 2024 14:30", "5 de marzo de 2024 14:30", "5 mars 2024 14h30", "March 5th 2024 14:30"),
        *("202403051430", "20240305 1430", "20240305T143000", "2024年3月5日 14時30分", "14:30 05/03/2024"),
        *("2024. 3. 5. 오후 2:30", "45356.604167", "45356,604167", "2024-03-05 14:30 IST"),
        *("05/03/24 02:30:00 em", "5.3.2024 2:30 nachm."),
    ],
)
def test_local_spellings(text):
    assert read(text) == "2024-03-05T14:30:00"


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-05T14:30:00Z", "2024-03-05t14:30:00.000000000z", "2024-03-05 20:00:00+05:30"),
        *(
            "2024-03-05 09:30-05",
            "2024-03-05 15:30:00 +0100 CET",
            "2024/03/05 1430 UTC",
            "5/3/24 9:30 AM EST",
        ),
        *("Tue Mar 05 2024 15:30:00 GMT+0100 (CET)", "1709649000", "1709649000.0", "1709649000000"),
        "1709649000000000000",
    ],
)
def test_spellings_with_a_zone(text):
    assert read(text) == "2024-03-05T14:30:00Z"


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2024-02-29 24:00", "2024-03-01T00:00:00"),
        ("1/2/24 12:05 AM", "2024-02-01T00:05:00"),
        ("1/2/24 12:05 PM", "2024-02-01T12:05:00"),
        ("2024-01-01 00:00:00.25", "2024-01-01T00:00:00.250000"),
        ("2024010113", "2024-01-01T13:00:00"),
        *(
            (text, None)
            for text in ("2023-02-29", "2024-13-01", "2024-01-01 25:00", "0001-01-01", "9999-01-01")
        ),
        *((text, None) for text in ("", "Total", "12:30", "24.5", "2024-03")),
    ],
)
def test_edges(text, time):
    assert read(text) == time


@pytest.mark.parametrize(
    ("texts", "order"),
    [
        (["01/02/2024", "13/02/2024"], "dmy"),
        (["01/02/24", "01/13/24"], "mdy"),
        (["01.02.2024"], "dmy"),
        (["4/09/14 23:50", "5/09/14 0:00"], "dmy"),
        (["9/04/14 23:50", "9/05/14 0:00"], "mdy"),
        (["14/09/04 23:50", "14/09/05 0:00"], "ymd"),
        (["01/02/2024 10:00", "01/02/2024 11:00"], None),
        (["01/02/2024", "01/03/2024"], None),
    ],
)
def test_order(texts, order):
    assert find_order(as_texts(texts)) == order


def test_an_open_order_is_refused_with_the_option():
    with pytest.raises(BadInput, match=r"01/02/2024.*--date-order"):
        parse_dates(["2024-05-05", "01/02/2024"])
    assert parse_dates(["01/02/2024", "soon"], DateOrder.MDY) == [date(2024, 1, 2), None]


@given(
    st.datetimes(datetime.fromisoformat("1970-01-01"), datetime.fromisoformat("2068-01-01")),
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%d/%m/%y %I:%M:%S %p", "%A, %B %d, %Y %H:%M:%S", "%Y%m%d%H%M%S"]),
)
def test_any_time_reads_back(time, spelling):
    assert read(time.strftime(spelling)) == time.isoformat(timespec="seconds")


@given(st.lists(st.text("0123456789-/:. TZap+٣²", max_size=30), max_size=5))
def test_any_text_gives_a_date_or_none(texts):
    assert len(parse_dates(texts, DateOrder.DMY)) == len(texts)
