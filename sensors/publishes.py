"""One client's connection to the embedded broker, with its publishes taken out ahead of amqtt.

amqtt acknowledges a message once it is in memory, has no limit of size, and spends four tasks on each.
So publishes are stored and acknowledged here, and every other packet is passed on as it came.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from io import BytesIO

from paho.mqtt.client import PUBACK, PUBCOMP, PUBLISH, PUBREC, PUBREL

logger = logging.getLogger(__name__)

LARGEST_PUBLISH = 41 * 2**20  # room for the largest photo
LARGEST_OTHER = 2**18

# Takes the topic, payload, packet id and the header's flags.
Take = Callable[[str, bytes, int, int], Awaitable[None]]
DUPLICATE, QOS, RETAIN = 0b1000, 0b0110, 0b0001
_RECEIPTS = {0b0010: bytes([PUBACK, 2]), 0b0100: bytes([PUBREC, 2])}  # by QoS


class Connection:
    """The stream that amqtt reads. It reads past the first packet only from a client that has logged in."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, take: Take) -> None:
        self._reader, self._writer, self._take = reader, writer, take
        self._unread = bytearray()
        self._passed_on: BytesIO | None = None
        self._owed = bytearray()

    def acknowledge(self) -> None:
        """Call this when everything taken so far is stored."""
        if self._owed and not self._writer.is_closing():
            self._writer.write(self._owed)
            self._owed = bytearray()

    async def read(self, n: int = -1) -> bytes:
        while n:
            if self._passed_on and (data := self._passed_on.read(n)):
                return data
            if packet := self._next_packet():
                await self._handle(*packet)
            else:
                await self._writer.drain()
                if not (data := await self._reader.read(2**16)):
                    break
                self._unread += data
        return b""

    def feed_eof(self) -> None:
        self._reader.feed_eof()

    def _next_packet(self) -> tuple[bytes, int] | None:
        """A whole packet and where its body starts, if one has arrived."""
        unread, length = self._unread, 0
        for start, byte in enumerate(unread[1:5], 2):
            length |= (byte & 127) << 7 * (start - 2)
            limit = LARGEST_PUBLISH if self._passed_on and unread[0] & 0xF0 == PUBLISH else LARGEST_OTHER
            if length > limit or (start == 5 and byte > 127):
                logger.warning("hung up on a client whose packet is too large; the limit is %d bytes", limit)
                raise ConnectionAbortedError
            if byte <= 127 and len(unread) >= start + length:
                packet = bytes(unread[: start + length])
                del unread[: start + length]
                return packet, start
            if byte <= 127:
                break
        return None

    async def _handle(self, packet: bytes, start: int) -> None:
        kind, flags = packet[0] & 0xF0, packet[0] & 0x0F
        if not self._passed_on or kind not in (PUBLISH, PUBREL):
            self._passed_on = BytesIO(packet)
        elif kind == PUBREL:
            self._writer.write(bytes([PUBCOMP, 2]) + packet[start : start + 2])
        else:
            end = start + 2 + int.from_bytes(packet[start : start + 2])
            topic, packet_id = packet[start + 2 : end].decode(), packet[end : end + 2] if flags & QOS else b""
            if flags & QOS == QOS or end + len(packet_id) > len(packet) or "+" in topic or "#" in topic:
                raise ConnectionAbortedError  # it breaks the protocol
            await self._take(topic, packet[end + len(packet_id) :], int.from_bytes(packet_id), flags)
            if packet_id:
                self._owed += _RECEIPTS[flags & QOS] + packet_id
