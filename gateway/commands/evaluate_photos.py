"""`cropsentry evaluate photos`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from farm.errors import BadInput
from farm.settings import plain_word
from gateway.config import load_config_if_any
from gateway.options import ConfigOption, JsonOption, print_json
from gateway.photo_files import CropOption, diagnose_files
from image_ingest.training.collection import read_collection
from image_ingest.training.report import confusion_of, score

ALL = "all"


def main(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Photos, in a folder for each class.")],
    crop: CropOption,
    split: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Which of a manifest's photos, or `all`.", show_default="test, if any"
        ),
    ] = None,
    json: JsonOption = False,
    config_path: ConfigOption = None,
) -> None:
    """Score the model in use, for each source and in all. Give it photos that it was not taught."""
    examples = read_collection(folder)
    split = plain_word(split) or ("test" if any(each.split == "test" for each in examples) else ALL)
    if not (examples := [each for each in examples if split in (each.split, ALL)]):
        raise BadInput(f"--split: no photo in {folder} is marked {split!r}")
    verdicts = list(
        diagnose_files([str(each.path) for each in examples], crop, load_config_if_any(config_path))
    )
    sources = defaultdict(list)
    for example, verdict in sorted(zip(examples, verdicts, strict=True), key=lambda pair: pair[0].source):
        sources[example.source].append((example.label, verdict))
    for source, pairs in [*sources.items(), (ALL, [pair for each in sources.values() for pair in each])]:
        labels, answers = zip(*pairs, strict=True)
        scores, confusion = score(labels, answers), confusion_of(labels, answers)
        if json:
            matrix = {"labels": confusion.labels, "confusion": confusion.counts.tolist()}
            print_json({"source": source} | scores | matrix)
        elif source == ALL or len(sources) > 1:
            print(f"{source}: {', '.join(f'{name} {value:g}' for name, value in scores.items())}")
            measures = zip(confusion.precision, confusion.recall, confusion.f1, strict=True)
            rows = [
                [f"{number} {label}", *counts, *(f"{value:.2f}" for value in own)]
                for number, (label, counts, own) in enumerate(
                    zip(confusion.labels, confusion.counts.tolist(), measures, strict=True), 1
                )
            ]
            _print_table([["true, guessed", *range(1, len(rows) + 1), "prec.", "recall", "F1"], *rows])


def _print_table(rows: Iterable[Sequence[object]]) -> None:
    for name, *cells in rows:
        print(f"  {name!s:26}", *(f"{cell!s:>6}" for cell in cells), sep="")
    print()
