"""Time each command, page and job on farms of several sizes, with the daemon's memory and idle load.

Run from the checkout: python -m benchmarks.whole_farm [--farms 2x5 200x5] [--only daemon]

A farm is FIELDSxYEARS, with ten sensors to a field: see `benchmarks.big_farm`. They are kept in build/farms,
since the largest takes a minute to make. Times are on the wall clock, with CPU time in brackets.

The daemon has everything on: its own broker, rules, Home Assistant, backups, e-mail, stand-ins for Twilio and
Open-Meteo, and the copy to InfluxDB, which starts out level with the store. Sensors report once a minute, or
every 10 s on a farm of 20. Needs influxd.
"""

import argparse
import io
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import timedelta
from itertools import cycle, groupby
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import numpy as np
from PIL import Image

from benchmarks import big_farm
from benchmarks.import_file import write_log
from benchmarks.ingest import cpu_seconds, megabytes
from farm.clock import SECOND, format_time, start_of_hour, system_clock
from gateway.assessment import assess
from gateway.config import Config
from gateway.daemon import hotline
from store import log
from store.database import open_store
from store.influx import cursor
from store.outbox import recent_messages
from tests.peers.channels import MailServer, Twilio, WebPeer
from tests.peers.publisher import Publisher, stamp
from tests.peers.servers import CROPSENTRY, Process, free_port, influxdb, wait_for

SETTLING_S, IDLE_S = 3, 20  # the second is a whole turn of the jobs that run most often
QUICK_S = 0.6
COMMANDS = (
    "--help",
    "check-config",
    "status",
    "doctor",
    "replay --field field002 --since {week_ago}",
    "explain field002",
    "record sprayed field001",
    "export --sensor field001-air1",
    "export --since {yesterday}",
    "import month.csv --sensor imported",
    "forecast month.csv --json",
    "risk month.csv --model tomcast --json",
    "backup",
)
PAGES = (
    "/healthz",
    "/metrics",
    "/",
    "/fields/field002",
    "/sensors",
    "/alerts",
    "/api/farm",
    "/api/fields/field002",
    "/api/sensors",
    "/api/alerts",
)
Figures = Iterator[tuple[str, str]]


def commands(folder: Path, config: Config) -> Figures:
    with closing(open_store(config.state_dir)) as db:
        began, used = time.perf_counter(), time.process_time()
        assess(db, config, system_clock())
        yield (
            "an assessment, alone",
            f"{time.perf_counter() - began:.2f} s ({time.process_time() - used:.2f})",
        )
    write_log(folder / "month.csv", 30 * 2880, "tidy")
    yesterday = format_time(start_of_hour(int(time.time()) // 3600 - 24))
    week_ago = system_clock().date() - timedelta(7)
    for command in COMMANDS:
        yield command, _command(folder, command.format(yesterday=yesterday, week_ago=week_ago))


def _command(folder: Path, command: str) -> str:
    """The best of three, if it is quick."""
    runs = [_run(folder, command)]
    runs += [_run(folder, command) for _ in range(2) if runs[0][0] < QUICK_S]
    return "{:.2f} s ({:.2f})".format(*min(runs))


def _run(folder: Path, command: str) -> tuple[float, float]:
    began = time.perf_counter()
    process = subprocess.Popen([CROPSENTRY, *command.split()], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status, f"{command} failed"
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime


class Meteo(WebPeer):
    def answer(self, request):
        hours = np.arange(-48, 96) + int(time.time()) // 3600
        hourly = {"temperature_2m": 20, "relative_humidity_2m": 80, "precipitation": 0}
        return 200, {
            "hourly": {"time": (hours * 3600).tolist()} | {k: [v] * len(hours) for k, v in hourly.items()}
        }


def switch_everything_on(folder: Path, config: Config, stack: ExitStack) -> None:
    twilio, mail, meteo = (stack.enter_context(kind()) for kind in (Twilio, MailServer, Meteo))
    scratch = Path(stack.enter_context(TemporaryDirectory()))
    influx = f"http://127.0.0.1:{stack.enter_context(influxdb(scratch)).port}"
    httpx.post(
        f"{influx}/query", data={"q": "CREATE DATABASE cropsentry"}, trust_env=False
    ).raise_for_status()
    with (folder / "config.toml").open("a") as file:
        print(twilio.config(folder), mail.config(), f'[influxdb]\nurl = "{influx}"', sep="\n", file=file)
        print(f'[forecast.open_meteo]\nenabled = true\napi_url = "{meteo.url}"', file=file)
    with closing(open_store(config.state_dir)) as db:
        log.note_for_copy(db)
        cursor.aim_at(db, f"{influx} - cropsentry")
        db.execute("UPDATE series SET uncopied_first = NULL, uncopied_last = NULL")
        cursor.set_last_message(db, sum(message.id for message in recent_messages(db, 1)))


@contextmanager
def reporting(config: Config) -> Iterator[list[float]]:
    """The sensors report in turn. Gives the seconds that each message has waited for its acknowledgement."""
    readings = big_farm.readings_at(config, int(time.time()) * SECOND)
    messages = [
        (f"farm/{sensor}", json.dumps({each.quantity: each.value for each in own}))
        for sensor, own in groupby(readings, lambda reading: reading.sensor)
    ]
    waits, sent, done = [], {}, threading.Event()

    def publish(client):
        client.on_publish = lambda _client, _data, mid, *_: waits.append(time.perf_counter() - sent[mid])
        for mid, message in zip(cycle(range(1, 2**16)), cycle(messages)):
            sent[mid] = time.perf_counter()
            client.publish(*message, qos=1)
            if done.wait(min(60 / len(messages), 0.5)):
                break

    with Publisher(config.mqtt.tcp_port, lambda client: client.max_inflight_messages_set(0)) as sensor:
        threading.Thread(target=publish, args=[sensor.client], daemon=True).start()
        yield waits
        done.set()


def daemon(folder: Path, config: Config) -> Figures:
    with ExitStack() as stack:
        switch_everything_on(folder, config, stack)
        web = stack.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{config.web.port}", trust_env=False)
        )
        web.timeout = 120
        server = Process(folder, [CROPSENTRY, "run"], config.web.port)
        server.ready = lambda: _is_ready(web)
        began = time.perf_counter()
        stack.enter_context(server)
        yield "ready", f"{time.perf_counter() - began:.2f} s ({cpu_seconds(server):.2f})"

        waits = stack.enter_context(reporting(config))
        wait_for(lambda: all(job.runs for job in _jobs(config).values()), "each job's first run", 600)
        yield "every job has run once", f"{time.perf_counter() - began:.1f} s ({cpu_seconds(server):.1f})"
        time.sleep(SETTLING_S)
        yield "longest wait for an acknowledgement meanwhile", f"{max(waits):.2f} s"
        used = cpu_seconds(server)
        time.sleep(IDLE_S)
        yield "load between assessments", f"{(cpu_seconds(server) - used) / IDLE_S:.1%}"

        waits.clear()
        yield "a whole assessment", _assessment(config, server, log.append)
        yield "longest wait for an acknowledgement during it", f"{max(waits):.2f} s"
        spray = {"field": "field001", "kind": "sprayed"}
        yield (
            "one field's, after a spray",
            _assessment(config, server, lambda _: web.post("/api/records", json=spray).raise_for_status()),
        )
        yield "from a frost to its text in the outbox", _frost(config)
        for command in "status", "status --json":
            yield f"{command}, from the daemon", _command(folder, command)
        for page in PAGES:
            runs = [_timed(server, lambda page=page: web.get(page).raise_for_status()) for _ in range(7)]
            wall, cpu = median(wall for wall, _ in runs), sum(cpu for _, cpu in runs[1:]) / 6
            yield f"GET {page}", f"{wall * 1000:.0f} ms ({cpu * 1000:.0f})"
        yield "the daemon's peak memory", f"{megabytes(server.process.pid):.0f} MB"
        yield from _photos(web, server)
        yield (
            "jobs that failed",
            ", ".join(job.name for job in _jobs(config).values() if job.failures) or "none",
        )


def _is_ready(web: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return web.get("/healthz").status_code == 200
    return False


def _jobs(config: Config) -> dict:
    return {job.name: job for job in hotline.ask(config.state_dir).jobs}


def _timed(server: Process, action: Callable[[], object]) -> tuple[float, float]:
    began, used = time.perf_counter(), cpu_seconds(server)
    action()
    return time.perf_counter() - began, cpu_seconds(server) - used


def _assessment(config: Config, server: Process, cause: Callable) -> str:
    """By the job's own count of its time, which leaps when a run was more than a look."""
    counts, used = [_jobs(config)["assessment"].seconds], cpu_seconds(server)
    with closing(open_store(config.state_dir)) as db:
        cause(db)
    deadline = time.monotonic() + 3.5  # for a backfill's pause to end, and the assessment to begin
    while time.monotonic() < deadline or _is_assessing(config):
        counts.append(_jobs(config)["assessment"].seconds)
        time.sleep(0.25)
    counts.append(_jobs(config)["assessment"].seconds)
    return f"{np.diff(counts).max():.2f} s ({cpu_seconds(server) - used:.2f})"


def _is_assessing(config: Config) -> bool:
    runs = _jobs(config)["assessment"].runs
    time.sleep(0.7)
    return _jobs(config)["assessment"].runs == runs


def _frost(config: Config) -> str:
    with closing(open_store(config.state_dir)) as db, Publisher(config.mqtt.tcp_port) as sensor:
        last, began = sum(message.id for message in recent_messages(db, 1)), time.perf_counter()
        # After such a leap, one reading is not believed. They are stamped ahead of the sensor's usual ones.
        for ahead in 30, 31:
            sensor.send("farm/field002-air1", {"time": stamp(time.time() + ahead), "air_temperature": -1})
        wait_for(
            lambda: any("frost" in each.text for each in recent_messages(db, -1, last)), "the frost's text"
        )
    return f"{time.perf_counter() - began:.2f} s"


def _photos(web: httpx.Client, server: Process) -> Figures:
    """Twelve megapixels of green blotches."""
    blotches = np.random.default_rng(0).integers((20, 80, 10), (110, 200, 70), (300, 400, 3), np.uint8)
    Image.fromarray(blotches).resize((4000, 3000)).save(photo := io.BytesIO(), "JPEG")
    for turn in "first", "next":
        began = time.perf_counter()
        web.post("/api/diagnose?crop=rice", files={"photo": photo.getvalue()}).raise_for_status()
        yield f"POST /api/diagnose, the {turn}", f"{time.perf_counter() - began:.2f} s"
    tasks = Path(f"/proc/{server.process.pid}/task").iterdir()
    workers = [pid for task in tasks for pid in (task / "children").read_text().split()]
    total = sum(megabytes(pid) for pid in workers) + megabytes(server.process.pid, "VmRSS")
    shared = sum(_shared_megabytes(pid, server.process.pid) for pid in workers)
    yield (
        "with the photo worker at its peak",
        f"{total:.0f} MB, {total - shared:.0f} with shared code counted once",
    )


def _shared_megabytes(worker: str, daemon: int) -> float:
    """For each file that both have mapped, the lesser part that is resident."""
    resident: list[Counter[str]] = []
    for pid in worker, daemon:
        mapped = re.findall(
            r"^\S+-\S+ .* (/\S+)\n(?:.*\n)+?Rss: +(\d+)", Path(f"/proc/{pid}/smaps").read_text(), re.M
        )
        resident.append(sum((Counter({file: int(size)}) for file, size in mapped), Counter()))
    return (resident[0] & resident[1]).total() / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--farms", nargs="+", default=["2x5", "100x5", "200x5"])
    parser.add_argument("--only", choices=["commands", "daemon"])
    parser.add_argument("--folder", type=Path, default=Path("build/farms"))
    arguments = parser.parse_args()
    table: dict[str, list[str]] = {}
    for farm in arguments.farms:
        folder, (fields, years) = arguments.folder.absolute() / farm, farm.split("x")
        config = big_farm.build(folder, int(fields), float(years), free_port(), free_port())
        if arguments.only != "daemon":
            shutil.rmtree(config.state_dir / "backups", ignore_errors=True)
        for part, figures in ("commands", commands(folder, config)), ("daemon", daemon(folder, config)):
            for name, figure in figures if arguments.only in (None, part) else ():
                table.setdefault(name, []).append(figure)
                print(f"{farm}: {name}: {figure}", file=sys.stderr)
    print("| Fields x years |", " | ".join(arguments.farms), "|\n|---" + "|---" * len(arguments.farms) + "|")
    for name, figures in table.items():
        print(f"| {name} |", " | ".join(figures), "|")


if __name__ == "__main__":
    main()
