"""Ingest and its brokers, on a thread and an event loop of their own so that nothing else holds them up."""

import asyncio
import secrets
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from typing import Any

from farm.clock import Clock
from sensors.ingest import Ingest
from sensors.payloads.decoder import Decoder
from sensors.settings import MqttSettings
from sensors.subscriber import Subscriber
from store.database import open_store


class Listener:
    """The ingest thread, as other threads see it."""

    def __init__(self, ingest: Ingest, main: Subscriber | None, others: list[Subscriber]) -> None:
        self._ingest, self._main, self._others = ingest, main, others
        self._loop = asyncio.get_running_loop()

    @property
    def trouble(self) -> str | None:
        """Why the farm's own sensors are not being heard. A further broker being away is not that."""
        if self._main and self._main.trouble:
            return f"broker {self._main.name}: {self._main.trouble}"
        return self.store_trouble

    @property
    def store_trouble(self) -> str | None:
        return self._ingest.trouble

    @property
    def brokers_away(self) -> dict[str, str]:
        return {each.name: each.trouble for each in self._others if each.trouble}

    async def store(self, topic: str, payload: bytes) -> None:
        """Take a message that came some other way, and return once it is stored."""

        async def receive() -> None:
            await self._ingest.receive(topic, payload).stored.wait()

        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(receive(), self._loop))


@asynccontextmanager
async def listening(
    state_dir: Path,
    settings: MqttSettings,
    decoder: Decoder,
    is_configured: Callable[[str], bool],
    clock: Clock,
) -> AsyncIterator[tuple[Listener, asyncio.Future[None]]]:
    """Gives the listener, and a future that ends early only if ingest has crashed."""
    started: Future[Listener] = Future()
    stopping = threading.Event()

    async def listen() -> None:
        async with AsyncExitStack() as stack:
            db = stack.enter_context(closing(open_store(state_dir)))
            ingest, client_id = Ingest(db, decoder, is_configured, clock, stopping), _client_id(state_dir)
            main = Subscriber(settings, client_id, ingest) if settings.host else None
            others = [
                Subscriber(each, f"{client_id}-{name}", ingest) for name, each in settings.brokers.items()
            ]
            if not main:
                from sensors.broker import embedded_broker

                await stack.enter_async_context(embedded_broker(settings, ingest))
            works = [ingest.keep_house(), *(each.run() for each in (main, *others) if each)]
            tasks = [asyncio.create_task(work) for work in (asyncio.to_thread(stopping.wait), *works)]
            started.set_result(Listener(ingest, main, others))
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            stopping.set()
            for task in tasks:  # in order, so that the last commit is still acknowledged
                task.cancel()
                await asyncio.wait([task])
            done.pop().result()

    thread = asyncio.ensure_future(asyncio.to_thread(asyncio.run, listen()))
    try:
        either: list[asyncio.Future[Any]] = [thread, asyncio.wrap_future(started)]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if thread.done():
            thread.result()
        yield started.result(), thread
    finally:
        stopping.set()
        await thread


def _client_id(state_dir: Path) -> str:
    """A broker keeps its queue under this name, so it lasts with the store and is no other gateway's."""
    path = state_dir / "mqtt-client-id"
    if not path.exists() or not path.stat().st_size:
        path.write_text(f"cropsentry-{secrets.token_hex(4)}")
    return path.read_text().strip()
