"""A topic and its payload, turned into readings."""

from collections.abc import Mapping
from zoneinfo import ZoneInfo

from sensors.payloads.decoded import Decoded
from sensors.payloads.families import discovery, native
from sensors.payloads.memory import MAX_ENTRIES, Memory, Recent
from sensors.payloads.message import Message, Site, is_name
from sensors.payloads.routes import SUBSCRIBED, Route, configured_topics, find_route
from sensors.payloads.settings import SensorSettings, as_filter
from sensors.payloads.syntax import Unreadable
from sensors.payloads.topics import MAX_LENGTH, covers, widest


class Decoder:
    """Reads the messages of one stream, in order, on one thread. Some of them explain later ones."""

    def __init__(self, sensors: Mapping[str, SensorSettings], zone: ZoneInfo | None, explain: bool = False):
        self._memory = Memory()
        self._site = Site(sensors, zone, self._memory, explain)
        self._with_topics = {name: each for name, each in sensors.items() if configured_topics(each)}
        self._routes: Recent[str, Route] = Recent()
        self._native: Recent[str, str] = Recent()  # topics of the native message that nothing else bears on
        configured = [as_filter(topic) for each in sensors.values() for topic in configured_topics(each)]
        self._filters = widest([*SUBSCRIBED, *configured])
        self._announced: dict[str, None] = {}

    @property
    def topics(self) -> list[str]:
        """The filters to subscribe to, in this order."""
        return [*self._filters, *self._announced]

    def decode(self, topic: str, payload: bytes, received: int) -> Decoded:
        """Never raises: what cannot be read becomes a refusal, and the values ahead of it are kept."""
        sensor = self._native.get(topic)
        if sensor and (decoded := native.read_quickly(sensor, payload, received, self._memory)):
            return decoded
        message = Message(self._site, topic, payload, received)
        try:
            self._read(message)
        except Unreadable as error:
            message.refuse(str(error))
        except Exception:
            # The families index JSON as their vendors document it, and leave other shapes to end here.
            # An error that got past would bring the message back for ever, ahead of all others.
            message.refuse("the payload does not have the shape that its family of devices sends")
        if message.keep:
            self._learn(message)
        return message

    def _read(self, message: Message) -> None:
        topic = message.topic
        if len(topic) > MAX_LENGTH:
            raise Unreadable(f"the topic is over the limit of {MAX_LENGTH} characters")
        route = self._routes.get(topic) or self._add_route(message)
        if not message.payload.strip() and route.read is not discovery.read:
            message.note("an empty payload only clears a retained message")
        elif route.open and topic in self._memory.entities:
            discovery.read_state(message)
        else:
            route.read(message)

    def _add_route(self, message: Message) -> Route:
        topic, sensor = message.topic, message.levels[-1]
        route = self._routes[topic] = find_route(topic, self._with_topics)
        is_plain = sensor not in self._site.sensors and topic not in self._memory.entities
        if route is SUBSCRIBED["farm/+"] and is_plain and is_name(sensor):
            self._native[topic] = sensor
        return route

    def _learn(self, message: Message) -> None:
        new = []
        for topic in message.subscribe:
            self._native.pop(topic, None)
            if topic in self._announced or any(covers(each, topic) for each in self._filters):
                continue
            if len(self._announced) < MAX_ENTRIES:
                self._announced[topic] = None
                new.append(topic)
            else:
                message.refuse(f"over {MAX_ENTRIES} topics have been announced; no more are followed")
        message.subscribe = new
