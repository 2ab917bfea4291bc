"""Our own detector: a pretrained MobileNet, a light pyramid, and no anchors.

Diseases that look alike in one spot are told apart by the whole leaf, and seldom share one. So one head
names the photo's disease, and the other answers only: if it is this disease, where is it?
"""

import logging
from collections.abc import Sequence
from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from image_ingest.lesions.training.parts import STRIDES, Network, cells, conv, depthwise, doubled, overlap

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
WIDTH = 64
BINS = 12  # a box's edge is a distribution over this many strides from its cell
TEACHERS = 10  # cells that learn each box


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(depthwise(WIDTH, 5), conv(WIDTH, WIDTH, activation=nn.ReLU))

    def forward(self, features: Tensor) -> Tensor:
        mixed: Tensor = self.layers(features)
        return features + mixed


class Compact(Network):
    outputs = ("boxes", "scores", "chances")
    backbone: Any

    def __init__(self, classes: int, backbone: str) -> None:
        super().__init__()
        logging.getLogger("timm").setLevel(logging.ERROR)  # it warns of the classifier that we leave off
        self.backbone = timm.create_model(
            backbone, pretrained=True, features_only=True, out_indices=(2, 3, 4)
        )
        # The first layers cost the most to train, and have the least to learn.
        self._frozen = [
            module
            for name, module in self.backbone.named_modules()
            if name in ("conv_stem", "bn1", "blocks.0")
        ]
        for module in self._frozen:
            module.requires_grad_(False)
        self.mean, self.spread = (
            nn.Buffer(torch.tensor(self.backbone.pretrained_cfg[key]).view(3, 1, 1))
            for key in ("mean", "std")
        )
        widths = self.backbone.feature_info.channels()
        self.laterals = nn.ModuleList(conv(width, WIDTH, activation=nn.Identity) for width in widths)
        self.context = nn.Conv2d(WIDTH, WIDTH, 1)
        self.blocks = nn.ModuleList(Block() for _ in range(7))
        self.edges = nn.Linear(WIDTH, 4 * BINS)
        self.lesion = nn.Linear(WIDTH, 1 + classes)  # of any disease, and what each adds to that
        # Each learns to name the disease alone, so that none can leave the work to another.
        self.namers = nn.ModuleList(
            nn.Sequential(nn.Dropout(0.2), nn.Linear(width, classes + 1))
            for width in (widths[-1], widths[-1], WIDTH)
        )
        with torch.no_grad():
            self.edges.bias.copy_(-0.4 * torch.arange(BINS).repeat(4))  # boxes start a few cells wide
            self.lesion.weight.mul_(0.1)
            self.lesion.bias.fill_(0)[0] = -4.5

    def train(self, mode: bool = True) -> "Compact":
        super().train(mode)
        for module in self._frozen:
            module.eval()
        return self

    def forward(self, pixels: Tensor) -> list[Tensor]:
        stages = self.backbone((pixels - self.mean) / self.spread)
        fine, middle, coarse = (lateral(stage) for lateral, stage in zip(self.laterals, stages, strict=True))
        block = iter(self.blocks)
        coarse = next(block)(coarse + self.context(coarse.mean((2, 3), keepdim=True)))
        middle = next(block)(middle + doubled(coarse))
        fine = next(block)(fine + doubled(middle))
        middle = next(block)(next(block)(middle + functional.avg_pool2d(fine, 2)))
        coarse = next(block)(next(block)(coarse + functional.avg_pool2d(middle, 2)))
        levels = fine, middle, coarse
        features = torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in levels], dim=1)
        lesion = self.lesion(features)
        whole = self._name(stages[-1], features, lesion[..., 0].detach().softmax(dim=1), levels)
        places = [
            functional.pad(
                cells(level.shape[2], level.shape[3], pixels.device).flatten(0, 1) + 0.5, (0, 1), value=1
            )
            * stride
            for level, stride in zip(levels, STRIDES, strict=True)
        ]
        edges = self.edges(features).unflatten(2, (4, BINS))
        return [edges, lesion[..., :1] + lesion[..., 1:], whole, torch.cat(places)]

    def _name(self, deep: Tensor, features: Tensor, attention: Tensor, levels: Sequence[Tensor]) -> Tensor:
        """`[picture, namer, class]`: from the whole photo, and two views of its lesions."""
        maps = torch.split(attention, [level.shape[2] * level.shape[3] for level in levels], dim=1)
        coarse = sum(
            functional.avg_pool2d(each.view(-1, 1, *level.shape[2:]), STRIDES[-1] // stride)
            * (STRIDES[-1] // stride) ** 2
            for each, level, stride in zip(maps, levels, STRIDES, strict=True)
        )
        views = deep.mean((2, 3)), (deep * coarse).sum((2, 3)), (attention[..., None] * features).sum(dim=1)
        return torch.stack([namer(view) for namer, view in zip(self.namers, views, strict=True)], dim=1)

    def decode(self, raw: list[Tensor]) -> tuple[Tensor, ...]:
        edges, lesion, whole, places = raw
        return _boxes(edges, places), lesion.sigmoid(), whole.softmax(dim=2).mean(dim=1)

    def loss(self, raw: list[Tensor], truth: Tensor) -> Tensor:
        edges, lesion, whole, places = raw
        with torch.no_grad():
            boxes = _boxes(edges, places)
            owner, worth = _assign(boxes, lesion.sigmoid(), places, truth)
        picture, cell = worth.nonzero(as_tuple=True)
        owned, weight = truth[picture, owner[picture, cell]], worth[picture, cell]
        total = weight.sum().clamp(min=len(truth) / 4)

        present = (truth[..., 4:] == torch.arange(lesion.shape[2], device=truth.device)).any(dim=1).float()
        healthy = 1 - present.amax(dim=1, keepdim=True)
        naming = torch.cat([present, healthy], dim=1)
        shares = (naming / naming.sum(dim=1, keepdim=True))[:, None].expand_as(whole)
        named = functional.cross_entropy(whole.flatten(0, 1), shares.flatten(0, 1), label_smoothing=0.1)

        wanted = torch.zeros_like(lesion).index_put((picture, cell, owned[:, 4].long()), weight)
        misses = functional.binary_cross_entropy_with_logits(lesion, wanted, reduction="none")
        asked = (present + healthy / present.shape[1])[:, None]
        scored = (misses * (lesion.sigmoid() - wanted).square() * asked).sum()

        edges, places = edges[picture, cell], places[cell]
        _, fit = overlap(_boxes(edges, places), owned[:, :4])
        reach = (
            torch.cat([places[:, :2] - owned[:, :2], owned[:, 2:4] - places[:, :2]], dim=1) / places[:, 2:]
        )
        nearest = 1 - (reach.clamp(0, BINS - 1)[..., None] - torch.arange(BINS, device=reach.device)).abs()
        spread = -(nearest.clamp(min=0) * edges.log_softmax(dim=2)).sum(dim=2).mean(dim=1)
        return (1.5 * scored + (weight * (2 * (1 - fit) + 0.4 * spread)).sum()) / total + 0.6 * named


def _boxes(edges: Tensor, places: Tensor) -> Tensor:
    """`places` holds each cell's x, y and stride."""
    chances = (edges - edges.detach().amax(dim=-1, keepdim=True)).exp()
    steps = (chances * torch.arange(BINS, device=edges.device)).sum(dim=-1) / chances.sum(dim=-1)
    reach = steps * places[:, 2:]
    return torch.cat([places[:, :2] - reach[..., :2], places[:, :2] + reach[..., 2:]], dim=-1)


def _assign(boxes: Tensor, scores: Tensor, places: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """For each cell, the true box that it learns and the score that it should give: 0 for most.

    A box is learned by the cells inside it that already score and fit it best (Feng et al. 2021, TOOD).
    """
    true, classes = truth[:, :, None, :4], truth[..., 4].long()
    centre, half = (true[..., :2] + true[..., 2:]) / 2, (true[..., 2:] - true[..., :2]) / 2
    offset = ((places[:, :2] - centre).abs() / half.clamp(min=0.75 * STRIDES[0])).amax(dim=3)
    fit = overlap(boxes[:, None], true)[0] * ((offset < 1) & (classes >= 0)[..., None])
    pictures = torch.arange(len(truth), device=truth.device)[:, None]
    merit = scores.transpose(1, 2)[pictures, classes].sqrt() * fit**4
    merit *= merit >= merit.topk(TEACHERS, dim=2).values[..., -1:]
    owner = (fit * (merit > 0)).argmax(dim=1, keepdim=True)
    worth = merit / merit.amax(dim=2, keepdim=True).clamp(min=1e-20) * fit.amax(dim=2, keepdim=True)
    return owner[:, 0], worth.gather(1, owner)[:, 0]
