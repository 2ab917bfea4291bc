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
    def specificity(self) -> NDArray[np.float64]:
        return _share(self._true_negatives, self.counts.sum() - self.support)

    @property
    def npv(self) -> NDArray[np.float64]:
        """The negative predictive value: how often a label that was not guessed was truly absent."""
        return _share(self._true_negatives, self.counts.sum() - self.counts.sum(axis=0))

    @property
    def balanced_accuracy(self) -> NDArray[np.float64]:
        """Of each label against the rest."""
        return (self.recall + self.specificity) / 2

    @property
    def _true_negatives(self) -> NDArray[np.int64]:
        return np.asarray(self.counts.sum() - self.counts.sum(axis=0) - self.support + self.counts.diagonal())

    @property
    def kappa(self) -> float:
        """Cohen's: the share of the way from agreement by chance to full agreement."""
        chance = _share(self.support @ self.counts.sum(axis=0), self.counts.sum() ** 2)
        return float(_share(self.accuracy - chance, 1 - chance))

    @property
    def interval(self) -> tuple[float, float]:
        """Clopper and Pearson's 95 % interval of the accuracy."""
        from scipy.special import betaincinv

        right = self.counts.trace()
        wrong = self.counts.sum() - right
        return (
            float(betaincinv(right, wrong + 1, 0.025)) if right else 0,
            float(betaincinv(right + 1, wrong, 0.975)) if wrong else 1,
        )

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


def area_under_roc(scores: ArrayLike, happened: ArrayLike) -> float:
    """How often a case that happened outscores one that did not. A tie counts half."""
    return float(np.nan_to_num(areas_under_roc(np.asarray(scores, float), np.asarray(happened, bool), 1)))


def areas_under_roc(scores: np.ndarray, happened: np.ndarray, weights: ArrayLike) -> NDArray[np.float64]:
    """The same for each row of the cases' weights. NaN where a row has one answer only."""
    order = scores.argsort()
    ties = np.unique(scores[order], return_index=True)[1]
    yes, no = (
        np.add.reduceat((answer * weights)[..., order], ties, axis=-1, dtype=float)
        for answer in (happened, ~happened)
    )
    pairs = yes.sum(axis=-1) * no.sum(axis=-1)
    return np.asarray(np.vecdot(yes, no.cumsum(axis=-1) - no / 2) / np.where(pairs, pairs, np.nan))


def calibration_error(probabilities: ArrayLike, happened: ArrayLike, bins: int = 10) -> float:
    """The mean gap between a stated probability and how often it came true."""
    stated = np.asarray(probabilities, float)
    gaps = np.bincount(np.minimum(stated * bins, bins - 1).astype(int), stated - np.asarray(happened, float))
    return float(_share(np.abs(gaps).sum(), len(stated)))


def _share(part: ArrayLike, whole: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.divide(part, np.where(np.equal(whole, 0), np.inf, whole)))
