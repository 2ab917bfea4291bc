"""From marked photos to a detector's folder."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from farm.errors import BadInput, Failure
from image_ingest.lesions.detector import NETWORK, Detector, DetectorCard
from image_ingest.lesions.labels import Marked, MarkedPhotos
from image_ingest.lesions.measures import Tally
from image_ingest.lesions.training.credits import sources_of
from image_ingest.lesions.training.parts import STRIDES, Network
from image_ingest.lesions.training.recipes import Recipe
from image_ingest.lesions.training.saving import save_network
from image_ingest.lesions.training.scenes import Scene, to_batch
from learning.checkpoints import SUFFIX, checkpoint_for
from learning.folder import CARD
from learning.training import fit, is_leader

MOST_HEALTHY_BOXED = 0.05  # of the validation photos
CHECKPOINTS = 60


def make(
    recipe: Recipe, crop: str, marked: MarkedPhotos, home: Path, command: str, resume: bool
) -> DetectorCard | None:
    """Under torchrun, only the leader writes the folder and returns its card."""
    card = DetectorCard(
        description=f"Finds lesions in photos of {crop}",
        command=command,
        trained_on=sources_of(marked.folder, recipe.backbone),
        scores={},
        crop=crop,
        recipe=recipe.name,
        labels=marked.labels,
        side=recipe.side,
        voting=recipe.voting,
        threshold=0,
    )
    network = train(recipe, marked, home, resume)
    return write(network, card, marked, home) if is_leader() else None


def train(recipe: Recipe, marked: MarkedPhotos, home: Path, resume: bool) -> Network:
    """Checkpoints go in `home`. Every photo is opened before the first step."""
    _check_enough(marked)
    scenes = [_scene(photo, round(recipe.side * recipe.detail)) for photo in marked.split("train")]
    for photo in marked.split("val") + marked.split("test"):
        photo.open(STRIDES[-1])
    plan = replace(
        recipe.plan, steps=math.ceil(recipe.epochs * len(scenes) / recipe.batch), checkpoints=CHECKPOINTS
    )
    checkpoint = checkpoint_for(home, _facts(recipe, marked), resume)
    torch.manual_seed(plan.seed)
    network = _build(recipe, len(marked.labels), scenes)

    def draw(random: np.random.Generator) -> Sequence[Tensor]:
        side = max(round(recipe.side * random.choice(recipe.zooms) / STRIDES[-1]), 2) * STRIDES[-1]
        chosen = random.choice(len(scenes), recipe.batch, replace=len(scenes) < recipe.batch)
        return to_batch([recipe.vary(scenes, index, side, random) for index in chosen], random)

    def loss(shared: nn.Module, pixels: Tensor, truth: Tensor) -> Tensor:
        raw = [values.float() for values in shared(pixels)]
        with torch.autocast(pixels.device.type, enabled=False):  # half precision would blur the boxes
            return network.loss(raw, truth)

    fit(network.to(memory_format=torch.channels_last), draw, loss, plan, checkpoint)
    return network


def write(network: Network, card: DetectorCard, marked: MarkedPhotos, home: Path) -> DetectorCard:
    """The threshold and the scores come from the validation photos, through the file that will be served."""
    (home / CARD).unlink(missing_ok=True)  # the daemon must not pair it with the new network
    save_network(network, card.side, home / NETWORK)
    detector, photos = Detector(home, card), marked.split("val")
    tally = Tally.of(
        [photo.marks for photo in photos], [detector.find(photo.open(card.side)) for photo in photos]
    )
    card.threshold = round(tally.best_threshold(MOST_HEALTHY_BOXED), 5)
    card.scores = {"val": {"photos": len(photos)} | tally.summary(card.threshold)}
    card.write(home)
    for checkpoint in home.glob(f"*{SUFFIX}"):
        checkpoint.unlink()
    return card


def _check_enough(marked: MarkedPhotos) -> None:
    taught = {code for photo in marked.split("train") for code in photo.marks.classes}
    if empty := [label for code, label in enumerate(marked.labels) if code not in taught]:
        raise BadInput(f"no training photo has a box of {', '.join(empty)}; mark some, or drop the class")
    if not any(len(photo.marks.boxes) for photo in marked.split("val")):
        raise BadInput("no photo with a box is left for validation; put some in images/val and labels/val")


def _scene(photo: Marked, side: int) -> Scene:
    picture = photo.open(side).resize((side, side), Image.Resampling.BILINEAR)  # as it will be served
    return Scene(picture, np.column_stack([photo.marks.boxes.astype(float) * side, photo.marks.classes]))


def _build(recipe: Recipe, classes: int, scenes: Sequence[Scene]) -> Network:
    if not recipe.backbone:
        boxes = np.concatenate([scene.boxes for scene in scenes])
        return recipe.build(classes, boxes[:, 2:4] - boxes[:, :2])
    try:
        return recipe.build(classes, recipe.backbone)
    except (OSError, RuntimeError, ValueError) as error:
        raise Failure(
            f"cannot load {recipe.backbone}: {error}; offline, give --backbone local-dir:FOLDER"
        ) from error


def _facts(recipe: Recipe, marked: MarkedPhotos) -> object:
    settings = recipe.plan, recipe.epochs, recipe.side, recipe.batch, recipe.backbone, marked.labels
    photos = [(p.path.name, p.marks.boxes.tolist(), p.marks.classes.tolist()) for p in marked.split("train")]
    return settings, photos
