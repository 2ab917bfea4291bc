"""Fitting the memory, and calibrating a classifier on held-out photos. This needs no torch."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from image_ingest.arrays import Codes, Floats
from image_ingest.classifier import Calibration, Memory, kernel
from learning.scoring import Confusion

RIDGE = 0.12
BLOCK = 500

# Of held-out photos, the percentages that fall below `foreign` and `familiar`.
FOREIGN_SHARE, UNFAMILIAR_SHARE = 1, 5
AIMED_PRECISION = 0.91  # a little over the 90 % that an `ok` promises
LEAST_SURE, LEAST_FAMILIAR = 0.7, 0.4  # however few or varied the photos are


class HeldOut(NamedTuple):
    """For each photo, what was said by parts that had not been taught it."""

    logits: Floats
    votes: Floats
    familiarity: Floats
    classes: Codes


def remember(gists: Floats, classes: Codes, class_count: int, last: Floats | None = None) -> Memory:
    """`last` is added to the kernel of the last photos."""
    from scipy.linalg import cho_factor, cho_solve

    targets = np.eye(class_count, dtype=np.float32)[classes] - 1 / class_count
    system = np.empty((len(gists),) * 2, np.float32)  # over 200 MB at the most, so it is never copied
    for rows in blocks(len(gists)):
        system[rows] = kernel(gists[rows] @ gists.T)
    system[np.diag_indices_from(system)] += RIDGE
    if last is not None:
        system[-len(last) :, -len(last) :] += last
    return Memory(gists, classes, cho_solve(cho_factor(system.T, overwrite_a=True), targets))


def blocks(count: int) -> list[slice]:
    """Rows to compare with all others at one time."""
    return [slice(start, start + BLOCK) for start in range(0, count, BLOCK)]


def recall_held_out(memory: Memory, folds: Codes) -> tuple[Floats, Floats]:
    """Votes and familiarity of each photo, from a memory without its fold."""
    votes, familiarity = np.zeros_like(memory.weights), np.zeros(len(folds), np.float32)
    for fold in set(folds):
        out = folds == fold
        rest = remember(memory.gists[~out], memory.classes[~out], votes.shape[1])
        votes[out], familiarity[out] = rest.recall(memory.gists[out])
    return votes, familiarity


def calibrate(
    held: HeldOut, prior: Floats, imagined_errors: int = 1, unproven: Sequence[int] = ()
) -> tuple[Calibration, dict[str, float]]:
    """With the scores that it gives on those photos."""
    foreign, familiar = np.percentile(held.familiarity, [FOREIGN_SHARE, UNFAMILIAR_SHARE]).round(3).tolist()

    familiar = max(familiar, LEAST_FAMILIAR)

    def blend(calibration: Calibration) -> Floats:
        return calibration.blend(held.logits, prior, held.votes, held.familiarity)

    def surprise(calibration: Calibration) -> float:
        return float(-np.log(blend(calibration)[np.arange(len(held.classes)), held.classes] + 1e-3).mean())

    candidates = (
        Calibration(
            spotter_weight=tenths / 10, memory_weight=halves / 2, foreign=foreign, familiar=familiar, sure=1
        )
        for tenths, halves in product(range(1, 21), range(21))
    )
    best = min(candidates, key=surprise)
    scores, guesses = blend(best).max(axis=1), blend(best).argmax(axis=1)
    right, known = guesses == held.classes, held.familiarity >= familiar
    known &= ~np.isin(guesses, unproven)  # they are never `ok`, and their ease must not cover for others
    best.sure = _least_sure(scores[known], right[known], imagined_errors)
    ok = known & (scores >= best.sure)
    summary = Confusion.of(held.classes.astype(str).tolist(), guesses.astype(str).tolist()).summary()
    summary["ok"] = float(ok.mean())
    return best, {"photos": len(ok)} | {name: round(float(value), 3) for name, value in summary.items()}


def _least_sure(scores: Floats, right: np.ndarray, imagined_errors: int) -> float:
    """Imagined errors keep a handful of lucky photos from earning an `ok`."""
    order = np.argsort(-scores)
    enough = np.cumsum(right[order]) / (np.arange(len(order)) + 1 + imagined_errors) >= AIMED_PRECISION
    enough &= np.diff(scores[order], append=0) < 0  # no limit can part equal scores, of which a tree has many
    return max(math.floor(1000 * scores[order][enough].min()) / 1000, LEAST_SURE) if enough.any() else 1.1
