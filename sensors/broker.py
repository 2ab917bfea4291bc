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
from sensors.publishes import DUPLICATE, QOS, RETAIN, Connection
from sensors.settings import MqttSettings

logger = logging.getLogger(__name__)


class _Broker(Broker):  # type: ignore[misc]
    def __init__(self, settings: MqttSettings, ingest: Ingest) -> None:
        super().__init__({"listeners": {"default": {"type": "external"}}, "plugins": {}})
        self._settings, self._ingest = settings, ingest
        self.clients: set[asyncio.StreamWriter] = set()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # amqtt ignores MQTT's keepalive, so TCP's has to notice a sensor that lost power.
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        connection = Connection(reader, writer, self._take)
        self.clients.add(writer)
        self._ingest.after_commit.append(connection.acknowledge)
        try:
            await self.external_connected(connection, StreamWriterAdapter(writer), "default")
        except (OSError, EOFError, asyncio.CancelledError):
            pass  # a client that goes away is no news
        finally:
            self._ingest.after_commit.remove(connection.acknowledge)
            self.clients.discard(writer)
            writer.close()

    async def _authenticate(self, session: Any, _: Any) -> bool:
        if not self._settings.password:
            return True
        wanted = f"{self._settings.username}\0{self._settings.password}"
        return compare_digest(f"{session.username}\0{session.password}".encode(), wanted.encode())

    async def _take(self, topic: str, payload: bytes, packet_id: int, flags: int) -> None:
        topics = self._settings.topics
        heard = not topics or any(covers(each, topic) for each in topics)
        # A message on another topic still takes its place in the batch, whose commit acknowledges it.
        self._ingest.receive(topic, payload if heard else None, packet_id, bool(flags & DUPLICATE))
        if flags & RETAIN:
            await self.retain_message(None, topic, payload, (flags & QOS) >> 1)
        if self.subscriptions:
            await self.internal_message_broadcast(topic, payload)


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
