"""The port, and uvicorn on it."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from farm.errors import Failure
from gateway.ports import listen_on
from gateway.settings import WebSettings

MOST_CONNECTIONS = 256  # ingest needs file descriptors too
GREETING_S = 20


def open_port(settings: WebSettings) -> socket.socket:
    try:
        return listen_on(settings.listen, settings.port)
    except OSError as error:
        raise Failure(
            f"cannot listen on {settings.listen}:{settings.port}: {error.strerror}; change web.port"
        ) from error


class _Connection(H11Protocol):
    """uvicorn would take any number of connections, and wait for ever for a request's headers."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # asyncio does this only for sockets that it made. Without it, a body waits 40 ms behind its headers.
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._look = self.loop.call_later(GREETING_S, self._drop_if_idle, self.cycle)
        if len(self.connections) > MOST_CONNECTIONS:
            transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._look.cancel()
        super().connection_lost(exc)

    def _drop_if_idle(self, last_seen: object) -> None:
        if self.cycle is last_seen and (self.cycle is None or self.cycle.response_complete):
            self.transport.close()  # which still sends what a slow link has yet to take
        self._look = self.loop.call_later(GREETING_S, self._drop_if_idle, self.cycle)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.leave = asyncio.get_running_loop().create_future()

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second, to see whether it should leave."""
        while not (await self.on_tick(0) or self.leave.done()):  # which keeps the Date header current
            await asyncio.wait([self.leave], timeout=1)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are the daemon's


@asynccontextmanager
async def serving(
    app: ASGIApp, port: socket.socket, settings: WebSettings
) -> AsyncIterator[asyncio.Task[None]]:
    """The port stays open afterwards, so that no request is turned away during a reload."""
    tls = settings.tls
    server = _Server(
        uvicorn.Config(
            app,
            http=_Connection,
            ssl_context_factory=(lambda *_: tls) if tls else None,
            proxy_headers=bool(settings.url),
            forwarded_allow_ips=["127.0.0.0/8", "::1"],
            server_header=False,
            log_config=None,
            log_level=logging.ERROR,
            access_log=False,  # a path may hold a token
            lifespan="off",
            ws="none",
            # Without this, a connection made during a reload would stay with the old config.
            timeout_lame_duck=0.1,  # type: ignore[arg-type]
            timeout_graceful_shutdown=5,
        )
    )
    task = asyncio.create_task(server.serve([port.dup()]))
    try:
        yield task
    finally:
        server.leave.set_result(None)
        await task
