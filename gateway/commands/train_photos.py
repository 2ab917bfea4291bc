"""`cropsentry train photos`."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from farm.errors import BadInput
from farm.settings import plain_word
from gateway.config import Config, load_config, load_config_if_any
from gateway.options import ConfigOption
from image_ingest.catalogue import PREFIX, model_folder
from image_ingest.classifier import PhotoCard, load_classifier
from image_ingest.lens import load_lens
from image_ingest.training.collection import corrected_findings, read_collection
from image_ingest.training.features import Features
from image_ingest.training.lessons import Lessons
from image_ingest.training.teaching import check_enough, teach
from store.database import open_store


def main(
    crops: Annotated[list[str], typer.Option("--crop", metavar="CROP", help="Such as rice.")],
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="Photos, in a folder for each class.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            help="Remake the shipped models into DIR, with torch, from FOLDER/<crop> and FOLDER/other.",
        ),
    ] = None,
    cache: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", file_okay=False, help="Keep the slow part for the next run: 0.6 MB a photo."
        ),
    ] = None,
    config_path: ConfigOption = None,
) -> None:
    """Teach the farm's model of a crop from FOLDER, and from the findings whose labels were corrected.

    Each run starts again from the shipped model, so keep the photos. A running daemon takes up the result.
    """
    crops = [plain_word(crop) for crop in crops]
    if odd := [crop for crop in crops if not crop.isidentifier()]:
        raise BadInput(f"--crop: {odd[0]!r} is not a crop's name; write one like rice or sweet_potato")
    if output:
        if not folder:
            raise BadInput("--output needs a FOLDER of photos")
        from image_ingest.training.making import make_all

        config = load_config_if_any(config_path)
        features = Features(cache or output / "cache", config.photos.device if config else "auto")
        for card in make_all(folder, crops, features, output, _command()).values():
            print(_describe(card))
    elif len(crops) > 1:
        raise BadInput("--crop: teach one crop at a time")
    else:
        _teach(crops[0], folder, cache, load_config(config_path))


def _teach(crop: str, folder: Path | None, cache: Path | None, config: Config) -> None:
    examples = [each for each in read_collection(folder) if each.split != "test"] if folder else []
    examples += corrected_findings(open_store(config.state_dir), config.state_dir, crop)
    check_enough(examples)
    scratch = config.state_dir / "photo-cache"  # it outlives only a run that was interrupted
    files = Features(cache or scratch, config.photos.device).of([example.path for example in examples])
    lessons = Lessons.through(load_lens(), examples, files)
    shutil.rmtree(scratch, ignore_errors=True)
    shipped = model_folder(crop, None)
    classifier = teach(crop, load_classifier(shipped) if shipped else None, lessons, _command())
    classifier.write(home := config.state_dir / "models" / (PREFIX + crop))
    print(_describe(classifier.card))
    print(f"It knows {', '.join(classifier.card.labels)}. To undo this, remove {home}.")


def _command() -> str:
    return shlex.join(["cropsentry", *sys.argv[1:]])


def _describe(card: PhotoCard) -> str:
    scores = card.scores["cross_validation"]
    answers = f"{scores['ok']:.0%} were sure enough to be ok"
    return (
        f"{card.crop}: held out in turn, {scores['accuracy']:.0%} of {scores['photos']} photos were right; "
        f"{answers if scores['ok'] else 'none was sure enough to be ok, so add more'}."
    )
