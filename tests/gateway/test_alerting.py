import json
from contextlib import closing
from types import SimpleNamespace

from PIL import Image

from alerts.channels.table import routes
from alerts.courier import Courier
from farm.findings import Diagnosis, Finding
from gateway import pictures
from store.database import open_store
from store.outbox import recent_messages
from store.records import records
from tests.alerts.timeline import NOON, NORTH, OWNER, PHONE, configure, play
from tests.peers.channels import TOKEN, MailServer, Twilio
from tests.peers.publisher import Publisher
from tests.peers.servers import Daemon, wait_for

EMAIL = 'email = "owner@example.org"\n'


def test_a_frost_goes_out_once_through_a_kill_and_a_reply_is_heard(tmp_path):
    with Twilio() as twilio:
        twilio.faults = [5]  # taken, and answered too late
        settings = '[forecast]\nevery = "7d"\n[rules.frost]\n[alerts]\npoll_every = "1s"\nquiet_hours = []\n'
        with Daemon(tmp_path, config=NORTH + OWNER + settings + twilio.config(tmp_path)) as daemon:
            with Publisher(daemon.mqtt_port) as sensor:
                sensor.send("farm/air", {"air_temperature": -2})
                wait_for(lambda: twilio.texts, "the text")
            daemon.kill()
            daemon.start()
            with closing(open_store(tmp_path / "state")) as db:
                wait_for(lambda: recent_messages(db)[0].state != "queued", "the send to be confirmed")
            twilio.receive(PHONE, "status")
            wait_for(lambda: len(twilio.texts) > 1, "the answer")
            assert TOKEN not in daemon.log
    assert [text[:18] for _, text in twilio.texts] == ["North rice: frost ", "North rice: frost."]


def test_an_email_has_the_reasoning_the_chart_and_the_photo(db, tmp_path, monkeypatch):
    Image.new("RGB", (2000, 1500), "green").save(tmp_path / "state/leaf.jpg")
    found = [Finding(1, "north", "cam", NOON, Diagnosis("ok", "brown_spot", 0.93), "leaf.jpg")]
    for module in ("alerts.standing", "gateway.pictures"):
        monkeypatch.setattr(f"{module}.findings", lambda *_: found)
    worker = SimpleNamespace(run=lambda function, *arguments: function(*arguments))
    with MailServer() as server:
        config = configure(tmp_path, NORTH + OWNER + EMAIL + server.config())
        play(db, config, "w")
        ways = routes(config.alerts, "email")
        Courier(config, "email", ways, lambda db, m: pictures.pictures_for(config, worker, db, m)).run(
            db, NOON
        )
    (mail,) = server.mails
    assert mail["Subject"] == "North rice: brown spot found Mon"
    assert "photo from cam: brown_spot, ok, score 0.93" in mail.get_body(("plain",)).get_content()
    assert [part.get_content_subtype() for part in mail.walk() if part.get_content_maintype() == "image"] == [
        "png",
        "jpeg",
    ]


def test_test_alert(tmp_path, call):
    with Twilio() as twilio, MailServer() as server:
        configure(tmp_path, OWNER + EMAIL + twilio.config(tmp_path) + server.config())
        call("test-alert")
        assert (len(twilio.texts), len(server.mails)) == (1, 1)
        twilio.faults = [(401, 20003)]
        assert "check account_sid" in call("test-alert", "owner", status=1)


def test_without_a_channel_status_shows_the_text(tmp_path, call):
    configure(tmp_path)
    assert "not sent" in call("test-alert")
    shown = call("status")
    assert "logged" in shown
    assert "Valley: this is a test." in shown
    assert "north, -: unknown" in shown


def test_explain_a_message_and_a_silence(db, tmp_path, call):
    play(db, configure(tmp_path), ".lww")
    message = call("explain", "1")
    assert "infection weather is likely; told, as an episode has begun" in message
    assert "2026-06-03: chance of infection weather 80%" in message
    silence = call("explain", "North", "brown spot", "--at", "2026-06-04")
    assert "infection weather has occurred; already told, on 2026-06-02" in silence


def test_record(db, tmp_path, call):
    configure(tmp_path)
    assert call("record", "SEEN", "north", "Leaf blast", "--at", "2026-06-01") == (
        "North rice: leaf blast noted.\n"
    )
    assert "did you mean 'leaf_blast'" in call("record", "seen", "north", "leaf blst", status=2)
    assert [(record.time, record.kind, record.disease) for record in records(db, "north")] == [
        (NOON, "seen", "leaf_blast")
    ]


def test_preview_needs_no_config(call):
    rows = [json.loads(line) for line in call("preview", "--language", "SW", "--json").splitlines()]
    assert any("madoa ya kahawia" in row["text"] for row in rows)
