"""A simulated farm with a field at every level, served on loopback. The README's pictures are of it too."""

import socket
import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import uvicorn

from farm.clock import HOUR, hour_of
from farm.findings import Record
from farm.quantities import Quantity
from farm.readings import SensorState, make_series
from gateway.assessment import assess
from gateway.config import load_config
from gateway.daemon.health import Health
from gateway.web.app import build_app
from sensors.simulator import simulate
from store import readings
from store.database import open_store
from store.records import add_record
from store.sensors import Refused, count_refusals, save_states

NOW = datetime(2026, 8, 12, 3, 20, tzinfo=UTC)
DAY = timedelta(days=1)
CONFIG = """
[farm]
name = "Valley Farm"
timezone = "Asia/Kolkata"
latitude = 20.3
longitude = 85.8

[fields]
North = { crop = "rice", planted = 2026-06-20, sensors = ["north-air"] }
River = { crop = "tomato", planted = 2026-07-01, sensors = ["river-air"] }
Terrace = { crop = "potato", planted = 2026-07-01, sensors = ["terrace-air"] }
West = { crop = "wheat", planted = 2026-11-01, sensors = ["west-air"] }

[fields.Hill]
crop = "potato"
planted = 2026-06-25
sensors = ["hill-air"]
diseases.late_blight.model = "hutton"

[recipients.owner]
phone = "+12025550123"
"""
# Each sensor's mean temperature, seed, and hours of silence.
STATIONS = {
    "hill-air": (18, 29, 0),
    "north-air": (27, 7, 0),
    "river-air": (22, 6, 9),
    "terrace-air": (15, 7, 0),
    "terrace-soil": (15, 7, 0),
}


def build(folder):
    (folder / "config.toml").write_text(CONFIG)
    config = load_config(folder / "config.toml")
    hours = range(hour_of(NOW) - 70 * 24, hour_of(NOW) + 1)
    with closing(open_store(config.state_dir)) as db:
        for sensor, (warmth, seed, silence) in STATIONS.items():
            times = np.array(hours[: len(hours) - silence]) * HOUR
            for quantity, values in simulate(hours, config.farm.longitude, warmth, seed).series.items():
                if sensor.endswith("air") or quantity is Quantity.SOIL_MOISTURE:
                    readings.add_series(db, sensor, quantity, make_series(times, values[0, : len(times)]))
        save_states(db, [SensorState("hill-air", battery_low=True)])
        count_refusals(db, [Refused("shed/pump/json", 12, NOW - DAY / 8, "it is not JSON")])
        add_record(db, Record("Hill", NOW - 6 * DAY, "sprayed", "late_blight"))
        add_record(db, Record("North", NOW - DAY, "seen", "leaf_blast"))
        assess(db, config, NOW)
    return config


def app_of(config, worker, clock=lambda: NOW, health=Health):
    return build_app(config, SimpleNamespace(), worker, health, clock)


@contextmanager
def served(app):
    """Yields its address."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as port:
        thread = threading.Thread(target=server.run, args=([port],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{port.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
