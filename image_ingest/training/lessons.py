"""Labelled photos as the classifiers see them."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from image_ingest.arrays import Codes, Floats
from image_ingest.lens import Lens, Sight
from image_ingest.training.collection import Example
from image_ingest.training.features import load_tokens

FOLDS = 5


@dataclass(frozen=True)
class Lessons:
    examples: Sequence[Example]
    patches: Sequence[NDArray[np.float16]]
    gists: Floats

    @classmethod
    def through(cls, lens: Lens, examples: Sequence[Example], files: Sequence[Path]) -> Self:
        sights = (lens.see(load_tokens(file)) for file in files)
        patches, gists = zip(
            *((sight.patches.astype(np.float16), sight.gist) for sight in sights), strict=True
        )
        return cls(examples, patches, np.stack(gists))

    def only(self, chosen: Sequence[bool]) -> Self:
        kept = np.flatnonzero(chosen).tolist()
        return type(self)([self.examples[n] for n in kept], [self.patches[n] for n in kept], self.gists[kept])

    def sights(self) -> Iterator[Sight]:
        return (
            Sight(patches.astype(np.float32), gist)
            for patches, gist in zip(self.patches, self.gists, strict=True)
        )

    def codes(self, labels: Sequence[str]) -> Codes:
        return np.array([labels.index(example.label) for example in self.examples])

    @cached_property
    def labels(self) -> list[str]:
        return sorted({example.label for example in self.examples})

    @cached_property
    def unproven(self) -> list[str]:
        """Labels whose photographers took nothing else: their cameras would pass for the disease."""
        pairs = {(example.source, example.label) for example in self.examples}
        breadth = Counter(source for source, _ in pairs)
        return sorted(set(self.labels) - {label for source, label in pairs if breadth[source] > 1})

    @cached_property
    def folds(self) -> Codes:
        """Groups stay whole, and each class is dealt round the folds."""
        groups = {example.group: example.label for example in self.examples}
        order = sorted(groups, key=lambda group: (groups[group], zlib.crc32(group.encode(errors="replace"))))
        fold = {group: number % FOLDS for number, group in enumerate(order)}
        return np.array([fold[example.group] for example in self.examples])
