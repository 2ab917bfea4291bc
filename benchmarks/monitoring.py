"""What /metrics, publishing to MQTT and the login cost, on a farm of 200 fields and 2,000 sensors.

Run from the checkout: python -m benchmarks.monitoring [FOLDER]

FOLDER is one that `benchmarks.big_farm` has built. Without it, such a farm is made with a week of readings.
Times are medians of CPU time, without the network.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from benchmarks.big_farm import build
from farm.clock import system_clock
from gateway.config import Config, load_config
from gateway.daemon.health import Health
from gateway.home_assistant.herald import Herald
from gateway.passwords import is_password, read_users, set_password
from gateway.web.metrics import Metrics
from gateway.web.sessions import Sessions
from store.database import open_store


def show(what: str, work: Callable[[], object]) -> None:
    times = []
    for _ in range(9):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    print(f"{what:58}{median(times) * 1000:7.1f} ms")


def measure(config: Config, scratch: Path) -> None:
    now, db, sent = system_clock(), open_store(config.state_dir), {}
    metrics = Metrics(config)
    text = metrics.text(Health(), now)
    assert b"store_readable 1" in text, "build the farm again"
    show(f"/metrics, {len(text) // 1000} kB", lambda: Metrics(config).text(Health(), now))
    show("/metrics, while the sensors' rows are kept", lambda: metrics.text(Health(), now))

    broker = SimpleNamespace(retain=sent.update)
    herald = Herald(config, broker)
    herald.run(db, now)
    show(f"publishing everything, {len(sent)} messages", lambda: Herald(config, broker).run(db, now))
    show("finding that nothing has changed", lambda: herald.run(db, now))

    set_password(scratch / "users", "admin", "three words long")
    hashed, sessions = read_users(scratch / "users")["admin"], Sessions(scratch, scratch / "users")
    cookie = sessions.start("admin", hashed)
    show("checking a password", lambda: is_password("three words long", hashed))
    show("checking a session", lambda: sessions.user(cookie))


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        farm = load_config(Path(sys.argv[1], "config.toml")) if sys.argv[1:] else build(Path(name), 200, 0.02)
        measure(farm, Path(name))
