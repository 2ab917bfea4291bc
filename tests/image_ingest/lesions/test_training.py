from dataclasses import replace
from functools import partialmethod

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from torch.nn import BatchNorm2d

from farm.errors import BadInput
from image_ingest.lesions.boxes import overlaps, suppress
from image_ingest.lesions.detector import NETWORK
from image_ingest.lesions.labels import read_marked
from image_ingest.lesions.measures import Tally
from image_ingest.lesions.training.making import _scene, train
from image_ingest.lesions.training.recipes import RECIPES
from image_ingest.lesions.training.saving import Served, save_network
from image_ingest.lesions.training.scenes import Scene, close_up, mosaic
from learning.serving import load_network
from learning.training import Plan
from tests.image_ingest.lesions.drawn import write_marked


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_learns_and_its_export_agrees(name, tmp_path, monkeypatch):
    """Three pictures by heart, with AdamW: the paper's optimiser and mosaic would take minutes."""
    monkeypatch.setattr("image_ingest.lesions.training.making.CHECKPOINTS", 1)
    marked = read_marked(write_marked(tmp_path, {"train": 3, "val": 1}))
    monkeypatch.setattr(BatchNorm2d, "__init__", partialmethod(BatchNorm2d.__init__, momentum=0.5))
    plain = replace(RECIPES[name], vary=lambda scenes, index, *_: scenes[index], zooms=(1,), detail=1)
    network = train(replace(plain, plan=Plan(0, 5e-3), epochs=30, side=64, batch=3), marked, tmp_path, False)
    photos = marked.split("train")
    pixels = np.stack([photo.open(64) for photo in photos]).transpose(0, 3, 1, 2).astype(np.float32) / 255
    save_network(network, 64, tmp_path / NETWORK)
    served = load_network(tmp_path / NETWORK).run(None, {"pixels": pixels})
    with torch.no_grad():
        for ours, theirs in zip(served, Served(network)(torch.tensor(pixels)), strict=True):
            cells = (np.arange(3), served[1].max(axis=2).argmax(axis=1)) if ours.ndim == 3 else ...
            assert ours[cells] == pytest.approx(theirs.numpy()[cells], abs=0.02)  # in half precision
    assert served[1].max() > 0.04
    found = [suppress(boxes, scores, False) for boxes, scores in zip(*served[:2], strict=True)]
    assert Tally.of([photo.marks for photo in photos], found).summary(0)["map50"] >= 0.5


def test_a_small_oblong_photo_is_taught_as_it_will_be_served(tmp_path):
    (photo,) = read_marked(write_marked(tmp_path, {"val": 1})).photos
    Image.new("RGB", (90, 40)).save(photo.path)
    picture, boxes = _scene(photo, 128)
    assert picture.size == (128, 128)
    assert boxes[:, :4] == pytest.approx(128 * photo.marks.boxes)


def test_a_mosaics_boxes_follow_their_lesions():
    picture = Image.new("RGB", (160, 120))
    picture.paste("red", (20, 50, 80, 80))
    scenes, fits = [Scene(picture, np.array([[20, 50, 80, 80, 0.0]]))], []
    for seed in range(40):
        varied = mosaic(scenes, 0, 128, np.random.default_rng(seed))
        for left, top, right, bottom in varied.boxes[:, :4].round().astype(int):
            fits.append(reddened(varied.picture)[top:bottom, left:right].mean())
    assert len(fits) >= 30
    assert min(fits) > 0.65


@pytest.mark.parametrize("angle", [0, 25, 45, 120])
def test_a_streaks_box_stays_tight_however_a_close_up_turns_it(angle):
    def box_in(picture):
        return np.array([Image.fromarray(reddened(picture)).getbbox()], float)

    picture = Image.new("RGB", (160, 160), "green")
    ImageDraw.Draw(picture).ellipse((25, 68, 135, 92), "red")
    picture = picture.rotate(angle, fillcolor="green")
    scenes = [Scene(picture, np.column_stack([box_in(picture), [0]]))]
    varied = [close_up(scenes, 0, 128, np.random.default_rng(seed)) for seed in range(40)]
    fits = [overlaps(scene.boxes[:, :4], box_in(scene.picture)).item() for scene in varied]
    assert min(fits) > 0.55
    assert np.mean(fits) > 0.8


def reddened(picture):
    red, _, blue = np.asarray(picture, int).transpose(2, 0, 1)
    return red - blue > 100


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("classes.txt", "brown_spot\nleaf_blast\nhispa", "no training photo has a box of hispa"),
        ("images/train/1.png", "<html>", r"1\.png: this is not a photo"),
        ("images/val/0.png", "", r"0\.png: the file is empty"),
        ("labels/val/0.txt", "", "no photo with a box is left for validation"),
    ],
)
def test_a_fault_is_named_before_training(tmp_path, file, text, words):
    (write_marked(tmp_path, {"train": 3, "val": 1}) / file).write_text(text)
    with pytest.raises(BadInput, match=words):
        train(replace(RECIPES["p"], build=None), read_marked(tmp_path), tmp_path, resume=False)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr("image_ingest.lesions.training.making.CHECKPOINTS", 2)
    marked, drawn = read_marked(write_marked(tmp_path, {"train": 2, "val": 1})), iter(range(10))

    def vary(*arguments):
        if next(drawn) == 6:  # in the second step of the second run
            raise KeyboardInterrupt
        return mosaic(*arguments)

    recipe = replace(RECIPES["p"], epochs=2, side=64, batch=2, vary=vary)
    unbroken = train(recipe, marked, tmp_path / "a", resume=False)
    with pytest.raises(KeyboardInterrupt):
        train(recipe, marked, tmp_path / "b", resume=False)
    with pytest.raises(BadInput, match="add --resume"):
        train(recipe, marked, tmp_path / "b", resume=False)
    torch.testing.assert_close(
        train(recipe, marked, tmp_path / "b", True).state_dict(), unbroken.state_dict()
    )
