"""The embedded broker: amqtt keeps the sessions and subscriptions, and ingest gets each message first."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hmac import compare_digest
from typing import Any

from amqtt.adapters import StreamWriterAdapter
from amqtt.broker import Broker

from farm.errors import Failure
from sensors.ingest import Ingest
from sensors.payloads.topics import covers
from sensors.settings import MqttSettings
from sensors.stream import QOS, RETAIN, Stream

logger = logging.getLogger(__name__)


class _Broker(Broker):  # type: ignore[misc]
    def __init__(self, settings: MqttSettings, ingest: Ingest) -> None:
        super().__init__({"listeners": {"default": {"type": "external"}}, "plugins": {}})
        self.settings, self.ingest = settings, ingest
        self.clients: set[asyncio.StreamWriter] = set()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # amqtt ignores MQTT's keepalive, so TCP's has to notice a sensor that lost power.
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        client = _Client(self, reader, writer)
        self.clients.add(writer)
        self.ingest.after_commit.append(client.acknowledge)
        try:
            await self.external_connected(client, StreamWriterAdapter(writer), "default")
        except (OSError, EOFError, asyncio.CancelledError):
            pass  # a client that goes away is no news
        finally:
            self.ingest.after_commit.remove(client.acknowledge)
            self.clients.discard(writer)
            writer.close()

    async def _authenticate(self, session: Any, _: Any) -> bool:
        if not self.settings.password:
            return True
        wanted = f"{self.settings.username}\0{self.settings.password}"
        return compare_digest(f"{session.username}\0{session.password}".encode(), wanted.encode())


class _Client:
    """What amqtt reads a client's packets from."""

    def __init__(self, broker: _Broker, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._broker, self._reader, self._writer = broker, reader, writer
        self._stream = Stream(self._take)
        self._to_forward: list[tuple[str, bytes, int]] = []

    def acknowledge(self) -> None:
        if (owed := self._stream.acknowledgements()) and not self._writer.is_closing():
            self._writer.write(owed)

    async def read(self, n: int) -> bytes:
        while n:
            data = self._stream.read(n)
            await self._forward()
            if data:
                return data
            await self._writer.drain()
            if not (received := await self._reader.read(2**16)):
                break
            self._stream.feed(received)
        return b""

    def feed_eof(self) -> None:
        self._reader.feed_eof()

    def _take(self, topic: str, payload: bytes | None, packet_id: int, flags: int) -> None:
        topics = self._broker.settings.topics
        heard = not topics or any(covers(each, topic) for each in topics)
        # Straight from its sender, a message is fresh even if it is to be retained.
        self._broker.ingest.receive(topic, payload if heard else None, packet_id, flags & ~RETAIN)
        if payload is not None and (flags & RETAIN or self._broker.subscriptions):
            self._to_forward.append((topic, payload, flags))

    async def _forward(self) -> None:
        messages, self._to_forward = self._to_forward, []
        for topic, payload, flags in messages:
            if flags & RETAIN:
                await self._broker.retain_message(None, topic, payload, (flags & QOS) >> 1)
            await self._broker.internal_message_broadcast(topic, payload)


@asynccontextmanager
async def embedded_broker(settings: MqttSettings, ingest: Ingest) -> AsyncIterator[None]:
    logging.getLogger("amqtt").setLevel(logging.CRITICAL)  # it reports each client's every stumble
    broker, address = _Broker(settings, ingest), f"{settings.listen}:{settings.tcp_port}"
    await broker.start()
    try:
        server = await asyncio.start_server(
            broker.serve, settings.listen, settings.tcp_port, ssl=settings.tls_context()
        )
    except OSError as error:
        raise Failure(
            f"the embedded broker cannot listen on {address}: {error.strerror}. "
            "To use a broker that is already there, set mqtt.host; otherwise change mqtt.port"
        ) from error
    logger.info("the embedded broker listens on %s", address)
    try:
        yield
    finally:
        server.close()
        for client in broker.clients:
            client.close()
