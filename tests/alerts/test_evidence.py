import pytest

from alerts.evidence import weigh
from alerts.settings import AlertSettings
from farm.findings import Diagnosis, Finding, Record
from farm.news import Alarm
from store.records import add_record
from tests.alerts.timeline import DAY, HOUR, NOON, configure, play, risk

NOW = NOON + 9 * DAY
DRY, INCUBATED, TOO_RECENT = "..........", "....w.....", ".........w"


def photo(score, status="ok", disease="brown_spot", age=HOUR):
    return Finding(1, "north", "cam", NOW - age, Diagnosis(status, disease, score), None)


@pytest.mark.parametrize(
    ("letters", "photos", "kinds", "level", "doubtful"),
    [
        (DRY, [photo(0.95)], [], Alarm.FOUND, False),
        (DRY, [photo(0.6)], [], Alarm.NONE, True),
        (DRY, [photo(0.6), photo(0.6)], [], Alarm.FOUND, False),
        (INCUBATED, [photo(0.6)], [], Alarm.FOUND, False),
        (TOO_RECENT, [photo(0.6)], [], Alarm.WARNING, True),
        (INCUBATED, [photo(0.99, "unsure")] * 3, [], Alarm.NONE, True),
        (TOO_RECENT, [photo(0.99, disease="healthy")], [], Alarm.WARNING, False),
        (TOO_RECENT, [], ["clear"], Alarm.WARNING, False),
        (DRY, [photo(0.95)], ["clear"], Alarm.NONE, False),
        (DRY, [photo(0.95, age=8 * DAY)], [], Alarm.NONE, False),
        (DRY, [], ["seen"], Alarm.FOUND, False),
        ("........??", [photo(None, "unusable", None)], [], Alarm.UNKNOWN, False),
        (".....", [], [], Alarm.UNKNOWN, False),  # last rated days ago
    ],
)
def test_the_table(letters, photos, kinds, level, doubtful):
    records = [Record("north", NOW, kind, "brown_spot") for kind in kinds]
    (verdict,) = weigh([risk(letters)], photos, records, AlertSettings(), NOW)
    assert (verdict.level, verdict.doubtful) == (level, doubtful)


def test_a_photo_needs_no_weather():
    (verdict,) = weigh([], [photo(0.9, disease="tungro")], [], AlertSettings(), NOW)
    assert (verdict.disease, verdict.level) == ("tungro", Alarm.FOUND)


def test_a_sighting_is_told_once_and_again_when_it_returns(db, tmp_path):
    config = configure(tmp_path)
    for first, letters in ((0, "." * 12), (12, "." * 15)):
        add_record(db, Record("north", NOON + first * DAY, "seen", "tungro"))
        sent = play(db, config, letters, first=first)
    assert [day for day, _ in sent] == [0, 12]
    assert sent[0][1].startswith("North rice: tungro found Mon. There is no cure.")
