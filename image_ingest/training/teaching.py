"""Teaching a classifier a farm's own photos, diseases or crop. This needs no torch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from farm.errors import BadInput
from image_ingest.album import SAME_VIEW
from image_ingest.arrays import Floats
from image_ingest.classifier import FARM_STRESS, Classifier, FarmMemory, Memory, PhotoCard, Spotter
from image_ingest.training.collection import Example
from image_ingest.training.credits import DINOV2, credits_for
from image_ingest.training.lessons import FOLDS, Lessons
from image_ingest.training.remembering import RIDGE, HeldOut, blocks, calibrate, remember

FEWEST_PHOTOS = FOLDS  # of a class
MOST_PHOTOS = 5000  # the memory's cost grows with their square
IMAGINED_ERRORS = 2  # with one, twenty photos a class gave `ok` answers that were only 87 % right


def check_enough(examples: Sequence[Example], most: int = MOST_PHOTOS) -> None:
    counts = Counter(example.label for example in examples)
    if sum(count >= FEWEST_PHOTOS for count in counts.values()) < 2:
        found = ", ".join(f"{count} {label}" for label, count in counts.items()) or "none"
        raise BadInput(
            f"it takes {FEWEST_PHOTOS} photos each of two classes, and 20 are better; found {found}"
        )
    if len(examples) > most:
        raise BadInput(f"there are {len(examples)} photos; keep the {most} most varied")


def teach(crop: str, shipped: Classifier | None, lessons: Lessons, command: str) -> Classifier:
    """The photos join the shipped memory, if the crop has one, and it is calibrated on them alone."""
    lessons = join_repeats(lessons)
    labels = list(dict.fromkeys([*(shipped.card.labels if shipped else []), *lessons.labels]))
    own, features = lessons.codes(labels), lessons.patches[0].shape[1]
    spotter = _widen(shipped.spotter if shipped else _blind(features), len(labels))
    logits, cues = map(
        np.stack, zip(*(spotter.spot(sight.patches) for sight in lessons.sights()), strict=True)
    )
    scales = _even_out(np.split(cues, [features], axis=1))

    def learn(chosen: NDArray[np.bool_]) -> tuple[Memory, FarmMemory]:
        gists, classes = lessons.gists[chosen], own[chosen]
        farm = FarmMemory(gists, cues[chosen], cues[chosen].mean(axis=0), scales, np.empty(0, np.float32))
        among_own = farm.kernel(gists, farm.cues)
        among_own[np.diag_indices_from(among_own)] += FARM_STRESS * RIDGE
        if shipped:
            gists = np.concatenate([shipped.memory.gists, gists])
            classes = np.concatenate([shipped.memory.classes, classes])
        memory = remember(gists, classes, len(labels), among_own)
        return memory, replace(farm, weights=memory.weights[-len(among_own) :])

    votes, familiarity = np.zeros((len(own), len(labels)), np.float32), np.zeros(len(own), np.float32)
    for out in (lessons.folds == fold for fold in range(FOLDS)):
        memory, farm = learn(~out)
        votes[out], familiarity[out] = memory.recall(lessons.gists[out])
        votes[out] += farm.recall(lessons.gists[out], cues[out])
    held = HeldOut(logits.mean(axis=1), votes, familiarity, own)
    calibration, scores = calibrate(held, spotter.prior, IMAGINED_ERRORS)
    card = PhotoCard(
        description=f"Names diseases of {crop} in this farm's photos",
        command=command,
        trained_on=[*(shipped.card.trained_on if shipped else [DINOV2]), *credits_for(lessons.examples)],
        scores={"cross_validation": scores},
        crop=crop,
        labels=labels,
        calibration=calibration,
        unproven=sorted(set(shipped.card.unproven) - set(lessons.labels)) if shipped else [],
        stricter=dict.fromkeys(sorted(set(labels) - set(lessons.labels)), shipped.card.calibration.sure)
        if shipped
        else {},
    )
    return Classifier(card, spotter, *learn(np.full(len(own), True)))


def join_repeats(lessons: Lessons) -> Lessons:
    """A burst on both sides of a fold would make the model look better than it is."""
    from scipy.sparse import csr_array, vstack
    from scipy.sparse.csgraph import connected_components

    directions = lessons.gists / np.linalg.norm(lessons.gists, axis=1, keepdims=True)
    groups = np.unique([example.group for example in lessons.examples], return_inverse=True)[1]
    alike = [
        csr_array((directions[rows] @ directions.T >= SAME_VIEW) | (groups[rows, None] == groups))
        for rows in blocks(len(groups))
    ]
    count, joined = connected_components(vstack(alike))
    if count < FOLDS:
        raise BadInput(f"the photos show only {count} different views; add photos of other leaves")
    examples = [each._replace(group=str(group)) for each, group in zip(lessons.examples, joined, strict=True)]
    return replace(lessons, examples=examples)


def _even_out(kinds: Sequence[Floats]) -> Floats:
    """A scale for each feature, with which every kind of feature varies as much in all."""
    return np.concatenate([np.full_like(kind[0], (kind.var(axis=0).sum() + 1e-3) ** -0.5) for kind in kinds])


def _blind(features: int) -> Spotter:
    shapes = (1, features, 1), (1, 1, 1), (1, 1, 0), (0,)
    return Spotter(*(np.zeros(shape, np.float32) for shape in shapes))


def _widen(spotter: Spotter, class_count: int) -> Spotter:
    """It has no opinion of a new class."""
    more = (0, class_count - len(spotter.prior))
    return replace(
        spotter, output=np.pad(spotter.output, [(0, 0), (0, 0), more]), prior=np.pad(spotter.prior, more)
    )
