"""Diagnosing files, for the commands that do."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from farm.errors import BadInput
from farm.settings import plain_word
from gateway.config import Config
from image_ingest.backbone import Run
from image_ingest.catalogue import require_model, why_no_model
from image_ingest.diagnosis import diagnose
from image_ingest.pictures import read_photo
from image_ingest.recipes.names import NAMES, SHORTHANDS, Heat, Members, parse_members
from image_ingest.verdicts import Question, Verdict

BATCH = 8

CropOption = Annotated[str, typer.Option("--crop", parser=plain_word, metavar="CROP", help="Such as rice.")]
RECIPES_HELP = f"Join several with + to average them. There are: {', '.join([*NAMES, *SHORTHANDS])}."


def named_recipes(text: str | list[str]) -> Members:
    try:
        return parse_members(text)
    except ValueError as error:
        raise BadInput(f"--recipe: {error}") from error


def chosen_recipes(text: str | None, crop: str, config: Config | None) -> Members:
    """Those that `--recipe` names, or else the config. They, or the default model, must have been trained."""
    state_dir = config.state_dir if config else None
    recipes = named_recipes(text) if text else config.photos.recipes.get(crop, ()) if config else ()
    if not recipes:
        require_model(crop, state_dir)
    elif why := why_no_model(crop, recipes, state_dir):
        raise BadInput(why)
    return recipes


def diagnose_files(
    files: Sequence[str],
    crop: str,
    config: Config | None,
    canopy: bool = False,
    explain: bool = False,
    *,
    recipe: str | None = None,
    heat: Heat | None = None,
    lesions: bool = False,
    backbone: Run | None = None,
) -> Iterator[Verdict]:
    state_dir = config.state_dir if config else None
    recipes = chosen_recipes(recipe, crop, config)
    for start in range(0, len(files), BATCH):
        read = [_read(file) for file in files[start : start + BATCH]]
        batch = [
            Question(image, crop, canopy=canopy, explain=explain, recipes=recipes, heat=heat)
            for image, _ in read
        ]
        verdicts = diagnose(batch, state_dir, config.photos.device if config else "auto", backbone)
        for (_, fault), question, verdict in zip(read, batch, verdicts, strict=True):
            if lesions:
                from image_ingest.lesions.survey import survey

                detectors = config.photos.detectors if config else {}
                verdict = survey(question, verdict, state_dir, detectors, draw=True)
            yield Verdict.unusable(fault) if fault else verdict


def _read(file: str) -> tuple[bytes, str | None]:
    """One file that cannot be read must not cost the others their answers."""
    try:
        return read_photo(Path(file)), None
    except OSError as error:
        return b"", f"it cannot be read: {error.strerror}"
