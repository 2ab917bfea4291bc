"""The daemon as `cropsentry run` serves it, on a clock and a disk that lines on stdin set.

Each line is answered when it is done: "run" runs every job, and any other is the machine's new state.
"""

import asyncio
import json
import logging
import shutil
import sys
import threading
from pathlib import Path

from farm.clock import from_micros
from farm.memory import live_frugally
from gateway.commands.run import serve
from gateway.daemon.lifecycle import Daemon
from sensors import broker, ingest, stamps

machine, seen = json.loads(sys.argv[1]), threading.local()
real_usage = shutil.disk_usage


def clock():
    state = machine
    seen.uptime = state["uptime"]  # on a real machine, hours do not pass between the two looks
    return from_micros(state["clock"])


def obey(daemon, loop):
    global machine
    for line in sys.stdin:
        if (order := json.loads(line)) == "run":
            asyncio.run_coroutine_threadsafe(daemon.catch_up(), loop).result()
        else:
            machine = order
        print("done", flush=True)


def make(config):
    daemon = Daemon(config, clock)
    threading.Thread(target=obey, args=[daemon, asyncio.get_running_loop()], daemon=True).start()
    return daemon


stamps._uptime, stamps.SYNCHRONISED = lambda: seen.uptime, Path("no time server")
shutil.disk_usage = lambda path: real_usage(path)._replace(**{"free": 10**6} if machine["full"] else {})
ingest.TRICKLE_WAIT_S, ingest.PACK_EVERY_S, broker.PATIENCE_S = 0.02, 2, 0.2  # they are in real seconds
logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(message)s")
for package in ("gateway", "sensors", "alerts"):
    logging.getLogger(package).setLevel(logging.INFO)
live_frugally()
asyncio.run(serve(Path("config.toml"), make))
