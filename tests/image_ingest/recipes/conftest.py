"""Drawn leaves on paper: healthy, with dark spots, or with a pale streak."""

from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageDraw

from image_ingest.training.collection import read_collection
from image_ingest.training.features import Features

LABELS = ("healthy", "spot", "streak")
TRAIN, VAL, TEST = 6, 5, 1  # of each class


def draw_leaf(label, random):
    picture = Image.new("RGB", (96, 96), (235, 235, 235))
    pen, (x, y) = ImageDraw.Draw(picture), random.integers(44, 53, 2).tolist()
    pen.ellipse((x - 26, y - 16, x + 26, y + 16), (60, int(random.integers(135, 150)), 40))
    if label == "spot":
        for across in (-15, -5, 5, 15):
            pen.circle((x + across, y + int(random.integers(-5, 6))), 4, (70, 20, 10))
    if label == "streak":
        pen.line((x - 20, y, x + 20, y + int(random.integers(-3, 4))), (245, 215, 130), 9)
    return Image.fromarray((picture + random.normal(0, 3, (96, 96, 1))).clip(0, 255).astype(np.uint8))


@pytest.fixture(scope="session")
def leaves(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("leaves"), np.random.default_rng(0)
    lines = ["path,label,group,split"]
    for label in LABELS:
        for number, split in enumerate(["train"] * TRAIN + ["val"] * VAL + ["test"] * TEST):
            draw_leaf(label, random).save(folder / f"{label}{number}.png")
            lines.append(f"{label}{number}.png,{label},{label} {number},{split}")
    (folder / "manifest.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="session")
def cache(tmp_path_factory, worker_id):
    """One for the whole run, since the backbone is slow."""
    own = tmp_path_factory.getbasetemp()
    return (own if worker_id == "master" else own.parent) / "photo-cache"


@pytest.fixture(scope="session")
def studio(leaves, cache):
    from image_ingest.recipes.studio import Studio

    return Studio(read_collection(leaves), Features(cache, "cpu"))


@pytest.fixture
def shallow(monkeypatch):
    """The five ImageNet networks with one narrow block in each stage, so that they learn in a second."""
    import timm

    def create(original, name, **options):
        ones = (1, 1, 1, 1)
        dense = {"block_config": ones, "growth_rate": 16}
        return original(
            name,
            **options,
            **(
                dense if "dense" in name else {"layers": ones, "channels": (16,) * 4, "zero_init_last": False}
            ),
        )

    monkeypatch.setattr(timm, "create_model", partial(create, timm.create_model))
