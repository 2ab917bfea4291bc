"""The `risk` and `models` commands."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from farm.quantities import Quantity
from farm.readings import make_series
from forecaster.diseases.reference import reference_page
from store.database import open_store
from store.readings import add_series

CONFIG = '[farm]\ntimezone = "Asia/Kolkata"\nlatitude = 20\nlongitude = 85\n'


@pytest.fixture(autouse=True)
def weather(tmp_path):
    """Six Indian days at 18 °C, humid from 20:30 to 09:30, with the fourth day's morning missing."""
    rows = ["time,air_temperature,relative_humidity"]
    for hour in range(6 * 24):
        time = datetime(2026, 5, 31, 19, tzinfo=UTC) + timedelta(hours=hour)
        cells = "," if 72 <= hour < 80 else f"18,{60 if 9 <= hour % 24 < 20 else 95}"
        rows.append(f"{time:%Y-%m-%dT%H:%M}:00Z,{cells}")
    (tmp_path / "weather.csv").write_text("\n".join(rows))


def lines(printed):
    return [json.loads(line) for line in printed.splitlines()]


def test_json_has_a_line_for_each_day_from_planting(cropsentry, call):
    arguments = ("risk", "weather.csv", "--model", "blitecast", "--timezone", "Asia/Kolkata", "--json")
    found = [(row["date"], row["level"], row["value"]) for row in lines(cropsentry(*arguments).stdout)]
    assert found == [
        ("2026-06-01", "unknown", None),
        ("2026-06-02", "low", 2),
        ("2026-06-03", "low", 2),
        ("2026-06-04", "unknown", None),
        ("2026-06-05", "low", 2),
        ("2026-06-06", "low", 2),
    ]
    assert [row["date"] for row in lines(call(*arguments, "--planted", "5 Jun 2026"))] == [
        "2026-06-05",
        "2026-06-06",
    ]


def test_leaf_wetness_is_in_minutes_and_half_an_hour_is_wet(call, tmp_path):
    rows = [
        f"2026-06-0{day}T{hour:02}:00:00Z,22,{minutes if hour < 7 else 0}"
        for day, minutes in enumerate([0, 30, 29, 60], 1)
        for hour in range(24)
    ]
    (tmp_path / "wet.csv").write_text("\n".join(["time,air_temperature,leaf_wetness", *rows]))
    result = call("risk", "wet.csv", "--model", "tomcast", "--timezone", "UTC", "--json")
    assert [row["value"] for row in lines(result)] == [None, 2, 0, 2]


def test_the_table_follows_the_config_and_shows_caveats(call, tmp_path):
    (tmp_path / "config.toml").write_text(CONFIG + "[diseases.brown_spot]\nhours = 14")
    result = call("risk", "weather.csv", "--crop", "Rice")
    assert "2026-06-03 low 13 13 favourable hours in a row" in " ".join(result.split())
    assert "Sheath blight weather (house rule)" in result
    assert "epirice_tungro needs a sensor for rain" in result


def test_a_threshold_can_be_tried_and_a_spray_given(call):
    options = "--model TOMCAST --model hutton --timezone Asia/Kolkata --set spray_at=4 --sprayed 2026-06-04"
    assert "Next spray due: 2026-06-06" in call("risk", "weather.csv", *options.split())


def test_a_chart_is_drawn(call, tmp_path):
    call("risk", "weather.csv", "--model", "hutton", "--timezone", "UTC", "--plot", "risk.SVG")
    assert "Hutton criteria" in (tmp_path / "risk.SVG").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model huton --timezone UTC", "did you mean 'hutton'?"),
        ("--model epidem --timezone UTC", "Use `tomcast`"),
        ("--model hutton", "--timezone"),
        ("--model epirice_tungro --timezone UTC", "needs a sensor for rain"),
        ("--model hutton --timezone UTC --planted 03/06/2026", "write one like 2026-06-20"),
        (
            "--model hutton --timezone UTC --planted 2027-06-03",
            "the weather runs from 2026-05-31 to 2026-06-06",
        ),
    ],
)
def test_bad_usage_names_the_cause(options, message, call):
    assert message in call("risk", "weather.csv", *options.split(), status=2)


def test_models_says_what_a_field_lacks(call, tmp_path):
    (tmp_path / "config.toml").write_text(CONFIG + '[fields.north]\ncrop = "rice"\nsensors = ["air"]')
    db = open_store(tmp_path / "state")
    for quantity in (Quantity.AIR_TEMPERATURE, Quantity.RELATIVE_HUMIDITY):
        add_series(db, "air", quantity, make_series(np.array([1_780_000_000_000_000]), np.array([25.0])))
    db.close()
    fields = {row["name"]: row["fields"] for row in lines(call("models", "--crop", "rice", "--json"))}
    assert fields["padmanabhan"] == [{"field": "north", "in_use": True, "lacks": []}]
    assert fields["epirice_tungro"] == [
        {
            "field": "north",
            "in_use": False,
            "lacks": ["needs a sensor for rain", "needs the date of planting"],
        }
    ]
    assert "hutton" not in fields


def test_models_lists_a_crops_defaults_and_needs(call):
    listing = call("models", "potato")
    assert "Hutton criteria, a default from 45° of latitude\n" in listing
    assert "Smith period\n" in listing
    assert "leaf wetness (or humidity, to estimate it)" in listing
    assert "needs soil moisture, air temperature, your `saturated`" in listing


def test_a_crop_and_a_disease_of_ones_own_are_listed_and_rated(call, cropsentry, tmp_path):
    own = '[diseases.rot]\nmodel = "bands"\ncrops = ["onion"]\nhumidity = [90, 100]\nhours = 13\n'
    (tmp_path / "config.toml").write_text(CONFIG + own + '[fields.west]\ncrop = "onion"')
    listed = lines(call("models", "Onion", "--json"))
    assert [(row["disease"], row["fields"][0]["in_use"]) for row in listed] == [
        ("root_rot", False),
        ("rot", True),
    ]
    day = lines(cropsentry("risk", "weather.csv", "--crop", "onion", "--json").stdout)[1]
    assert (day["disease"], day["level"], day["value"]) == ("rot", "high", 13)


def test_models_says_what_stands_in_for_a_name(call):
    assert "Use `mills`" in call("models", "EPIVEN")


def test_the_reference_page_is_in_step_with_the_declarations():
    page = Path(__file__).parents[2] / "docs" / "disease-models.md"
    assert page.read_text("utf-8") == reference_page(), (
        "run: cropsentry models --markdown > docs/disease-models.md"
    )
