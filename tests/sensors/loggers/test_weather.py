import subprocess
import sys

import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from farm.errors import BadInput
from farm.quantities import Quantity
from sensors.loggers.weather import read_weather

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
