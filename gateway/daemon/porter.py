"""Keeping the web server up: through reloads, through a crash, and until its address has come."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from socket import socket

from fastapi import FastAPI

from farm.errors import Failure, awaits_network
from gateway.daemon.health import Problem
from gateway.settings import WebSettings
from gateway.web.server import open_port, serving

logger = logging.getLogger(__name__)

RETRY_S = 1


class Porter:
    def __init__(self, troubles: dict[str, Problem]) -> None:
        self._troubles = troubles
        self._port: socket | None = None
        self._address: tuple[str, int] | None = None

    def open(self, settings: WebSettings) -> None:
        """A port whose address is unchanged stays open, so that requests wait there during a reload."""
        if not self._port or self._address != (settings.listen, settings.port):
            self.close()
            try:
                self._port, self._address = open_port(settings), (settings.listen, settings.port)
            except Failure as error:
                if not awaits_network(error):
                    raise
                self._note(f"waiting for the network to give this machine the address {settings.listen}")

    def close(self) -> None:
        if self._port:
            self._port.close()
            self._port = None

    @asynccontextmanager
    async def serving(self, app: FastAPI, settings: WebSettings) -> AsyncIterator[None]:
        leave = asyncio.get_running_loop().create_future()
        task = asyncio.create_task(self._serve(app, settings, leave))
        try:
            yield
        finally:
            leave.set_result(None)
            await task

    async def _serve(self, app: FastAPI, settings: WebSettings, leave: "asyncio.Future[None]") -> None:
        while not leave.done():
            try:
                self.open(settings)
                if self._port:
                    async with serving(app, self._port, settings) as server:
                        self._troubles.pop("web", None)
                        await asyncio.wait([server, leave], return_when=asyncio.FIRST_COMPLETED)
            except Exception as error:
                self._note(f"the web server crashed, and starts again: {error}", error)
            await asyncio.wait([leave], timeout=RETRY_S)

    def _note(self, reason: str, error: Exception | None = None) -> None:
        if self._troubles.get("web") != (problem := Problem("web", reason)):
            logger.error("%s", reason, exc_info=error)
        self._troubles["web"] = problem
