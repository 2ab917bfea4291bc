"""`cropsentry demo`."""

import asyncio
import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from farm.errors import BadInput
from gateway.config import load_config
from gateway.options import ConfigOption
from image_ingest.pictures import photos_in

MOST_PHOTOS = 24


def main(
    weather: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Real weather, in any file that `import` reads.")
    ] = None,
    photos: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of rice photos.")] = None,
    config: ConfigOption = None,
) -> None:
    """Run the real daemon in a scratch folder, feed it a sped-up season over MQTT, and show the texts.

    Nothing is sent or kept. From a config that is named, only the farm's position is used, for --weather.
    """
    from gateway.demo.play import play
    from gateway.demo.season import real_season, simulated_season

    farm = load_config(config).farm if config else None
    chosen = _some_photos(photos) if photos else []
    season = real_season(weather, farm) if weather else simulated_season()
    print(f"One season of a rice field and a potato field. {season.about}\n", flush=True)
    logging.disable(logging.WARNING)
    with TemporaryDirectory(prefix="cropsentry-demo-") as folder:
        asyncio.run(play(season, chosen, Path(folder)))


def _some_photos(folder: Path) -> list[Path]:
    found = photos_in(folder) if folder.is_dir() else []
    if not found:
        raise BadInput(f"{folder}: this is no folder of photos")
    return found[:: -(-len(found) // MOST_PHOTOS)]
