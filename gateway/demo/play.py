"""Playing a season to the daemon over MQTT, and showing what comes out."""

import json
import math
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, cast

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from farm.clock import format_time, start_of_hour
from farm.settings import LOOPBACK
from gateway.config import Config
from gateway.daemon.lifecycle import Daemon
from gateway.demo.season import FIELDS, Season
from store.database import Database, open_store
from store.outbox import recent_messages
from store.photos import queue_length, recent_findings

STEP_HOURS = 12
RAREST_JOB = timedelta(minutes=1)  # backups, scores and refits would take as long as all the rest
PHOTOGRAPHED = "north"


async def play(season: Season, photos: Sequence[Path], folder: Path) -> None:
    config, hours = _config(season, folder), season.hours
    # Each step ends at seven in the morning or the evening, outside quiet hours.
    ends = [
        hour for hour in hours if start_of_hour(hour).astimezone(season.farm.timezone).hour % STEP_HOURS == 7
    ]
    ends = ends or [hours[-1]]
    later = ends[len(ends) // 2 :]
    taken = [later[number * len(later) // len(photos)] for number in range(len(photos))]
    now = start_of_hour(hours.start)
    async with Daemon(config, lambda: now).running() as daemon, _publisher(config.mqtt.tcp_port) as client:
        db, start = open_store(folder), hours.start
        screen = Screen(config, db)
        for end in ends:
            now = start_of_hour(end)
            shots = [photo for photo, hour in zip(photos, taken, strict=True) if hour == end]
            messages = _readings(season, range(start, end + 1))
            messages += [(f"farm/{PHOTOGRAPHED}-cam/photo", photo.read_bytes()) for photo in shots]
            for receipt in [client.publish(topic, payload, qos=1) for topic, payload in messages]:
                receipt.wait_for_publish()
            await daemon.catch_up(RAREST_JOB)
            while queue_length(db):
                await daemon.catch_up(RAREST_JOB)
            screen.show(now, shots)
            start = end + 1
    days = math.ceil(len(hours) / 24)
    print(f"\n{days} days brought {screen.texts} texts and {len(photos)} diagnoses. Nothing was sent.")


@asynccontextmanager
async def _publisher(port: int) -> AsyncIterator[Client]:
    client = Client(CallbackAPIVersion.VERSION2)
    client.max_inflight_messages = 0  # no limit, so that a step is one burst
    client.connect(LOOPBACK, port)
    cast(socket.socket, client.socket()).setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    client.loop_start()
    try:
        yield client
    finally:
        client.disconnect()
        client.loop_stop()


class Screen:
    def __init__(self, config: Config, db: Database) -> None:
        self.texts = 0
        self._zone, self._db = config.farm.timezone, db
        self._last_message = 0

    def show(self, now: datetime, photos: Sequence[Path]) -> None:
        when = f"{now.astimezone(self._zone):%a %d %b %H:%M}"
        for photo, finding in zip(photos, reversed(recent_findings(self._db, len(photos))), strict=False):
            seen = finding.diagnosis
            guess = f"{seen.disease.replace('_', ' ')}, {seen.score:.0%}" if seen.disease else seen.reason
            print(f"{when}  photo  {photo.name}: {seen.status} ({guess})", flush=True)
        for message in recent_messages(self._db, -1, after=self._last_message):
            print(f"{when}  SMS    {message.text}", flush=True)
            self.texts, self._last_message = self.texts + 1, message.id


def _config(season: Season, folder: Path) -> Config:
    """With no channel, so that nothing can be sent."""
    planted = start_of_hour(season.hours.start).date()
    fields: dict[str, dict[str, Any]] = {
        name: {"crop": crop, "planted": planted, "sensors": [f"{name}-air"]} for name, crop in FIELDS.items()
    }
    fields[PHOTOGRAPHED]["cameras"] = [f"{PHOTOGRAPHED}-cam"]
    with socket.create_server((LOOPBACK, 0)) as one, socket.create_server((LOOPBACK, 0)) as other:
        ports = {"mqtt": {"port": one.getsockname()[1]}, "web": {"port": other.getsockname()[1]}}
    farmer = {"farmer": {"phone": "+12025550123", "admin": False}}
    tables = {"farm": season.farm, "fields": fields, "recipients": farmer, **ports}
    tables["storage"] = {"backups_kept": 0}
    # `catch_up` assesses after each step. The schedule would do so before the step's readings are in.
    return Config.model_validate({"state_dir": folder, "forecast": {"every": "52w"}, **tables})


def _readings(season: Season, hours: range) -> list[tuple[str, bytes]]:
    messages = []
    for name, weather in season.weather.items():
        series = weather.during(hours).series
        for index, hour in enumerate(hours):
            values = {
                quantity: each[0, index]
                for quantity, each in series.items()
                if not math.isnan(each[0, index])
            }
            payload = json.dumps({"time": format_time(start_of_hour(hour)), **values})
            messages += [(f"farm/{name}-air", payload.encode())] if values else []
    return messages
