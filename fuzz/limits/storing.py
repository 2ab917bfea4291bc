"""What ingest will store: sensors, floods, waiting photos, and readings on a disk that is nearly full."""

import asyncio
import ctypes
import logging
import os
import shutil
import threading
from contextlib import asynccontextmanager
from datetime import UTC
from pathlib import Path

from farm.clock import system_clock
from farm.errors import BadInput
from fuzz.limits import Limit, expect, size_in
from sensors.ingest import Ingest
from sensors.payloads.decoder import Decoder
from store import photos, writer
from store.database import open_store
from store.sensors import list_refusals, list_sensors

RAIN = b'{"rain": 0}'
NEW_USER_AND_MOUNTS = 0x1002_0000


@asynccontextmanager
async def ingesting(folder):
    logging.disable(logging.ERROR)
    db, stopping = open_store(folder), threading.Event()
    stopping.set()  # so that a write that fails is not tried again
    ingest = Ingest(db, Decoder({}, UTC), lambda _: False, system_clock, stopping)
    house = asyncio.create_task(ingest.keep_house())
    await asyncio.sleep(0)
    yield db, ingest
    house.cancel()
    await asyncio.wait([house])


def hear(folder, messages, batch=1000):
    """One life of ingest."""

    async def live():
        async with ingesting(folder) as (db, ingest):
            for number, message in enumerate(messages, 1):
                ingest.receive(*message)
                if number % batch == 0:
                    await asyncio.sleep(0)
        for refused in list_refusals(db):
            raise BadInput(refused.reason)
        return db

    return asyncio.run(live())


def sensors(file):
    hear(file.parent, ((f"farm/{n}", RAIN) for n in range(size_in(file))))


def flood(file):
    async def one_more():
        async with ingesting(file.parent) as (db, ingest):
            await ingest._pack()
            ingest.receive("farm/a", RAIN)
        for refused in list_refusals(db):
            raise BadInput(refused.reason)

    hear(file.parent, (("farm/a", RAIN) for _ in range(size_in(file))))
    asyncio.run(one_more())


def small_disk(folder):
    """In memory, and seen by this process alone."""
    libc, user, group = ctypes.CDLL(None), os.getuid(), os.getgid()
    assert libc.unshare(NEW_USER_AND_MOUNTS) == 0, "this needs user namespaces"
    for name, text in {"setgroups": "deny", "uid_map": f"0 {user} 1", "gid_map": f"0 {group} 1"}.items():
        Path("/proc/self", name).write_text(text)
    assert libc.mount(b"none", bytes(folder), b"tmpfs", 0, b"size=400m") == 0


def disk(file):
    free, folder = size_in(file), file.parent
    small_disk(folder)

    def messages():  # once the store is open
        with file.open("wb") as filler:
            os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(folder).free - free)
        yield "farm/a", RAIN

    expect(len(list_sensors(hear(folder, messages()))), 1)


def waiting(most, cameras, in_bytes=False):
    def take(file):
        whole, rest = divmod(size_in(file), 1_000_000)
        sizes = [1_000_000] * whole + [rest] * bool(rest) if in_bytes else [10_000] * size_in(file)
        messages = ((f"farm/c{n % cameras}/photo", bytes(size)) for n, size in enumerate(sizes))
        expect(photos.queue_length(hear(file.parent, messages, batch=10)), len(sizes))

    return Limit(most, take)


LIMITS = {
    "sensors": Limit(writer.MOST_SENSORS, sensors),
    "flood": Limit(writer.MOST_READINGS, flood),
    "disk": Limit(writer.RESERVE_BYTES, disk, step=-4096),
    "camera": waiting(photos.CAMERA_PHOTOS, 1),
    "camera-bytes": waiting(photos.CAMERA_BYTES, 1, in_bytes=True),
    "queue": waiting(photos.QUEUE_PHOTOS, 10),
    "queue-bytes": waiting(photos.QUEUE_BYTES, 10, in_bytes=True),
}
