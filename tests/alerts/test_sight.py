import pytest

from alerts.ledger import TIMEKEEPING, Ledger, count_running_time
from alerts.post import post
from alerts.sight import follow_sight
from store.marks import set_mark
from tests.alerts.timeline import DAY, HOUR, NOON, NORTH, OWNER, POTATO, configure, play, texts

GONE = "no readings"


def run(db, config, start, hours, lacking, watched=True):
    for now in (start + hour * HOUR for hour in range(0, hours, 2)):
        with db:
            count_running_time(db, now, 2 * HOUR)
            follow_sight(Ledger(db, config, "north", now), lacking, watched)
            post(db, config, now)
    return [text.removeprefix("North rice: ")[:17] for _, text in texts(db)]


def test_blindness_is_told_once_after_a_day_of_running_and_so_is_its_end(db, tmp_path):
    config = configure(tmp_path)
    run(db, config, NOON, 10, GONE)
    assert run(db, config, NOON + 9 * DAY, 10, GONE) == []  # after a long power cut, or a leap of the clock
    run(db, config, NOON + 9 * DAY + 10 * HOUR, 62, GONE)
    assert run(db, config, NOON + 12 * DAY, 48, None) == ["readings missing ", "readings are back"]


def test_readings_are_not_said_to_be_back_once_they_have_gone_again(db, tmp_path):
    config = configure(tmp_path, NORTH + OWNER + "[alerts]\ntexts_per_week = 1")
    run(db, config, NOON, 48, GONE)
    run(db, config, NOON + 2 * DAY, 24, None)
    assert run(db, config, NOON + 3 * DAY, 7 * 24, GONE) == ["readings missing "]


def test_word_of_missing_readings_holds_back_no_warning(db, tmp_path):
    config = configure(tmp_path, POTATO + OWNER)
    run(db, config, NOON, 30, GONE)
    run(db, config, NOON + 30 * HOUR, 42, None)
    assert [day for day, _ in play(db, config, "....w", first=4)] == [1, 2, 4]


@pytest.mark.parametrize(("lacking", "count"), [(GONE, 2), (None, 1)])
def test_a_new_season_starts_afresh(db, tmp_path, lacking, count):
    config = configure(tmp_path)
    run(db, config, NOON, 30, GONE)
    run(db, config, NOON + 30 * HOUR, 30, None, watched=False)
    assert run(db, config, NOON + 200 * DAY, 30, lacking) == ["readings missing "] * count


@pytest.mark.parametrize(
    ("lacking", "watched", "count"), [(GONE, True, 1), (None, False, 1), (None, True, 0)]
)
def test_a_wrong_clock_that_stops_the_warnings_is_not_blamed_on_the_sensors(
    db, tmp_path, lacking, watched, count
):
    set_mark(db, "failing", TIMEKEEPING, "the clock says 2051")
    assert run(db, configure(tmp_path), NOON, 72, lacking, watched) == ["the gateway's clo"] * count
