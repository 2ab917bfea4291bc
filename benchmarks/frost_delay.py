"""Seconds from publishing a frost reading to its text being in the outbox, through the installed daemon.

python -m benchmarks.frost_delay
"""

import random
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from store.database import open_store
from store.outbox import recent_messages
from tests.peers.publisher import Publisher
from tests.peers.servers import Daemon, wait_for

FIELDS = 20
CONFIG = '[forecast]\nevery = "7d"\n[rules.frost]\n[recipients.owner]\nphone = "+12025550123"\n'
CONFIG += "".join(f'[fields.f{n}]\ncrop = "potato"\nsensors = ["s{n}"]\n' for n in range(FIELDS))

with TemporaryDirectory() as name, Daemon(Path(name), config=CONFIG) as daemon:
    db, delays, rng = open_store(Path(name) / "state"), [], random.Random(1)
    with Publisher(daemon.mqtt_port) as sensor:
        for number in range(FIELDS):
            sensor.send(f"farm/s{number}", {"air_temperature": 2})
            time.sleep(0.1 + rng.random())  # so that the frost meets each part of the daemon's cycle
            began = time.perf_counter()
            sensor.send(f"farm/s{number}", {"air_temperature": -1})
            wait_for(lambda after=number: recent_messages(db, after=after), "the text")
            delays.append(time.perf_counter() - began)
print(f"{FIELDS} frosts: median {statistics.median(delays):.2f} s, slowest {max(delays):.2f} s")
