"""`cropsentry evaluate photos`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np
import typer

from farm.errors import BadInput
from farm.settings import plain_word, suggest
from gateway.config import Config, load_config_if_any
from gateway.options import ConfigOption, JsonOption, print_json
from gateway.photos.files import RECIPES_HELP, CropOption, chosen_recipes, diagnose_files, named_recipes
from gateway.training import recipe_options as options
from image_ingest.recipes.names import DEFAULT
from image_ingest.recipes.recipe import adjusted, refuse_idle
from image_ingest.training.collection import Example, read_collection
from image_ingest.training.features import Features
from image_ingest.training.report import in_words, report, score

ALL = "all"

Scores = dict[str, Any]


def main(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Photos, in a folder for each class.")],
    crop: CropOption,
    split: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Which of a manifest's photos, or `all`.", show_default="test, if any"
        ),
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", parser=plain_word, help="Only this source's photos.")
    ] = None,
    recipes: Annotated[
        list[str] | None,
        typer.Option("--recipe", metavar="NAME", help=f"Or `default`; repeat it to compare. {RECIPES_HELP}"),
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=2, help="Cross-validate recipes on all the photos, training each anew."
        ),
    ] = None,
    leaky: Annotated[
        bool, typer.Option("--leaky", help="Multiply the photos before dealing folds, as some papers did.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=10**9, help="Of the deal.")] = 0,
    epochs: options.Epochs = None,
    size: options.Size = None,
    batch: options.Batch = None,
    learning_rate: options.LearningRate = None,
    frozen: options.Frozen = None,
    weights: options.Weights = None,
    cache: options.Cache = None,
    json: JsonOption = False,
    config_path: ConfigOption = None,
) -> None:
    """Score the model in use, for each source and in all. Give it photos that it was not taught."""
    config = load_config_if_any(config_path)
    settings = options.settings(epochs, size, batch, learning_rate, frozen, weights)
    examples = _choose(folder, split or (ALL if folds else None), source)
    with TemporaryDirectory() as scratch:
        features = Features(cache or Path(scratch), config.photos.device if config else "auto")
        if folds:
            results = _cross_validate(examples, recipes or [], settings, features, folds, leaky, seed)
        else:
            refuse_idle(settings | {"leaky": leaky or None, "seed": seed or None}, "needs --folds")
            results = _diagnose(examples, crop, recipes or [""], config, features)
        for scores in results:
            if json:
                print_json(scores)
            elif scores["source"] == ALL or len({example.source for example in examples}) > 1:
                model = "" if scores["recipe"] == DEFAULT else f"{scores['recipe']}, "
                print(*in_words(model + scores["source"], scores), sep="\n")


def _choose(folder: Path, split: str | None, source: str | None) -> list[Example]:
    examples = read_collection(folder)
    sources = sorted({plain_word(each.source) for each in examples})
    if source and source not in sources:
        raise BadInput(f"--source: no photo in {folder} is from {source!r}; {suggest(source, sources)}")
    examples = [each for each in examples if not source or source == plain_word(each.source)]
    split = plain_word(split) or ("test" if any(each.split == "test" for each in examples) else ALL)
    if not (examples := [each for each in examples if split in (each.split, ALL)]):
        raise BadInput(f"--split: no photo in {folder} is marked {split!r}")
    return examples


def _diagnose(
    examples: Sequence[Example], crop: str, recipes: Sequence[str], config: Config | None, features: Features
) -> Iterator[Scores]:
    files = [str(each.path) for each in examples]
    for name in ["+".join(chosen_recipes(text, crop, config)) or DEFAULT for text in recipes]:
        verdicts = list(diagnose_files(files, crop, config, recipe=name, backbone=features))
        for source, numbers in _by_source(examples):
            labels, answers = [examples[n].label for n in numbers], [verdicts[n] for n in numbers]
            measures = report(labels, [dict(answer.chances) for answer in answers]) | score(labels, answers)
            yield {"recipe": name, "source": source} | measures


def _cross_validate(
    examples: Sequence[Example],
    recipes: Sequence[str],
    settings: dict[str, Any],
    features: Features,
    folds: int,
    leaky: bool,
    seed: int,
) -> Iterator[Scores]:
    from image_ingest.recipes.crossing import cross_validate, cross_validate_leakily
    from image_ingest.recipes.studio import Studio

    choices = [named_recipes(text) for text in recipes]
    if not choices or not all(choices):
        raise BadInput("--folds needs a --recipe to train; the default model has seen photos of its own")
    if leaky and any(len(members) > 1 for members in choices):
        raise BadInput("--leaky takes single recipes; repeat --recipe in place of +")
    found, studio = adjusted(named_recipes(list(recipes)), settings), Studio(examples, features)
    for members in choices:
        if leaky:
            answers = cross_validate_leakily(found[members[0]], studio, folds, seed)
        else:
            answers = cross_validate([found[name] for name in members], studio, folds, seed)
        asked = [examples[photo] for photo in answers.photos]
        for source, numbers in _by_source(asked):
            chances = [dict(zip(studio.labels, row, strict=True)) for row in answers.probabilities[numbers]]
            how = {"recipe": "+".join(members), "source": source, "split": "leaky" if leaky else "grouped"}
            scores = report([asked[n].label for n in numbers], chances)
            if leaky:  # the pieces of a photo are not independent, as an interval assumes
                del scores["accuracy_from"], scores["accuracy_to"]
                scores = {"pieces": scores.pop("photos")} | scores
            yield how | scores


def _by_source(examples: Sequence[Example]) -> Iterator[tuple[str, list[int]]]:
    sources = np.array([example.source for example in examples])
    for source in np.unique(sources).tolist():
        yield source, np.flatnonzero(sources == source).tolist()
    yield ALL, list(range(len(examples)))
