"""Model parts that are plain arrays, and their files."""

import zipfile
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from farm.errors import Failure

Floats = NDArray[np.float32]
Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Arrays:
    """Fractions are stored in half precision."""

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with np.load(path) as file:
                return cls(**{field.name: _as(file[field.name], np.float32) for field in fields(cls)})
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise Failure(f"cannot read {path}: {error}; remove its folder, and train it again") from error

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(
            path, allow_pickle=False, **{name: _as(array, np.float16) for name, array in vars(self).items()}
        )


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def _as(array: NDArray[np.generic], precision: type[np.floating]) -> NDArray[np.generic]:
    return array.astype(precision) if array.dtype.kind == "f" else array
