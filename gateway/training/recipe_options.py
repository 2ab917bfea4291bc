"""The options that change a recipe's settings, which `train photos` and `evaluate photos` share."""

from pathlib import Path
from typing import Annotated

import typer

from image_ingest.pictures import MODEL_SIDE
from image_ingest.recipes.recipe import OPTIONS


def _positive(number: float | None) -> float | None:
    if number is not None and not 0 < number < 1e6:
        raise typer.BadParameter("give a number above 0 and below a million")
    return number


Epochs = Annotated[
    float | None, typer.Option(metavar="N", callback=_positive, help="Of a recipe, in place of its paper's.")
]
Size = Annotated[
    int | None, typer.Option(metavar="PIXELS", min=16, max=MODEL_SIDE, help="The side of a network's input.")
]
Batch = Annotated[int | None, typer.Option(metavar="N", min=2, max=4096, help="Views in each step.")]
LearningRate = Annotated[
    float | None, typer.Option(metavar="RATE", callback=_positive, help="At its highest.")
]
Frozen = Annotated[
    int | None,
    typer.Option(
        metavar="STAGES", min=0, max=4, help="How many of four stages keep their pretrained weights."
    ),
]
Weights = Annotated[
    str | None,
    typer.Option(metavar="FROM", help="A folder or Hugging Face name with a model.safetensors, or `none`."),
]
Cache = Annotated[
    Path | None,
    typer.Option(metavar="DIR", file_okay=False, help="Keep the slow part for the next run: 0.2 MB a photo."),
]


def settings(*values: float | str | None) -> dict[str, float | str | None]:
    """By name, from the options' values in the order above."""
    return dict(zip(OPTIONS, values, strict=True))
