"""`cropsentry train lesions`."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from farm.errors import BadInput
from gateway.config import load_config
from gateway.options import ConfigOption
from gateway.photos.files import CropOption
from image_ingest.lesions.catalogue import detector_name
from image_ingest.lesions.labels import read_marked
from image_ingest.lesions.measures import in_words
from image_ingest.settings import DEFAULT_DETECTOR, DetectorName


def main(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Photos with YOLO labels.")],
    crop: CropOption = "rice",
    recipe: Annotated[DetectorName, typer.Option(case_sensitive=False)] = DEFAULT_DETECTOR,
    epochs: Annotated[int | None, typer.Option(min=1, metavar="N", show_default="the recipe's")] = None,
    size: Annotated[
        int | None, typer.Option(min=64, max=1280, metavar="PIXELS", show_default="the recipe's")
    ] = None,
    batch: Annotated[int | None, typer.Option(min=2, metavar="PHOTOS", show_default="the recipe's")] = None,
    backbone: Annotated[
        str | None, typer.Option(metavar="NAME", help="For `compact`: a timm model, or local-dir:FOLDER.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with an interrupted run.")] = False,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", file_okay=False, show_default="state_dir/models")
    ] = None,
    config_path: ConfigOption = None,
) -> None:
    """Train a lesion detector on FOLDER's training photos, and set its threshold on its validation photos."""
    if not crop.isidentifier():
        raise BadInput(f"--crop: {crop!r} is not a crop's name; write one like rice or sweet_potato")
    if size and size % 32:
        raise BadInput(f"--size: give a multiple of 32, such as {size // 32 * 32}")
    home = (output or load_config(config_path).state_dir / "models") / detector_name(crop, recipe)
    marked = read_marked(folder)

    from image_ingest.lesions.training.making import make
    from image_ingest.lesions.training.recipes import RECIPES

    usual = RECIPES[recipe]
    if backbone and not usual.backbone:
        raise BadInput(f"--backbone: {recipe} has its own; leave this out")
    chosen = replace(
        usual,
        epochs=epochs or usual.epochs,
        side=size or usual.side,
        batch=batch or usual.batch,
        backbone=backbone or usual.backbone,
    )
    command = shlex.join(["cropsentry", *(word for word in sys.argv[1:] if word != "--resume")])
    if card := make(chosen, crop, marked, home, command, resume):
        print(f"val: {in_words(card.scores['val'])}\nThe detector is in {home}.")
        if not output and recipe == DEFAULT_DETECTOR:
            print("A running daemon takes it up. To undo this, remove that folder.")
        elif not output:
            print(f'To use it, add to [photos]: detectors = {{ {crop} = "{recipe}" }}')
