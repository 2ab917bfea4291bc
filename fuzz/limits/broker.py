"""What the embedded broker keeps for other subscribers, as they see it over loopback."""

import asyncio
from contextlib import suppress

from fuzz.limits import Limit, expect, size_in
from fuzz.limits.storing import ingesting
from sensors import broker
from sensors.settings import MqttSettings
from tests.peers.servers import free_port
from tests.sensors.test_broker import PING, PONG, Device, connect, subscribe
from tests.sensors.test_stream import publish

QUIET_S = 3  # after which nothing more is coming
MARK = b"<kept>"
TOPIC = "farm/{:05}/x/x"


async def count_marks(device):
    marks = 0
    with suppress(TimeoutError):
        while await asyncio.wait_for(device.reader.readuntil(MARK), QUIET_S):
            marks += 1
    return marks


async def retained(dial, sizes):
    sensor = await dial("sensor")
    for number, size in enumerate(sizes):
        sensor.writer.write(b"\x31" + publish(TOPIC.format(number), MARK.rjust(size), 0)[1:])
        await sensor.writer.drain()
    await sensor.ask(PING, PONG)
    await asyncio.sleep(QUIET_S)  # for what is still being passed on
    screen = await dial("screen")
    screen.writer.write(subscribe(0))
    expect(await count_marks(screen), len(sizes))


async def retained_bytes(dial, size):
    whole, rest = divmod(size, 60_000)
    await retained(dial, [each - len(TOPIC.format(0)) for each in [60_000] * whole + [rest]])


async def queued(dial, count):
    away = await dial("away")
    await away.ask(subscribe(1), b"\x90\3\0\1\1")
    away.writer.write(b"\xe0\0")
    await away.rest()
    packets = [publish(TOPIC.format(0), MARK.rjust(broker.LARGEST_KEPT), 1 + n) for n in range(count)]
    await (await dial("sensor")).ask(b"".join(packets) + PING, PONG)
    await asyncio.sleep(QUIET_S)
    expect(await count_marks(await dial("away")), count)


def serving(scenario):
    async def live(file):
        settings = MqttSettings(port=free_port())

        async def dial(name):
            device = Device(*await asyncio.open_connection("127.0.0.1", settings.port, limit=2**20))
            device.writer.write(connect(name, "farm", "any", clean=False))
            return device

        async with ingesting(file.parent) as (_, ingest), broker.embedded_broker(settings, ingest):
            await asyncio.wait_for(scenario(dial, size_in(file)), 300)

    return lambda file: asyncio.run(live(file))


LIMITS = {
    "retained": Limit(broker.MOST_RETAINED, serving(lambda dial, count: retained(dial, [10] * count))),
    "retained-bytes": Limit(broker.MOST_RETAINED_BYTES, serving(retained_bytes)),
    "kept": Limit(broker.LARGEST_KEPT, serving(lambda dial, size: retained(dial, [size]))),
    "queued": Limit(broker.MOST_QUEUED, serving(queued)),
}
