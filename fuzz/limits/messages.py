"""What one message may hold."""

import json
from datetime import UTC

from paho.mqtt.properties import VariableByteIntegers

from farm.errors import BadInput
from fuzz.limits import Limit
from sensors import stream
from sensors.payloads import memory, message, syntax, topics
from sensors.payloads.decoder import Decoder
from sensors.payloads.families import discovery

NOW = 1_784_010_600_000_000
RAIN = '{"rain": 1}'


def publish(file, size):
    file.write_bytes(b"\x20\2\0\0\x30" + VariableByteIntegers.encode(size) + b"\0\1a".ljust(size))


def hear(file):
    taken = []
    connection = stream.Stream(lambda _, payload, *__: taken.append(payload))
    with file.open("rb") as wire:
        while data := wire.read(2**16):
            connection.feed(data)
            connection.read(4), connection.read(4)
    if taken == [None]:
        raise BadInput("skipped")


def decode(file):
    decoder = Decoder({}, UTC)
    for topic, payload in json.loads(file.read_text()):
        for refusal in decoder.decode(topic, payload.encode(), NOW).refusals:
            raise BadInput(refusal.reason)


def device(name, components):
    entity = {"p": "sensor", "dev_cla": "humidity", "unit_of_meas": "%"}
    parts = {f"e{n}": entity | {"stat_t": f"x/{name}/{n}"} for n in range(components)}
    return f"homeassistant/device/{name}/config", json.dumps({"dev": {"ids": name}, "cmps": parts})


def nested(depth):
    return '{"rain": 1, "a": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


def decoding(most, messages):
    return Limit(most, decode, lambda file, size: file.write_text(json.dumps(messages(size))))


LIMITS = {
    "message": Limit(stream.LARGEST_PUBLISH, hear, publish),
    "payload": decoding(syntax.MAX_BYTES, lambda n: [("farm/a", RAIN.ljust(n))]),
    "nesting": decoding(syntax.MAX_DEPTH, lambda n: [("farm/a", nested(n))]),
    "topic": decoding(topics.MAX_LENGTH, lambda n: [("zigbee2mqtt/bridge/".ljust(n, "a"), "1")]),
    "name": decoding(message.MAX_NAME, lambda n: [("farm/" + "a" * n, RAIN)]),
    "entities": decoding(memory.MAX_ENTRIES, lambda n: [device(f"d{i}", 1) for i in range(n)]),
    "components": decoding(discovery.MAX_COMPONENTS, lambda n: [device("d", n)]),
}
