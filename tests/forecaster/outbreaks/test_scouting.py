from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from farm.dates import DateOrder
from farm.errors import BadInput
from farm.findings import Record
from forecaster.outbreaks.scouting import Visit, read_visits, replied_visits

HEADER = "date,field,disease,score\n"


@pytest.fixture
def read(tmp_path):
    def read(text, order=None):
        (tmp_path / "visits.csv").write_text(text)
        return read_visits(tmp_path / "visits.csv", order)

    return read


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "2026-07-14,north,late_blight,2.5\n2026-07-21,north,,0\n",
        "Scouting 2026\n\nPlot;Severity;Disease;Date\n"
        "north;2,5 %;Late blight;14.07.2026\nnorth;no;none;21.07.2026\n",
        HEADER + "14 Jul 2026,north,late-blight,2.5\n18 Jul 2026,north,late-blight,n/a\n"
        "21 Jul 2026,north,Healthy,Clear",
    ],
)
def test_a_table_reads_the_same_however_it_was_typed(read, text):
    assert read(text) == [
        Visit(date(2026, 7, 14), "north", "late_blight", 2.5),
        Visit(date(2026, 7, 21), "north", None, 0),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2026-07-14,north,late_blight,bad", "line 2: 'bad' is no score"),
        ("2026-07-14,north,late_blight,-9", "line 2: '-9' is no score"),
        ("2026-07-14,north,,3", "line 2: there is a score but no disease"),
        ("soon,north,late_blight,3", "line 2: 'soon' is not a date"),
        ("03/07/2026,north,late_blight,3", "--date-order"),
    ],
)
def test_a_bad_row_is_named(read, row, message):
    with pytest.raises(BadInput, match=f"visits.csv: .*{message}"):
        read(HEADER + row)


def test_the_date_order_can_be_given(read):
    assert read(HEADER + "03/07/2026,north,late_blight,3", DateOrder.MDY)[0].day == date(2026, 3, 7)


def test_replies_are_visits_on_the_farms_own_day():
    time = datetime(2026, 7, 14, 20, tzinfo=UTC)
    replies = [("seen", "tungro"), ("clear", None), ("sprayed", "tungro"), ("seen", None)]
    assert replied_visits([Record("north", time, *reply) for reply in replies], ZoneInfo("Asia/Kolkata")) == [
        Visit(date(2026, 7, 15), "north", "tungro", 1),
        Visit(date(2026, 7, 15), "north", None, 0),
    ]
