import asyncio
import threading
from datetime import UTC

from farm.clock import system_clock
from sensors import subscriber
from sensors.ingest import Ingest
from sensors.payloads.decoder import Decoder
from sensors.settings import BrokerSettings
from store.sensors import list_sensors
from tests.sensors.test_stream import HELLO, publish


def test_a_message_may_take_longer_to_arrive_than_the_keepalive(db, monkeypatch):
    """Or the connection would end in the middle of it, each time that it was sent again."""
    monkeypatch.setattr(subscriber, "KEEPALIVE_S", 1)

    async def live():
        ingest = Ingest(db, Decoder({}, UTC), lambda _: False, system_clock, threading.Event())
        stored = asyncio.Event()
        ingest.after_commit.append(stored.set)

        async def slow_link(_, writer):
            server.close()
            writer.write(HELLO)
            for byte in publish("farm/a", b'{"rain": 1}' + b" " * 20, 1):
                writer.write(bytes([byte]))
                await asyncio.sleep(0.1)
            await stored.wait()
            writer.close()

        server = await asyncio.start_server(slow_link, "127.0.0.1", 0)
        settings = BrokerSettings(host="127.0.0.1", port=server.sockets[0].getsockname()[1], protocol="3.1.1")
        hearing = asyncio.create_task(subscriber.Subscriber(settings, "test", ingest).run())
        await asyncio.wait_for(stored.wait(), 20)
        hearing.cancel()

    asyncio.run(live())
    assert [sensor.name for sensor in list_sensors(db)] == ["a"]
