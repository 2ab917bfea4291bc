import subprocess
import sys
from datetime import UTC

import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

from farm.errors import BadInput
from farm.quantities import Quantity
from farm.site import Farm
from sensors.loggers.importing import import_file
from sensors.loggers.weather import read_weather
from store.readings import read
from store.weather import field_weather

TIDY = """time,air_temperature,rain,leaf_wetness,soil_moisture
1980-01-01T00:00:00Z,,,,
1980-01-01T01:00:00Z,20,0.5,30,
1980-01-01T03:00:00Z,99,1,60,
1980-01-01T04:00:00Z,,,,
"""


def test_each_row_of_a_tidy_file_is_its_hour(tmp_path):
    (tmp_path / "a.csv").write_text(TIDY)
    weather = read_weather(tmp_path / "a.csv")
    assert weather.hours == range(87_648, 87_653)
    assert_array_equal(weather[Quantity.AIR_TEMPERATURE], [[nan, 20, nan, nan, nan]])
    assert_array_equal(weather[Quantity.RAIN], [[nan, 0.5, nan, 1, nan]])
    assert_array_equal(weather[Quantity.LEAF_WETNESS], [[nan, 50, nan, 100, nan]])
    assert Quantity.SOIL_MOISTURE not in weather


def test_two_stations_are_not_mixed(tmp_path):
    (tmp_path / "a.csv").write_text("site,time,temp_c\na,2024-01-01T00:00Z,5\nb,2024-01-01T00:00Z,25\n")
    with pytest.raises(BadInput, match="several stations"):
        read_weather(tmp_path / "a.csv")


def test_pandas_stays_unloaded(tmp_path):
    (tmp_path / "a.csv").write_text(TIDY.replace(",20,", ",n/a,"))
    code = (
        "from sensors.loggers.weather import *; import sys; read_weather(Path('a.csv')); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "pyarrow" in modules
    assert "pandas" not in modules


@pytest.mark.parametrize(
    ("header", "amounts", "minutes", "rain"),
    [
        ("Time,Temp (°C),Rain (mm)", (0.5, 1, 0, 4, 0, 16), 60, [1, 0, 4, 0, 16, nan]),
        ("Time,Temp (°C),Rain (mm)", (0.5, 2, 1, 8, 4, 16), 30, [3, 12, 16]),
        ("Time,Temp (°C),Yearly rain (mm)", (50, 51, 53, 57), 60, [1, 2, 4, 0]),
        ("Time,Temp (°C),Yearly rain (mm)", (50, 51, 53, 57, 65, 81), 30, [3, 12, 16]),
        ("Start time,Temp (°C),Rain (mm)", (1, 2, 4), 60, [1, 2, 4]),
        ("Time,Air Temperature,Rain", (1, 2, 4), 60, [1, 2, 4]),
    ],
)
def test_rain_is_in_the_hour_in_which_it_fell_in_the_file_and_in_the_store(
    open_file, db, header, amounts, minutes, rain
):
    stamps = (f"2024-07-15 {step * minutes // 60:02}:{step * minutes % 60:02}:05" for step in range(6))
    file = open_file("\n".join([header, *map("{},20,{}".format, stamps, amounts)]))
    weather = read_weather(file.path, UTC)
    assert_array_equal(weather[Quantity.RAIN][0], rain)
    import_file(db, file, {"": "a"}, 2**62)
    assert_array_equal(field_weather(db, "a", weather.hours[:2])[Quantity.RAIN][0], rain[:2])


@pytest.mark.parametrize("order", [1, -1])
def test_the_order_of_two_imports_does_not_move_rain(open_file, db, order):
    raw = "Time,Rain (mm)\n2024-07-15 01:00,1.5\n2024-07-15 02:00,0\n"
    exported = "sensor,time,quantity,value\na,2024-07-15T01:00:00Z,rain,1.5\n"
    for content, source in [(raw, ""), (exported, "a")][::order]:
        import_file(db, open_file(content), {source: "a"}, 2**62)
    assert_array_equal(field_weather(db, "a", range(478_056, 478_058))[Quantity.RAIN], [[1.5, 0]])


def test_the_farms_place_settles_a_scale_and_a_refusal_says_what_else_would(tmp_path):
    (path := tmp_path / "a.csv").write_text("time,temperature,humidity\n2026-01-14 10:00,27,80\n")
    with pytest.raises(BadInput, match="in its header"):
        read_weather(path, UTC)
    farm = Farm(name="a", timezone="Asia/Kolkata", latitude=20, longitude=86)
    assert read_weather(path, UTC, farm=farm)[Quantity.AIR_TEMPERATURE] == 27


def test_a_raw_file_s_rain_is_in_the_same_hours_as_its_tidy_copy_s(data):
    weather = read_weather(data / "logger-files/inmet-aracaju.CSV")
    inner = weather.hours[1:-1]
    ours = weather.during(inner)[Quantity.RAIN]
    assert ours.sum() > 0
    assert_allclose(
        ours, read_weather(data / "weather/br-aracaju.csv.gz").during(inner)[Quantity.RAIN], atol=0.01
    )


def test_a_replacement_that_is_stopped_changes_nothing(open_file, db):
    def stop(rows):
        raise KeyboardInterrupt

    log = "Time,Temp (°C),RH (%)\n2024-07-15 10:00,20,80\n2024-07-15 11:00,21,80\n"
    import_file(db, open_file(log), {"": "a"}, 2**62)
    before = read(db, "a", Quantity.AIR_TEMPERATURE, 0, 2**62).tolist()
    with pytest.raises(KeyboardInterrupt):
        import_file(db, open_file(log, "UTC+3"), {"": "a"}, 2**62, replace=True, progress=stop)
    assert read(db, "a", Quantity.AIR_TEMPERATURE, 0, 2**62).tolist() == before
