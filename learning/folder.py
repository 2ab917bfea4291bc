"""A model is a folder: ONNX files, and a `card.json` that says what they are and how they were made."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ValidationError

from farm.errors import Failure

CARD = "card.json"

Model = TypeVar("Model")


class Source(BaseModel):
    """Data or weights that a model was made from."""

    name: str
    credit: str
    licence: str


class Card(BaseModel):
    """Each kind of model adds its own preprocessing, labels and thresholds."""

    format_version: Literal[1] = 1
    description: str
    command: str  # the one that remakes it
    trained_on: list[Source]
    scores: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / CARD).read_bytes())
        except (OSError, ValidationError) as error:
            raise Failure(f"cannot read the model in {folder}: {error}") from error

    def write(self, folder: Path) -> None:
        """Call this last: a folder counts as a model once it has its card."""
        (folder / CARD).write_text(self.model_dump_json(indent=2) + "\n", "utf-8")


def find_model(name: str, shipped: Path, state_dir: Path | None) -> Path | None:
    """The farm's own model of this name, or else the one among those shipped."""
    homes = [state_dir / "models", shipped] if state_dir else [shipped]
    return next((home / name for home in homes if (home / name / CARD).is_file()), None)


def until_retrained(load: Callable[[Path], Model]) -> Callable[[Path], Model]:
    """Keep what is loaded from a model's folder, and read it again once its card has changed."""
    kept = lru_cache(16)(lambda folder, _changed: load(folder))
    return lambda folder: kept(folder, (folder / CARD).stat().st_mtime_ns)
