"""The daemon: ingest, scheduled jobs and the web server, from start to stop."""

import asyncio
import gc
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from datetime import timedelta

import apsw

from farm.clock import Clock
from farm.errors import BadInput, Failure
from farm.memory import give_back
from gateway import alerting, outlook
from gateway.config import Config
from gateway.daemon import copying, hotline, upkeep
from gateway.daemon.assessor import Assessor
from gateway.daemon.health import Problem
from gateway.daemon.jobs import Job
from gateway.daemon.lock import sole_daemon
from gateway.daemon.monitor import Monitor
from gateway.daemon.networks import Networks
from gateway.daemon.porter import Porter
from gateway.daemon.scheduler import Runner, scheduled
from gateway.daemon.worker import Worker
from gateway.home_assistant import herald
from gateway.photos import jobs as photos
from gateway.ports import listen_on
from gateway.status.report import report
from gateway.web import app as web
from sensors.listener import Listener, listening
from sensors.payloads.decoder import Decoder
from store.damage import is_damaged

logger = logging.getLogger(__name__)

CHECK_GAP_S = 600  # after a false alarm of damage, since a check reads the whole store
GIVING_BACK = Job("giving memory back", timedelta(minutes=1), give_back)
# A reload leaves the old pages and clients behind in cycles, which Python would keep for months.
SWEEPING = Job("collecting garbage", timedelta(hours=6), lambda *_: gc.collect())


class Daemon:
    """A reload makes the jobs and the pages anew. Ingest goes on, unless `[mqtt]` has changed."""

    def __init__(self, config: Config, clock: Clock) -> None:
        self.config, self._clock = config, clock
        self.monitor = Monitor(config)
        self._ingest, self._work = AsyncExitStack(), AsyncExitStack()
        self._porter = Porter(self.monitor.troubles)
        self._turn = asyncio.Lock()  # one change at a time
        self._next_check = 0.0

    @asynccontextmanager
    async def running(self) -> AsyncIterator["Daemon"]:
        state_dir = self.config.state_dir
        async with AsyncExitStack() as stack:
            stack.enter_context(sole_daemon(state_dir))
            line = stack.enter_context(hotline.open_line(state_dir))
            stack.callback((await asyncio.start_unix_server(self._answer, sock=line)).close)
            stack.callback(self._porter.close)
            stack.push_async_callback(self._stop)
            if not upkeep.opens(self.config):
                with self.monitor.mending():
                    await asyncio.to_thread(upkeep.mend_store, self.config, self._clock())
            await self._start_ingest()
            await self._start_work(check_store=True)
            yield self

    async def reload(self, load: Callable[[], Config]) -> None:
        """Switch to a new config, or keep the old one if the new one is bad or cannot start."""
        async with self._turn:
            old = self.config
            try:
                await self._switch(_vetted(load(), old))
            except Exception as error:
                logger.error("keeping the old config: %s", error, exc_info=not isinstance(error, Failure))
                reason = f"the last reload was refused, so the old config runs: {error}"
                self.monitor.troubles["config"] = Problem("config", reason)
                if self.config is not old:  # should this fail too, the daemon ends, and systemd restarts it
                    await self._switch(old)
            else:
                self.monitor.troubles.pop("config", None)
                logger.info("reloaded the config")

    async def mend(self) -> None:
        """If anything has met signs of damage to the store, check it, and replace it if they are true."""
        parts: list[Runner | Listener] = [*self.monitor.runners, self._listener]
        if time.monotonic() < self._next_check or not any(part.met_damage for part in parts):
            return
        async with self._turn:
            with self.monitor.mending():
                await self._stop()
                if await asyncio.to_thread(is_damaged, self.config.state_dir):
                    await self._mend_store()
                else:
                    self._next_check = time.monotonic() + CHECK_GAP_S
                await self._start_ingest()
                await self._start_work()

    async def catch_up(self, rarest: timedelta = timedelta.max) -> None:
        """Run each job that repeats at least so often, now and in order. For a clock stepped by hand."""
        async with self._turn:
            self._assessor.hurry = True
            for runner in self.monitor.runners:
                if runner.job.every <= rarest:
                    await asyncio.to_thread(runner.run)

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """A command that gets no report reads the store itself, and so meets whatever is wrong with it."""
        with closing(writer), suppress(Failure, apsw.Error, OSError):
            question, health = (await reader.readline()).decode().strip(), self.monitor.health()
            if question == "health":
                writer.write(hotline.spell(health).encode())
            elif not self.monitor.is_mending:
                lines = report(self.config, health, self._clock(), as_json=question == "json")
                writer.write((await asyncio.to_thread("\n".join, lines)).encode(errors="replace"))

    async def _mend_store(self) -> None:
        try:
            await asyncio.to_thread(upkeep.mend_store, self.config, self._clock())
            self.monitor.troubles.pop("store", None)
        except Failure as error:  # such as a lack of room: what is sound of the old store is better than none
            logger.error("%s", error)
            self.monitor.troubles["store"] = Problem("store", str(error), vital=True)
            self._next_check = time.monotonic() + CHECK_GAP_S

    async def _switch(self, config: Config) -> None:
        await self._work.aclose()
        old, self.config = self.config, config
        self.monitor.config = config
        if config.mqtt != old.mqtt:
            await self._ingest.aclose()
            await self._start_ingest()
        elif (config.sensors, config.farm.timezone) != (old.sensors, old.farm.timezone):
            self._listener.renew_decoder()
        await self._start_work()

    async def _stop(self) -> None:
        try:
            await self._work.aclose()
        finally:
            await self._ingest.aclose()

    async def _start_ingest(self) -> None:
        config = self.config
        self._listener: Listener = await self._ingest.enter_async_context(
            listening(config.state_dir, config.mqtt, self._decoder, self._is_configured, self._clock)
        )
        self.monitor.listener = self._listener

    def _decoder(self) -> Decoder:
        return Decoder(self.config.sensors, self.config.farm.timezone)

    def _is_configured(self, sensor: str) -> bool:
        return sensor in self.config.sensors or any(
            sensor in each.sensors for each in self.config.fields.values()
        )

    async def _start_work(self, check_store: bool = False) -> None:
        config, work = self.config, self._work
        worker = work.enter_context(closing(Worker()))
        app = web.build_app(config, self._listener, worker, self.monitor.health, self._clock)
        self._porter.open(config.web)
        load = Networks(worker)
        self._assessor = Assessor(config, load, load.wake)
        jobs = [*photos.jobs(config, worker), *outlook.jobs(config, load), self._assessor.job]
        jobs += [*alerting.jobs(config, worker), *copying.jobs(config, self._listener), *web.jobs(app)]
        jobs += [*herald.jobs(config, self._listener), self.monitor.job, GIVING_BACK, SWEEPING]
        jobs += upkeep.Upkeep(config, check_store).jobs(jobs)
        self.monitor.runners = [Runner(job, config.state_dir, self._clock) for job in jobs]
        await work.enter_async_context(scheduled(self.monitor.runners))
        await work.enter_async_context(self._porter.serving(app, config.web))
        work.callback(worker.finish_within)  # a hung photo must not hold up a stop


def _vetted(new: Config, old: Config) -> Config:
    if new.state_dir != old.state_dir:
        raise BadInput("state_dir has changed, which takes a restart")
    # At boot, an address that the machine lacks is waited for. Now it is a slip of the hand.
    for address in {new.mqtt.listen, new.web.listen} - {old.mqtt.listen, old.web.listen}:
        try:
            listen_on(address, 0).close()
        except OSError as error:
            raise BadInput(f"cannot listen on {address}: {error.strerror}") from error
    return new
