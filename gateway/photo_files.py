"""Diagnosing files, for the commands that do."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from farm.errors import BadInput
from farm.settings import plain_word
from gateway.config import Config
from image_ingest.catalogue import require_model
from image_ingest.diagnosis import diagnose
from image_ingest.pictures import read_photo
from image_ingest.verdicts import Question, Verdict

BATCH = 8

CropOption = Annotated[str, typer.Option("--crop", parser=plain_word, metavar="CROP", help="Such as rice.")]


def diagnose_files(
    files: Sequence[str], crop: str, config: Config | None, canopy: bool = False, explain: bool = False
) -> Iterator[Verdict]:
    state_dir = config.state_dir if config else None
    require_model(crop, state_dir)
    for start in range(0, len(files), BATCH):
        batch = [
            Question(_read(file), crop, canopy=canopy, explain=explain)
            for file in files[start : start + BATCH]
        ]
        yield from diagnose(batch, state_dir, config.photos.device if config else "auto")


def _read(file: str) -> bytes:
    try:
        return read_photo(Path(file))
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}") from error
