"""CPU time to decode one message of each family, and the slowest payloads that the size limit lets in.

python benchmarks/decode.py
"""

import json
import time
import timeit
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from statistics import mean
from zoneinfo import ZoneInfo

from farm.clock import to_micros
from sensors.payloads.decoder import Decoder
from sensors.payloads.syntax import MAX_BYTES

CASES = Path(__file__).parents[1] / "tests/sensors/payloads/payloads.jsonl"
RECEIVED = to_micros(datetime.fromisoformat("2026-07-14T06:30:00Z"))
NATIVE = json.dumps(
    {"time": "2026-07-14T06:00:00Z", "air_temperature": 24.1, "relative_humidity": 93, "soil_moisture": 0.31}
)


def microseconds(work, number):
    return min(timeit.repeat(work, timer=time.process_time, number=number, repeat=9)) / number * 1e6


def decoding(topic, payload, number=200):
    decode, data = Decoder({}, ZoneInfo("Asia/Kolkata")).decode, payload.encode()
    return microseconds(lambda: decode(topic, data, RECEIVED), number)


def filled(start, piece, end=""):
    count = (MAX_BYTES - 100) // len(piece.replace("@", "12345"))
    return start + "".join(piece.replace("@", f"{number:05}") for number in range(count)) + end


def main():
    print(f"{'json.loads alone':<24}{microseconds(lambda: json.loads(NATIVE), 20_000):8.1f} µs")
    print(f"{'native':<24}{decoding('farm/north', NATIVE, 20_000):8.1f} µs")
    families = defaultdict(list)
    for case in map(json.loads, CASES.read_text("utf-8").splitlines()):
        if case["expect"] and not case["note"].startswith("Needs"):
            families[case["format"]].append(decoding(case["topic"], case["payload"]))
    for family, times in families.items():
        print(f"{family:<24}{mean(times):8.1f} µs")

    for name, topic, payload in [
        ("largest: keys", "farm/n", filled("{", '"temp @":1,', '"rain":0}')),
        ("largest: lines", "sensors/n", filled("", "m,sensor=@ temp=1\n")),
        ("largest: one line", "sensors/n", filled("m ", "temp_@=1,", '"')),
        ("largest: SenML", "senml/n", filled("[", '{"n":"t@","u":"Cel","v":1},', "{}]")),
        ("largest: blocks", "tele/n/SENSOR", filled("{", '"@":{"Humidity":1},', '"":0}')),
        ("largest: blanks", "farm/n", filled('{"rain":', " " * 100, "x}")),
        ("over the limit", "farm/n", "{" * 40 * MAX_BYTES),
    ]:
        print(f"{name:<24}{decoding(topic, payload, 1) / 1000:8.1f} ms")


if __name__ == "__main__":
    main()
