"""From records and stored weather to a text message."""

import json
import shutil
from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import pytest
from typer.testing import CliRunner

from farm.clock import HOUR, hour_of, start_of_hour
from farm.errors import BadInput
from farm.findings import Record
from farm.quantities import Quantity
from farm.readings import make_series
from farm.risks import Level
from farm.weather import Weather
from forecaster.diseases.engine import rate_weather
from forecaster.diseases.rating import rate_field
from forecaster.outbreaks import making
from forecaster.outbreaks.model import NETWORK, Learned, OutbreakCard, folder_of, ready_models
from forecaster.outbreaks.training import LEARNERS, train
from gateway.assessment import assess
from gateway.cli import build_app
from gateway.config import load_config
from gateway.training.scouting import Sources, read_cases
from store.database import open_store
from store.outbox import recent_messages
from store.readings import add_series
from store.records import add_record
from store.risks import latest_risks
from tests.forecaster.outbreaks import seasons

CONFIG = """
[farm]
name = "Valley Farm"
timezone = "UTC"
latitude = 53
longitude = 0

[fields.North]
crop = "potato"
planted = 2023-04-15
sensors = ["air"]

[fields.tunnel]
crop = "tomato"

[recipients.owner]
email = "owner@example.org"

[alerts.email]
host = "127.0.0.1"
from = "gateway@example.org"
"""
NOW = datetime(2023, 7, 10, 12, tzinfo=UTC)


def run(folder, *arguments):
    """In this process, which imports torch once for all the tests."""
    arguments = [*map(str, arguments), "--config", str(folder / "config.toml")]
    return CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False).stdout


def store(db, weather):
    for quantity, (values,) in weather.series.items():
        add_series(db, "air", quantity, make_series(np.array(weather.hours) * HOUR, values))


def write_visits(path, visits):
    path.write_text("date,field,disease,score\n" + "".join(",".join(map(str, v)) + "\n" for v in visits))
    return path


def recent(*damp):
    """Forty days up to now, the last of them as damp as this, and the rest dry."""
    weather = seasons.weather_of([0.1] * (40 - len(damp)) + [*damp], hour_of(NOW) + 12 - 40 * 24)
    return weather.during(range(weather.hours.start, hour_of(NOW)))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A farm that has learned from three years of replies, what the command printed, and the classifiers."""
    folder = tmp_path_factory.mktemp("farm")
    (folder / "config.toml").write_text(CONFIG)
    db = open_store(folder / "state")
    store(db, seasons.WEATHER)
    with db:
        for day, _, disease, score in seasons.visits():
            reply = ("seen", disease) if score else ("clear", None)
            add_record(db, Record("North", datetime.combine(day, time(9), UTC), *reply))
    db.close()
    made = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(making, "train", lambda *arguments: made.append(train(*arguments)) or made[-1])
        return folder, run(folder, "train", "outbreaks", "--at-least", "1"), *made


@pytest.fixture
def farm(trained, tmp_path):
    shutil.copytree(trained[0], tmp_path, dirs_exist_ok=True)
    return load_config(tmp_path / "config.toml")


@pytest.fixture
def folder(farm):
    return folder_of(farm.state_dir, "late_blight")


def test_every_classifier_finds_the_weather_that_the_calendar_cannot(trained, folder):
    card = OutbreakCard.read(folder)
    assert "It beats the calendar, and is enabled" in trained[1]
    assert card.crops == ("potato",)
    assert all(card.scores[kind]["mcc"]["value"] > 0.55 for kind in (*LEARNERS, "blend"))
    assert card.scores["calendar"]["mcc"]["value"] < 0.3


def test_the_daemon_gives_the_chances_that_training_did(trained, farm, folder):
    cases, learned = seasons.cases(), Learned(folder)
    odds = learned.card.usual_odds * np.exp(trained[2].score(cases))
    served = {
        day.date: day.value for day in rate_weather(learned.model, seasons.WEATHER, farm.farm.timezone).days
    }
    np.testing.assert_allclose([served[day] for day in cases.dates.tolist()], 100 * odds / (1 + odds), atol=1)


@pytest.mark.parametrize(("damp", "warns"), [(0.9, True), (0.1, False)])
def test_it_warns_like_any_other_model(farm, db, damp, warns):
    store(db, recent(*[damp] * 8))
    assess(db, farm, NOW)
    (risk,) = [risk for risk in latest_risks(db, "North") if risk.disease == "late_blight"]
    assert risk.model == "learned"
    assert risk.days[-1].date > NOW.date()
    assert risk.days[-1].probability is not None
    assert any("late blight" in message.text.lower() for message in recent_messages(db)) == warns


def test_the_chance_ahead_is_the_share_of_trajectories_that_turn_high(farm, folder):
    model, zone, now = Learned(folder).model, farm.farm.timezone, hour_of(NOW)
    chances = set()
    for past in np.linspace(0.25, 0.75, 8):
        whole = seasons.weather_of(
            [[past] * 39 + [past, *[damp] * 3] for damp in (0, 0, 0, 1)], now - 12 - 39 * 24
        )
        members = [Weather(whole.hours, {q: whole[q][i, None] for q in whole.series}) for i in range(4)]
        measured, ahead = members[0].during(range(whole.hours.start, now)), whole.during(range(now, now + 84))
        days = rate_field("North", farm.fields["North"], farm.farm, {}, measured, ahead, NOW, (), [model])[
            0
        ].days
        high = [rate_weather(model, member, zone).days[-1].level == Level.HIGH for member in members]
        assert (days[-1].date, days[-1].probability) == (date(2023, 7, 13), np.mean(high))
        chances.add(days[-1].probability)
    assert chances == {0, 0.25, 1}


def test_a_gap_of_days_does_not_blind_it(farm, folder):
    weather = recent(*[0.9] * 21)
    for values in weather.series.values():
        values[:, -24 * 9 : -24 * 6] = np.nan
    assert rate_weather(Learned(folder).model, weather, farm.farm.timezone).days[-2].level == Level.HIGH
    assert ready_models(farm.state_dir, weather, NOW)


def test_the_published_model_carries_on_where_the_learned_one_does_not_know(farm, folder, caplog):
    weather, winter = recent(), start_of_hour(seasons.START) + timedelta(50)
    assert not ready_models(farm.state_dir, weather.during(weather.hours[-24 * 10 :]), NOW)
    assert not ready_models(farm.state_dir, seasons.WEATHER, winter)
    (folder / NETWORK).write_bytes(b"spoilt")
    OutbreakCard.read(folder).write(folder)
    assert not ready_models(farm.state_dir, weather, NOW)
    assert "cannot load the model" in caplog.text


def test_a_model_learned_from_weekly_weather_is_served_hourly_weather(farm, folder):
    OutbreakCard.read(folder).model_copy(update={"period": 7}).write(folder)
    model = Learned(folder).model
    levels = [
        rate_weather(model, recent(*[damp] * 21), farm.farm.timezone).days[-2].level for damp in (0.1, 0.9)
    ]
    assert levels == [Level.LOW, Level.HIGH]


def test_models_lists_it(farm, tmp_path):
    rows = [json.loads(line) for line in run(tmp_path, "models", "--json").splitlines()]
    (row,) = [row for row in rows if row["name"] == "learned"]
    assert row["fields"] == [{"field": "North", "in_use": True, "lacks": []}]


def test_losing_to_the_calendar_withdraws_the_earlier_model(farm, tmp_path):
    records = write_visits(tmp_path / "visits.csv", seasons.visits(by_weather=False))
    printed = run(tmp_path, "train", "outbreaks", records, "--at-least", "1", "--model", "svm")
    assert "does not beat the calendar, and is not enabled" in printed
    assert "withdrawn" in printed
    assert not ready_models(farm.state_dir, recent(), NOW)


def test_several_diseases_are_scored_from_a_daily_table(tmp_path, caplog):
    (tmp_path / "config.toml").write_text(CONFIG)
    days = seasons.WEATHER[Quantity.AIR_TEMPERATURE].reshape(-1, 24)
    humidity = seasons.WEATHER[Quantity.RELATIVE_HUMIDITY].reshape(-1, 24).mean(axis=1)
    rows = [
        f"{seasons.FIRST + timedelta(i)},{day.min()},{day.max()},{humidity[i]}\n"
        for i, day in enumerate(days)
    ]
    (tmp_path / "daily.csv").write_text("date,tmin,tmax,rh\n" + "".join(rows))
    early = [visit._replace(disease="early_blight") for visit in seasons.visits(by_weather=False)]
    rare = [visit._replace(disease="root_rot") for visit in seasons.visits()[:9]]
    records = write_visits(tmp_path / "visits.csv", seasons.visits() + early + rare)
    options = ["--daily", tmp_path / "daily.csv", "--at-least", "1", "--model", "svm", "--json"]
    rows = [
        json.loads(line) for line in run(tmp_path, "evaluate", "outbreaks", records, *options).splitlines()
    ]
    assert [row["model"] for row in rows[:5]] == [
        "always yes",
        "calendar",
        "calendar + last",
        "published",
        "svm",
    ]
    assert rows[0]["sensitivity"]["value"] == 1
    assert rows[0]["negative_predictive_value"] is None
    assert {row["disease"]: row["beats_calendar"] for row in rows[4::5]} == {
        "early_blight": False,
        "late_blight": True,
    }
    assert "root_rot: too few records" in caplog.text


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ("north,late blite", [], "did you mean 'late_blight'"),
        ("nroth,late_blight", [], "there is no field 'nroth'"),
        ("tunnel,late_blight", [], "too few records"),
        ("north,late_blight", ["--rise", "1", "--at-least", "1"], "not both"),
        ("north,late_blight", ["--rise", "0"], "above 0"),
    ],
)
def test_a_slip_is_named(tmp_path, row, options, message):
    (tmp_path / "config.toml").write_text(CONFIG)
    records = write_visits(tmp_path / "visits.csv", [("2021-07-14", row, 1)])
    with pytest.raises(BadInput, match=message):
        run(tmp_path, "train", "outbreaks", records, *options)


def test_a_farm_with_no_replies_is_told_how_many_it_needs(tmp_path):
    (tmp_path / "config.toml").write_text(CONFIG)
    with pytest.raises(BadInput, match="needs 20 outbreaks, 20 visits without one"):
        run(tmp_path, "train", "outbreaks")


def test_a_field_with_no_readings_is_not_given_made_up_weather(tmp_path, caplog):
    (tmp_path / "config.toml").write_text(CONFIG)
    records = write_visits(tmp_path / "visits.csv", seasons.visits())
    with pytest.raises(BadInput, match="outbreaks: 0, so 20 more"):
        run(tmp_path, "train", "outbreaks", records, "--at-least", "1")
    assert "153 of 153 visits are left out, for want of weather" in caplog.text


def test_a_clear_field_counts_only_for_diseases_that_its_crop_can_get(db, tmp_path):
    others = [f'[fields.{crop}]\ncrop = "{crop}"\nsensors = ["air"]\n' for crop in ("rice", "potato")]
    (tmp_path / "config.toml").write_text(CONFIG + "".join(others))
    store(db, seasons.WEATHER)

    def count(field):
        clear = [(visit.day, field, "", 0) for visit in seasons.visits()]
        records = write_visits(tmp_path / "visits.csv", seasons.visits() + clear)
        sources = Sources(load_config(tmp_path / "config.toml"), records, None, None, None)
        return len(read_cases(sources, (), lead=3, at_least=1, rise=None)[0].outbreak)

    assert (count("rice"), count("potato")) == (153, 306)
