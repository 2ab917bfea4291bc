"""The embedded broker: amqtt, made to hold each acknowledgement until the message is stored."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hmac import compare_digest
from typing import Any

from amqtt.adapters import StreamReaderAdapter, StreamWriterAdapter
from amqtt.broker import Broker
from amqtt.errors import AMQTTError
from paho.mqtt.client import topic_matches_sub

from farm.errors import Failure
from sensors.ingest import Ingest
from sensors.settings import MqttSettings

logger = logging.getLogger(__name__)

LARGEST_PACKET = 41 * 2**20  # room for the largest photo


class _BoundedReader(StreamReaderAdapter):  # type: ignore[misc]
    async def read(self, n: int = -1) -> Any:
        if n > LARGEST_PACKET:
            logger.warning("hung up on a client that sent %d bytes; the limit is %d", n, LARGEST_PACKET)
            raise AMQTTError("packet too large")
        return await super().read(n)


class _Broker(Broker):  # type: ignore[misc]
    def __init__(self, settings: MqttSettings, ingest: Ingest) -> None:
        super().__init__({"listeners": {"default": {"type": "external"}}, "plugins": {}})
        self._settings, self._ingest = settings, ingest
        self.clients: set[asyncio.StreamWriter] = set()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # amqtt ignores MQTT's keepalive, so TCP's has to notice a sensor that lost power.
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self.clients.add(writer)
        try:
            await self.external_connected(_BoundedReader(reader), StreamWriterAdapter(writer), "default")
        except (OSError, EOFError, asyncio.CancelledError):
            pass  # a client that goes away is no news
        finally:
            self.clients.discard(writer)
            writer.close()

    async def _authenticate(self, session: Any, _: Any) -> bool:
        if not self._settings.password:
            return True
        wanted = f"{self._settings.username}\0{self._settings.password}"
        return compare_digest(f"{session.username}\0{session.password}".encode(), wanted.encode())

    async def _initialize_client_session(self, *arguments: Any) -> tuple[Any, Any]:
        handler, session = await super()._initialize_client_session(*arguments)
        acknowledge_and_forward, topics = handler.handle_publish, self._settings.topics

        async def handle_publish(packet: Any) -> None:
            if not topics or any(topic_matches_sub(each, packet.topic_name) for each in topics):
                payload, packet_id = bytes(packet.data or b""), packet.packet_id or 0
                batch = self._ingest.receive(packet.topic_name, payload, packet_id, packet.dup_flag)
                if packet.qos:
                    await batch.stored.wait()
            await acknowledge_and_forward(packet)

        handler.handle_publish = handle_publish
        return handler, session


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
