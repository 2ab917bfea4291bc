"""Values from other people's implementations and publications."""

import csv
import json
from datetime import date, datetime, timedelta, timezone
from itertools import groupby
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from farm.clock import hour_of
from farm.weather import Weather
from forecaster.diseases.catalogue import MODELS
from forecaster.diseases.engine import rate_weather
from forecaster.diseases.hours import NOON, Hours
from forecaster.diseases.model import HUMIDITY, TEMPERATURE
from forecaster.diseases.models import apple_scab, early_blight, head_blight, late_blight, magarey, rice_blast
from forecaster.diseases.models.epirice import EPIDEMICS
from tests.forecaster.diseases.weathers import put, rate, steady, values

CULTIVARS = {"S": "susceptible", "MS": "moderately_susceptible", "MR": "moderately_resistant"}


@pytest.fixture
def cases(data):
    def read(name):
        with (data / "model-cases" / f"{name}.csv").open() as file:
            return list(csv.DictReader(file))

    return read


def column(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


def by(rows, *keys):
    return {key: list(group) for key, group in groupby(rows, lambda row: tuple(row[key] for key in keys))}


def test_wallin_and_tomcast_tables(cases):
    for name, table, score in [
        ("wallin_table", late_blight.SEVERITY_VALUES, "sv"),
        ("tomcast_table", early_blight.severity_table(), "dsv"),
    ]:
        rows = cases(name)
        assert (
            table(column(rows, "mean_temp_c"), column(rows, "hours")).tolist() == column(rows, score).tolist()
        )


def test_simcast_table(cases):
    for row in cases("simcast_table"):
        table = late_blight.BLIGHT_UNITS[CULTIVARS[row["cultivar"]]]
        assert table(float(row["mean_temp_c"]), int(row["hours"])) == int(row["blight_units"]), row


def test_blastam_verdicts(cases):
    rows = cases("blastam_verdict")
    inputs = (column(rows, name) for name in ("wet_hours", "wet_mean_temp_c", "mean_temp_5d_c"))
    found = [rice_blast.VERDICTS[index] for index in rice_blast.blastam_verdict(*inputs)]
    assert found == [row["verdict"] for row in rows]


def test_magarey(cases):
    keys = {"tmin": "min_temperature", "topt": "best_temperature", "tmax": "max_temperature"}
    keys |= {"wmin": "min_hours", "wmax": "max_hours"}
    for row in cases("magarey"):
        limits = {name: float(row[key]) for key, name in keys.items()}
        needed = magarey.hours_to_infect(column([row], "temp_c"), limits)
        assert needed == pytest.approx(float(row["required_wet_hours"]), abs=1e-6), row


def test_shah(cases):
    rows = cases("fhb_shah")
    for key, cultivar in {"VS": "very_susceptible", **CULTIVARS}.items():
        found = head_blight.shah_probability(column(rows, "rh_mean_14d_pct"), cultivar)
        assert found == pytest.approx(column(rows, key), abs=1e-6)


def test_maryblyt(cases):
    for rows in by(cases("maryblyt"), "season").values():
        weather = steady(len(rows))
        for day, row in enumerate(rows):
            put(weather, day, 0, 12, temperature=(float(row["tmin_f"]) - 32) / 1.8)
            put(weather, day, 12, 12, temperature=(float(row["tmax_f"]) - 32) / 1.8)
        potential = np.array(values(rate("maryblyt", weather, degree_hours="low_and_high")))
        assert potential * 1.98 == pytest.approx(column(rows, "degree_hours_f"), abs=1)


def test_epirice(cases):
    weathers = by(cases("weather_daily_rice"), "series")
    for (series, disease), rows in by(cases("epirice"), "series", "disease").items():
        daily = [column(weathers[series,], name) for name in ("temp_mean_c", "rh_mean_pct", "rain_mm")]
        epidemic = EPIDEMICS[disease]
        states = np.array(list(epidemic.run(epidemic.suitability(np.arange(120), *daily).tolist()))).T
        found = dict(
            zip(("healthy", "latent", "infectious", "removed", "new_infections"), states, strict=True)
        )
        weather = steady(120)
        for day, (temperature, humidity, rain) in enumerate(zip(*daily, strict=True)):
            put(weather, day, 0, 24, temperature=temperature, humidity=humidity, rain=rain / 24)
        found["intensity"] = np.array(values(rate(f"epirice_{disease}", weather)))
        found["diseased"] = states[1:4].sum(axis=0)
        found["audpc"] = np.trapezoid(found["intensity"])
        for name, figures in found.items():
            np.testing.assert_allclose(figures, column(rows, name), rtol=1e-6, atol=1e-9, err_msg=name)


def midwest(cases):
    """Each site's weather without its rain, which the cases ignore."""
    sites = {}
    for (site,), rows in by(cases("weather_hourly_2025"), "site").items():
        first = hour_of(datetime.fromisoformat(rows[0]["time"]).replace(tzinfo=timezone(timedelta(hours=-6))))
        series = {TEMPERATURE: column(rows, "temp_c")[None], HUMIDITY: column(rows, "rh_pct")[None]}
        sites[site] = Weather(range(first, first + len(rows)), series)
    return sites


def assert_season(model, weather, rows, name):
    days = {day.date: day.value for day in rate_weather(model, weather, ZoneInfo("America/Chicago")).days}
    rows = [row for row in rows if row[name]]
    assert len(rows) > 150
    found = [days[date.fromisoformat(row["date"])] for row in rows]
    assert found == pytest.approx(column(rows, name), abs=1e-5), name


def test_noon_days_of_real_seasons(cases):
    weathers = midwest(cases)
    models = {"wallin_sv": MODELS["blitecast"], "tomcast_dsv": MODELS["tomcast"]}
    models |= {
        f"simcast_bu_{key.lower()}": MODELS["simcast"].tuned(cultivar=name) for key, name in CULTIVARS.items()
    }
    for (site,), rows in by(cases("season_noon_days"), "site").items():
        for name, model in models.items():
            assert_season(model, weathers[site], rows, name)
        hours = Hours(weathers[site].series)
        assert hours.count(hours.wet, NOON)[0].tolist() == column(rows, "rh90_hours").tolist()
        assert hours.runs(hours.wet, NOON).longest()[0].tolist() == column(rows, "rh90_longest_run").tolist()
        mean = hours.mean(hours.temperature, NOON, hours.wet)[0]
        assert mean == pytest.approx(column(rows, "rh90_mean_temp_c"), abs=1e-5, nan_ok=True)


def older_pdays(low, high):
    """Wisconsin's older form, which has the low's rate in its last term."""
    return (
        early_blight.pdays(low, high)
        + 3 * (early_blight.growth_rate(low) - early_blight.growth_rate(high)) / 24
    )


def test_pdays_of_real_seasons(cases):
    weathers = midwest(cases)
    for (site,), rows in by(cases("season_pdays"), "site").items():
        assert_season(MODELS["pdays"], weathers[site], rows, "pdays")
        older = older_pdays(column(rows, "tmin_c"), column(rows, "tmax_c"))
        assert older == pytest.approx(column(rows, "pdays_tmin_variant"), abs=1e-5)


def yoshino_hours(constant_temp_c, dry_days_before, wet_run_hours, rain_mm):
    weather = steady(dry_days_before + 2, temperature=constant_temp_c)
    put(weather, dry_days_before, 0, wet_run_hours, humidity=95, rain=rain_mm)
    return rice_blast.infection_hours(Hours(weather.series))[0, 24 * dry_days_before :]


POINTS = {
    "wallin": lambda mean_temp_c, hours: late_blight.SEVERITY_VALUES(mean_temp_c, hours),
    "tomcast": lambda mean_temp_c, hours: early_blight.severity_table()(mean_temp_c, hours),
    "pdays_tmin_variant": lambda tmin_c, tmax_c: older_pdays(tmin_c, tmax_c),
    "ascospore_maturity_pct": lambda degree_days_c: apple_scab.maturity(degree_days_c),
    "yoshino_base_wet_hours": lambda temp_c: rice_blast.base_wet_hours(temp_c),
    "yoshino_first_infection_hour_of_run": lambda **inputs: yoshino_hours(**inputs).argmax() + 1,
    "yoshino_any_infection_hour": lambda **inputs: yoshino_hours(**inputs).any(),
}


def test_published_points(data):
    for point in json.loads((data / "model-cases" / "published_points.json").read_text()):
        found = float(POINTS[point["model"]](**point["input"]))
        assert abs(found - point["expected"]) <= point["tolerance"], point
