import json
from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from alerts import sms
from alerts.languages import PLACEHOLDER, SHIPPED, _read, catalogue, languages
from alerts.samples import samples
from alerts.wording import Words
from farm.crops import CROPS
from farm.diseases import DISEASES
from farm.errors import BadInput
from farm.news import Alarm, Kind, News, Priority
from gateway.config import Config
from tests.alerts.timeline import HOUR, NOON, NORTH, OWNER, configure, play

PLACE = {"timezone": "UTC", "latitude": 50, "longitude": 0}
LATIN = {"en", "es", "fr", "hi_Latn", "id", "pt", "sw"}
ADMINS = ("admin", "title.admin")


def news(field="north", disease="brown_spot", kind=Kind.WARNING, level=Alarm.WARNING):
    return News(field, disease, kind, level, Priority.ROUTINE, NOON, NOON + 6 * HOUR)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a" * 160, 1),
        ("a" * 161, 2),
        ("[" * 80, 1),
        ("[" * 153, 3),
        ("°" * 70, 1),
        ("ध" * 135, 3),
        ("🌾" * 36, 2),
    ],
    ids=lambda value: str(value)[:1],
)
def test_segments(text, count):
    assert sms.segments(text) == count


def test_accents_go_only_where_that_saves_money():
    assert sms.cheapest("tizón tardío, mañana, 2°C, é") == "tizon tardio, mañana, 2C, é"
    assert sms.cheapest("ज़मीन tizón") == "ज़मीन tizón"


def test_ten_languages_ship_and_english_names_everything():
    assert set(languages(None)) == LATIN | {"hi", "bn", "zh"}
    keys = {f"disease.{name}" for name in DISEASES} | {f"crop.{name}" for name in CROPS}
    assert keys <= catalogue("en", None, {}).keys()


@pytest.mark.parametrize("code", sorted(set(languages(None)) - {"en"}))
def test_each_catalogue_is_whole_and_marked(code):
    english, own = catalogue("en", None, {}), _read(SHIPPED / f"{code}.po", 0)
    assert "X-Machine-Translated: yes" in (SHIPPED / f"{code}.po").read_text()
    assert own.keys() == english.keys() - set(ADMINS)
    for key, text in own.items():
        assert set(PLACEHOLDER.findall(text)) == set(PLACEHOLDER.findall(english[key])), key


@pytest.mark.parametrize("now", [NOON, NOON + 8 * HOUR], ids=["today", "tomorrow"])
@pytest.mark.parametrize("code", languages(None))
def test_every_text_fits(code, now):
    fields = {f"lower-field-{number}": {"crop": crop} for number, crop in enumerate(CROPS)}
    rules = {name: {} for name in ("frost", "heat", "dry_soil")}
    words = Words(Config.model_validate({"farm": PLACE, "fields": fields, "rules": rules}), code, now)
    for label, text in samples(words):
        text = sms.cheapest(text)
        assert sms.segments(text) <= (1 if code == "en" else 2), label
        assert sms.is_gsm(text) == (code in LATIN), text
        assert "{" not in text


@given(
    st.lists(st.text(min_size=1, max_size=60), min_size=1, max_size=30, unique=True),
    st.lists(st.sampled_from([kind for kind in Kind if kind is not Kind.ADMIN]), min_size=1, max_size=4),
)
@example(["{what}\r\n\x1a" + "[" * 50], [Kind.USUAL])
def test_any_names_and_any_mix_of_news_fit_on_one_line(names, kinds):
    config = Config.model_validate({"farm": PLACE, "fields": {name: {"crop": "rice"} for name in names}})
    owed = [
        news(name, disease, kind) for name in names for disease, kind in zip(DISEASES, kinds, strict=False)
    ]
    text, held = Words(config, "en", NOON).fit(owed)
    plain = sms.cheapest(text)
    assert held
    assert sms.segments(plain) <= (1 if sms.is_gsm(plain) else 2)
    assert not set("\r\n\x1a\x1b\x00") & set(text)


def test_a_field_is_named_once_and_keeps_its_own_diseases():
    fields = {"north": {"crop": "rice"}, "hill": {"crop": "potato"}}
    words = Words(Config.model_validate({"farm": PLACE, "fields": fields}), "en", NOON)
    north = [news(), replace(news(disease="leaf_blast"), since=None, ahead=NOON + 6 * HOUR)]
    assert words.text(north) == (
        "North rice: brown spot weather since Mon night. Leaf blast weather likely Mon night. "
        "Check the crop today."
    )
    assert words.text([*north, news("hill", "late_blight"), news("hill", "early_blight")]) == (
        "North rice: brown spot, leaf blast risk. Hill potato: late blight, early blight risk. "
        "Check the crop today."
    )


def test_what_is_ahead_goes_before_the_days_do(tmp_path):
    diseases = ("bacterial_leaf_blight", "sheath_blight")
    old = [replace(news(disease=name, kind=Kind.REMINDER), ahead=NOON + 30 * HOUR) for name in diseases]
    new = [
        replace(news(disease=name), since=None, ahead=NOON + 6 * HOUR)
        for name in ("leaf_blast", "false_smut")
    ]
    assert Words(configure(tmp_path), "en", NOON).text(old + new) == (
        "North rice: leaf blast, false smut weather likely Mon night. "
        "Bacterial blight, sheath blight weather since Mon night. Check the crop today."
    )


def test_nothing_is_likely_yesterday(tmp_path):
    begun = replace(news(), since=None, ahead=NOON + 6 * HOUR)
    assert "weather likely Tue. " in Words(configure(tmp_path), "en", NOON + 18 * HOUR).text([begun])


def test_a_name_that_looks_like_a_placeholder_stays_as_it_is():
    config = Config.model_validate({"farm": PLACE, "fields": {"{what}": {"crop": "rice"}}})
    assert Words(config, "en", NOON).text([news("{what}")]).startswith("{what} rice: brown spot")


@pytest.mark.parametrize(("latitude", "longitude", "name"), [(0.3, 32.6, "mite"), (-9.4, 160, "mottle")])
def test_cgm(latitude, longitude, name):
    config = Config.model_validate({"farm": PLACE | {"latitude": latitude, "longitude": longitude}})
    text = Words(config, "en", NOON).text([news("a", "green_mottle", Kind.FOUND, Alarm.FOUND)])
    assert f"green {name} found" in text
    assert ("Do not spray" in text) == (name == "mite")


def test_one_file_adds_a_language_and_the_config_overrides_a_text(db, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/de.po").write_text('msgid "warning"\nmsgstr "{place}: {what}-Wetter seit {since}."')
    own = '[alerts]\nlocales = "own"\n[alerts.texts.de]\n"signs.brown_spot" = "Ruf an."'
    assert play(db, configure(tmp_path, NORTH + OWNER + 'language = "DE"\n' + own), "w") == [
        (0, "North rice: brown spot-Wetter seit Mo. Ruf an.")
    ]


@pytest.mark.parametrize(
    ("key", "text", "complaint"),
    [("warnin", "x", "unknown text"), ("warning", "{plase}", "did you mean 'place'")],
)
def test_a_bad_override_is_refused(tmp_path, key, text, complaint):
    with pytest.raises(BadInput, match=complaint):
        configure(tmp_path, f"[alerts.texts.en]\n{key} = {json.dumps(text)}")


def test_reminders_do_not_crowd_the_days_out_of_a_warning(tmp_path):
    old = ("brown_spot", "leaf_blast", "sheath_blight", "bacterial_leaf_blight")
    riders = [replace(news(disease=name, kind=Kind.REMINDER), rides=True, ahead=NOON) for name in old]
    text, held = Words(configure(tmp_path), "en", NOON).fit([*riders, news(disease="false_smut")])
    assert text.startswith("North rice: false smut weather since Mon night.")
    assert len(held) < 5


@pytest.mark.parametrize(
    ("zone", "latitude", "longitude", "time", "day"),
    [
        ("Asia/Kolkata", 20.3, 85.8, "2026-07-14 16:30", "today"),
        ("Asia/Kolkata", 20.3, 85.8, "2026-07-14 19:30", "tomorrow"),
        ("Asia/Kolkata", 20.3, 85.8, "2026-12-14 16:30", "tomorrow"),  # the sun sets at 17:10
        ("Asia/Kolkata", 20.3, 85.8, "2026-07-15 02:00", "today"),
        ("Europe/Dublin", 52.9, -6.9, "2026-06-21 19:30", "today"),
        ("America/Sao_Paulo", -30, -51.2, "2026-06-21 17:00", "tomorrow"),
        ("Europe/Oslo", 69.6, 19, "2026-06-21 23:00", "tomorrow"),  # it does not set
    ],
)
def test_nobody_is_sent_to_look_in_the_dark(zone, latitude, longitude, time, day):
    config = Config.model_validate({"farm": {"timezone": zone, "latitude": latitude, "longitude": longitude}})
    words = Words(config, "en", datetime.fromisoformat(time).replace(tzinfo=config.farm.timezone))
    assert f"Check leaves {day} for" in words.text([news("today")])
    assert words.text([news("today")]).startswith("Today: ")


@pytest.mark.parametrize("code", languages(None))
def test_each_language_says_tomorrow_in_the_evening(code):
    words = Words(Config.model_validate({"farm": PLACE}), code, NOON + 8 * HOUR)
    text = words.text([news(), news(disease="leaf_blast")]).lower()
    assert words.say("tomorrow") in text
    assert words.say("today") not in text


@pytest.mark.parametrize("code", languages(None))
def test_protection_is_not_put_off_until_tomorrow(code):
    words = Words(Config.model_validate({"farm": PLACE}), code, NOON + 8 * HOUR)
    words.texts["action.frost"] = words.say("action.warning")  # an admin's own, which says "today"
    for item in (news(disease="fire_blight"), news(disease="rule:frost", kind=Kind.RULE)):
        assert words.say("tomorrow") not in words.in_full(item).lower()
