"""Ingest's own decisions, with a clock in the test's hands."""

import asyncio
import threading
from datetime import UTC, datetime, timedelta

import pytest

from farm.clock import MINUTE, to_micros
from farm.quantities import Quantity
from farm.readings import Doubt
from sensors import stamps
from sensors.ingest import Ingest
from sensors.payloads.decoder import Decoder
from sensors.stream import DUPLICATE, RETAIN
from store import log, photos, writer
from store.readings import read
from store.sensors import list_refusals, list_sensors

NOW = datetime(2026, 7, 14, 6, tzinfo=UTC)
RAIN = b'{"rain": 0.2}'


class Gateway:
    def __init__(self, db):
        self.db, self.now, self.stopping = db, NOW, threading.Event()
        self.clock_error = timedelta()

    def clock(self):
        return self.now + self.clock_error

    def run(self, scenario):
        """One life of the daemon."""

        async def live():
            decoder = Decoder({}, UTC)
            ingest = Ingest(self.db, decoder, lambda name: name == "mine", self.clock, self.stopping)
            house = asyncio.create_task(ingest.keep_house())
            await asyncio.sleep(0)
            await scenario(ingest)
            house.cancel()
            await asyncio.wait([house])

        asyncio.run(live())

    def hear(self, *messages):
        async def scenario(ingest):
            for message in messages:
                ingest.receive(*message)

        self.run(scenario)

    def rain(self, sensor="a"):
        return read(self.db, sensor, Quantity.RAIN, -(2**62), 2**62)


@pytest.fixture
def gateway(db, tmp_path, monkeypatch):
    gateway = Gateway(db)
    monkeypatch.setattr(stamps, "SYNCHRONISED", tmp_path / "synchronised")
    monkeypatch.setattr(stamps, "_uptime", lambda: to_micros(gateway.now) - to_micros(NOW))
    return gateway


def test_a_flagged_duplicate_is_a_repeat_only_if_it_was_stored(gateway):
    gateway.hear(("farm/a", RAIN, 1), ("farm/a", RAIN, 2))
    log.pack(gateway.db)
    gateway.now += timedelta(seconds=9)
    gateway.hear(("farm/a", RAIN, 2, DUPLICATE), ("farm/a", RAIN, 3, DUPLICATE), ("farm/a", RAIN, 1))
    assert len(gateway.rain()) == 4


def test_a_radio_burst_counts_once_and_the_next_report_again(gateway):
    async def scenario(ingest):
        for seconds in (0, 0.1, 1, 30):
            gateway.now = NOW + timedelta(seconds=seconds)
            ingest.receive("rtl_433/pi/events", b'{"model": "Gauge", "id": 7, "rain_mm": 3}')
            await asyncio.sleep(0)

    gateway.run(scenario)
    times = read(gateway.db, "Gauge/7", Quantity.RAIN_TOTAL, 0, 2**62)["time"]
    assert times.tolist() == [to_micros(NOW), to_micros(NOW + timedelta(seconds=30))]


def test_native_messages_that_are_alike_all_count(gateway):
    gateway.hear(*[("farm/a", RAIN)] * 5)
    assert gateway.rain()["value"].tolist() == [0.2] * 5


def test_a_time_counted_back_from_arrival_does_not_make_a_repeat_news(gateway):
    pack = b'[{"bn": "a/", "n": "temperature", "u": "Cel", "t": -300, "v": 23}]'
    for flags in (0, DUPLICATE, RETAIN):
        gateway.hear(("senml/a", pack, 1, flags))
        gateway.now += timedelta(minutes=1)
    times = read(gateway.db, "a", Quantity.AIR_TEMPERATURE, 0, 2**62)["time"]
    assert times.tolist() == [to_micros(NOW - timedelta(seconds=300))]


def test_only_the_configured_topics_are_heard(gateway):
    async def scenario(ingest):
        for name in "abc":
            ingest.hearing(["farm/a", "$share/group/+/b"])(f"farm/{name}", RAIN, 1, 0)

    gateway.run(scenario)
    assert [sensor.name for sensor in list_sensors(gateway.db)] == ["a", "b"]


def test_a_retained_message_counts_only_with_a_time_of_its_own(gateway):
    dated = b'{"time": "2026-07-01T00:00:00Z", "rain": 3}'
    gateway.hear(("farm/a", RAIN, 1, RETAIN), ("farm/a", dated, 2, RETAIN))
    assert gateway.rain()["value"].tolist() == [3]


def test_a_retained_photo_is_refused_with_the_reason(gateway):
    gateway.hear(("farm/cam/photo", b"old", 1, RETAIN), ("farm/cam/photo", b"new", 2))
    assert [photo.image for photo in photos.next_queued(gateway.db, 9)] == [b"new"]
    assert ["retain" in refused.reason for refused in list_refusals(gateway.db)] == [True]


@pytest.mark.parametrize("time", ["1970-01-01T00:03:00Z", "2031-01-01T00:00:00Z"])
def test_arrival_counts_where_a_devices_clock_is_wrong(gateway, time):
    gateway.hear(("farm/a", b'{"time": "%s", "rain": 1}' % time.encode(), 1))
    assert gateway.rain().tolist() == [(to_micros(NOW), 1, 0)]


@pytest.mark.parametrize(("days", "doubt"), [(3, Doubt.NONE), (20_000, Doubt.GATEWAY_CLOCK)])
def test_readings_move_with_a_clock_that_booted_stale(gateway, monkeypatch, days, doubt):
    earlier = NOW - timedelta(days=3, seconds=1)
    gateway.hear(("farm/a", b'{"time": "%s", "rain": 7}' % earlier.isoformat().encode(), 1))
    gateway.clock_error = -timedelta(days=days)
    for id in (2, 3):  # the first is packed when the daemon starts again
        gateway.hear(("farm/a", RAIN, id))
        assert (to_micros(gateway.clock()), 0.2, doubt) in gateway.rain().tolist()
        gateway.now += timedelta(minutes=1)
        monkeypatch.setattr("sensors.ingest.PACK_EVERY_S", -1)
    gateway.clock_error = timedelta()
    gateway.hear()
    moved = [(to_micros(NOW) + minutes * MINUTE, 0.2, 0) for minutes in (0, 1)]
    assert gateway.rain().tolist() == [(to_micros(earlier), 7, 0), *moved]


def test_a_damaged_block_does_not_stop_new_readings(gateway, monkeypatch, caplog):
    gateway.hear(("farm/a", RAIN, 1))
    log.pack(gateway.db)
    gateway.db.execute("UPDATE blocks SET readings = x'00'")
    gateway.now += timedelta(minutes=1)
    gateway.hear(("farm/a", RAIN, 2))
    monkeypatch.setattr("sensors.ingest.PACK_EVERY_S", -1)
    gateway.hear(("farm/b", RAIN, 3))
    assert "cannot pack readings" in caplog.text
    assert len(gateway.rain("b")) == 1


def test_past_the_limit_of_sensors_the_known_ones_carry_on(gateway, monkeypatch):
    monkeypatch.setattr(writer, "MOST_SENSORS", 2)
    gateway.hear(*((f"farm/{name}", RAIN, id) for id, name in enumerate(["a", "b", "c", "mine", "a"], 1)))
    assert [sensor.name for sensor in list_sensors(gateway.db)] == ["a", "b", "mine"]
    assert len(gateway.rain()) == 2
    assert [refused.reason.split()[0] for refused in list_refusals(gateway.db)] == ["c"]


def test_a_sensor_that_floods_is_turned_away_for_a_while(gateway, monkeypatch):
    monkeypatch.setattr(writer, "MOST_READINGS", 5)
    monkeypatch.setattr("sensors.ingest.PACK_EVERY_S", -1)

    async def scenario(ingest):
        await asyncio.sleep(0.1)
        ingest.receive("farm/a", RAIN)
        ingest.receive("farm/b", RAIN)

    gateway.hear(*[("farm/a", RAIN)] * 6)
    gateway.now += timedelta(hours=11)
    gateway.run(scenario)
    assert (len(gateway.rain("a")), len(gateway.rain("b"))) == (6, 1)
    assert [(each.source, each.times) for each in list_refusals(gateway.db)] == [("a", 1)]
    gateway.now += timedelta(hours=2)
    gateway.run(scenario)
    assert len(gateway.rain("a")) == 7


@pytest.mark.parametrize("room_is_made", [True, False])
def test_a_full_disk_holds_acknowledgements_back(gateway, caplog, room_is_made):
    db, acknowledged = gateway.db, []
    db.pragma("max_page_count", db.pragma("page_count"))

    def an_admin_acts():
        acknowledged.append("not yet")
        db.pragma("max_page_count", 10**6) if room_is_made else gateway.stopping.set()

    async def scenario(ingest):
        ingest.after_commit.append(lambda: acknowledged.append(len(gateway.rain())))
        for id in range(1, 1001):
            ingest.receive("farm/a", RAIN, id)
        threading.Timer(0.1, an_admin_acts).start()
        await asyncio.sleep(0)

    gateway.run(scenario)
    assert acknowledged[:2] == (["not yet", 1000] if room_is_made else ["not yet"])
    assert caplog.text.count("disk is full") == 1


def test_a_devices_description_outlasts_a_restart(gateway):
    description = b"""{"stat_t": "shed/heat", "dev_cla": "temperature", "unit_of_meas": "\\u00b0F",
                       "dev": {"ids": "shed"}}"""
    gateway.hear(("homeassistant/sensor/shed/heat/config", description, 1))

    async def scenario(ingest):
        assert "shed/heat" in ingest.topics
        ingest.receive("shed/heat", b"50", 1)

    gateway.run(scenario)
    assert read(gateway.db, "shed", Quantity.AIR_TEMPERATURE, 0, 2**62)["value"].tolist() == [10]
