"""`cropsentry evaluate lesions`."""

import statistics
import time
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from farm.errors import BadInput
from farm.settings import plain_word
from gateway.config import load_config_if_any
from gateway.options import ConfigOption, JsonOption, print_json
from gateway.photos.files import CropOption, diagnose_files
from image_ingest.lesions.catalogue import detector_folder
from image_ingest.lesions.detector import NETWORK, Detector
from image_ingest.lesions.labels import read_marked
from image_ingest.lesions.measures import Tally, in_words
from image_ingest.settings import DEFAULT_DETECTOR, DetectorName


def main(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Photos with YOLO labels.")],
    crop: CropOption = "rice",
    recipe: Annotated[
        DetectorName | None, typer.Option(case_sensitive=False, show_default="the one in use")
    ] = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="A detector's folder instead.")] = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="train, val, test or all.", show_default="test, if any")
    ] = None,
    diagnosed: Annotated[
        bool, typer.Option("--diagnosed", help="Let the photo classifier have its say, as `diagnose` does.")
    ] = False,
    json: JsonOption = False,
    config_path: ConfigOption = None,
) -> None:
    """Score a lesion detector. Give it photos that it was not trained on."""
    config = load_config_if_any(config_path)
    recipe = recipe or (config and config.photos.detectors.get(crop)) or DEFAULT_DETECTOR
    home = model or detector_folder(crop, recipe, config.state_dir if config else None)
    assert home
    detector, marked = Detector(home), read_marked(folder)
    card = detector.card
    split = plain_word(split) or ("test" if marked.split("test") else "val" if marked.divided else "all")
    if not (photos := marked.photos if split == "all" else marked.split(split)):
        raise BadInput(f"--split: no photo in {folder} is in {split!r}")
    labels = [*dict.fromkeys(card.labels + marked.labels)]  # the folder may number them otherwise
    codes = np.array([labels.index(label) for label in marked.labels])
    truths = [photo.marks._replace(classes=codes[photo.marks.classes]) for photo in photos]

    verdicts = diagnose_files([str(photo.path) for photo in photos], crop, config) if diagnosed else iter(())
    found, seconds = [], []
    for photo in photos:
        picture, verdict = photo.open(card.side), next(verdicts, None)
        start = time.process_time()
        found.append(detector.find(picture, opinion=dict(verdict.chances) if verdict else None))
        seconds.append(time.process_time() - start)

    tally = Tally.of(truths, found)
    scores = {"photos": len(photos)} | tally.summary(card.threshold)
    scores |= {
        "megabytes": round((home / NETWORK).stat().st_size / 1e6, 2),
        "milliseconds": round(1000 * statistics.median(seconds), 1),
        "frames_a_second": round(len(seconds) / sum(seconds), 1),
    }
    classes = {labels[code]: round(float(ap[0]), 3) for code, ap in tally.average_precisions().items()}
    if json:
        print_json({"recipe": card.recipe, "split": split} | scores | {"ap50": classes})
    else:
        print(f"{card.recipe} on {split}: {in_words(scores)}")
        print(*(f"  {label:26}AP@0.5 {ap:.3f}" for label, ap in classes.items()), sep="\n")
