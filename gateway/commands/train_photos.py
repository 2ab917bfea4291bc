"""`cropsentry train photos`."""

import logging
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from farm.errors import BadInput
from farm.findings import HEALTHY
from farm.settings import plain_word
from gateway.config import Config, load_config, load_config_if_any
from gateway.options import ConfigOption
from gateway.photos.files import RECIPES_HELP, named_recipes
from gateway.training import recipe_options as options
from image_ingest.catalogue import PREFIX, model_folder, recipe_folder
from image_ingest.classifier import PhotoCard, load_classifier
from image_ingest.lens import load_lens
from image_ingest.recipes.names import Members
from image_ingest.recipes.recipe import adjusted, refuse_idle
from image_ingest.training.collection import Example, corrected_findings, read_for_training
from image_ingest.training.features import Features
from image_ingest.training.lessons import Lessons
from image_ingest.training.teaching import check_enough, teach
from store.database import open_store

logger = logging.getLogger(__name__)

SCRATCH = "photo-cache"  # in the state folder. It outlives only a run that was interrupted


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
    recipes: Annotated[
        list[str] | None,
        typer.Option(
            "--recipe", metavar="NAME", help=f"Train a published method, with torch. {RECIPES_HELP}"
        ),
    ] = None,
    epochs: options.Epochs = None,
    size: options.Size = None,
    batch: options.Batch = None,
    learning_rate: options.LearningRate = None,
    frozen: options.Frozen = None,
    weights: options.Weights = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with an interrupted recipe.")] = False,
    cache: options.Cache = None,
    config_path: ConfigOption = None,
) -> None:
    """Teach the farm's model of a crop from FOLDER, and from the findings whose labels were corrected.

    Each run starts again from the shipped model, so keep the photos. A running daemon takes up the result.
    """
    crops = [plain_word(crop) for crop in crops]
    if odd := [crop for crop in crops if not crop.isidentifier()]:
        raise BadInput(f"--crop: {odd[0]!r} is not a crop's name; write one like rice or sweet_potato")
    members, settings = (
        named_recipes(recipes or []),
        options.settings(epochs, size, batch, learning_rate, frozen, weights),
    )
    if not members:
        refuse_idle(settings | {"resume": resume or None}, "needs a --recipe")
    if output:
        if members:
            raise BadInput("--output is for the default model; a recipe goes to state_dir/models")
        if not folder:
            raise BadInput("--output needs a FOLDER of photos")
        from image_ingest.training.making import make_all

        config = load_config_if_any(config_path)
        features = Features(cache or output / "cache", config.photos.device if config else "auto")
        for card in make_all(folder, crops, features, output, _command()).values():
            print(_describe(card))
    elif len(crops) > 1:
        raise BadInput("--crop: teach one crop at a time")
    elif members:
        _train_recipes(crops[0], folder, members, settings, resume, cache, load_config(config_path))
    else:
        _teach(crops[0], folder, cache, load_config(config_path))


def _teach(crop: str, folder: Path | None, cache: Path | None, config: Config) -> None:
    check_enough(examples := _examples(crop, folder, config))
    scratch = config.state_dir / SCRATCH
    files = Features(cache or scratch, config.photos.device).of([example.path for example in examples])
    lessons = Lessons.through(load_lens(), examples, files)
    shutil.rmtree(scratch, ignore_errors=True)
    shipped = model_folder(crop, None)
    classifier = teach(crop, load_classifier(shipped) if shipped else None, lessons, _command())
    classifier.write(home := config.state_dir / "models" / (PREFIX + crop))
    print(_describe(classifier.card))
    print(f"It knows {', '.join(classifier.card.labels)}. To undo this, remove {home}.")
    if in_use := config.photos.recipes.get(crop):
        logger.warning(
            "[photos] recipes puts %s in this model's place; train it with --recipe", "+".join(in_use)
        )


def _train_recipes(
    crop: str,
    folder: Path | None,
    members: Members,
    settings: dict[str, Any],
    resume: bool,
    cache: Path | None,
    config: Config,
) -> None:
    from image_ingest.recipes.making import make_recipes
    from image_ingest.recipes.studio import Studio

    recipes, scratch = adjusted(members, settings), config.state_dir / SCRATCH
    studio = Studio(_examples(crop, folder, config), Features(cache or scratch, config.photos.device))
    if HEALTHY not in studio.labels:
        logger.warning("no class is called %s, so every leaf will be given a disease", HEALTHY)
    folders = {name: recipe_folder(crop, name, config.state_dir) for name in members}
    cards = []
    for card in make_recipes(recipes, folders, studio, crop, _command(), resume):
        print(f"{card.recipe}: {_outcome(card.scores['held_out'], 'held out')}", flush=True)
        cards.append(card)
    if cards:  # under torchrun, only the leader has any
        shutil.rmtree(scratch, ignore_errors=True)
        print(f'To use this, add under [photos]: recipes = {{ {crop} = "{" + ".join(members)}" }}')


def _examples(crop: str, folder: Path | None, config: Config) -> list[Example]:
    examples = read_for_training(folder) if folder else []
    return examples + corrected_findings(open_store(config.state_dir), config.state_dir, crop)


def _command() -> str:
    return shlex.join(["cropsentry", *sys.argv[1:]])


def _describe(card: PhotoCard) -> str:
    return f"{card.crop}: {_outcome(card.scores['cross_validation'], 'held out in turn')}"


def _outcome(scores: dict[str, float], how: str) -> str:
    answers = f"{scores['ok']:.0%} were sure enough to be ok"
    return (
        f"{how}, {scores['accuracy']:.0%} of {scores['photos']} photos were right; "
        f"{answers if scores['ok'] else 'none was sure enough to be ok, so add more'}."
    )
