"""Each detector's network and settings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from image_ingest.lesions.training import backbones, compact
from image_ingest.lesions.training.parts import Network
from image_ingest.lesions.training.scenes import Vary, close_up, mosaic
from learning.pace import Cosine
from learning.training import Plan


@dataclass(frozen=True)
class Recipe:
    name: str
    build: Callable[..., Network]  # of the number of classes, then the backbone or else the boxes' sizes
    vary: Vary
    plan: Plan  # but for its steps
    epochs: int
    side: int
    batch: int
    zooms: tuple[float, ...] = (1,)  # of the side, for a batch. Smaller pictures are learned faster
    backbone: str | None = None  # a pretrained one, by its name in timm
    detail: float = 1  # a photo is held at this many times the side, so that a close-up stays sharp
    voting: bool = False


# The paper gives SGD, 300 epochs, 640 px and batches of 32. The rates are the usual ones for YOLOv5.
_SGD = Plan(0, 0.01, 5e-4, momentum=0.937, pace=Cosine(floor=0.1), longest_gradient=10, averaging=0.9999)
_paper = partial(Recipe, vary=mosaic, plan=_SGD, epochs=300, side=640, batch=32)

_ALL = [
    Recipe(
        "compact",
        compact.Compact,
        close_up,
        Plan(0, 2.5e-3, 0.05, longest_gradient=5, averaging=0.998, backbone_rate=0.15),
        epochs=80,
        side=288,
        batch=12,
        zooms=(0.67, 0.78, 0.89, 0.89, 1),
        backbone=compact.BACKBONE,
        detail=1.5,
        voting=True,
    ),
    _paper("yolov5s", backbones.yolov5s),
    _paper("v2", backbones.v2),
    _paper("p", backbones.p),
]
RECIPES = {recipe.name: recipe for recipe in _ALL}
