"""Time and weigh every page of a large farm, over HTTP on loopback.

Run from the checkout:
    python -m benchmarks.big_farm FOLDER --fields 100
    python -m benchmarks.pages FOLDER

The clock is held at the store's last assessment, and the sensors' faults are reviewed beforehand, as the
daemon does every five minutes. With --cold, the pages have never been read, so they are not made ready
at the start, and a first visit compiles its template. CPU time includes the client's, and is the
steadier figure on a busy machine.
"""

import argparse
import gc
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from urllib.request import urlopen

from gateway.config import load_config
from gateway.daemon.worker import Worker
from gateway.pages.rendering import HERE, field_url
from store.database import open_store
from store.faults import review_faults
from store.sensors import list_sensors
from store.standings import last_assessed
from tests.gateway.pages.valley import app_of, served

VISITS = 9


def visit(url: str) -> tuple[float, float, int]:
    """Milliseconds on the clock and of CPU, and bytes."""
    began = time.perf_counter(), time.process_time()
    with urlopen(url) as response:
        size = len(response.read())
    return 1000 * (time.perf_counter() - began[0]), 1000 * (time.process_time() - began[1]), size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cold", action="store_true")
    arguments = parser.parse_args()
    config = load_config(arguments.folder / "config.toml")
    with closing(open_store(config.state_dir)) as db:
        now = last_assessed(db)
        review_faults(db, [field.sensors for field in config.fields.values()], now)
        print(f"{len(config.fields)} fields and {len(list_sensors(db))} sensors")
    field = field_url(next(iter(config.fields)))
    paths = ["/", "/?lang=hi", field, f"{field}?days=30", "/diagnose", "/sensors", "/sensors?page=20"]
    paths += ["/alerts", "/alerts?undelivered=1", "/replay", "/api/farm", f"/api{field}", "/api/sensors"]
    print(f"{'':28}{'first, CPU':>12}{'median, CPU':>13}{'median, wall':>14}{'kB':>6}")
    with closing(Worker()) as worker, served(app := app_of(config, worker, lambda: now)) as address:
        if not arguments.cold:
            app.state.warmer.visited = True
            with closing(open_store(config.state_dir)) as db:
                app.state.warmer.job.run(db, now)
        visit(f"{address}/healthz")
        gc.freeze()  # as the daemon does once it has started
        for path in paths:
            first, *later = (visit(address + path) for _ in range(VISITS + 1))
            wall, cpu, size = map(median, zip(*later, strict=True))
            print(f"{path:28}{first[1]:9.0f} ms{cpu:10.0f} ms{wall:11.0f} ms{size / 1000:6.0f}")
    print(f"Static files, fetched once: {sum(f.stat().st_size for f in HERE.glob('static/*')) / 1000:.0f} kB")


if __name__ == "__main__":
    main()
