import asyncio
import json
import math
from datetime import UTC, date, datetime

import numpy as np
import pytest

from farm.clock import format_time, hour_of, start_of_hour
from farm.errors import BadInput
from farm.quantities import Quantity
from farm.weather import Weather
from gateway import assessment
from gateway.daemon.lifecycle import Daemon
from gateway.replay import from_weather, replay
from sensors.loggers.weather import read_weather
from store.database import open_store
from store.outbox import recent_messages
from tests.alerts.timeline import HOUR, OWNER, configure
from tests.peers.publisher import Publisher
from tests.peers.servers import free_port

FIELD = '[fields.north]\ncrop = "potato"\nplanted = 2015-05-01\nsensors = ["air"]\n'
START = hour_of(datetime(2015, 6, 20, tzinfo=UTC))
FIRST, LAST = date(2015, 7, 1), date(2015, 7, 12)


@pytest.fixture(scope="module")
def weather(data):
    whole = read_weather(data / "weather/ie-oak-park.csv.gz").during(range(START, START + 23 * 24))
    return Weather(whole.hours, {q: whole[q] for q in (Quantity.AIR_TEMPERATURE, Quantity.RELATIVE_HUMIDITY)})


def sent(messages):
    return [(message.created, message.recipient, message.channel, message.text) for message in messages]


def readings(weather, hours):
    for hour in hours:
        values = {quantity: each[0, hour - START] for quantity, each in weather.series.items()}
        yield {
            "time": format_time(start_of_hour(hour)),
            **{q: v for q, v in values.items() if not math.isnan(v)},
        }


def test_the_daemon_and_replay_send_the_same_messages(tmp_path, weather, monkeypatch):
    monkeypatch.setattr("sensors.ingest.TRICKLE_WAIT_S", 0.01)
    ports = f'[mqtt]\nport = {free_port()}\n[web]\nport = {free_port()}\n[forecast]\nevery = "52w"\n'
    # The daemon's clock moves only from one assessment to the next, so nothing may be released in between.
    unheld = "[alerts]\nquiet_hours = []\ntexts_per_week = 9\n"
    config = configure(tmp_path, FIELD + OWNER + "admin = false\n" + ports + unheld)
    now = start_of_hour(START)

    async def run_daemon():
        nonlocal now
        async with Daemon(config, lambda: now).running() as daemon:
            await daemon.catch_up(HOUR / 60)  # so that its first assessment cannot meet half of the readings
            with await asyncio.to_thread(Publisher, config.mqtt.tcp_port) as sensor:
                known = START
                for hour in range(START + 11 * 24, weather.hours.stop, 12):
                    now = start_of_hour(hour)
                    for reading in readings(weather, range(known, known := hour)):
                        sensor.send("farm/air", reading)
                    await asyncio.to_thread(sensor.flush)
                    await daemon.catch_up(HOUR / 60)

    asyncio.run(run_daemon())
    replayed = replay(config, from_weather(weather), FIRST, LAST, every=12 * HOUR)
    assert len(replayed) >= 2
    assert sent(recent_messages(open_store(config.state_dir))) == sent(replayed)


def test_later_weather_changes_no_earlier_message(tmp_path, weather):
    config, cut = configure(tmp_path, FIELD + OWNER), START + 12 * 24 + 7
    whole = replay(config, from_weather(weather), FIRST, date(2015, 7, 3))
    partial = replay(config, from_weather(weather.during(range(START, cut))), FIRST)
    assert partial
    assert sent(partial) == sent(message for message in whole if hour_of(message.created) <= cut)


def test_a_broken_forecast_does_not_silence_measured_weather(tmp_path, weather, monkeypatch):
    monkeypatch.setattr(assessment, "weather_ahead", lambda *_: 1 / 0)
    messages = replay(configure(tmp_path, FIELD + OWNER), from_weather(weather), FIRST, date(2015, 7, 3))
    assert "late blight weather since" in messages[0].text


def test_a_frost_between_two_assessments_is_told_within_the_hour(tmp_path):
    hours = range(START, START + 12)
    chill = np.array([[9, 8, 7, 6, 4, -1, -1, 3, 6, 7, 8, 9.0]])
    past = from_weather(Weather(hours, {Quantity.AIR_TEMPERATURE: chill}))
    config = configure(tmp_path, FIELD + '[rules.frost]\nahead = "0h"\n' + OWNER)
    (message,) = replay(config, past, every=24 * HOUR)
    assert (hour_of(message.created), "frost" in message.text) == (START + 6, True)


def test_the_command_can_take_one_field_of_many(tmp_path, cropsentry):
    configure(tmp_path, FIELD + FIELD.replace("north", "south") + "[rules.frost]\n" + OWNER)
    hours = (format_time(start_of_hour(hour)) for hour in range(START, START + 12))
    (tmp_path / "cold.csv").write_text("time,air_temperature\n" + "".join(f"{hour},-1\n" for hour in hours))
    told = cropsentry("replay", "cold.csv", "--field", "south", "--json").stdout.splitlines()
    assert {(row["field"], row["disease"]) for row in map(json.loads, told)} == {("south", "frost")}


def test_the_command(tmp_path, weather, call):
    rows = [",".join(map(str, reading.values())) for reading in readings(weather, weather.hours)]
    (tmp_path / "past.csv").write_text("time,air_temperature,relative_humidity\n" + "\n".join(rows))
    configure(tmp_path, FIELD + OWNER + "[diseases.late_blight]\nenabled = false")
    (tmp_path / "config.toml").rename(tmp_path / "other.toml")
    configure(tmp_path, FIELD + OWNER + 'email = "o@example.org"')
    days = "--since", FIRST, "--until", "2015-07-03"

    lines = [json.loads(line) for line in call("replay", "past.csv", *days, "--json").splitlines()]
    assert [(row["field"], row["disease"], row["level"], row["channel"]) for row in lines] == [
        ("north", "late_blight", "warning", channel) for channel in ("sms", "email")
    ]
    assert list(lines[0]) == ["time", "field", "disease", "level", "recipient", "channel", "text"]
    assert not (tmp_path / "state").exists()

    call("import", "past.csv", "--sensor", "air")
    shown = call("replay", *days, "--compare", "other.toml", "--outbreak", "2015-07-12,late blight")
    assert f"(only config.toml): {lines[0]['text']}" in shown
    lead = 12 - int(lines[0]["time"][8:10])
    assert shown.splitlines()[-1].split()[-2:] == [str(lead), "none"]


def test_days_that_the_weather_lacks_are_refused(tmp_path, weather):
    with pytest.raises(BadInput, match="leave no day"):
        replay(configure(tmp_path, FIELD + OWNER), from_weather(weather), date(2016, 1, 1))
