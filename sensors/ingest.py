"""From a message to a commit. Nothing is acknowledged until the batch that holds it is on disk."""

import asyncio
import logging
import re
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

import apsw

from farm.clock import Clock, from_micros, to_micros
from farm.errors import Failure
from farm.readings import Doubt, Reading, SensorState
from sensors.payloads.decoder import Decoder
from sensors.payloads.message import is_name
from sensors.payloads.topics import covers
from sensors.refusals import Refusals
from sensors.repeats import Repeats
from sensors.stamps import EARLIEST, Stamps
from sensors.stream import DUPLICATE, LARGEST_PUBLISH, RETAIN, Take
from store import log, photos
from store.damage import is_sign_of_damage
from store.database import Database
from store.sensors import list_descriptions, save_descriptions, save_states
from store.writer import DiskFull, LogWriter, check_room

logger = logging.getLogger(__name__)

# A fixed wait before each commit would throttle a burst, and none would wear the card out in a trickle.
TRICKLE_WAIT_S = 1.0
BURST_GAP_S = 0.05
BURST_MESSAGES = 10

PACK_EVERY_S = 3600
PACK_WHEN_IDLE, PACK_ANYWAY = 50_000, 400_000  # readings in the log


@dataclass
class Batch:
    count: int = 0  # of messages, whatever they held
    messages: list[tuple[list[Reading], int]] = field(default_factory=list)  # each with its arrival
    fingerprints: list[int] = field(default_factory=list)
    states: list[SensorState] = field(default_factory=list)
    descriptions: dict[str, bytes] = field(default_factory=dict)
    photos: list[tuple[str, datetime, bytes]] = field(default_factory=list)
    stored: asyncio.Event = field(default_factory=asyncio.Event)


class Ingest:
    """Lives on an event loop of its own, which a commit blocks: that is what holds publishers back."""

    def __init__(
        self,
        db: Database,
        decoder: Decoder,
        is_configured: Callable[[str], bool],
        clock: Clock,
        stopping: threading.Event,
    ) -> None:
        self.topics: list[str] = []  # grows as devices announce theirs
        self.after_commit: list[Callable[[], None]] = []
        self.trouble: str | None = None  # why nothing can be stored
        self.moved = time.monotonic()  # when it last made progress
        self.met_damage = False
        self._db, self._clock, self._stopping = db, clock, stopping
        self._is_configured = is_configured
        self._loop = asyncio.get_running_loop()
        self._writer = LogWriter(db, is_configured)
        self._repeats = Repeats(log.recent_fingerprints(db))
        self._refusals = Refusals()
        self.stamps = Stamps(db, to_micros(clock()))
        self._batch = Batch()
        self._now: int | None = None  # one look at the clock serves a whole turn of the loop
        self._timer: asyncio.TimerHandle | None = None
        self._committed = -BURST_GAP_S
        self._logged, self._packed = len(log.read_entries(db)), self._loop.time()
        self._closed = False
        self._crash: Exception | None = None
        self.decode_with(decoder)

    def decode_with(self, decoder: Decoder) -> None:
        # A backlog arrives ahead of the retained messages that say how to read it, and a cache may repeat.
        for topic, payload in [*list_descriptions(self._db), *self._batch.descriptions.items()]:
            decoder.decode(topic, payload, to_micros(self._clock()))
        self._decode = decoder.decode
        self.topics = list(dict.fromkeys([*self.topics, *decoder.topics]))
        if self.after_commit:
            self._commit()  # after which new topics are subscribed to

    def hearing(self, filters: Sequence[str]) -> Take:
        """`receive`, for these topics alone if any are given: a broker's session keeps earlier ones too."""
        filters = [re.sub(r"^\$(share/[^/]+|queue)/", "", each) for each in filters]

        @lru_cache(1024)
        def is_heard(topic: str) -> bool:
            return any(covers(each, topic) for each in filters)

        def take(topic: str, payload: bytes | None, packet_id: int, flags: int) -> Batch:
            return (
                self.receive(topic, payload, packet_id, flags) if is_heard(topic) else self.receive("", None)
            )

        return take if filters else self.receive

    def refuse(self, source: str, reason: str) -> None:
        self._refusals.add(source, reason, to_micros(self._clock()))

    def receive(self, topic: str, payload: bytes | None, packet_id: int = 0, flags: int = 0) -> Batch:
        """Take a message into the open batch. `packet_id` is 0 at QoS 0; no topic only holds a place."""
        batch, now = self._batch, self._now
        if now is None:
            now = self._now = to_micros(self._clock())
            self.stamps.watch(now)
            self._loop.call_soon(self._end_turn)
        batch.count += 1
        if payload is None:
            if topic:
                self.refuse(topic, f"the message is over the limit of {LARGEST_PUBLISH // 2**20} MiB")
            return batch

        if topic.endswith("/photo") and topic.startswith("farm/") and topic.count("/") == 2:
            if not is_name(camera := topic.split("/")[1]):
                self.refuse(topic, "this is no name for a camera")
            elif flags & RETAIN:
                self.refuse(topic, "a retained photo may be of any age; publish it without retain")
            elif payload and self._admit(topic, payload, packet_id, flags, now):
                batch.photos.append((camera, from_micros(now), payload))
            return batch

        decoded = self._decode(topic, payload, now)
        readings, relative, arrival = decoded.readings, decoded.relative, 0
        for reading in readings:
            if reading.time is None or relative:
                # A retained message may be years old, and does not say so.
                if flags & RETAIN or not self._admit(topic, payload, packet_id, flags, now):
                    readings = [each for each in readings if each.time is not None and not relative]
                elif (arrival := self.stamps.give(now)) < EARLIEST:
                    readings = [each._replace(doubt=each.doubt or Doubt.GATEWAY_CLOCK) for each in readings]
                break
        if readings:
            batch.messages.append((readings, arrival))
        batch.states += decoded.states
        if decoded.keep:
            batch.descriptions[topic] = payload
            self.topics += decoded.subscribe
        for sensor, reason in decoded.refusals:
            self._refusals.add(sensor or topic, reason, now)
        return batch

    async def keep_house(self) -> None:
        """Runs until cancelled, and then stores what is left."""
        try:
            while not self._crash:
                self.moved = time.monotonic()
                self.stamps.settle(self._clock)
                if not self._batch.count:
                    self._persist(self.stamps.mend)
                self._persist(self._refusals.save, self._db, to_micros(self._clock()))
                idle = self._loop.time() - self._committed > 10 * BURST_GAP_S
                overdue = self._loop.time() - self._packed > PACK_EVERY_S
                if overdue or self._logged >= (PACK_WHEN_IDLE if idle else PACK_ANYWAY):
                    await self._pack()
                await asyncio.sleep(0.5)
            raise self._crash
        finally:
            self._commit()
            self._persist(self._refusals.save, self._db)
            self._closed = True  # what still comes is not acknowledged, so it will come again

    def _admit(self, topic: str, payload: bytes, packet_id: int, flags: int, now: int) -> bool:
        fingerprint = self._repeats.admit(topic, payload, packet_id, bool(flags & DUPLICATE), now)
        if fingerprint is not None and packet_id:
            self._batch.fingerprints.append(fingerprint)
        return fingerprint is not None

    def _end_turn(self) -> None:
        self._now = None
        if self._batch.count >= BURST_MESSAGES or self._loop.time() - self._committed < BURST_GAP_S:
            self._commit()
        elif not self._timer:
            self._timer = self._loop.call_later(TRICKLE_WAIT_S, self._commit)

    def _commit(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, batch = None, self._batch
        has_news = batch.messages or batch.states or batch.descriptions or batch.photos
        try:
            if self._closed or (has_news and not self._persist(self._write, batch)):
                return
        except Exception as error:  # the event loop would only log it, and all would look well
            self._crash, self._closed = error, True
            return
        self._batch, self._committed = Batch(), self._loop.time()
        batch.stored.set()
        for acknowledge in self.after_commit:
            acknowledge()

    def _write(self, batch: Batch) -> None:
        check_room(self._db)
        self.stamps.save_if_due()
        with self._db:
            self._logged += self._writer.write(batch.messages, batch.fingerprints)
            if batch.states:
                save_states(self._db, (each for each in batch.states if each.sensor in self._writer.sensors))
            if batch.descriptions:
                save_descriptions(self._db, batch.descriptions)
            for camera, taken, image in batch.photos:
                photos.enqueue(self._db, camera, taken, image)
        while self._writer.turned_away:
            self.refuse(*self._writer.turned_away.pop())

    async def _pack(self) -> None:
        self._logged, self._packed = 0, self._loop.time()
        try:
            self.stamps.save()
            for _ in log.packing(self._db):
                self.moved = time.monotonic()
                await asyncio.sleep(0.001)  # messages come in between
            self._writer.find_floods(to_micros(self._clock()))
        except Exception as error:  # such as a damaged block, which must not stop new readings
            self.met_damage |= is_sign_of_damage(error)
            logger.error("cannot pack readings, so they stay in the log: %s", error)

    def _persist(self, write: Callable[..., None], *arguments: object) -> bool:
        """Try until it is stored, hearing nothing meanwhile. False if the daemon was stopped first."""
        while True:
            try:
                if self.trouble:
                    self._writer = LogWriter(self._db, self._is_configured)
                write(*arguments)
            except (apsw.Error, Failure, OSError) as error:
                if not self.trouble:
                    logger.error("cannot store readings, so none are acknowledged: %s", error)
                self.trouble = f"cannot store readings: {error}"
                self.met_damage |= is_sign_of_damage(error)
                if isinstance(error, DiskFull | apsw.FullError):  # which no restart would mend
                    self.moved = time.monotonic()
                if self._stopping.wait(1):
                    return False
            else:
                if self.trouble and not self._stopping.is_set():
                    logger.info("storing readings again")
                self.trouble = None
                return True
