"""Telling a repeat from news, for messages that carry no time."""

from collections import deque
from collections.abc import Iterable
from zlib import crc32

from farm.clock import SECOND
from store.log import FINGERPRINTS_KEPT

COPY_WINDOW = 2 * SECOND
MOST_TOPICS = 20_000


class Repeats:
    def __init__(self, stored: Iterable[int]) -> None:
        self._recent = deque(stored, FINGERPRINTS_KEPT)
        self._latest: dict[str, tuple[int, int]] = {}

    def admit(self, topic: str, payload: bytes, packet_id: int, duplicate: bool, now: int) -> int | None:
        """The fingerprint of a new message, or None for a repeat."""
        # A message that is sent again keeps its packet id; a new one with the same words has another.
        fingerprint = packet_id << 32 | crc32(payload, crc32(topic.encode()))
        if packet_id:
            if duplicate and fingerprint in self._recent:
                return None
            self._recent.append(fingerprint)
            return fingerprint
        if topic.startswith("farm/"):  # twice the same rain is two tips of the bucket
            return fingerprint
        # A radio sensor cannot hear whether it was heard, so it says everything several times.
        earlier, heard = self._latest.get(topic, (None, 0))
        if earlier == fingerprint and 0 <= now - heard < COPY_WINDOW:
            return None
        if len(self._latest) >= MOST_TOPICS:
            self._latest.clear()
        self._latest[topic] = fingerprint, now
        return fingerprint
