import numpy as np
import pytest

from farm.clock import HOUR
from farm.quantities import Quantity
from farm.readings import make_series
from store.readings import add_series
from tests.peers.servers import FARM

MIDNIGHT = 495_552 * HOUR  # 2026-07-14, in UTC


@pytest.fixture(autouse=True)
def _readings(db, tmp_path):
    (tmp_path / "config.toml").write_text(FARM.replace("UTC", "Etc/GMT-2"))
    times = MIDNIGHT + np.array([-3, -2, 5]) * HOUR
    add_series(db, "air", Quantity.RELATIVE_HUMIDITY, make_series(times, np.array([91, 92.5, 400])))
    add_series(db, "air", Quantity.AIR_TEMPERATURE, make_series(times, np.array([-0.5, 1 / 3, 2])))
    add_series(db, '=HYPERLINK("a","b")', Quantity.RAIN, make_series(times[:1], np.zeros(1)))


def test_sound_readings_come_by_sensor_and_time_as_plain_text(in_process):
    assert in_process("export").stdout.splitlines() == [
        "sensor,time,quantity,value",
        '"\'=HYPERLINK(""a"",""b"")",2026-07-13T21:00:00Z,rain,0.0',
        "air,2026-07-13T21:00:00Z,air_temperature,-0.5",
        "air,2026-07-13T21:00:00Z,relative_humidity,91.0",
        "air,2026-07-13T22:00:00Z,air_temperature,0.3333333333333333",
        "air,2026-07-13T22:00:00Z,relative_humidity,92.5",
        "air,2026-07-14T05:00:00Z,air_temperature,2.0",
    ]


def test_a_date_is_the_farms_and_the_end_is_left_out(in_process):
    result = in_process("export", "--sensor", "air", "--since", "2026-07-14", "--until", "2026-07-14T05:00Z")
    assert [line.split(",")[1] for line in result.stdout.splitlines()[1:]] == ["2026-07-13T22:00:00Z"] * 2


def test_a_mistyped_filter_is_refused(in_process):
    assert "did you mean 'air'" in in_process("export", "--sensor", "aire", status=2).stderr
    assert "write one like 2026-07-14" in in_process("export", "--since", "01/02/2026", status=2).stderr


def test_the_text_is_utf_8_in_any_locale(db, cropsentry, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    add_series(db, "pépinière", Quantity.RAIN, make_series(np.array([MIDNIGHT]), np.ones(1)))
    assert "pépinière,2026-07-14T00:00:00Z,rain,1.0" in cropsentry("export").stdout
