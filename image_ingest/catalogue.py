"""Which crops have a photo model. Light enough for the daemon to import."""

import json
from pathlib import Path

from farm.errors import BadInput
from farm.settings import suggest
from learning.folder import CARD, find_model

SHIPPED = Path(__file__).with_name("models")
BACKBONE = SHIPPED / "backbone" / "backbone.onnx"
PREFIX = "photos-"


def model_folder(crop: str, state_dir: Path | None) -> Path | None:
    return find_model(PREFIX + crop, SHIPPED, state_dir) if crop.isidentifier() else None


def crops_with_models(state_dir: Path | None) -> list[str]:
    homes = [SHIPPED, state_dir / "models"] if state_dir else [SHIPPED]
    return sorted(
        {card.parent.name.removeprefix(PREFIX) for home in homes for card in home.glob(f"{PREFIX}*/{CARD}")}
    )


def require_model(crop: str, state_dir: Path | None) -> Path:
    if folder := model_folder(crop, state_dir):
        return folder
    raise BadInput(f"{lacks_model(crop)}, or {suggest(crop, crops_with_models(state_dir))}")


def known_labels(crop: str, state_dir: Path | None) -> list[str]:
    folder = model_folder(crop, state_dir)
    return json.loads((folder / CARD).read_bytes())["labels"] if folder else []


def lacks_model(crop: str) -> str:
    return f"there is no photo model for {crop}; teach one with `cropsentry train photos --crop {crop}`"
