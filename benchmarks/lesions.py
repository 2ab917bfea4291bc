"""Each lesion detector's size and time at its own picture size, and the error of severity on drawn leaves.

python -m benchmarks.lesions PHOTO

The paper's networks are untrained here, which changes neither their size nor their time.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from image_ingest.lesions.catalogue import detector_folder
from image_ingest.lesions.detector import NETWORK, Detector
from image_ingest.lesions.severity import find_leaf
from image_ingest.lesions.training.recipes import RECIPES
from image_ingest.lesions.training.saving import save_network
from tests.image_ingest.lesions.drawn import BACKGROUNDS, leaf


def detectors(picture: Image.Image, scratch: Path) -> None:
    shipped = detector_folder("rice", None, None)
    card = Detector(shipped).card
    for recipe in RECIPES.values():
        home = shipped if recipe.name == card.recipe else scratch
        if home == scratch:
            save_network(recipe.build(len(card.labels), np.full((1, 2), 64)), recipe.side, home / NETWORK)
        detector = Detector(home, card.model_copy(update={"side": recipe.side, "voting": recipe.voting}))
        seconds = []
        for _ in range(7):
            start = time.process_time()
            detector.find(picture, card.threshold)
            seconds.append(time.process_time() - start)
        size = (home / NETWORK).stat().st_size / 1e6
        print(f"{recipe.name:8} {recipe.side} px {size:6.2f} MB {1000 * statistics.median(seconds):5.0f} ms")


def severity() -> None:
    random = np.random.default_rng(100)
    for background in BACKGROUNDS:
        leaves = [leaf(random, background, share) for share in np.linspace(0, 0.6, 20)]
        errors = [abs(found.severity - truth) for picture, truth in leaves if (found := find_leaf(picture))]
        unknown = len(leaves) - len(errors)
        print(f"{background:6} off by {np.mean(errors):4.1f}, at worst {max(errors):4.1f}; {unknown} unknown")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        detectors(Image.open(sys.argv[1]).convert("RGB"), Path(folder))
    severity()
