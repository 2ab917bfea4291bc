"""`cropsentry run`."""

import asyncio
import gc
import logging
import signal
from pathlib import Path
from typing import Any

from farm.clock import system_clock
from gateway.config import load_config
from gateway.options import ConfigOption

logger = logging.getLogger(__name__)


def main(config: ConfigOption = None) -> None:
    """Run the daemon. SIGTERM stops it cleanly, and SIGHUP reloads the config."""
    asyncio.run(_serve(config))


async def _serve(path: Path | None) -> None:
    signals: asyncio.Queue[signal.Signals] = asyncio.Queue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    config = load_config(path)

    from gateway.daemon import Daemon

    # A batch of messages is many small objects and no cycles, so collecting early only costs time.
    gc.freeze()
    gc.set_threshold(20_000)
    async with Daemon(config, system_clock).running() as daemon:
        logger.info("running; the web server listens on %s:%d", config.web.listen, config.web.port)
        while True:
            received = asyncio.create_task(signals.get())
            either: list[asyncio.Future[Any]] = [received, daemon.ingest_ended]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not received.done() or received.result() != signal.SIGHUP:
                break
            await daemon.reload(lambda: load_config(path))
    logger.info("stopped")
