"""Measures of a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Confusion:
    """A measure that would divide by zero is 0."""

    labels: tuple[str, ...]
    counts: NDArray[np.int64]  # [true, guessed]

    @classmethod
    def of(cls, truths: Sequence[str], guesses: Sequence[str]) -> Self:
        labels, codes = np.unique([*truths, *guesses], return_inverse=True)
        counts = np.zeros((len(labels), len(labels)), np.int64)
        np.add.at(counts, (codes[: len(truths)], codes[len(truths) :]), 1)
        return cls(tuple(labels.tolist()), counts)

    @property
    def support(self) -> NDArray[np.int64]:
        """How many of each label there truly are."""
        return np.asarray(self.counts.sum(axis=1))

    @property
    def accuracy(self) -> float:
        return float(_share(self.counts.trace(), self.counts.sum()))

    @property
    def precision(self) -> NDArray[np.float64]:
        return _share(self.counts.diagonal(), self.counts.sum(axis=0))

    @property
    def recall(self) -> NDArray[np.float64]:
        return _share(self.counts.diagonal(), self.support)

    @property
    def f1(self) -> NDArray[np.float64]:
        return _share(2 * self.counts.diagonal(), self.counts.sum(axis=0) + self.support)

    @property
    def mcc(self) -> float:
        """Matthews' correlation: 1 is perfect, and 0 no better than chance."""
        true, guessed = self.support.astype(float), self.counts.sum(axis=0).astype(float)
        total = true.sum()
        spread = np.sqrt((total**2 - true @ true) * (total**2 - guessed @ guessed))
        return float(_share(self.counts.trace() * total - true @ guessed, spread))

    def summary(self) -> dict[str, float]:
        """Precision, recall and F1 are means over the labels that truly occur."""
        present = self.support > 0
        means = {name: float(getattr(self, name)[present].mean()) for name in ("precision", "recall", "f1")}
        return {"accuracy": self.accuracy, **means, "mcc": self.mcc}


def calibration_error(probabilities: ArrayLike, happened: ArrayLike, bins: int = 10) -> float:
    """The mean gap between a stated probability and how often it came true."""
    stated = np.asarray(probabilities, float)
    gaps = np.bincount(np.minimum(stated * bins, bins - 1).astype(int), stated - np.asarray(happened, float))
    return float(_share(np.abs(gaps).sum(), len(stated)))


def _share(part: ArrayLike, whole: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.divide(part, np.where(np.equal(whole, 0), np.inf, whole)))
