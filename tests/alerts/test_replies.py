import pytest

from alerts.channels.table import routes
from alerts.keywords import Command, parse
from alerts.replies import collect, receive
from farm.clock import system_clock
from farm.news import Reply
from store.records import records
from tests.alerts.timeline import DAY, NOON, NORTH, OWNER, PHONE, configure, play, texts

FIELDS = {name: name for name in ("north", "south", "plot-1", "plot-12", "clear water")}
DISEASES = {name: name for name in ("brown_spot", "leaf_blast", "neck_blast")}
SOUTH = '[fields.south]\ncrop = "potato"\n'


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("STATUS", ("status",)),
        ("staus?", ("status",)),
        (" Sprayed North. ", ("sprayed", "north")),
        ("nrth spraid", ("sprayed", "north")),
        ("I have sprayed the south field today", ("sprayed", "south")),
        ("seen brwn spot in north", ("seen", "north", "brown_spot")),
        ("SEEN plot 12 leaf blast", ("seen", "plot-12", "leaf_blast")),
        ("clear water sprayed", ("sprayed", "clear water")),
        ("all clear", ("clear",)),
        ("Stopp", ("stop",)),
        ("not sprayed", None),
        ("not sprayed north", None),
        ("no north sprayed", None),
        ("sprayed north?", None),
        ("sprayed plot 2", None),
        ("seen blast", None),
        ("stop north", None),
        ("shop", None),
        ("stat", None),
        ("", None),
        ("sprayed " * 10_000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_parse(text, command):
    assert parse(text, FIELDS, DISEASES) == (command and Command(*command))


def say(db, config, text, now=NOON):
    receive(db, config, Reply("", PHONE, text, None), now)
    return texts(db)[-1][1] if texts(db) else None


def test_what_is_unsaid_comes_from_the_last_warning_or_is_asked(db, tmp_path):
    config = configure(tmp_path, NORTH + SOUTH + OWNER)
    assert say(db, config, "sprayed") == "Which field? Reply like this: SPRAYED north"
    assert say(db, config, "seen south") == "Which disease? Reply like this: SEEN south late blight"
    play(db, config, "w")
    assert say(db, config, "seen") == "North rice: brown spot noted."
    assert [(record.kind, record.disease) for record in records(db, "north")] == [("seen", "brown_spot")]
    assert not records(db, "south")


def test_status_never_calls_the_unknown_low(db, tmp_path):
    config = configure(tmp_path, NORTH + SOUTH + OWNER)
    play(db, config, "w")
    assert say(db, config, "status") == "North rice: brown spot risk. South potato: risk unknown."
    play(db, config, "w....")
    assert say(db, config, "status north rice", NOON + 4 * DAY) == "North rice: low risk."


def test_a_farmer_reaches_only_their_own_fields(db, tmp_path):
    assert "Reply STATUS" in say(
        db, configure(tmp_path, NORTH + SOUTH + OWNER + 'fields = ["north"]'), "sprayed south"
    )
    assert not records(db, "south") + records(db, "north")


def test_stop_and_start(db, tmp_path):
    config = configure(tmp_path)
    say(db, config, "STOP")
    assert play(db, config, "w") == []
    assert say(db, config, "start") == "Texts are on again."
    assert "brown spot" in play(db, config, "ww", first=1)[-1][1]


def test_an_answering_machine_gets_one_answer(db, tmp_path):
    config = configure(tmp_path)
    for _ in range(3):
        say(db, config, "I am driving")
    assert len(texts(db)) == 1


def test_twilio_replies_count_once_and_only_from_known_numbers(db, tmp_path, twilio):
    config = configure(tmp_path, NORTH + OWNER + twilio.config(tmp_path))
    twilio.receive(PHONE, "sprayed")
    twilio.receive("+12025559999", "sprayed")
    for _ in range(2):
        collect(db, config, routes(config.alerts, "sms"), system_clock())
    assert len(records(db, "north")) == len(texts(db)) == 1


def test_a_field_may_have_no_in_its_name():
    fields = {"Plot No. 3": "three", "north": "north"}
    assert parse("sprayed plot no 3", fields, DISEASES) == Command("sprayed", "three")
    assert parse("no sprayed north", fields, DISEASES) is None
    assert parse("no sprayed", fields, DISEASES) is None
