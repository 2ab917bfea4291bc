import json

import numpy as np
import pytest

from farm.clock import HOUR
from farm.quantities import Quantity
from farm.readings import make_series
from store import readings

START = 473_352 * HOUR  # 2024-01-01
LOG = "Time,Temp,Notes\n" + "".join(f"2024-01-01 {hour:02}:00,{20 + hour},\n" for hour in range(6))
IMPORT = ("import", "log.csv", "--sensor", "north")


@pytest.fixture(autouse=True)
def _farm(tmp_path):
    (tmp_path / "config.toml").write_text('[farm]\ntimezone = "UTC"\nlatitude = 20\nlongitude = 85\n')
    (tmp_path / "log.csv").write_text(LOG)


def stored(db, sensor="north"):
    series = readings.read(db, sensor, Quantity.AIR_TEMPERATURE, 0, 2**60)
    return {(time - START) / HOUR: value for time, value, _ in series.tolist()}


def test_import_shows_its_reading_and_twice_changes_nothing(in_process, db):
    assert "--timezone" in in_process(*IMPORT, status=2).stderr
    (row, _) = map(
        json.loads, in_process(*IMPORT, "--timezone", "UTC", "--dry-run", "--json").stdout.splitlines()
    )
    assert (row["column"], row["quantity"], row["readings"], stored(db)) == ("Temp", "air_temperature", 6, {})
    assert "Temp -> air_temperature in °C" in in_process(*IMPORT, "--timezone", "UTC").stdout
    assert "Stored 0 new" in in_process(*IMPORT, "--timezone", "UTC").stdout
    assert stored(db) == {hour: 20 + hour for hour in range(6)}


def test_replace_redoes_a_wrong_zone_and_spares_other_readings(in_process, db):
    live = make_series(START + np.array([-2 * HOUR, HOUR // 2]), np.array([19.0, 20.5]))
    readings.add_series(db, "north", Quantity.AIR_TEMPERATURE, live)
    in_process(*IMPORT, "--timezone", "UTC+3")
    assert "--replace" in in_process(*IMPORT, "--timezone", "UTC", status=2).stderr
    in_process(*IMPORT, "--timezone", "UTC", "--replace")
    assert stored(db) == {-2: 19, 0.5: 20.5} | {hour: 20 + hour for hour in range(6)}


def test_replace_redoes_a_wrong_unit(in_process, db):
    in_process(*IMPORT, "--timezone", "UTC", "--column", "Temp=air_temperature:F")
    assert "6 readings differ" in in_process(*IMPORT, "--timezone", "UTC").stderr
    in_process(*IMPORT, "--timezone", "UTC", "--replace")
    assert stored(db) == {hour: 20 + hour for hour in range(6)}


def test_what_is_left_out_is_told(cropsentry, db, tmp_path):
    rows = "1970-01-01 00:05,20,\n2150-01-01 00:00,20,\n2024-01-01 05:00,26,\n2024-01-01 06:00,about 26,\n"
    (tmp_path / "log.csv").write_text(LOG + rows)
    warnings = cropsentry(*IMPORT, "--timezone", "UTC").stderr
    assert all(words in warnings for words in ("1970", "future", "another value", "'about 26'"))
    assert stored(db) == {hour: 20 + hour for hour in range(6)}


def test_an_export_comes_back_under_its_own_names(in_process, db, tmp_path):
    rows = [f"{name},2024-01-01T00:00:00Z,air_temperature,{value}" for name, value in (("'=a", 60), ("b", 5))]
    (tmp_path / "log.csv").write_text("\n".join(["sensor,time,quantity,value", *rows]))
    assert "--source" in in_process(*IMPORT, status=2).stderr
    in_process("import", "log.csv")
    in_process(*IMPORT, "--source", "b")
    assert [stored(db, name) for name in ("=a", "b", "north")] == [{0: 60}, {0: 5}, {0: 5}]
