"""Varied training pictures, with their boxes in pixels."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from PIL import Image
from torch import Tensor

from image_ingest.lesions.boxes import areas

GREY = (114, 114, 114)
LEAST_SIDE = 2  # pixels, of a box that is learned
LEAST_LEFT = 0.25  # of its area, once the picture's edge has cut it
SQUARE_ON = 0.3  # of close-ups, which are turned by right angles only and so keep their exact boxes


class Scene(NamedTuple):
    picture: Image.Image
    boxes: np.ndarray  # [box, 5]: left, top, right, bottom, class


Vary = Callable[[Sequence[Scene], int, int, Generator], Scene]  # the scenes, which of them, and a side


def close_up(scenes: Sequence[Scene], index: int, side: int, random: Generator) -> Scene:
    """Most of one photo, at any angle and either way round."""
    picture, boxes = scenes[index]
    size = (side / random.uniform(0.65, 1.12) / random.uniform(0.88, 1.12, 2)).astype(int)
    angle = random.integers(4) * np.pi / 2 if random.random() < SQUARE_ON else random.uniform(0, 2 * np.pi)
    linear = _rotation(angle) * [random.choice([-1, 1]), 1]
    middle = size / 2 + random.uniform(-0.5, 0.5, 2) * abs(size - side)
    shift = np.round(side / 2 - linear @ middle)
    kept = []
    for box in boxes:
        points = _oval(picture, box[:4]) * size / picture.size @ linear.T + shift
        seen = points[np.all(abs(points - side / 2) <= side / 2 + 1, axis=1)]
        if len(seen) >= LEAST_LEFT * len(points):
            kept.append([*seen.min(axis=0), *seen.max(axis=0), box[4]])
    left = _cut(np.reshape(kept, (-1, 5)), side)
    if len(boxes) and not len(left):  # it would be taught as healthy
        whole = _moved(boxes, np.diag(side / np.array(picture.size)), np.zeros(2))
        return Scene(picture.resize((side, side), Image.Resampling.BILINEAR), _cut(whole, side))
    return Scene(_warped(picture.resize(size.tolist(), Image.Resampling.BILINEAR), linear, shift, side), left)


def mosaic(scenes: Sequence[Scene], index: int, side: int, random: Generator) -> Scene:
    """Four photos meet at a point. The whole is rotated, sheared, scaled, shifted, cropped and flipped."""
    canvas, boxes = Image.new("RGB", (2 * side, 2 * side), GREY), []
    meeting = random.integers(side // 2, side * 3 // 2, 2)
    chosen = [index, *random.integers(len(scenes), size=3)]
    for quarter, number in zip(random.permutation([[0, 0], [0, 1], [1, 0], [1, 1]]), chosen, strict=True):
        picture, own = scenes[number]
        corner = meeting - quarter * picture.size
        canvas.paste(picture, tuple(corner.tolist()))
        boxes.append(_moved(own, np.eye(2), corner))
    shear = np.array([[1, np.radians(random.uniform(-2, 2))], [0, 1]])
    linear = _rotation(np.radians(random.uniform(-5, 5))) @ shear * random.uniform(0.5, 1.5)
    linear[0] *= random.choice([-1, 1])
    shift = random.uniform(0.4, 0.6, 2) * side - linear @ [side, side]
    left = _cut(_moved(_cut(np.concatenate(boxes), 2 * side), linear, shift), side)
    return Scene(_warped(canvas, linear, shift, side), left)


def to_batch(scenes: Sequence[Scene], random: Generator) -> tuple[Tensor, Tensor]:
    """Pixels in varied light, and `[picture, box, 5]`, filled up with boxes of class -1."""
    truth = torch.full((len(scenes), max(1, *(len(scene.boxes) for scene in scenes)), 5), -1.0)
    pixels = torch.from_numpy(np.stack([np.asarray(_relit(scene.picture, random)) for scene in scenes]))
    for number, scene in enumerate(scenes):
        truth[number, : len(scene.boxes)] = torch.from_numpy(scene.boxes)
    return pixels.permute(0, 3, 1, 2) / 255, truth


def _oval(picture: Image.Image, box: np.ndarray) -> np.ndarray:
    """Points that fill a lesion, taken for an oval that touches each side of its box.

    Turning the box itself would loosen it, since most lesions are streaks. The oval leans as the edges in
    the box do, judged by red less green, in which a lesion stands out and foliage does not.
    """
    pixels = np.asarray(picture.resize((16, 16), Image.Resampling.BILINEAR, tuple(box)), float)
    down, across = np.gradient(pixels[..., 0] - 0.8 * pixels[..., 1])
    lean = -np.sum(down * across) / np.sqrt(np.sum(down**2) * np.sum(across**2) + 1e-9)
    turn = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    rim = np.column_stack([np.cos(turn), np.cos(turn + np.pi / 2 * (1 - 0.9 * lean))])
    points = np.concatenate([rim * share**0.5 for share in (0.25, 0.5, 0.75, 1)])
    return np.asarray((box[:2] + box[2:] + points * (box[2:] - box[:2])) / 2)


def _rotation(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _warped(picture: Image.Image, linear: np.ndarray, shift: np.ndarray, side: int) -> Image.Image:
    back = np.linalg.inv(linear) @ np.column_stack([np.eye(2), -shift])
    return picture.transform(
        (side, side), Image.Transform.AFFINE, back.ravel().tolist(), Image.Resampling.BICUBIC, fillcolor=GREY
    )


def _relit(picture: Image.Image, random: Generator) -> Image.Image:
    """Gently, since colour tells one disease from another."""
    saturation, contrast, brightness = random.uniform(0.78, 1.22, 3)
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.299, 0.587, 0.114])
    gains = brightness * random.uniform(0.95, 1.05, (3, 1))
    matrix = gains * np.column_stack([contrast * mixing, np.full(3, (1 - contrast) * GREY[0])])
    return picture.convert("RGB", tuple(matrix.flat))


def _moved(boxes: np.ndarray, linear: np.ndarray, shift: np.ndarray) -> np.ndarray:
    corners = boxes[:, [[0, 1], [0, 3], [2, 1], [2, 3]]] @ linear.T + shift
    return np.column_stack([corners.min(axis=1), corners.max(axis=1), boxes[:, 4]])


def _cut(boxes: np.ndarray, side: int) -> np.ndarray:
    cut = np.column_stack([boxes[:, :4].clip(0, side), boxes[:, 4]])
    large = (cut[:, 2:4] - cut[:, :2]).min(axis=1) >= LEAST_SIDE
    return np.asarray(cut[large & (areas(cut) >= LEAST_LEFT * areas(boxes))])
