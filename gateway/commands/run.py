"""`cropsentry run`."""

import asyncio
import gc
import logging
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from farm.clock import system_clock
from farm.memory import live_frugally
from gateway.config import Config, load_config
from gateway.daemon.log_budget import LogBudget
from gateway.daemon.notify import Notifier
from gateway.options import ConfigOption

if TYPE_CHECKING:
    from gateway.daemon.lifecycle import Daemon
    from gateway.daemon.monitor import Monitor

logger = logging.getLogger(__name__)

LOOK_S = 1


def main(config: ConfigOption = None) -> None:
    """Run the daemon. SIGTERM stops it cleanly, and SIGHUP reloads the config."""
    live_frugally()
    sys.setswitchinterval(0.001)  # beside a busy thread, another waits this long after each SQL statement
    asyncio.run(serve(config, _daemon))


def _daemon(config: Config) -> "Daemon":
    from gateway.daemon.lifecycle import Daemon

    return Daemon(config, system_clock)


async def serve(path: Path | None, make: Callable[[Config], "Daemon"]) -> None:
    signals: asyncio.Queue[signal.Signals] = asyncio.Queue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    for handler in logging.getLogger().handlers:
        handler.addFilter(LogBudget())
    daemon, systemd = make(load_config(path)), Notifier()
    gc.freeze()

    feeding = asyncio.create_task(_feed_watchdog(daemon.monitor, systemd))
    async with daemon.running():
        logger.info(
            "running; the web server listens on %s:%d", daemon.config.web.listen, daemon.config.web.port
        )
        systemd.send(READY=1)
        while (received := await _next_signal(signals)) not in (signal.SIGTERM, signal.SIGINT):
            if received:
                systemd.send(RELOADING=1, MONOTONIC_USEC=time.monotonic_ns() // 1000)
                await daemon.reload(lambda: load_config(path))
                systemd.send(READY=1)
            await daemon.mend()
        systemd.send(STOPPING=1)
    feeding.cancel()
    logger.info("stopped")


async def _next_signal(signals: "asyncio.Queue[signal.Signals]") -> signal.Signals | None:
    try:
        async with asyncio.timeout(LOOK_S):
            return await signals.get()
    except TimeoutError:
        return None


async def _feed_watchdog(monitor: "Monitor", systemd: Notifier) -> None:
    while systemd.listens:
        await asyncio.sleep(systemd.feed_every)
        problems = monitor.health().problems
        systemd.send(STATUS=problems[0].reason if problems else "all is well")
        if monitor.progresses():
            systemd.send(WATCHDOG=1)
            if monitor.is_mending:  # at start, that may take longer than systemd would wait
                systemd.send(EXTEND_TIMEOUT_USEC=60_000_000)
