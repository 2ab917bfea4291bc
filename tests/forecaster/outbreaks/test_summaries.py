from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from farm.errors import BadInput
from forecaster.outbreaks.daily import draw_hours, summarise
from forecaster.outbreaks.summaries import read_summaries

HEADER = "date,temperature_min,temperature_max,rh_mean,rain\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "daily.csv").write_text(text)
        return read_summaries(tmp_path / "daily.csv")

    return read


def test_a_week_holds_for_seven_days_and_shares_out_its_rain(read):
    site = read(
        "week_start,tmin,tmax,rh_morning,rh_afternoon,rain\n2026-07-08,9,19,90,50,\n2026-07-01,10,20,90,70,14"
    )[""]
    assert (site.first, site.period) == (date(2026, 7, 1), 7)
    np.testing.assert_equal(site.figures["humidity"][0], [80] * 7 + [70] * 7)
    np.testing.assert_equal(site.figures["rain"][0], [2] * 7 + [np.nan] * 7)


def test_each_field_has_its_own_days_and_a_missing_one_stays_missing(read):
    rows = [f"Long Acre,2026-07-0{day},{day},20,80,0" for day in (1, 2, 3, 5)] + ["b,2026-07-02,7,20,80,0"]
    sites = read("field," + HEADER + "\n".join(rows))
    np.testing.assert_equal(sites["long_acre"].figures["low"][0], [1, 2, 3, np.nan, 5])
    np.testing.assert_equal(sites["b"].figures["low"][0], [7])


def test_units_and_a_total_row_change_nothing(read):
    site = read("Day;Tmin (°C);Tmax (°C);RH (%);Rain (mm)\n14.07.2026;9,5 °C;20;80 %;2,5\nTotal;;;;2,5")[""]
    assert [site.figures[name].item() for name in ("low", "high", "humidity", "rain")] == [9.5, 20, 80, 2.5]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("2026-07-01,55,77,80,0", "line 2: temperature_max is '77'; give -60 to 65 °C"),
        ("2026-07-01,41 °F,59 °F,80,0", "line 2: temperature_min is '41 °F'"),
        ("2026-07-01,10,20,80,-999", "line 2: rain is '-999'"),
        ("2026-07-01,20,10,80,0", "line 2: temperature_min is above"),
        ("2026-07-01,10,20,0.8,0", "no humidity in percent"),
        ("2026-07-01,10,20,80,0\n2026-08-01,10,20,80,0", "31 days apart"),
        ("", "no humidity"),
    ],
)
def test_impossible_weather_is_named(read, rows, message):
    with pytest.raises(BadInput, match=message):
        read(HEADER + rows)


@given(st.floats(-10, 30), st.floats(0, 20), st.floats(5, 100), st.floats(0, 200))
def test_drawn_hours_keep_their_summary(low, spread, humidity, rain):
    summary = {"low": low, "high": low + spread, "humidity": humidity, "rain": rain}
    hours = draw_hours({name: np.full((1, 1), value) for name, value in summary.items()})
    assert {name: summarise(hours)[name].item() for name in summary} == pytest.approx(summary, abs=1)
    assert hours.humidity.max() <= 100
