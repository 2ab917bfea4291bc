import json
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count

import httpx
import numpy as np
import pytest

from farm.clock import DAY, MINUTE, to_micros
from farm.news import Message, Priority
from farm.quantities import Quantity
from farm.readings import Reading, make_series
from farm.risks import DayRisk, Level, Reason, Risk
from store import log
from store.influx.copy import Copier
from store.influx.server import Server, Unavailable
from store.influx.settings import InfluxSettings
from store.outbox import add_message
from store.readings import add_series
from store.risks import save_risks
from store.writer import LogWriter
from tests.peers.channels import WebPeer
from tests.peers.servers import influxdb, victoria_metrics, wait_for

AIR = Quantity.AIR_TEMPERATURE
NOW = datetime.now(UTC).replace(microsecond=0)
WEEK = to_micros(NOW) - 8 * DAY + np.arange(7 * 1440) * MINUTE
VALUES = (15 + 5 * np.sin(np.arange(len(WEEK)) / 229)).round(1)
minutes = count()


@pytest.fixture
def influx(tmp_path):
    with influxdb(tmp_path, "max-body-size = 15000") as server:
        query(server, "CREATE DATABASE cropsentry")
        yield server


def url(server):
    return f"http://127.0.0.1:{server.port}"


def query(server, text, auth=None):
    form = {"db": "cropsentry", "q": text, "epoch": "u"}
    reply = httpx.post(f"{url(server)}/query", data=form, auth=auth, trust_env=False).raise_for_status()
    return [row for series in reply.json()["results"][0].get("series", []) for row in series["values"]]


def copy(db, server, **settings):
    """As a daemon that has just started would."""
    with closing(Copier(InfluxSettings(url=url(server), **settings), "Valley Farm")) as copier:
        for _ in range(5):
            copier.run(db, NOW + timedelta(minutes=next(minutes)))


def hear(db, sensor, time, value):
    with db:
        LogWriter(db, lambda _: False).write([([Reading(sensor, AIR, value, int(time))], 0)], [])


def test_it_catches_up_after_a_weeks_outage_and_follows_late_readings(db, influx):
    hear(db, "air", WEEK[0], VALUES[0])
    copy(db, influx)
    influx.stop()
    add_series(db, "air", AIR, make_series(WEEK, VALUES))
    with pytest.raises(Unavailable, match="cannot reach"):
        copy(db, influx)
    influx.start()
    copy(db, influx)
    hear(db, "air", WEEK[0] - MINUTE, 14.9)
    log.pack(db)
    copy(db, influx)
    rows = query(influx, "SELECT air_temperature FROM reading WHERE farm = 'Valley Farm' AND sensor = 'air'")
    assert rows == [[WEEK[0] - MINUTE, 14.9], *map(list, zip(WEEK, VALUES, strict=True))]


def test_a_spike_is_never_copied_and_a_real_leap_is_even_if_nothing_follows(db, influx):
    values = [20, 20.1, 20.2, 45, 20.3, 20.4, 20.5, 45, 45, 20.6, 20.7, 30, 30.1, 30.2, 30.3, 15]
    with closing(Copier(InfluxSettings(url=url(influx)), "Valley Farm")) as copier:
        for minute, value in enumerate(values):
            hear(db, "air", to_micros(now := NOW + timedelta(minutes=minute)), value)
            copier.run(db, now)
        copier.run(db, now + timedelta(hours=6))
    copied = [value for _, value in query(influx, "SELECT air_temperature FROM reading")]
    assert copied == [value for value in values if value != 45]


def test_risks_messages_and_odd_names_arrive_as_they_are(db, influx):
    name = 'north, "low"=1 é'
    day = DayRisk(NOW.date(), NOW, Level.HIGH, 7, Reason("wet"), 0.8, None, None)
    save_risks(db, [Risk(name, "late_blight", "hutton", Level.HIGH, (3, 7), [day])])
    for text in ('say "blight"\nreading a=1', "second"):
        add_message(db, Message("owner", "sms", "+12025550123", next(iter(Priority)), NOW, text))
    hear(db, name, WEEK[0], 20.0)
    add_series(db, name, AIR, make_series(WEEK[1:2], np.array([999.0])))
    copy(db, influx)
    assert query(influx, "SELECT sensor, air_temperature FROM reading") == [[WEEK[0], name, 20]]
    assert query(influx, 'SELECT "field", level, value, probability FROM risk') == [
        [to_micros(NOW), name, 2, 7, 0.8]
    ]
    messages = query(influx, "SELECT text FROM alert")
    assert [text for _, text in messages] == ['say "blight" reading a=1', "second"]
    assert "+1202" not in str(query(influx, "SELECT * FROM alert"))


def test_a_rejected_point_does_not_block_the_rest(db, influx, caplog):
    with closing(Server(InfluxSettings(url=url(influx)))) as server:
        server.greet(f"reading,farm=other rain=1i {WEEK[0]}000")
        server.write(["good value=1 1", "malformed", "good value=2 2"])
    add_series(db, "air", Quantity.RAIN, make_series(WEEK[:3], np.ones(3)))
    add_series(db, "air", AIR, make_series(WEEK[:3], VALUES[:3]))
    copy(db, influx)
    assert query(influx, "SELECT count(value) FROM good") == [[0, 2]]
    assert query(influx, "SELECT count(air_temperature) FROM reading") == [[0, 3]]
    assert "field type conflict" in caplog.text


def test_a_wrong_password_or_bucket_keeps_the_readings(db, tmp_path):
    with influxdb(tmp_path, "auth-enabled = true") as server:
        query(server, "CREATE USER farm WITH PASSWORD 'secret' WITH ALL PRIVILEGES")
        query(server, "CREATE DATABASE cropsentry", ("farm", "secret"))
        hear(db, "air", WEEK[0], 20.0)
        token = tmp_path / "token"
        token.write_text("farm:wrong")
        with pytest.raises(Unavailable, match=r"401.*check the token"):
            copy(db, server, token_file=token)
        token.write_text("farm:secret")
        with pytest.raises(Unavailable, match=r"404.*database not found"):
            copy(db, server, token_file=token, bucket="other")
        copy(db, server, token_file=token)
        assert query(server, "SELECT air_temperature FROM reading", ("farm", "secret")) == [[WEEK[0], 20]]


def test_a_new_server_gets_everything_even_if_it_is_victoria_metrics(db, influx, tmp_path):
    add_series(db, "air", AIR, make_series(WEEK, VALUES))
    copy(db, influx)
    with victoria_metrics(tmp_path) as server:
        copy(db, server)

        def stored():
            httpx.get(f"{url(server)}/internal/force_flush", trust_env=False)
            match = {"match[]": 'reading_air_temperature{farm="Valley Farm",sensor="air"}'}
            text = httpx.get(f"{url(server)}/api/v1/export", params=match, trust_env=False).text
            rows = [json.loads(line) for line in text.splitlines()]
            pairs = sorted(
                pair for row in rows for pair in zip(row["timestamps"], row["values"], strict=True)
            )
            return len(pairs) >= len(WEEK) and pairs

        assert wait_for(stored) == list(zip(WEEK // 1000, VALUES, strict=True))


def test_a_token_that_an_error_would_show_is_refused(tmp_path):
    (tmp_path / "token").write_text("farm\nsecret\n")
    with pytest.raises(ValueError, match="more than one line"):
        InfluxSettings(url="http://127.0.0.1:8086", token_file=tmp_path / "token")


@pytest.mark.parametrize(("scheme", "reason"), [("http", "web page"), ("https", "secure connection.*SSL")])
def test_another_kind_of_server_is_not_taken_to_have_stored_anything(db, scheme, reason):
    hear(db, "air", WEEK[0], 20.0)
    with WebPeer() as portal, pytest.raises(Unavailable, match=reason):
        Copier(InfluxSettings(url=f"{scheme}://127.0.0.1:{portal.port}"), "Valley Farm").run(db, NOW)


def test_readings_that_come_during_a_turn_wait_if_the_clock_has_gone_wrong(db, influx):
    def check_clock():
        if next(looks):
            raise RuntimeError

    looks = count()
    hear(db, "a", WEEK[0], 12.5)
    with (
        closing(Copier(InfluxSettings(url=url(influx)), "farm", check_clock)) as copier,
        pytest.raises(RuntimeError),
    ):
        copier.run(db, NOW)
    assert query(influx, "SELECT * FROM reading") == []
    copy(db, influx)
    assert len(query(influx, "SELECT * FROM reading")) == 1
