from collections import namedtuple

import numpy as np
import pytest

from alerts import health
from alerts.digest import queue_digests
from alerts.heartbeat import heartbeat
from alerts.ledger import TIMEKEEPING
from alerts.post import post
from farm.clock import to_micros
from farm.errors import Failure
from farm.quantities import Quantity
from farm.readings import Doubt, SensorState, make_series
from gateway.alerting import check_health
from store.cameras import expect, note_photo
from store.marks import set_mark
from store.outbox import recent_messages
from store.readings import add_series
from store.sensors import save_states
from tests.alerts.timeline import DAY, HOUR, NOON, NORTH, OWNER, START, configure, play
from tests.peers.channels import WebPeer

CAMERA = 'cameras = ["cam"]\n'
EMAIL = 'email = "o@example.org"\n[alerts.email]\nhost = "127.0.0.1"\nfrom = "g@example.org"\n'
FULL = namedtuple("Usage", "total used free")(10**9, 10**9, 0)


@pytest.fixture(autouse=True)
def roomy_disk(monkeypatch):
    monkeypatch.setattr(health, "LOW_DISK_BYTES", 0)


def hear(db, time):
    reading = make_series(np.array([to_micros(time)]), np.array([20.0 + time.hour % 2]))
    add_series(db, "air", Quantity.AIR_TEMPERATURE, reading)


def watch(db, config, hours, leap=0 * HOUR, every=None):
    """The sensor reports `every` so many hours, by a clock of its own."""
    for hour in hours:
        if every and not hour % every:
            hear(db, NOON + hour * HOUR)
        check_health(config, db, now := NOON + hour * HOUR + leap)
        post(db, config, now)
    return [(message.recipient, message.channel, message.text) for message in recent_messages(db)]


def test_a_new_gateway_waits_a_day_for_its_sensors(db, tmp_path):
    config = configure(tmp_path)
    assert watch(db, config, range(24)) == []
    assert watch(db, config, range(24, 99)) == [
        ("owner", "sms", "Valley gateway: Sensor air has never been heard.")
    ]


def test_troubles_share_one_email_to_the_admin_alone(db, tmp_path):
    farmer = '[recipients.farmer]\nphone = "+12025550124"\n'
    config = configure(tmp_path, NORTH + CAMERA + farmer + OWNER + "admin = true\n" + EMAIL)
    hear(db, NOON - 3 * HOUR)
    hear(db, NOON - 2.5 * HOUR)
    expect(db, "cam", NOON - 2 * DAY - HOUR)
    save_states(db, [SensorState("air", battery_low=True)])
    ((recipient, channel, text),) = watch(db, config, range(30))
    assert (recipient, channel) == ("owner", "email")
    assert all(part in text for part in ("low battery", "silent since 01 Jun 09:30", "Camera cam"))


@pytest.mark.parametrize("leap", [3 * DAY, 3650 * DAY])
@pytest.mark.parametrize("every", [1, 6])
def test_a_clock_that_leaps_makes_no_device_silent(db, tmp_path, leap, every):
    config = configure(tmp_path, NORTH + CAMERA + OWNER)
    note_photo(db, "cam", NOON, None)
    watch(db, config, range(0, 13, every), every=every)
    set_mark(db, "failing", TIMEKEEPING, "check the clock" if leap > 365 * DAY else None)
    ((*_, text),) = watch(db, config, range(13, 50), leap, every)
    assert ("timekeeping fails" if leap > 365 * DAY else "air dates its readings in the past") in text
    assert "silent" not in text
    # What really dies meanwhile is still told.
    later = " ".join(text for *_, text in watch(db, config, range(50, 110, 2), leap)[1:])
    assert "air has been silent since 03 Jun" in later
    assert "Camera cam" in later


def test_after_a_power_cut_a_slow_sensor_gets_time_to_report(db, tmp_path):
    config = configure(tmp_path)
    watch(db, config, range(0, 25, 6), every=6)
    assert watch(db, config, range(97, 110), every=6) == []


def test_a_new_slow_sensor_is_not_silent_before_its_second_reading(db, tmp_path):
    assert watch(db, configure(tmp_path), range(26), every=12) == []


def test_many_failures_of_one_kind_hide_no_other(db, tmp_path):
    for what in [*(f"sms to {name}" for name in "abcd"), TIMEKEEPING]:
        set_mark(db, "failing", what, "why")
    ((*_, text),) = watch(db, configure(tmp_path, OWNER), [0, 1])
    assert text == "Valley gateway: sms to a fails: why. +3 like it. timekeeping fails: why."


@pytest.mark.parametrize("email", ["", EMAIL], ids=["sms", "email"])
def test_a_dead_bridge_is_one_message(db, tmp_path, email):
    names = [f"s{number}" for number in range(500)]
    watch(db, configure(tmp_path, NORTH.replace('["air"]', str(names)) + OWNER + email), [0, 12, 24, 30])
    (message,) = recent_messages(db)
    assert message.text == "Valley gateway: Sensor s0 has never been heard. +499 like it."
    assert ("Sensor s499 has" in message.details) == bool(email)


@pytest.mark.parametrize(("doubt", "count"), [(Doubt.SENTINEL, 1), (Doubt.GATEWAY_CLOCK, 0)])
def test_a_sensor_is_not_called_faulty_for_the_gateways_clock(db, tmp_path, doubt, count):
    readings = make_series(np.array([to_micros(NOON + n * HOUR) for n in range(2)]), np.array([20.0, 21.0]))
    readings["doubt"] = doubt
    add_series(db, "air", Quantity.AIR_TEMPERATURE, readings)
    assert ["seems faulty" in text for *_, text in watch(db, configure(tmp_path), [1, 2])] == [True] * count


def test_a_blip_is_not_told_and_failing_email_is_told_by_sms(db, tmp_path):
    config = configure(tmp_path, OWNER + EMAIL)
    for hour, fault in enumerate(["refused", None, "refused"]):
        set_mark(db, "failing", "email by smtp", fault)
        assert watch(db, config, [hour]) == []
    assert ("owner", "sms", "Valley gateway: email by smtp fails: refused.") in watch(db, config, [3])


def test_a_full_disk_is_told_at_once(db, tmp_path, monkeypatch):
    monkeypatch.setattr(health, "LOW_DISK_BYTES", 10**18)
    monkeypatch.setattr(health, "LOW_DISK_SHARE", 1.1)
    assert "The disk has only" in watch(db, configure(tmp_path, OWNER), [0])[0][2]


def test_a_full_disk_makes_no_sensor_silent(db, tmp_path, monkeypatch):
    config = configure(tmp_path)
    watch(db, config, range(3), every=1)
    with monkeypatch.context() as full:
        full.setattr("shutil.disk_usage", lambda _: FULL)
        watch(db, config, range(3, 30))
    ((*_, text),) = watch(db, config, range(30, 60), every=1)
    assert text == "Valley gateway: cannot store readings: the disk is full."


def test_heartbeat():
    with WebPeer() as peer:
        heartbeat(f"{peer.url}/s3cret")
    assert peer.requests[0].path == "/s3cret"
    with pytest.raises(Failure, match=r"^cannot reach heartbeat_url$"):
        heartbeat(f"{peer.url}/s3cret")


@pytest.mark.parametrize(("how_often", "count"), [("daily", 9), ("weekly", 2)])
def test_the_extension_worker_gets_digests_and_nothing_else(db, tmp_path, how_often, count):
    config = configure(tmp_path, NORTH + OWNER + f'alerts = false\ndigest = "{how_often}"\n' + EMAIL)
    play(db, config, "p")
    for hour in range(0, 9 * DAY // HOUR, 4):
        queue_digests(db, config, START + hour * HOUR)
    digests = recent_messages(db)
    assert [message.purpose for message in digests] == ["digest"] * count
    assert digests[0].details.startswith("North rice: brown spot possible.")
