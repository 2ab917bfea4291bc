"""The daemon through faults of its own parts, in this process so that they can be made to fail."""

import asyncio
import socket
import threading
from contextlib import closing
from datetime import timedelta

import httpx
import pytest

from farm.clock import system_clock
from gateway.config import load_config
from gateway.daemon import hotline, monitor, porter, scheduler
from gateway.daemon.jobs import ASSESSING, Job
from gateway.daemon.lifecycle import Daemon
from gateway.daemon.scheduler import Runner, scheduled
from gateway.web import server
from sensors import listener
from sensors.ingest import Ingest
from store.database import FILE_NAME, open_store
from store.episodes import owed
from store.marks import marks, set_mark
from store.outbox import recent_messages
from store.sensors import list_sensors
from store.writer import LogWriter
from tests.peers import servers
from tests.peers.publisher import Publisher
from tests.peers.servers import wait_for
from tests.store.filling import add_readings, readings, root_page, wreck

OWNER = '[recipients.owner]\nphone = "+12025550123"\n'


class Farm(servers.Daemon):
    def __init__(self, folder):
        super().__init__(folder, config=OWNER)
        self.state = folder / "state"

    def run(self, scenario):
        async def live():
            self.loop = asyncio.get_running_loop()
            async with Daemon(load_config(self.config), system_clock).running() as self.daemon:
                await asyncio.to_thread(scenario)

        asyncio.run(live())

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result()

    def reload(self, old, new):
        self.config.write_text(self.config.read_text().replace(old, new))
        self.call(self.daemon.reload(lambda: load_config(self.config)))

    def problems(self):
        return " ".join(each.reason for each in hotline.ask(self.state).problems)

    def heard(self):
        with closing(open_store(self.state)) as db:
            return [sensor.name for sensor in list_sensors(db)]


@pytest.fixture
def farm(tmp_path, monkeypatch):
    for module in (listener, porter):
        monkeypatch.setattr(module, "RETRY_S", 0.05)
    monkeypatch.setattr("sensors.ingest.TRICKLE_WAIT_S", 0.05)
    return Farm(tmp_path)


def crash(*_):
    raise RuntimeError("a bug")


def test_ingest_starts_again_after_a_crash_and_loses_nothing(farm, monkeypatch):
    def scenario():
        with Publisher(farm.mqtt_port) as publisher:
            with monkeypatch.context() as broken:
                broken.setattr(LogWriter, "write", crash)
                broken.setattr(Ingest, "decode_with", crash)
                publisher.send("farm/a", {"rain": 1})
                wait_for(lambda: "ingest crashed" in farm.problems())
                assert (farm.health(), publisher.acknowledged) == (503, set())
            publisher.flush()
        assert (farm.health(), farm.heard()) == (200, ["a"])

    farm.run(scenario)


def test_the_web_server_starts_again_after_a_crash(farm, monkeypatch, caplog):
    async def crash_once(_):
        monkeypatch.undo()
        crash()

    monkeypatch.setattr(server._Server, "serve", lambda self, _: crash_once(self))
    farm.run(lambda: wait_for(farm.ready))
    assert "the web server crashed" in caplog.text


def test_a_failing_assessment_is_not_health_and_reaches_the_admins_list(farm, monkeypatch):
    def scenario():
        wait_for(lambda: farm.health() == 503)
        assert farm.problems() == "assessment fails: a bug"
        db = open_store(farm.state)
        wait_for(lambda: marks(db, "failing") == {"job assessment": "a bug"})
        assert farm.daemon.monitor.progresses()  # a restart would not help
        monkeypatch.undo()
        farm.call(farm.daemon.catch_up())
        assert (farm.health(), marks(db, "failing")) == (200, {})

    with closing(open_store(farm.state)) as db:
        set_mark(db, "failing", "job camera that was removed", "why")
    monkeypatch.setattr("gateway.daemon.assessor.assess", crash)
    farm.run(scenario)


@pytest.mark.parametrize("part", ["ingest", "job"])
def test_a_part_that_hangs_starves_the_watchdog(farm, monkeypatch, part):
    def scenario():
        wait_for(farm.ready)
        runner = next(each for each in farm.daemon.monitor.runners if each.job.name == "assessment")
        if part == "ingest":
            monkeypatch.setattr(monitor, "PULSE_S", 1)
            monkeypatch.setattr(monitor, "STALL_S", 1)
            monkeypatch.setattr("sensors.refusals.Refusals.save", lambda *_: release.wait())
        else:
            runner.job = Job("assessment", timedelta(seconds=1), lambda *_: release.wait(), **impatient)
        try:
            wait_for(lambda: farm.problems() in ("ingest has stalled", "assessment has hung"))
            assert (farm.daemon.monitor.progresses(), farm.health()) == (False, 503)
        finally:
            release.set()
        wait_for(lambda: farm.daemon.monitor.progresses() and farm.ready())

    release, impatient = threading.Event(), {"vital": True, "patience": timedelta(seconds=0.1)}
    farm.run(scenario)


def test_addresses_that_come_only_with_the_network_are_waited_for(farm, monkeypatch):
    def bind(self, address):
        if offline and self.family == socket.AF_INET:
            raise OSError(99, "Cannot assign requested address")
        return super(socket.socket, self).bind(address)

    def scenario():
        assert farm.problems().count("waiting for the network") == 1  # ingest and the pages, for one address
        assert not hotline.ask(farm.state).ready
        offline.clear()
        wait_for(farm.ready)
        assert farm.problems() == ""

    offline = [True]
    monkeypatch.setattr(socket.socket, "bind", bind)
    farm.run(scenario)


def test_a_reload_drops_no_connection_and_a_bad_one_changes_nothing(farm):
    def scenario():
        with Publisher(farm.mqtt_port) as publisher, socket.create_server(("127.0.0.1", 0)) as taken:
            drops = []
            publisher.client.on_disconnect = lambda *_: drops.append(1)
            farm.reload(
                OWNER, f'{OWNER}[sensors.pump]\ntopic = "shed"\nrain = {{ path = "mm", unit = "mm" }}\n'
            )
            good = farm.config.read_text()
            for old, new, why in (
                (f"port = {farm.port}", f"port = {taken.getsockname()[1]}", "cannot listen"),
                ("[farm]", 'state_dir = "other"\n[farm]', "takes a restart"),
                ("[farm]", "[farm", "not valid TOML"),
            ):
                farm.reload(old, new)
                assert why in farm.problems()
                assert httpx.get(f"{farm.url}/healthz", trust_env=False).status_code == 200
                farm.config.write_text(good)
            publisher.send("shed", {"mm": 1})
            publisher.flush()
            assert (farm.heard(), drops) == (["pump"], [])
        farm.reload("", "")
        assert farm.problems() == ""

    farm.run(scenario)


def told(db):
    return [news.detail for news in owed(db, "owner")] + [each.text for each in recent_messages(db)]


def test_a_store_that_is_garbage_at_start_is_set_aside(farm):
    def scenario():
        wait_for(lambda: "set aside" in farm.problems())
        assert farm.ready()

    farm.state.mkdir()
    (farm.state / FILE_NAME).write_bytes(garbage := b"garbage" * 999)
    farm.run(scenario)
    assert (farm.state / "set-aside/001-damaged" / FILE_NAME).read_bytes() == garbage
    assert "With no backup, some data is lost" in told(open_store(farm.state))[0]


def test_damage_while_running_is_mended_and_what_was_refused_comes_again(farm):
    def scenario():
        wait_for(lambda: list(farm.state.glob("backups/*.zip")))
        with closing(open_store(farm.state)) as db:
            db.wal_checkpoint(mode=3)
            wreck(farm.state, root_page(db, "sqlite_autoindex_series_1"))
            set_mark(db, "clock", "so that all read the disk again", 1)
        with Publisher(farm.mqtt_port) as publisher:
            publisher.send("farm/new", {"rain": 1})
            wait_for(lambda: farm.call(farm.daemon.mend()) or publisher.acknowledged)
        assert (farm.health(), farm.heard()) == (200, ["new", "old"])

    with closing(open_store(farm.state)) as db:
        add_readings(db, "old", range(99))
    farm.run(scenario)
    db = open_store(farm.state)
    assert len(readings(db, "old")) == 99
    assert "All its data was saved" in told(db)[0]


def test_a_heavy_job_waits_for_an_assessment(tmp_path):
    runner = Runner(Job("job", timedelta(1), lambda *_: None, waits=True), tmp_path, system_clock)
    with ASSESSING:
        (thread := threading.Thread(target=runner.run)).start()
        thread.join(0.2)
        assert not runner.health.runs
    thread.join()
    assert runner.health.runs == 1


@pytest.mark.parametrize("years", [-30, 30])
def test_jobs_go_on_when_the_clock_steps(tmp_path, monkeypatch, years):
    class Stepped(scheduler.datetime):
        @classmethod
        def now(cls, zone=None):
            return super().now(zone) + step

    async def live():
        nonlocal step
        runner = Runner(Job("job", timedelta(seconds=0.05), lambda *_: None), tmp_path, system_clock)
        async with scheduled([runner]):
            await asyncio.to_thread(wait_for, lambda: runner.health.runs)
            step, before = timedelta(days=365 * years), runner.health.runs
            await asyncio.to_thread(wait_for, lambda: runner.health.runs > before + 3)

    step = timedelta()
    monkeypatch.setattr("apscheduler.schedulers.base.datetime", Stepped)
    monkeypatch.setattr("farm.clock.datetime", Stepped)
    asyncio.run(live())
