"""`cropsentry status`."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path

from farm.clock import system_clock
from gateway.daemon import hotline
from gateway.options import ConfigOption, JsonOption


def main(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show the daemon's health, the sensors, what was refused, the risks and the latest messages."""
    # The daemon has the libraries loaded, and knows the config that it runs on, whatever the file now says.
    with suppress(OSError, ValueError, TypeError):
        if told := hotline.request(_state_dir(config or Path("config.toml")), "json" if as_json else "text"):
            print(told)
            return

    from gateway.config import load_config
    from gateway.status.report import report

    loaded = load_config(config)
    for line in report(loaded, hotline.ask(loaded.state_dir), system_clock(), as_json):
        print(line)


def _state_dir(config: Path) -> Path:
    """Without checking the rest, which takes longer than the daemon's answer. It precedes the sections."""
    top = re.split(r"(?m)^\s*\[", config.read_text("utf-8-sig"), maxsplit=1)[0]
    return config.parent / Path(next(iter(tomllib.loads(top).values()), "state")).expanduser()
