"""`cropsentry restore`."""

from pathlib import Path
from typing import Annotated

import typer

from farm.errors import Failure
from gateway.config import load_config
from gateway.daemon.lock import sole_daemon
from gateway.options import ConfigOption
from store.backups import Shelf
from store.restoring import restore


def main(
    backup: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", exists=True, dir_okay=False, help="By default, the newest of the daemon's own."
        ),
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Go back to a backup. Stop the daemon first. What is replaced is set aside, not deleted."""
    loaded = load_config(config)
    backup = backup or Shelf(loaded.state_dir, loaded.storage).newest()
    with sole_daemon(loaded.state_dir):
        try:
            aside = restore(backup, loaded.state_dir)
        except OSError as error:
            raise Failure(f"cannot restore {backup}: {error.strerror}") from error
    print(f"Restored {backup}.")
    if aside:
        print(f"What it replaced is in {aside}.")
