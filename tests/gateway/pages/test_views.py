"""What the pages and the API say of a farm, through the real app and store."""

import re
import tomllib
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alerts.post import post
from farm.clock import to_micros
from farm.findings import Diagnosis
from farm.news import Alarm, Message, Priority, State
from farm.quantities import Quantity
from farm.readings import make_series
from farm.standings import Standing, Threat
from gateway.assessment import assess
from gateway.daemon.assessor import Assessor
from gateway.daemon.health import Health, Problem
from gateway.pages import charts
from gateway.views.weather import Band, Trace
from gateway.views.words import PageWords
from sensors.payloads.message import toml_key, toml_text
from store import photos, readings
from store.outbox import add_message, recent_messages
from store.records import records
from store.standings import save_standings
from tests.gateway.pages.valley import DAY, NOW

PAGES = ["/", "/fields/Hill", "/fields/West", "/diagnose", "/sensors", "/alerts", "/replay"]


def levels(farm):
    return {field["name"]: field["level"] for field in farm.web.get("/api/farm").json()["fields"]}


def field(farm, name):
    return farm.web.get(f"/api/fields/{name}").json()


def test_fields_come_gravest_first_with_why_and_what_to_do(farm):
    assert list(levels(farm).items()) == [
        ("North", "found"),
        ("Hill", "warning"),
        ("River", "unknown"),
        ("Terrace", "low"),
        ("West", "resting"),
    ]
    assert levels(farm) == {name: field(farm, name)["summary"]["level"] for name in farm.config.fields}
    page = farm.web.get("/?level=warning").text
    assert "Infection weather has occurred" in page
    assert "Check leaves today for dark, wet patches." in page
    assert "Terrace" not in page


@pytest.mark.parametrize("step", [timedelta(hours=3), -timedelta(hours=3)])
def test_a_stale_assessment_keeps_its_warnings_and_loses_its_calm(farm, step):
    farm.now += step
    assert (levels(farm)["Terrace"], levels(farm)["Hill"]) == ("unknown", "warning")
    terrace = field(farm, "Terrace")
    assert {concern["level"] for concern in terrace["summary"]["concerns"]} == {"unknown"}
    assert {day["probability"] for risk in terrace["risks"] for day in risk["days"]} == {None}
    for page in ("/", "/fields/Terrace"):
        assert "Out of date: the last assessment was Wed, Aug 12, 08:50" in farm.web.get(page).text


def test_a_field_that_cannot_be_assessed_says_why(farm):
    farm.configure('[fields.Bare]\ncrop = "rice"\n[fields.Fresh]\ncrop = "rice"\nsensors = ["north-air"]')
    shown = farm.web.get("/api/farm?level=unknown").json()["fields"]
    causes = {"River": "no_readings", "Bare": "no_sensor", "Fresh": "unassessed"}
    assert {each["name"]: each["blindness"] for each in shown} == causes
    assert {name: field(farm, name)["summary"]["blindness"] for name in causes} == causes


def test_readings_that_no_model_rates_are_not_called_missing(farm):
    for quantity, value in ((Quantity.AIR_TEMPERATURE, 20.0), (Quantity.RELATIVE_HUMIDITY, 60.0)):
        series = make_series(np.array([to_micros(NOW)]), np.array([value]))
        readings.add_series(farm.db, "first-day", quantity, series)
    farm.configure('[fields.Fresh]\ncrop = "rice"\nsensors = ["first-day"]')
    assess(farm.db, farm.config, NOW, ["Fresh"])
    assert (levels(farm)["Fresh"], field(farm, "Fresh")["summary"]["blindness"]) == ("unknown", "unrated")
    assert "Readings are coming" in farm.web.get("/").text


def test_a_disease_that_no_model_rates_is_not_low(farm):
    origin = photos.Origin("Terrace", "potato", None, NOW)
    photos.add_finding(farm.db, origin, Diagnosis("unsure", "black_leg", 0.5))
    assess(farm.db, farm.config, NOW, ["Terrace"])
    concerns = {each["subject"]: each["level"] for each in field(farm, "Terrace")["summary"]["concerns"]}
    assert (concerns["black_leg"], concerns["late_blight"]) == ("unknown", "low")
    for page in ("/?level=low", "/fields/Terrace"):
        assert re.search(
            "Not rated: [^<]*Black leg.*Late blight[^<]*: There is no", farm.web.get(page).text, re.S
        )


def test_a_crop_past_its_models_stages_is_not_said_to_have_fair_weather(farm):
    resting = Threat("late_blight", Alarm.NONE, "so it is", outlook="resting")
    save_standings(farm.db, [Standing("Terrace", (resting,), blind=False)], NOW)
    page = farm.web.get("/?level=low").text
    assert ("not at a stage" in page, "no infection weather" in page) == (True, False)


def test_every_page_tells_of_the_gateways_own_trouble(farm):
    assert "The gateway" not in farm.web.get("/").text
    farm.health = Health((Problem("sms", "texts to +12025550123 fail"),))
    assert "The gateway needs attention" in farm.web.get("/").text
    assert "2025550123" not in farm.web.get("/").text + farm.web.get("/healthz").text
    farm.health = Health((Problem("ingest", "the broker is away", vital=True),))
    for path in PAGES:
        assert re.search("warnings may be missed.*the broker is away", farm.web.get(path).text, re.S)


def test_a_farm_with_nobody_to_tell_says_so(farm):
    assert "Nobody will be told" not in farm.web.get("/").text
    farm.configure(**{"[recipients.owner]\nphone": "#"})
    assert "Nobody will be told" in farm.web.get("/").text


def test_rain_with_gaps_is_a_least_amount(farm):
    times = to_micros(NOW) - np.arange(3)[::-1] * 3_600_000_000
    readings.add_series(farm.db, "west-air", Quantity.RAIN, make_series(times, np.full(3, 2.0)))
    assert re.search(r"≥ \d+ <small>mm", farm.web.get("/fields/West").text)


def test_a_changed_label_is_assessed_at_once(farm):
    assessor, origin = Assessor(farm.config), photos.Origin("Terrace", "potato", None, NOW)
    id = photos.add_finding(farm.db, origin, Diagnosis("unsure", "late_blight", 0.5))
    for label, level in (("late_blight", "found"), ("healthy", "low")):
        farm.web.post(f"/photos/{id}", data={"disease": label})
        assessor.job.run(farm.db, NOW)
        assert levels(farm)["Terrace"] == level


def test_a_form_that_is_sent_twice_counts_once(farm):
    def send(kind):
        return farm.web.post(
            "/fields/Terrace", data={"kind": kind, "disease": "late_blight", "day": "2026-08-11"}
        )

    pages = [send(kind) for kind in ("clear", "seen", "seen", "sprayed")]
    assert [each.kind for each in records(farm.db, "Terrace")] == ["clear", "seen", "sprayed"]
    assert field(farm, "Terrace")["summary"]["level"] == "found"  # seen after the look, on the same day
    for _ in range(2):
        undo = {"field": "Terrace", "time": pages[1].url.params["noted"]}
        farm.web.post("/undo", data=undo).raise_for_status()
    assert [each.kind for each in records(farm.db, "Terrace")] == ["clear", "sprayed"]
    assert ["Saved." in farm.web.get(page.url).text for page in pages] == [True, False, False, True]


def test_a_passed_limit_is_a_warning(farm):
    farm.configure('[rules.frost]\nbelow = 30\nahead = "0h"\nfields = ["Terrace"]')
    assess(farm.db, farm.config, NOW, ["Terrace"])
    assert levels(farm)["Terrace"] == "warning"
    assert "Cover or water the crop now." in farm.web.get("/fields/Terrace").text


def test_measured_weather_runs_into_the_forecast(farm):
    traces = {name: field(farm, name)["weather"]["traces"][0] for name in ("Hill", "River")}
    band = traces["Hill"]["forecast"]
    assert abs(band["p50"][0] - traces["Hill"]["measured"][-1]) < 2
    assert all(low <= middle <= high for low, middle, high in zip(*band.values(), strict=True))
    assert traces["River"]["measured"][-6:] == [None] * 6
    farm.now += 2 * DAY
    assert field(farm, "Hill")["weather"]["traces"][0]["forecast"] is None


def test_a_sighting_shows_at_once_and_a_look_clears_it(farm):
    page = farm.web.post(
        "/fields/Terrace", data={"kind": "seen", "disease": "late_blight", "day": "2026-08-11"}
    )
    assert "A person saw it (Tue, Aug 11)" in page.text
    assert farm.web.post("/api/records", json={"field": "Terrace", "kind": "clear"}).status_code == 201
    terrace = field(farm, "Terrace")
    assert terrace["summary"]["level"] == "low"
    assert terrace["deeds"][5:7] == [["seen"], ["clear"]]
    mistake = {"field": "Terrace", "time": terrace["records"][0]["time"]}
    assert [farm.web.delete("/api/records", params=mistake).status_code for _ in range(2)] == [204, 404]
    assert field(farm, "Terrace")["summary"]["level"] == "found"


@pytest.mark.parametrize(
    ("path", "form", "status", "words"),
    [
        ("/fields/Terrace", {"kind": "seen", "disease": ""}, 422, "Name the disease"),
        ("/fields/Terrace", {"kind": "seen", "disease": "tungro"}, 422, "not a disease of this crop"),
        ("/fields/Terrace", {"kind": "sprayed", "day": "2026-08-13"}, 422, "in the future"),
        ("/fields/Terrace", {"kind": "sprayed", "day": "0001-01-01"}, 422, "not a date"),
        ("/fields/Nowhere", {"kind": "sprayed"}, 404, "no field"),
        ("/diagnose", {"of": "field:Hill"}, 422, "from 1 to 6 photos"),
        ("/photos/7", {"disease": "healthy"}, 404, "no finding"),
        ("/?page=0", None, 422, "Page"),
        (f"/photos?id={10**30}", None, 422, "less than"),
        ("/replay?field=Hill&disease=late_blight&dial.humidity=wet", None, 422, "give a number"),
        ("/replay?field=Hill&disease=late_blight&dial.humidity=900", None, 422, "100"),
        ("/replay?field=Hill&disease=late_blight&since=2030-01-01", None, 422, "in the past"),
        ("/static/..%2Frendering.py", None, 404, "Not Found"),
        ("/nowhere", None, 404, "Not Found"),
    ],
)
def test_a_bad_request_gets_a_page_that_says_why(farm, path, form, status, words):
    response = farm.web.request("POST" if form else "GET", path, data=form, headers={"Accept": "text/html"})
    assert (response.status_code, "<h1>That did not work" in response.text) == (status, True)
    assert words in response.text
    assert not records(farm.db, "Terrace")


def test_sensors_in_trouble_come_first_and_a_new_one_can_be_adopted(farm):
    devices = farm.web.get("/api/sensors").json()["devices"]
    assert [(each["name"], each["health"]) for each in devices[:5]] == [
        ("river-air", "silent"),
        ("west-air", "never_heard"),
        ("hill-air", "battery_low"),
        ("shed/pump/json", "refused"),
        ("terrace-soil", "new"),
    ]
    assert devices[3]["refused"]["reason"] == "it is not JSON"
    assert tomllib.loads(devices[4]["adopt"]) == {
        "fields": {"Terrace": {"sensors": ["terrace-air", "terrace-soil"]}}
    }
    [chosen] = farm.web.get("/api/sensors?search=SOIL&into=Hill").json()["devices"]
    assert chosen["adopt"].startswith("[fields.Hill]")


def test_a_stuck_sensor_is_faulty(farm):
    times = to_micros(NOW) - np.arange(60)[::-1] * 1_800_000_000
    readings.add_series(farm.db, "west-air", Quantity.AIR_TEMPERATURE, make_series(times, np.full(60, 21.0)))
    [device] = farm.web.get("/api/sensors?health=faulty").json()["devices"]
    assert (device["name"], device["values"][0]["fault"]) == ("west-air", "stuck")


@given(st.text(), st.text())
def test_any_name_makes_valid_config(key, value):
    assert tomllib.loads(f"{toml_key(key)} = {toml_text(value)}") == {key: value}


def test_alerts_say_why_they_were_sent_held_or_failed(farm):
    [first] = farm.web.get("/api/alerts").json()["messages"]
    assert {cause["why"] for cause in first["causes"]} == {
        "a person saw it",
        "infection weather has occurred",
    }

    farm.now = NOW + timedelta(hours=14)
    farm.web.post("/api/records", json={"field": "Terrace", "kind": "seen", "disease": "early_blight"})
    assess(farm.db, farm.config, farm.now, ["Terrace"])
    post(farm.db, farm.config, farm.now)
    held = farm.web.get("/api/alerts?lang=es").json()["held"]
    assert ("Terrace", "horas de silencio") in [(each["field"], each["reason"]) for each in held]

    [queued] = recent_messages(farm.db)
    add_message(farm.db, replace(queued, state=State.FAILED, reason=f"{queued.address} is not a mobile"))
    page = farm.web.get("/alerts?undelivered=1").text
    assert (page.count("<blockquote>"), "is not a mobile" in page, queued.address in page) == (1, True, False)


def test_paging_gives_everything_once(farm):
    with farm.db:
        for _ in range(44):
            add_message(farm.db, Message("owner", "sms", "+1", Priority.ROUTINE, NOW, "text"))
    ids, view = [], {"older": 10**6}
    while view["older"]:
        view = farm.web.get(f"/api/alerts?before={view['older']}").json()
        ids += [message["id"] for message in view["messages"]]
    assert ids == list(range(45, 0, -1))

    farm.configure("".join(f'[fields.f{number}]\ncrop = "rice"\n' for number in range(30)))
    names = [
        each["name"] for page in (1, 2, 3) for each in farm.web.get(f"/api/farm?page={page}").json()["fields"]
    ]
    assert sorted(names) == sorted(farm.config.fields)


def test_names_stay_text(farm):
    name = '<i>a/b?"#&'
    farm.configure(f"[fields.'{name}']\ncrop = 'rice'\ncameras = ['{name}']", Valley="<i>")
    readings.add_series(farm.db, "<i>x", Quantity.RAIN, make_series(np.array([to_micros(NOW)]), np.ones(1)))
    add_message(farm.db, Message(name, "sms", "+1", Priority.ROUTINE, NOW, name, reason=name))
    photos.add_finding(farm.db, photos.Origin(name, "rice", name, NOW), Diagnosis("unsure", name, 0.5, name))
    address = "/fields/%3Ci%3Ea%2Fb%3F%22%23%26"
    assert f'href="{address}"' in farm.web.get("/").text
    for path in (*PAGES, address, "/photos?id=1", '/sensors?search="><i>'):
        assert "<i>" not in farm.web.get(path).raise_for_status().text


def test_the_language_is_the_farms_until_a_browser_chooses(farm):
    farm.configure('language = "fr"')
    assert "mer. 12 août" in farm.web.get("/").text
    farm.configure('language = "fr"', latitude='language = "es"\nlatitude')
    assert "Parcelas" in farm.web.get("/?lang=klingon").text
    assert 'lang="es">Español</a>' in farm.web.get("/?lang=zh").text
    assert "8月12日" in farm.web.get("/").text
    assert farm.web.get("/api/farm?lang=klingon").status_code == 422


def test_openapi_types_every_answer(farm):
    paths = farm.web.get("/openapi.json").json()["paths"]
    assert {"/api/farm", "/api/fields/{name}", "/api/diagnose", "/api/sensors", "/api/replay"} <= set(paths)
    for path in [path for path in paths if path.startswith("/api/")]:
        for operation in [each for method, each in paths[path].items() if method != "delete"]:
            [(kind, content)] = min(operation["responses"].items())[1]["content"].items()
            assert kind == "image/jpeg" or "$ref" in str(content), path
            assert list(operation["responses"]["4XX"]["content"]) == ["application/json"], path


def test_a_chart_holds_every_value_and_shows_every_gap(farm):
    words = PageWords(farm.config, "en", NOW)

    @given(st.sampled_from(Quantity), st.lists(st.none() | st.floats(0, 100), min_size=1), st.floats(0, 100))
    def check(quantity, rest, first):
        values = [first, *rest]
        plot = charts.plot(Trace(quantity, "", values, Band([0], [50], [100]) if first > 50 else None), words)
        points = [point.split(",") for run in plot.line.replace("h0", "").split("M") for point in run.split()]
        assert [int(hour) for hour, _ in points] == [
            hour for hour, each in enumerate(values) if each is not None
        ]
        assert all(0 <= float(down) <= charts.HEIGHT for _, down in points)
        assert plot.line.count("M") == len(
            "".join("x" if each is not None else " " for each in values).split()
        )
        assert 2 <= len(plot.ticks) <= 6

    check()


@pytest.mark.parametrize("disease", ["early_blight", "root_rot"])
def test_a_sighting_that_is_taken_back_by_night_is_not_told_in_the_morning(farm, disease):
    farm.now = NOW + timedelta(hours=14)
    made = farm.web.post("/api/records", json={"field": "Terrace", "kind": "seen", "disease": disease}).json()
    assess(farm.db, farm.config, farm.now, ["Terrace"])
    farm.web.delete("/api/records", params=made).raise_for_status()
    assess(farm.db, farm.config, farm.now, ["Terrace"])
    post(farm.db, farm.config, NOW + DAY)
    assert "Terrace" not in farm.web.get("/alerts").text


@pytest.mark.parametrize(
    "body",
    ['{"field": NaN}', '{"field": "\\ud800", "kind": "seen"}', '{"field": "Hill", "kind": "seen"}', "["],
)
def test_every_refusal_of_the_api_has_the_shape_that_it_documents(farm, body):
    answer = farm.web.post("/api/records", content=body, headers={"Content-Type": "application/json"})
    assert answer.is_client_error
    assert isinstance(answer.json()["detail"], str)
    answers = farm.web.get("/openapi.json").json()["paths"]["/api/records"]["post"]["responses"]
    assert set(answers) == {"201", "4XX", "503"}
