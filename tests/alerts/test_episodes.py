import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alerts.post import post
from store.database import open_store, scratch_store
from store.decisions import decisions_at
from store.episodes import creditors
from store.outbox import recent_messages
from tests.alerts.timeline import (
    DAY,
    HOUR,
    NOON,
    NORTH,
    OWNER,
    POTATO,
    START,
    configure,
    play,
    risk,
    step,
    texts,
)


def fields(count):
    return "".join(f'[fields.f{number}]\ncrop = "rice"\n' for number in range(count))


@pytest.mark.parametrize(
    ("letters", "days"),
    [
        ("..........", []),
        ("..pp......", []),
        ("..ww......", [2]),
        ("..w.w.w...", [2]),  # hovering
        (".lw.l.l...", [1]),
        ("..w..........w.", [2, 13]),  # a second episode
        ("..wwSS.wS..", [2, 4]),  # worse, once
        ("......wwwwwwww.", [6, 13]),  # a reminder
        ("..wwwwww.....", [2]),  # none for what the first text covered
        ("..w?????????", [2]),
    ],
)
def test_days_on_which_a_text_goes(db, tmp_path, letters, days):
    assert [
        day for day, _ in play(db, configure(tmp_path, POTATO + OWNER), letters, hours=(8, 12, 16))
    ] == days


@pytest.mark.parametrize(("setting", "days"), [("", [0, 3, 15]), ('field_gap = "1d"', [0, 1, 11])])
def test_rice_is_told_more_sparingly_but_of_every_episode(db, tmp_path, setting, days):
    lines = {("north", "brown_spot"): "w..........w..........", ("north", "leaf_blast"): ".w" + "." * 20}
    sent = play(db, configure(tmp_path, f"{NORTH}{OWNER}[alerts]\n{setting}"), lines)
    assert [day for day, _ in sent] == days
    assert ["blast" in text for _, text in sent] == [False, True, False]


def test_the_text(db, tmp_path):
    ((_, text),) = play(db, configure(tmp_path), "wl", first=1)
    assert text == (
        "North rice: brown spot weather since Mon, more likely Wed. Check leaves today for oval brown spots."
    )


def test_old_infection_weather_is_history(db, tmp_path):
    assert play(db, configure(tmp_path), "ww.....", first=6) == []


def test_a_restart_repeats_nothing(tmp_path):
    config = configure(tmp_path)
    play(open_store(tmp_path / "state"), config, ".w")
    assert len(play(open_store(tmp_path / "state"), config, ".ww", first=1)) == 1


@pytest.mark.parametrize(("letters", "cleared"), [(".w.........", True), (".w?????????", False)])
def test_all_clear_needs_known_weather(db, tmp_path, letters, cleared):
    sent = play(db, configure(tmp_path, NORTH + OWNER + "[alerts]\nall_clear = true"), letters)
    assert [text for _, text in sent[1:]] == ["North rice: the brown spot weather has passed."] * cleared


def test_a_watch_goes_only_to_those_who_ask(db, tmp_path):
    play(
        db,
        configure(tmp_path, NORTH + OWNER + '[recipients.keen]\nphone = "+12025550124"\nwatch = true'),
        ".ppw",
    )
    sent = [(m.recipient, str(m.news[0].level)) for m in recent_messages(db)]
    assert sent == [("keen", "watch"), ("keen", "warning"), ("owner", "warning")]


def test_usual_weather_is_said_once_and_then_only_a_spell_that_stands_out(db, tmp_path):
    sent = play(db, configure(tmp_path), "w" * 50 + "WWW" + "w" * 20, first=20)
    assert [day for day, _ in sent] == [20, 51]
    assert "on most days" in sent[0][1]
    assert "unusually strong brown spot weather since Mon." in sent[1][1]  # two days before


def test_fields_and_diseases_due_together_share_a_text(db, tmp_path):
    lines = {(field, disease): ".w" for field in ("f0", "f1") for disease in ("brown_spot", "leaf_blast")}
    assert play(db, configure(tmp_path, fields(2) + OWNER), lines) == [
        (1, "F0, F1: brown spot, leaf blast weather since Tue. Check the crop today.")
    ]


def test_a_second_disease_within_hours_waits(db, tmp_path):
    config = configure(tmp_path, POTATO + OWNER)
    step(db, config, [risk("w")], NOON)
    step(db, config, [risk("w"), risk("w", disease="leaf_blast")], NOON + HOUR)
    assert len(texts(db)) == 1
    post(db, config, NOON + DAY)
    assert "leaf blast" in texts(db)[1][1]


def test_what_the_weekly_limit_holds_back_is_told_later(db, tmp_path):
    lines = {(f"f{n}", "brown_spot"): ("." * n + "w").ljust(10, ".") for n in range(4)}
    sent = play(db, configure(tmp_path, fields(4) + OWNER), lines, hours=(12, 13))
    assert [(day, text[:6]) for day, text in sent] == [(0, "F0 ric"), (1, "F1 ric"), (7, "F2, F3")]
    assert any("limit of 2" in each.reason for each in decisions_at(db, "f2", START + 4 * DAY))


def test_quiet_hours_delay(db, tmp_path):
    play(db, configure(tmp_path), "w", hours=(2, 5, 6, 7))
    assert [message.created.hour for message in recent_messages(db)] == [6]


def test_a_held_forecast_that_fails_is_never_sent_but_the_real_thing_is(db, tmp_path):
    config = configure(tmp_path)
    step(db, config, [risk("l")], START + 22 * HOUR)
    assert [day for day, _ in play(db, config, "..w", first=1)] == [2]


def test_a_withdrawn_forecast_leaves_no_text_about_what_was_already_told(db, tmp_path):
    config = configure(tmp_path, POTATO + OWNER)
    play(db, config, "wwww")
    step(db, config, [risk("wwww"), risk("...l", disease="leaf_blast")], START + 3 * DAY + 22 * HOUR)
    step(db, config, [risk("wwwww"), risk(".....", disease="leaf_blast")], NOON + 4 * DAY)
    step(db, config, [risk("wwwww....."), risk("." * 10, disease="leaf_blast")], NOON + 9 * DAY)
    assert len(texts(db)) == 1
    assert not creditors(db)


def test_a_second_episode_is_told_though_its_forecast_came_and_went(db, tmp_path):
    sent = play(db, configure(tmp_path), "w........l.w.......", hours=(12, 13))
    assert [(day, text[:40]) for day, text in sent] == [
        (0, "North rice: brown spot weather since Mon"),
        (14, "North rice: brown spot weather came Fri."),
    ]


def test_no_pace_holds_a_spell_until_it_is_long_past(db, tmp_path):
    sent = play(db, configure(tmp_path), "w........w......")
    assert [(day, text[:40]) for day, text in sent[1:]] == [(13, "North rice: brown spot weather came Wed.")]


@pytest.mark.parametrize(("letters", "days"), [("wS", [0]), ("w...w...SSS", [0, 14])])
def test_a_slow_pace_drops_only_a_worsening_that_the_last_text_covered(db, tmp_path, letters, days):
    assert [day for day, _ in play(db, configure(tmp_path), letters + "." * 12)] == days


def test_a_forecast_that_only_another_person_heard_does_not_hide_the_real_thing(db, tmp_path):
    other = '[recipients.other]\nphone = "+12025550124"\nfields = ["f2"]\n'
    lines = {"f0": "w........", "f1": ".w.......", "f2": "..l.w...."}
    play(db, configure(tmp_path, fields(3) + OWNER + other), {(f, "brown_spot"): s for f, s in lines.items()})
    assert [m.recipient for m in recent_messages(db) if m.news[0].field == "f2"] == ["other", "owner"]


def test_a_worsening_that_is_over_before_it_may_go_is_not_told(db, tmp_path):
    assert [day for day, _ in play(db, configure(tmp_path), "wS" + "." * 12)] == [0]


def test_a_second_text_within_a_day_is_logged_too(db, tmp_path):
    config, later = configure(tmp_path, POTATO + OWNER), START + DAY + 9 * HOUR
    step(db, config, [risk("w", disease="late_blight")], START + 18 * HOUR)
    step(db, config, [risk("wS", disease="late_blight")], later)
    assert len(texts(db)) == 2
    assert [each.time for each in decisions_at(db, "north", later) if each.recipient] == [later]


def test_a_long_spell_that_is_over_is_dated_by_its_end(db, tmp_path):
    ((_, text),) = play(db, configure(tmp_path), "wwww..", first=5)
    assert "weather came Thu." in text


def test_a_step_back_of_the_clock_does_not_silence_the_field(db, tmp_path):
    config = configure(tmp_path, POTATO + OWNER)
    play(db, config, "." * 400 + "w", first=400)
    assert [day for day, _ in play(db, config, "w........w")] == [400, 9]


@given(st.lists(st.text("....lwS?", min_size=24, max_size=24), min_size=1, max_size=5))
@settings(max_examples=12)
def test_the_weekly_limit_holds_and_nothing_is_lost(tmp_path_factory, lines):
    db, config = scratch_store(), configure(tmp_path_factory.mktemp("farm"), fields(5) + OWNER)
    play(db, config, {(f"f{n}", "brown_spot"): letters + "." * 9 for n, letters in enumerate(lines)})
    sent = recent_messages(db, -1)
    assert all(third.created - first.created > 7 * DAY for first, third in zip(sent, sent[2:], strict=False))
    assert not creditors(db)
    told = {news.field for message in sent for news in message.news}
    assert told >= {f"f{n}" for n, letters in enumerate(lines) if {"w", "S"} & set(letters)}
